"""Arrow arrays to and from numpy and Python, by their buffers.

pyarrow's own conversions import pandas, which takes longer than scoring a million hands.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cardrank.rules.cards import Bytes, Ints, Mask

_MOST_CATEGORIES = 4096


def from_numpy(values: NDArray[Any], valid: Mask | None = None) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else values
    buffers = [_bitmap(valid), pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_numpy(numbers: pa.Array) -> NDArray[Any]:
    """The values of an integer or float array. Those under its nulls are arbitrary."""
    kind = "f" if pa.types.is_floating(numbers.type) else str(numbers.type)[0]
    dtype = np.dtype(f"{kind}{numbers.type.bit_width // 8}")
    values = np.frombuffer(numbers.buffers()[1] or b"", dtype, numbers.offset + len(numbers))
    return values[numbers.offset :]


def is_valid(array: pa.Array) -> Mask:
    if not array.null_count:
        return np.ones(len(array), np.bool_)
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(np.bool_)


def from_text_rows(text: Bytes) -> pa.Array:
    """Strings from rows of ASCII with zero bytes as filler. An empty row becomes null."""
    rows, width = text.shape
    data = np.ascontiguousarray(text).ravel()
    if width and np.count_nonzero(data) == len(data):
        return from_buffer(data, np.arange(rows + 1) * width)
    lengths = np.count_nonzero(text, axis=1)
    return from_buffer(data[data != 0], np.append(0, lengths.cumsum()), lengths > 0)


def from_strings(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)])
    return from_buffer(np.frombuffer(b"".join(encoded), np.uint8), offsets)


def from_values(values: Sequence[Any]) -> pa.Array:
    """An array of the values' own type or, if they have no one type, of their text."""
    if all(type(value) is str for value in values):
        return from_strings(values)
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) <= 1 or kinds == {int, float}:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            array = pa.array(values)
            if "struct<>" not in str(array.type):  # Parquet has no empty objects.
                return array
    texts = from_strings(map(as_text, values))
    valid = np.array([value is not None for value in values])
    return pa.Array.from_buffers(texts.type, len(texts), [_bitmap(valid), *texts.buffers()[1:]])


def as_text(value: object) -> str:
    """A value as a person would type it.

    >>> [as_text(value) for value in (None, 22222.0, 2.5, ["Ah", "Kd"])]
    ['', '22222', '2.5', '["Ah", "Kd"]']
    """
    if value is None:
        return ""
    if isinstance(value, np.ndarray | np.generic):
        return as_text(value.tolist())
    if isinstance(value, float | Decimal) and abs(float(value)) < 2**53 and value == int(value):
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    return str(value)


def cell_texts(column: pa.Array) -> list[str]:
    if pa.types.is_temporal(column.type):
        column = as_strings(column)
    try:
        return [as_text(value) for value in column.to_pylist()]
    except (OverflowError, ValueError):  # Python has no such date or time.
        return [str(column.type)] * len(column)


def as_strings(array: pa.Array) -> pa.Array:
    """Any array as strings, nulls kept."""
    if is_string(array.type):
        return array
    try:
        return array.cast(pa.large_string())
    except pa.ArrowException:
        values = array.to_pylist()
        texts = [None if value is None else as_text(value) for value in values]
        return pa.array(texts, pa.large_string())


def joined_by_commas(columns: Sequence[pa.Array], rows: Ints) -> pa.Array:
    """Some rows of a table, as text."""
    import pyarrow.compute as pc

    cells = [as_strings(reorderable(each).take(from_numpy(rows))) for each in columns]
    texts = [each.cast(pa.large_string()) for each in (*cells, from_strings(","))]
    return pc.binary_join_element_wise(*texts[:-1], texts[-1][0], null_handling="replace")


def as_struct(columns: dict[str, pa.Array]) -> pa.Array:
    return pa.StructArray.from_arrays(list(map(reorderable, columns.values())), list(columns))


def reorderable(array: pa.Array) -> pa.Array:
    """The same values, in a type that Arrow can sort, join and spill at a cost by the row."""
    kind = array.type
    if pa.types.is_dictionary(kind):
        if len(array.dictionary) > _MOST_CATEGORIES:  # Every slice would carry all of them.
            return reorderable(array.dictionary_decode())
        kind = pa.dictionary(pa.int32(), kind.value_type, kind.ordered)
    elif "_view" in str(kind):
        kind = _without_views(kind)
    return array if kind == array.type else array.cast(kind)


def _without_views(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_without_views(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return next((plain[view] for view in plain if view == kind), kind)


def is_utf8(strings: pa.Array) -> bool:
    try:
        strings.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def is_string(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def in_one_piece(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 1:
        return column.chunk(0)
    return pa.concat_arrays(column.chunks) if column.num_chunks else pa.nulls(0, column.type)


def from_buffer(data: Bytes, offsets: Ints, valid: Mask | None = None) -> pa.Array:
    large = len(data) >= 2**31
    offsets = offsets.astype(np.int64 if large else np.int32)
    buffers = [_bitmap(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    kind = pa.large_string() if large else pa.string()
    return pa.Array.from_buffers(kind, len(offsets) - 1, buffers)


def _bitmap(valid: Mask | None) -> pa.Buffer | None:
    if valid is None or valid.all():
        return None
    return pa.py_buffer(np.packbits(valid, bitorder="little"))
