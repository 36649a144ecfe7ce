"""Compares an engine's answer with DuckDB's."""

import json
import math
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

import duckdb

from bench.peer import Row

RELATIVE_TOLERANCE = 1e-9


def difference(query: str, expected: list[Row], actual: list[Row]) -> str | None:
    """Says how two answers differ, if they do. Rows that the ORDER BY leaves tied may come in any order."""
    if len(expected) != len(actual):
        return f"{len(actual)} rows, not {len(expected)}"
    for tied in _tied_ranges(query, expected):
        unmatched = [actual[i] for i in tied]
        for i in tied:
            twin = next((j for j, row in enumerate(unmatched) if _same_row(expected[i], row)), None)
            if twin is None:
                return f"row {i + 1} is {actual[i]}, not {expected[i]}"
            del unmatched[twin]
    return None


def _tied_ranges(query: str, rows: list[Row]) -> list[range]:
    columns = _order_columns(query)
    keys = [row if columns is None else tuple(row[i] for i in columns) for row in rows]
    starts = [i for i in range(len(rows)) if i == 0 or keys[i] != keys[i - 1]]
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(rows)], strict=False)]


@cache
def _order_columns(query: str) -> list[int] | None:
    """Returns the positions of the sort keys in the result, or None if some are not in it."""
    (tree,) = duckdb.execute("SELECT json_serialize_sql(?::VARCHAR)", [query]).fetchall()[0]
    node = json.loads(tree)["statements"][0]["node"]
    keys = [order["expression"] for modifier in node["modifiers"] for order in modifier.get("orders", [])]
    names = [_name(item) for item in node.get("select_list", [])]
    positions = []
    for key in keys:
        if key["class"] == "CONSTANT":
            positions.append(key["value"]["value"] - 1)
        elif _name(key) and names.count(_name(key)) == 1:
            positions.append(names.index(_name(key)))
        else:
            return None
    return positions


def _name(expression: dict[str, Any]) -> str:
    return str(expression["alias"] or expression.get("column_names", [""])[-1]).lower()


def _same_row(expected: Row, actual: Row) -> bool:
    return len(expected) == len(actual) and all(map(_same_value, expected, actual))


def _same_value(expected: Any, actual: Any) -> bool:
    if expected is None or actual is None:
        return expected is actual
    if isinstance(expected, datetime):
        return expected == datetime.fromisoformat(str(actual))
    if not isinstance(expected, int | float | Decimal):
        return str(expected) == str(actual)
    number = Decimal(str(actual))
    if not isinstance(expected, float):
        return expected == number
    # DuckDB divides decimals as doubles, where Spark's types round to a number of places.
    last_place = 10.0 ** min(int(number.as_tuple().exponent), -2)
    return math.isclose(expected, number, rel_tol=RELATIVE_TOLERANCE, abs_tol=last_place)
