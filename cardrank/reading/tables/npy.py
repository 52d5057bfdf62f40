"""Reads a numpy `.npy` file: one column, a matrix with a row for each hand, or a record array."""

from collections.abc import Iterator
from itertools import chain
from math import prod
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy
from numpy.typing import NDArray

from cardrank.columnar import arrow
from cardrank.errors import InputError
from cardrank.layout.requests import MOST_COLUMNS, Request
from cardrank.reading.files.streams import Stream
from cardrank.reading.readers import Reader
from cardrank.reading.tables.arrow_files import BatchReader, reporting_damage, require_end

_BYTES_AT_ONCE = 1 << 20


def open_npy(name: str, stream: Stream, request: Request) -> Reader:
    with reporting_damage(name, "npy"):
        is_old = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
        shape, is_by_column, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError(
            f"{name}: this array holds pickled objects, which could run any code when they are "
            "loaded: save it as numbers, or as text with .astype(str)"
        )
    if (
        len(shape) not in ((1,) if dtype.names else (1, 2))
        or not 0 < prod(shape[1:]) <= MOST_COLUMNS
    ):
        raise InputError(
            f"{name}: this array has the shape {shape}, and cardrank reads a column, or a matrix "
            f"with a row for each hand or deal and up to {MOST_COLUMNS:,} columns"
        )
    batches = map(_as_batch, _rows(stream, shape, is_by_column, dtype))
    with reporting_damage(name, "npy"):
        schema = _as_batch(np.empty((0, *shape[1:]), dtype)).schema
    return BatchReader(name, "npy", schema, chain(batches, require_end(stream, name)), request)


def _rows(
    stream: Stream, shape: tuple[int, ...], is_by_column: bool, dtype: np.dtype[Any]
) -> Iterator[NDArray[Any]]:
    """The array, some rows at a time. One that is stored by column must be read whole."""
    row_bytes = max(dtype.itemsize * prod(shape[1:]), 1)
    step = max(shape[0] if is_by_column else _BYTES_AT_ONCE // row_bytes, 1)
    for start in range(0, shape[0], step):
        rows = min(step, shape[0] - start)
        values = np.frombuffer(stream.read(rows * row_bytes), dtype)
        yield values.reshape((rows, *shape[1:]), order="F" if is_by_column else "C")


def _as_batch(rows: NDArray[Any]) -> pa.RecordBatch:
    names = rows.dtype.names
    columns = [rows[name] for name in names] if names else list(np.atleast_2d(rows.T))
    return pa.RecordBatch.from_arrays(list(map(_as_arrow, columns)), names or [""] * len(columns))


def _as_arrow(column: NDArray[Any]) -> pa.Array:
    column = np.ascontiguousarray(column, column.dtype.newbyteorder("="))
    if column.ndim > 1:  # A record may hold its cards as one field.
        return pa.FixedSizeListArray.from_arrays(_as_arrow(column.ravel()), prod(column.shape[1:]))
    return arrow.from_numpy(column) if column.dtype.kind in "iuf" else pa.array(column)
