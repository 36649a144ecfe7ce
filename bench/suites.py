"""The suites' data and queries, which come from packages when they are first needed."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path

import duckdb

from bench import mixed

# DuckDB's generators hold a whole data set in memory, so larger TPC-H data comes from tpchgen-cli.
LARGEST_IN_MEMORY_SCALE = 1


@dataclass(frozen=True)
class Suite:
    """A benchmark at one scale factor, such as tpch-sf10."""

    name: str
    tables: dict[str, Path]
    queries: dict[str, str]  # in DuckDB's dialect
    translations: dict[str, str] = field(default_factory=dict)

    def for_spark(self, query: str) -> str:
        """Returns a query's own translation, or else the query with Spark's quotes around names."""
        return self.translations.get(query) or query.replace('"', "`")


def load(name: str, data: Path) -> Suite:
    """Returns a suite, after making its Parquet files under data if they are not there."""
    if name == "mixed":
        with duckdb.connect() as connection:
            tables = _tables(data / name, lambda folder: mixed.generate(connection, folder))
        texts = mixed.queries()
        return Suite(
            name, tables, {n: text[1] for n, text in texts.items()}, {duck: spark for spark, duck in texts.values()}
        )
    match = re.fullmatch(r"(tpch|tpcds)-sf(\d+(?:\.\d+)?)", name)
    if not match:
        raise SystemExit(f"Unknown suite {name!r}: use tpch-sfN, tpcds-sfN or mixed.")
    benchmark, scale = match[1], match[2]
    package = Path(str(resources.files(f"duckdb_extension_{benchmark}")))
    with duckdb.connect() as connection:
        connection.load_extension(str(next(package.rglob("*.duckdb_extension"))))
        tables = _tables(data / name, lambda folder: _generate(connection, benchmark, scale, folder))
        rows = connection.execute(f"FROM {benchmark}_queries()").fetchall()
    return Suite(name, tables, {f"q{number:02}": text.strip().rstrip(";") for number, text in rows})


def _tables(folder: Path, generate: Callable[[Path], None]) -> dict[str, Path]:
    if not folder.exists():
        print(f"Making {folder}", file=sys.stderr)
        # The folder gets its name last, so that an interrupted run leaves no half of a data set.
        partial = folder.with_name(folder.name + ".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        generate(partial)
        partial.rename(folder)
    return {path.stem: path.resolve() for path in sorted(folder.glob("*.parquet"))}


def _generate(connection: duckdb.DuckDBPyConnection, benchmark: str, scale: str, folder: Path) -> None:
    if benchmark == "tpch" and float(scale) > LARGEST_IN_MEMORY_SCALE:
        generator = Path(sys.executable).with_name("tpchgen-cli")
        subprocess.run([generator, "parquet", "-s", scale, "--output-dir", folder], check=True)
    else:
        connection.execute(f"CALL {'dbgen' if benchmark == 'tpch' else 'dsdgen'}(sf={scale})")
        for (table,) in connection.execute("SHOW TABLES").fetchall():
            connection.table(table).write_parquet(str(folder / f"{table}.parquet"))


if __name__ == "__main__":
    # For benchmarks in Go: the tables and queries of the suites that are named, as JSON.
    loaded = [load(name, Path(".cache/bench")) for name in sys.argv[1:]]
    described = {s.name: {"tables": s.tables, "queries": {n: s.for_spark(q) for n, q in s.queries.items()}} for s in loaded}
    json.dump(described, sys.stdout, default=str)
