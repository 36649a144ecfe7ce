"""Feed the same drops of clicks and views, some late, to each kind of streaming query, and print what each brings."""

import json
import os
import tempfile
from collections import Counter
from pathlib import Path

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.shuffle.partitions", "1")
tmp = Path(tempfile.mkdtemp())
# Each drop has clicks and views, as (user, minute, n).
DROPS = [
    (
        [("ann", 1, 5), ("bob", 4, 7), ("ann", 1, 5), ("ann", 12, 1), (None, 13, 2)],
        [("ann", 0, 1), ("cat", 3, 2), ("bob", 11, 3)],
    ),
    ([("bob", 14, 2), ("ann", 6, 9), ("ann", 12, 4), ("cat", 31, 3)], [("ann", 12, 4), ("bob", 9, 5), ("dan", 30, 6)]),
    (
        [("ann", 2, 8), ("bob", 26, 6), ("bob", 27, 6), ("cat", 35, 1), ("dan", 35, None)],
        [("ann", 1, 7), ("cat", 31, 8), ("bob", 26, 9)],
    ),
    ([("eve", 90, 1)], [("fay", 90, 10)]),
]


def read(name, side):
    (tmp / name / side).mkdir(parents=True, exist_ok=True)
    return (
        spark.readStream.schema("user string, ts timestamp, n int")
        .json(str(tmp / name / side))
        .withWatermark("ts", "5 minutes")
    )


def drop(folder, number, rows):
    lines = [json.dumps({"user": u, "ts": f"2025-06-01T{8 + m // 60:02}:{m % 60:02}:00Z", "n": n}) for u, m, n in rows]
    (tmp / "draft").write_text("\n".join(lines))
    os.replace(tmp / "draft", folder / f"{number}.json")


def text(value):
    return (
        value.strftime("%H:%M")
        if hasattr(value, "strftime")
        else [text(v) for v in value]
        if isinstance(value, tuple | list)
        else value
    )


def run(name, mode, build):
    print(f"== {name}, {mode}")
    frame, out = build(lambda side="clicks": read(name, side)), tmp / name / "out"

    def save(rows, batch):
        rows.write.mode("append").parquet(str(out / str(batch)))

    seen = Counter()
    for number, sides in enumerate(DROPS):
        for side, rows in zip(["clicks", "views"], sides, strict=True):
            if (tmp / name / side).exists():
                drop(tmp / name / side, number, rows)
        writer = (
            frame.writeStream.outputMode(mode)
            .option("checkpointLocation", str(tmp / name / "checkpoint"))
            .trigger(availableNow=True)
        )
        query = (
            writer.format("parquet").option("path", str(out)) if mode == "append" else writer.foreachBatch(save)
        ).start()
        query.awaitTermination()
        now = Counter(
            str(text(tuple(row)))
            for row in spark.read.schema(frame.schema)
            .option("recursiveFileLookup", mode != "append")
            .parquet(str(out))
            .collect()
        )
        reports = query.recentProgress
        print(number, sorted((now - seen).elements()))
        if name not in ("semi", "same"):  # There the counts depend on which rows an engine spares itself.
            print(
                "  in", sum(p.numInputRows for p in reports), "| state", [s.numRowsTotal for s in reports[-1].stateOperators]
            )
        print("  watermark", reports[-1].eventTime.get("watermark", "")[11:16])
        seen = now


def joined(kind, condition):
    return lambda s: (
        s("views")
        .alias("v")
        .join(s().alias("c"), F.expr(condition), kind)
        .toDF(*["a", "b", "c", "d", "e", "f"][: 3 if "semi" in kind else 6])
    )


SOON = "v.user = c.user AND c.ts BETWEEN v.ts AND v.ts + INTERVAL 5 MINUTES"
totals = [F.count("*").alias("rows"), F.sum("n").alias("total"), F.max("user").alias("last")]
run("sliding", "append", lambda s: s().groupBy(F.window("ts", "10 minutes", "5 minutes")).agg(*totals))
run("tumbling", "update", lambda s: s().groupBy(F.window("ts", "10 minutes"), "user").agg(*totals))
run("sessions", "append", lambda s: s().groupBy("user", F.session_window("ts", "5 minutes")).agg(*totals))
run("top", "complete", lambda s: s().groupBy("user").agg(F.avg("n").alias("mean")).orderBy(F.desc("mean"), "user").limit(2))
run(
    "chained",
    "append",
    lambda s: (
        s()
        .groupBy(F.window("ts", "5 minutes"), "user")
        .count()
        .groupBy(F.window("window", "20 minutes"))
        .agg(F.count("*").alias("visits"))
    ),
)
run("distinct", "append", lambda s: s().dropDuplicates(["user", "ts"]).drop("n"))
run("recent", "append", lambda s: s().dropDuplicatesWithinWatermark(["user"]).select("user"))
run("outer", "append", joined("full_outer", SOON))
run("semi", "append", joined("left_semi", SOON))
run("same", "append", joined("left_outer", "v.user = c.user AND v.ts = c.ts"))

clicks = read("refused", "clicks")
for name, mode, frame in [
    ("complete without an aggregate", "complete", clicks),
    ("sorted", "append", clicks.orderBy("n")),
    ("over", "append", clicks.select(F.sum("n").over(Window.partitionBy("user")))),
    (
        "outer without times",
        "append",
        clicks.alias("a").join(read("refused", "views").alias("b"), "user", "left").select("user"),
    ),
    ("with a table", "append", clicks.union(spark.createDataFrame([], clicks.schema))),
]:
    try:
        frame.writeStream.outputMode(mode).format("noop").start().stop()
    except AnalysisException:
        print("refused:", name)
