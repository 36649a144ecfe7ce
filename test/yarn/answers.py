"""Checks the answers to the TPC-H queries that are named against DuckDB's.

They come on standard input, as CSV with headers. After each comes a table with the column `end` and no rows.
"""

import csv
import sys
from pathlib import Path

import duckdb

from bench import answers, suites

suite = suites.load(sys.argv[1], Path(".cache/bench"))
for table, path in suite.tables.items():
    duckdb.read_parquet(str(path)).create_view(table)
results = sys.stdin.read().split("end\n")
for name, result in zip(sys.argv[2:], results[:-1], strict=True):
    query, rows = suite.queries[name], list(csv.reader(result.strip().splitlines()))[1:]
    if difference := answers.difference(query, duckdb.execute(query).fetchall(), rows):
        sys.exit(f"{name}: {difference}")
