"""The functions that make rows of a partition or a group. Their batches hold a struct of keys, if any, and of rows."""

import itertools
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import virga_streams
import virga_tables
from virga_convert import from_arrow, from_pandas, to_pandas, to_series
from virga_site import Kind, Site


def transform(site: Site, batches: Iterator[Any]) -> Iterator[Any]:
    """Yields arrays of structs."""
    if site.definition["table"]:
        return virga_tables.rows(site, batches, site.result)
    if site.kind == Kind.FOR_EACH:
        return virga_streams.for_each(site, batches)
    if site.kind in (Kind.MAP_PANDAS, Kind.MAP_ARROW):
        frames = site.function(frame_of(site, part.column(0), 0) for batch in batches for part in site.slices(batch))
    else:
        frames = grouped(site, batches)
    return (from_pandas(f, site.result, site.zone) if site.uses_pandas else from_arrow(f, site.result) for f in frames)


def frame_of(site: Site, rows: Any, argument: int) -> Any:
    if site.uses_pandas:
        return to_pandas(rows, site.arguments[argument], site.zone)
    return pa.RecordBatch.from_struct_array(rows)


def grouped(site: Site, batches: Iterator[Any]) -> Any:
    first = next(batches)
    batches = itertools.chain([first], batches)
    iterates = site.kind in (Kind.GROUP_PANDAS_ITERATOR, Kind.GROUP_ARROW_ITERATOR)
    if iterates:
        arguments: list[Any] = [(frame_of(site, batch.column(1), 1) for batch in batches)]
    else:
        sides = pa.Table.from_batches(batches).columns[1:]
        arguments = [frame_of(site, side.drop_null().combine_chunks(), i + 1) for i, side in enumerate(sides)]
        arguments = arguments if site.uses_pandas else list(map(pa.table, arguments))
    if site.parameters > len(arguments):
        key = first.column(0)[:1].flatten()
        if site.uses_pandas:
            key = [to_series(part, f.dataType, site.zone) for part, f in zip(key, site.arguments[0], strict=True)]
        arguments.insert(0, tuple(part[0] for part in key))
    result = site.function(*arguments)
    return result if iterates else [result]
