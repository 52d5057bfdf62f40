"""Arrow arrays to and from numpy and Python, by their buffers.

pyarrow's own conversions import pandas, which takes longer than scoring a million hands.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cardrank.rules.cards import Bytes, Ints, Mask

_MOST_CATEGORIES = 4096
_PLAIN_TYPES = {
    str: pa.string(),
    bool: pa.bool_(),
    float: pa.float64(),
    date: pa.date32(),
    datetime: pa.timestamp("us"),
    time: pa.time64("us"),
    timedelta: pa.duration("us"),
}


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
    if text.size >= 2**31:  # The offsets of a string array are int32.
        return pa.chunked_array(map(from_text_rows, np.array_split(text, text.size // 2**30 + 1)))
    width = text.shape[1]
    data = np.ascontiguousarray(text).ravel()
    if width and np.count_nonzero(data) == len(data):
        return from_buffer(data, np.arange(0, len(data) + 1, width))
    lengths = np.count_nonzero(text, axis=1)
    return from_buffer(data[data != 0], np.append(0, lengths.cumsum()), lengths > 0)


def from_strings(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)])
    return from_buffer(np.frombuffer(b"".join(encoded), np.uint8), offsets)


def repeated(text: str, rows: int) -> pa.Array:
    """One text for every row, as a dictionary, which stores it once."""
    return pa.DictionaryArray.from_arrays(
        from_numpy(np.zeros(rows, np.int32)), from_strings([text])
    )


def from_values(values: Sequence[Any]) -> pa.Array:
    """An array of the values' own type or, if they have no one type, of their text."""
    if (kind := type_of(values)) is not None and not is_string(kind):
        with suppress(pa.ArrowException, UnicodeError):
            return pa.array(values, kind)
    return texts_or_nulls(values)


def texts_or_nulls(values: Sequence[Any]) -> pa.Array:
    texts = from_strings(map(as_text, values))
    valid = np.array([value is not None for value in values], np.bool_)
    return pa.Array.from_buffers(texts.type, len(texts), [_bitmap(valid), *texts.buffers()[1:]])


def type_of(values: Sequence[Any]) -> pa.DataType | None:
    """The type that holds these Python values and changes none, if there is one."""
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds == {list}:
        items = type_of([item for value in present for item in value])
        return None if items is None else pa.list_(items)
    if kinds == {dict}:
        keys = list(present[0])
        if not keys or any(
            value.keys() != present[0].keys() for value in present
        ):  # Parquet has no empty objects.
            return None
        fields = {key: type_of([value[key] for value in present]) for key in keys}
        return None if any(kind is None for kind in fields.values()) else pa.struct(fields)
    if int in kinds and kinds <= {int, float}:
        largest = max(abs(value) for value in present if type(value) is int)
        if kinds == {int}:
            return pa.int64() if largest < 2**63 else None
        return pa.float64() if largest < 2**53 else None
    return _PLAIN_TYPES.get(kinds.pop()) if len(kinds) == 1 else None if kinds else pa.null()


def as_text(value: object) -> str:
    """A value as a person would type it, the same whatever type it has passed through.

    >>> [as_text(value) for value in (None, 22222.0, 2.5, True, ["Ah", 1.0])]
    ['', '22222', '2.5', 'true', '["Ah", 1]']
    """
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    value = _plainest(value)
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    return "" if value is None else str(value)


def as_typed(value: object) -> str:
    """For a parser. A number's 1.234 is a fraction, whatever the decimal mark of the text."""
    text = as_text(value)
    return text + "0" if isinstance(value, float) and text[-4:-3] == "." else text


def _plainest(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "mM":
        return _plainest(value.tolist())
    if isinstance(value, float | Decimal) and abs(float(value)) < 2**53 and value == int(value):
        return int(value)
    if isinstance(value, list | tuple):
        return list(map(_plainest, value))
    return (
        {key: _plainest(each) for key, each in value.items()} if isinstance(value, dict) else value
    )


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
    if pa.types.is_dictionary(array.type):
        return as_strings(reorderable(array).cast(_without_views(array.type.value_type)))
    if getattr(array.type, "extension_name", "").startswith("pandas."):
        values = array.to_pandas().astype(object)
        return texts_or_nulls(values.where(values.notna(), None).tolist())
    if pa.types.is_duration(array.type):  # Without its unit, it would pass for a number.
        counts = array.cast("int64").to_pylist()
        return texts_or_nulls(
            [None if each is None else f"{each} {array.type.unit}" for each in counts]
        )
    with suppress(pa.ArrowException):
        return array.cast(pa.large_string())
    return texts_or_nulls(array.to_pylist())


def leaves(array: pa.Array) -> list[pa.Array]:
    """The plain arrays that a nested or encoded one is made of."""
    if pa.types.is_struct(array.type):
        return [leaf for field in array.flatten() for leaf in leaves(field)]
    inner = (
        array.dictionary if pa.types.is_dictionary(array.type) else getattr(array, "values", None)
    )
    return [array] if inner is None else leaves(inner)


def widest_cell(array: pa.Array) -> int:
    """The bytes of the longest text that it holds."""
    sizes = {
        "string": np.int32,
        "binary": np.int32,
        "large_string": np.int64,
        "large_binary": np.int64,
    }
    offsets = [
        np.frombuffer(leaf.buffers()[1], sizes[str(leaf.type)], leaf.offset + len(leaf) + 1)
        for leaf in leaves(array)
        if str(leaf.type) in sizes and len(leaf)
    ]
    return max((int(np.diff(each).max()) for each in offsets), default=0)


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
            return reorderable(array.dictionary).take(array.indices)
        kind = pa.dictionary(pa.int32(), _without_views(kind.value_type), kind.ordered)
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
