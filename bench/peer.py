"""Runs queries on another engine in a process of their own, so that their memory can be measured.

It reads a pickled Request from standard input, and writes each query's time and rows to the file that it names.
Of a query that Sail or Polars cannot run, it writes None.
"""

import os
import pickle
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

Row = tuple[Any, ...]
Query = Callable[[str], list[Row]]


class Request(NamedTuple):
    engine: str
    tables: dict[str, Path]
    queries: list[str]
    runs: int
    cores: int
    memory: str | None
    output: Path


@contextmanager
def _duckdb(request: Request, scratch: str) -> Iterator[Query]:
    import duckdb

    with duckdb.connect(config={"threads": request.cores, "temp_directory": scratch}) as connection:
        connection.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
        connection.execute("SET enable_progress_bar = false")
        if request.memory:
            connection.execute(f"SET memory_limit = '{request.memory}iB'")
        for name, path in request.tables.items():
            connection.read_parquet(str(path)).create_view(name)
        yield lambda query: connection.execute(query).fetchall()


def start_spark(cores: int, memory: str | None, scratch: str) -> Any:
    """Returns a session of Spark itself, on a local master."""
    from pyspark.sql import SparkSession

    os.environ.pop("SPARK_CONNECT_MODE_ENABLED", None)  # A parent's remote session has set it.
    settings: dict[str, Any] = {
        "spark.master": f"local[{cores}]",
        "spark.driver.memory": memory or "12g",
        "spark.driver.host": "127.0.0.1",
        "spark.local.dir": scratch,
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": 2 * cores,
        "spark.sql.warehouse.dir": scratch,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    return SparkSession.builder.config(map=settings).getOrCreate()


def sql_over(spark: Any, tables: dict[str, Path]) -> Query:
    """Gives a PySpark session a view of each table."""
    for name, path in tables.items():
        spark.read.parquet(str(path)).createTempView(name)
    return lambda query: [tuple(row) for row in spark.sql(query).collect()]


@contextmanager
def _spark(request: Request, scratch: str) -> Iterator[Query]:
    spark = start_spark(request.cores, request.memory, scratch)
    yield sql_over(spark, request.tables)
    # Waiting for the JVM makes its memory count as this process's.
    jvm = spark.sparkContext._gateway.proc
    spark.stop()
    jvm.stdin.close()
    jvm.wait()


@contextmanager
def _sail(request: Request, scratch: str) -> Iterator[Query]:
    os.environ.update(RUST_LOG="error", SAIL_EXECUTION__DEFAULT_PARALLELISM=str(request.cores))
    from pysail.spark import SparkConnectServer
    from pyspark.sql import SparkSession

    server = SparkConnectServer("127.0.0.1", 0)
    server.start()
    spark = SparkSession.builder.remote("sc://{}:{}".format(*server.listening_address)).create()
    yield sql_over(spark, request.tables)
    spark.stop()
    server.stop()


@contextmanager
def _polars(request: Request, scratch: str) -> Iterator[Query]:
    os.environ["POLARS_MAX_THREADS"] = str(request.cores)
    import polars

    context = polars.SQLContext({name: polars.scan_parquet(path) for name, path in request.tables.items()})
    yield lambda query: context.execute(query).collect().rows()


def best_of(runs: int, run: Query, query: str) -> tuple[float, list[Row]]:
    """Returns the shortest time of a query, and its rows."""
    times, rows = [], []
    for _ in range(runs):
        began = time.perf_counter()
        rows = run(query)
        times.append(time.perf_counter() - began)
    return min(times), rows


def attempt(request: Request, run: Query, query: str) -> tuple[float, list[Row]] | None:
    try:
        return best_of(request.runs, run, query)
    except Exception:
        if request.engine in ("duckdb", "spark"):
            raise
        return None


def main() -> None:
    request: Request = pickle.load(sys.stdin.buffer)
    start = {"duckdb": _duckdb, "spark": _spark, "sail": _sail, "polars": _polars}[request.engine]
    with tempfile.TemporaryDirectory() as scratch, start(request, scratch) as run:
        results = [attempt(request, run, query) for query in request.queries]
    request.output.write_bytes(pickle.dumps(results))


if __name__ == "__main__":
    main()
