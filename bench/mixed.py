"""The data and the queries of the suite mixed. Its values are hashes of row numbers, and so the same everywhere."""

import shutil
import tempfile
from pathlib import Path

import duckdb

from bench import peer

MACROS = """
CREATE MACRO pick(i, salt, n) AS (hash(i * 16 + salt) % n)::BIGINT;
CREATE MACRO uniform(i, salt) AS pick(i, salt, 1000000007) / 1000000007;
CREATE MACRO user_of(n) AS (hash(n) >> 1)::BIGINT;
CREATE MACRO country_of(i) AS 'country ' || floor(pow(uniform(i, 1), 3) * 50)::INT;
CREATE MACRO url_of(n) AS
    'https://www.example.com/' || ['shop', 'news', 'help', 'blog'][n % 4 + 1] || '/item-' || n || '?ref=' || n % 97;
"""
TABLES = {
    "events": """
        SELECT i AS id, user_of(pick(i, 2, 1000000)) AS user_id, 'name ' || pick(i, 3, 100000) AS name,
            url_of(pick(i, 4, 1000000)) AS url, country_of(i) AS country,
            TIMESTAMP '2023-01-01' + to_microseconds(i * 12000000 + pick(i, 5, 60000000)) AS ts, ts::DATE AS day,
            uniform(i, 6) * 1000 AS price, pick(i, 7, 100)::INT AS quantity,
            floor(pow(uniform(i, 8), 12) * 1000000)::BIGINT AS hot,
            CASE WHEN pick(i, 9, 10) = 0 THEN uniform(i, 10) END AS score,
            CASE WHEN pick(i, 11, 5) = 0 THEN 'note ' || pick(i, 12, 50000) END AS note,
            ['tag ' || pick(i + j, 13, 200) FOR j IN range(pick(i, 14, 4))] AS tags,
            {city: 'city ' || pick(i, 15, 300), zip: pick(i, 0, 1000)::INT} AS address
        FROM range(5000000) AS t(i)""",
    "users": """
        SELECT user_of(i) AS user_id, 'name ' || i % 100000 AS name, 'user' || i || '@mail' || i % 9 || '.example' AS email,
            country_of(i) AS country, 'region ' || i % 20 AS region,
            to_json({id: i, age: i % 80, likes: ['a', 'b'], home: {city: 'city ' || i % 300}})::VARCHAR AS profile
        FROM range(1000000) AS t(i)""",
    "pages": "SELECT i AS number, url_of(i) AS url, (i % 30)::INT AS category FROM range(1000000) AS t(i)",
}


def generate(connection: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """Writes each table, and the events again as two other writers compress them. Spark needs Java 17."""
    import pyarrow.parquet

    connection.execute(MACROS)
    for name, query in TABLES.items():
        connection.sql(query).write_parquet(str(folder / f"{name}.parquet"))
    events = folder / "events.parquet"
    pyarrow.parquet.write_table(pyarrow.parquet.read_table(events), folder / "by_pyarrow.parquet", compression="zstd")
    with tempfile.TemporaryDirectory() as scratch:
        spark = peer.start_spark(1, "4g", scratch)
        spark.read.parquet(str(events)).coalesce(1).write.parquet(f"{scratch}/out", compression="zstd")
        spark.stop()
        shutil.move(next(Path(scratch, "out").glob("*.parquet")), folder / "by_spark.parquet")


def queries() -> dict[str, tuple[str, str]]:
    """Returns Spark's text and DuckDB's, by name."""
    found = {}
    for section in Path(__file__).with_suffix(".sql").read_text().split("\n-- ")[1:]:
        name, _, statements = section.partition("\n")
        texts = [text.strip() for text in statements.split(";")[:-1]]
        found[name] = texts[0], texts[-1]
    return found
