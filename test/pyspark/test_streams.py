"""What PySpark adds to streams: its functions, its listeners and its exceptions. The jobs compare results with Spark's."""

import queue
import socket
import urllib.request

import pytest
from conftest import raises, rows, serving, session_on
from pyspark.errors import AnalysisException, StreamingQueryException
from pyspark.sql import functions as F
from pyspark.sql.streaming import StreamingQueryListener


def numbers(spark, count=4):
    return spark.readStream.format("rate-micro-batch").option("rowsPerBatch", count).load()


def drain(writer):
    query = writer.trigger(availableNow=True).start()
    query.awaitTermination()
    return query


def test_for_each_batch_works_in_the_clients_session(spark, tmp_path):
    names = spark.createDataFrame([(1, "one"), (3, "three")], "value long, name string")
    spark.range(3).createTempView("small")

    def save(batch, number):
        batch.join(names, "value").createOrReplaceGlobalTempView("named")
        named = batch.sparkSession.sql(f"SELECT {number} AS batch, name FROM global_temp.named WHERE value IN (FROM small)")
        named.write.json(str(tmp_path / "out"))

    assert drain(numbers(spark).writeStream.foreachBatch(save)).lastProgress.numInputRows == 4
    assert rows(spark.read.json(str(tmp_path / "out"))) == [(0, "one")]


def test_for_each_opens_processes_and_closes(anywhere, tmp_path):
    class Writer:
        def open(self, partition, batch):
            self.path, self.lines = tmp_path / f"{batch}-{partition}", []
            return True

        def process(self, row):
            self.lines.append(f"{row.value} {row.timestamp.year}\n")

        def close(self, error):
            self.path.write_text("".join(self.lines))

    drain(numbers(anywhere, 5000).writeStream.foreach(Writer()))
    written = [line for path in tmp_path.glob("0-*") for line in path.read_text().splitlines()]
    assert sorted(written) == sorted(f"{n} 1970" for n in range(5000))


def test_a_failure_reaches_all_who_ask(spark):
    query = numbers(spark).select(F.expr("1 / value")).writeStream.format("noop").queryName("failing").start()
    with raises(StreamingQueryException, "STREAM_FAILED", "DIVIDE_BY_ZERO"):
        query.awaitTermination()
    with pytest.raises(StreamingQueryException, match="DIVIDE_BY_ZERO"):
        spark.streams.awaitAnyTermination()
    assert "DIVIDE_BY_ZERO" in str(query.exception())
    assert not query.isActive and spark.streams.active == []
    spark.streams.resetTerminated()
    assert spark.streams.awaitAnyTermination(0.01) is False


def test_listeners_get_progress_with_observed_metrics(spark):
    events = queue.Queue()

    class Listener(StreamingQueryListener):
        onQueryStarted = onQueryProgress = onQueryTerminated = lambda self, event: events.put(event)

    spark.streams.addListener(listener := Listener())
    observed = numbers(spark).observe("all", F.sum("value").alias("total")).withWatermark("timestamp", "1 second")
    counts = observed.groupBy(F.col("value") % 2).count()
    query = drain(counts.writeStream.format("noop").outputMode("update").queryName("counts"))
    got = {}
    # PySpark deadlocks if its last listener is removed while an event is on its way.
    while "QueryTerminatedEvent" not in got:
        event = events.get(timeout=120)
        got[type(event).__name__] = event
    spark.streams.removeListener(listener)
    progress = got["QueryProgressEvent"].progress
    assert got["QueryStartedEvent"].name == "counts" and str(got["QueryTerminatedEvent"].runId) == query.runId
    assert (progress.numInputRows, progress.sink.numOutputRows, progress.stateOperators[0].numRowsTotal) == (4, 2, 2)
    assert progress.observedMetrics["all"].total == 6 and progress.eventTime["max"] == "1970-01-01T00:00:00.000Z"


def test_a_stream_is_no_table(spark):
    stream = numbers(spark).select("value")
    assert stream.isStreaming and not spark.range(1).withWatermark("id", "1 day").isStreaming
    with raises(AnalysisException, "UNSUPPORTED_FEATURE.STREAMING", "writeStream.start()"):
        stream.show()
    with raises(AnalysisException, "UNSUPPORTED_FEATURE", "`continuous`"):
        stream.writeStream.format("noop").trigger(continuous="1 second").start()


def test_the_ui_shows_a_stream_and_its_name_stays_text():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serving(f"--conf=spark.ui.port={port}") as url, session_on(url) as spark:
        query = drain(numbers(spark, 1234).distinct().writeStream.format("noop").queryName("<img src=x>"))
        for path in "", f"/{query.runId}":
            address = f"http://127.0.0.1:{port}/applications/{spark.conf.get('spark.app.id')}/streams{path}"
            page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).read().decode()
            assert "1,234" in page and "&lt;img src=x&gt;" in page and "<img src=x>" not in page


def test_each_batch_has_its_own_uuids(spark, tmp_path):
    for name in "abc":
        (tmp_path / name).write_text("line")
    lines = spark.readStream.option("maxFilesPerTrigger", 1).text(str(tmp_path))
    drain(lines.select(F.uuid().alias("id"), F.rand().alias("draw")).writeStream.format("memory").queryName("drawn"))
    assert rows(spark.sql("SELECT count(DISTINCT id), count(DISTINCT draw) FROM drawn")) == [(3, 3)]
