"""The functions that take a stream's rows."""

import functools
import os
from collections.abc import Iterator
from typing import Any

from pyspark.taskcontext import TaskContext
from virga_convert import to_values
from virga_site import Site


def for_each(site: Site, batches: Iterator[Any]) -> Iterator[Any]:
    """Gives the rows of one partition to a writer, which asks the task's context for the batch's number."""
    TaskContext._getOrCreate()._localProperties = {"streaming.sql.batchId": str(site.definition["batch"])}
    rows = (row for batch in batches for row in to_values(batch.column(0), site.arguments[0]))
    nothing: Iterator[Any] = iter(site.function(site.definition["partition"], rows))
    return nothing


@functools.cache
def session_at(url: str) -> Any:
    """Joins the client's session. That must come first, as a pickled function may hold its DataFrames."""
    from pyspark.sql.connect.session import SparkSession

    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    os.environ.pop("SPARK_REMOTE", None)
    return SparkSession.builder.remote(url).create()
