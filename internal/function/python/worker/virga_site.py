"""What is known of one call of a function in a query."""

import base64
import enum
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any

import pandas  # noqa: F401
import pyarrow  # noqa: F401
from pyspark import cloudpickle
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_type


class Kind(enum.IntEnum):
    """PySpark's numbers for how a function takes and gives its values, and some of virga's."""

    ANALYZES, FOR_EACH, FOR_EACH_BATCH = -1, -2, -3
    PLAIN, PLAIN_BY_ARROW = 100, 101
    PANDAS, PANDAS_ITERATOR, AGGREGATE_PANDAS = 200, 204, 202
    ARROW, ARROW_ITERATOR, AGGREGATE_ARROW = 250, 251, 252
    MAP_PANDAS, GROUP_PANDAS, GROUP_PANDAS_ITERATOR, COGROUP_PANDAS = 205, 201, 216, 206
    MAP_ARROW, GROUP_ARROW, GROUP_ARROW_ITERATOR, COGROUP_ARROW = 207, 209, 215, 210
    TABLE, TABLE_BY_ARROW, TABLE_OF_ARROW = 300, 301, 302


def unpickle(text: str) -> Any:
    return cloudpickle.loads(base64.b64decode(text))


class Site:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.definition = definition = setup["definition"]
        own = "{}.{}".format(*sys.version_info)
        if definition["version"] != own:
            theirs = definition["version"]
            raise RuntimeError(f"The client has Python {theirs}, but {sys.executable} is {own}. Set PYSPARK_PYTHON.")
        if definition["kind"] not in list(Kind):
            raise NotImplementedError(f"Python functions of PySpark's kind {definition['kind']} are not supported.")
        self.kind, self.names = Kind(definition["kind"]), definition["names"] or []
        self.uses_pandas = "PANDAS" in self.kind.name
        loaded = unpickle(definition["pickle"])
        self.function = loaded[0] if isinstance(loaded, tuple) else loaded
        self.zone: str = setup["zone"]
        self.most_rows: int = setup["rows"]
        self.arguments: list[Any] = [field.dataType for field in T.StructType.fromJson(setup["arguments"])]
        self.result: Any = T._parse_datatype_json_value(setup["result"])
        # A function of iterators goes on from batch to batch, so that what it does before its loop is done once.
        self.waiting: list[Any] = []
        self.results: Iterator[Any] | None = None

    @functools.cached_property
    def arrow_result(self) -> Any:
        return to_arrow_type(self.result)

    @functools.cached_property
    def parameters(self) -> int:
        return len(inspect.getfullargspec(self.function).args)

    def slices(self, batch: Any) -> list[Any]:
        """Cuts a batch to the most rows that the function may be given at once."""
        step = self.most_rows
        return [batch.slice(start, step) for start in range(0, len(batch), step)] if 0 < step < len(batch) else [batch]

    def apply(self, function: Callable[..., Any], *values: Any) -> Any:
        named = {name: value for name, value in zip(self.names, values, strict=False) if name}
        return function(*values[: len(values) - len(named)], **named)
