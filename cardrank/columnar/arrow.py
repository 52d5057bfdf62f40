"""Converts Arrow arrays to and from numpy arrays, Python values and text.

The conversions work on the arrays' buffers where they can, because pyarrow's own import pandas,
which takes longer than scoring a million hands.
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

_MOST_DICTIONARY_VALUES = 4096
_INT32_LIMIT = 2**31  # A string array has int32 offsets, so it holds fewer bytes than this.
_INT64_LIMIT = 2**63
_FIRST_NOT_ASCII = 0x80
_EXACT_FLOAT_LIMIT = 2**53  # A float64 holds every integer below this.
_OFFSET_TYPES = {
    "string": np.int32,
    "binary": np.int32,
    "large_string": np.int64,
    "large_binary": np.int64,
}
_SCALAR_TYPES = {
    str: pa.string(),
    bool: pa.bool_(),
    float: pa.float64(),
    date: pa.date32(),
    datetime: pa.timestamp("us"),
    time: pa.time64("us"),
    timedelta: pa.duration("us"),
}


def compute(function: str, *arguments: Any) -> Any:
    """Call one of Arrow's compute functions by name, as `pyarrow.compute.call_function` does.

    That module, which methods such as `Array.take` import, takes 40 ms to write its docstrings.
    """
    from pyarrow._compute import call_function

    return call_function(function, arguments)


def take(array: pa.Array, rows: Ints) -> pa.Array:
    return compute("take", array, from_numpy(rows))


def decoded(array: pa.Array) -> pa.Array:
    """The values of a dictionary array, as a plain array."""
    return compute("take", array.dictionary, array.indices)


def factorize(array: pa.Array) -> tuple[pa.Array, Ints]:
    """The distinct values of an array, and each row's index among them. A null is a value too."""
    encoded = array
    if not pa.types.is_dictionary(array.type):
        encoded = compute("dictionary_encode", array)
    elif len(array.dictionary) > len(array):  # Most of its values are those of other rows.
        return factorize(decoded(array))
    values, codes = encoded.dictionary, to_numpy(encoded.indices)
    if not encoded.null_count:
        return values, codes
    with_null = pa.concat_arrays([values, pa.nulls(1, values.type)])
    return with_null, np.where(is_valid(encoded), codes, np.int32(len(values)))


def from_numpy(values: NDArray[Any], valid: Mask | None = None) -> pa.Array:
    """An Arrow array of numbers or booleans, with nulls where `valid` is false."""
    data = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else values
    buffers = [_bitmap(valid), pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_numpy(numbers: pa.Array) -> NDArray[Any]:
    """A view of an integer or float array. Where the array is null, the value is arbitrary."""
    # The first letter of "int32" or "uint8" is also numpy's letter for that kind of number.
    letter = "f" if pa.types.is_floating(numbers.type) else str(numbers.type)[0]
    dtype = np.dtype(f"{letter}{numbers.type.bit_width // 8}")
    values = np.frombuffer(numbers.buffers()[1] or b"", dtype, numbers.offset + len(numbers))
    return values[numbers.offset :]


def is_valid(array: pa.Array) -> Mask:
    """A mask of the values that are not null."""
    if array.null_count in (0, len(array)):
        return np.full(len(array), not array.null_count)
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(np.bool_)


def from_text_rows(text: Bytes) -> pa.Array:
    """Strings from a matrix of ASCII with zero bytes as filler. An empty row becomes null."""
    if text.size >= _INT32_LIMIT:
        array_count = text.size // (_INT32_LIMIT // 2) + 1
        return pa.chunked_array(map(from_text_rows, np.array_split(text, array_count)))
    width = text.shape[1]
    data = np.ascontiguousarray(text).ravel()
    if width and np.count_nonzero(data) == len(data):  # There is no filler to remove.
        return from_buffer(data, np.arange(0, len(data) + 1, width))
    lengths = np.count_nonzero(text, axis=1)
    return from_buffer(data[data != 0], np.append(0, lengths.cumsum()), valid=lengths > 0)


def from_strings(texts: Iterable[str]) -> pa.Array:
    """A string array. A lone surrogate, which UTF-8 cannot hold, is written as an escape."""
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)])
    return from_buffer(np.frombuffer(b"".join(encoded), np.uint8), offsets)


def encoded(texts: Sequence[str], indexes: Ints) -> pa.Array:
    """`texts[indexes]` as a dictionary array, which stores each distinct text once."""
    codes: dict[str, int] = {}
    code_of = np.array([codes.setdefault(text, len(codes)) for text in texts], np.int32)
    return pa.DictionaryArray.from_arrays(from_numpy(code_of[indexes]), from_strings(codes))


def first_filled(columns: Sequence[pa.Array]) -> pa.Array:
    """For each row, the first of the columns' values that is neither null nor empty text."""
    if len(columns) == 1:
        return columns[0]
    import pyarrow.compute as pc

    first, rest = columns[0], first_filled(columns[1:])
    if pa.types.is_null(first.type):
        return rest
    is_filled = (
        pc.not_equal(first, "").fill_null(False) if is_string(first.type) else first.is_valid()
    )
    return pc.if_else(is_filled, first, rest.cast(first.type))


def repeating_texts(values: Sequence[str | None]) -> pa.Array:
    """A string array, with a null for each None. Each distinct text is encoded once."""
    codes = {text: code for code, text in enumerate(dict.fromkeys(values))}
    indexes = np.fromiter(map(codes.__getitem__, values), np.int32, len(values))
    return texts_or_nulls(list(codes)).take(from_numpy(indexes))


def from_values(values: Sequence[Any]) -> pa.Array:
    """An array of the values' own type or, if they have no one type, of their text."""
    data_type = type_of(values)
    if data_type is not None and not is_string(data_type):
        with suppress(pa.ArrowException, UnicodeError):
            return pa.array(values, data_type)
    return texts_or_nulls(values)


def texts_or_nulls(values: Sequence[Any]) -> pa.Array:
    """A string array with the text of each value, and a null for each None."""
    texts = from_strings(map(as_text, values))
    valid = np.array([value is not None for value in values], np.bool_)
    return pa.Array.from_buffers(texts.type, len(texts), [_bitmap(valid), *texts.buffers()[1:]])


def type_of(values: Sequence[Any]) -> pa.DataType | None:
    """The Arrow type that holds all these Python values unchanged, or None if there is none."""
    present = [value for value in values if value is not None]
    python_types = set(map(type, present))
    if not python_types:
        return pa.null()
    if python_types == {list}:
        item_type = type_of([item for value in present for item in value])
        return None if item_type is None else pa.list_(item_type)
    if python_types == {dict}:
        return _struct_type_of(present)
    if python_types in ({int}, {int, float}):
        largest = max(abs(value) for value in present if type(value) is int)
        if python_types == {int}:
            return pa.int64() if largest < _INT64_LIMIT else None
        return pa.float64() if largest < _EXACT_FLOAT_LIMIT else None
    if len(python_types) == 1:
        return _SCALAR_TYPES.get(python_types.pop())
    return None


def _struct_type_of(objects: list[dict[Any, Any]]) -> pa.DataType | None:
    """The struct type of dicts that have the same keys, each with values of one type, or None."""
    keys = objects[0].keys()
    if not keys:  # Parquet cannot store a struct with no fields.
        return None
    if any(each.keys() != keys for each in objects):
        return None
    field_types = {key: type_of([each[key] for each in objects]) for key in keys}
    if any(field_type is None for field_type in field_types.values()):
        return None
    return pa.struct(field_types)


def as_text(value: object) -> str:
    """A value as a person would type it, the same whatever type it has passed through.

    >>> [as_text(value) for value in (None, 22222.0, 2.5, True, ["Ah", 1.0])]
    ['', '22222', '2.5', 'true', '["Ah", 1]']
    """
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    value = _simplified(value)
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    return "" if value is None else str(value)


def as_parser_text(value: object) -> str:
    """A value as text for a parser to read: as `as_text`, but a float is never ambiguous.

    The float 1.234 becomes `1.2340`, so that its point cannot be taken for a thousands mark.
    """
    text = as_text(value)
    has_three_decimals = isinstance(value, float) and text[-4:-3] == "."
    return text + "0" if has_three_decimals else text


def _simplified(value: Any) -> Any:
    """The value with numpy's types made Python's and whole numbers made ints, at any depth."""
    # numpy's times and durations (kinds "M" and "m") are kept, as `tolist` may make them integers.
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "mM":
        return _simplified(value.tolist())
    if isinstance(value, float | Decimal):
        is_whole = abs(float(value)) < _EXACT_FLOAT_LIMIT and value == int(value)
        return int(value) if is_whole else value
    if isinstance(value, list | tuple):
        return list(map(_simplified, value))
    if isinstance(value, dict):
        return {key: _simplified(each) for key, each in value.items()}
    return value


def cell_texts(column: pa.Array) -> list[str]:
    """The text of each cell, as Python strings. A null gives an empty text."""
    if pa.types.is_temporal(column.type):
        column = as_strings(column)
    try:
        return [as_text(value) for value in column.to_pylist()]
    except (OverflowError, ValueError):  # A date or time is out of Python's range.
        return [str(column.type)] * len(column)


def as_strings(array: pa.Array) -> pa.Array:
    """An array of any type as strings. Nulls stay null."""
    if is_string(array.type):
        return array
    if pa.types.is_dictionary(array.type):
        return as_strings(reorderable(array).cast(_without_views(array.type.value_type)))
    if getattr(array.type, "extension_name", "").startswith("pandas."):
        # Only pandas knows how to print its own types, such as periods and intervals.
        values = array.to_pandas().astype(object)
        return texts_or_nulls(values.where(values.notna(), None).tolist())
    if pa.types.is_duration(array.type):  # Without its unit, a duration would pass for a number.
        counts = array.cast("int64").to_pylist()
        return texts_or_nulls(
            [None if each is None else f"{each} {array.type.unit}" for each in counts]
        )
    if is_zoned(array.type):
        return _zoned_as_strings(array)
    with suppress(pa.ArrowException):
        return array.cast(pa.large_string())
    return texts_or_nulls(array.to_pylist())


def _zoned_as_strings(times: pa.Array) -> pa.Array:
    """Times with their offsets. pandas knows the zones everywhere, and Arrow not on Windows."""
    import pyarrow.compute as pc

    in_utc = times.view(pa.timestamp(times.type.unit))
    zoned = in_utc.to_pandas().dt.tz_localize("UTC").dt.tz_convert(times.type.tz)
    local = pa.array(zoned.dt.tz_localize(None), in_utc.type)
    minutes = pc.minutes_between(in_utc, local).dictionary_encode()
    offsets = [
        "Z"
        if times.type.tz == "UTC"
        else "{}{:02}{:02}".format("+-"[each < 0], *divmod(abs(each), 60))
        for each in minutes.dictionary.to_pylist()
    ]
    parts = local.cast(pa.string()), from_strings(offsets).take(minutes.indices)
    return pc.binary_join_element_wise(*parts, "")


def leaves(array: pa.Array) -> list[pa.Array]:
    """The plain arrays that a nested or encoded one is made of."""
    if pa.types.is_struct(array.type):
        return [leaf for field in array.flatten() for leaf in leaves(field)]
    if pa.types.is_dictionary(array.type):
        return leaves(array.dictionary)
    items = getattr(array, "values", None)  # Every kind of list array has this attribute.
    return [array] if items is None else leaves(items)


def widest_cell(array: pa.Array) -> int:
    """The length in bytes of the longest string or binary value in an array, at any depth."""
    widest = 0
    for leaf in leaves(array):
        offset_type = _OFFSET_TYPES.get(str(leaf.type))
        if offset_type is not None and len(leaf):
            offsets = np.frombuffer(leaf.buffers()[1], offset_type, leaf.offset + len(leaf) + 1)
            widest = max(widest, int(np.diff(offsets).max()))
    return widest


def joined_by_commas(columns: Sequence[pa.Array], rows: Ints) -> pa.Array:
    """Some rows of a table, each as the text of its cells with commas between them."""
    import pyarrow.compute as pc

    cells = [as_strings(reorderable(column).take(from_numpy(rows))) for column in columns]
    texts = [each.cast(pa.large_string()) for each in cells]
    comma = from_strings([","]).cast(pa.large_string())[0]
    return pc.binary_join_element_wise(*texts, comma, null_handling="replace")


def as_struct(columns: dict[str, pa.Array]) -> pa.Array:
    """Named columns as one struct array, with each made `reorderable`."""
    return pa.StructArray.from_arrays(list(map(reorderable, columns.values())), list(columns))


def reorderable(array: pa.Array) -> pa.Array:
    """The same values, in a type whose rows Arrow can take, concatenate and spill cheaply.

    View types become plain ones. A dictionary gets int32 indices, or is decoded if it is large,
    because every slice of the array would carry the whole dictionary.
    """
    data_type = array.type
    if pa.types.is_dictionary(data_type):
        if len(array.dictionary) > _MOST_DICTIONARY_VALUES:
            return reorderable(array.dictionary).take(array.indices)
        value_type = _without_views(data_type.value_type)
        data_type = pa.dictionary(pa.int32(), value_type, data_type.ordered)
    elif "_view" in str(data_type):
        data_type = _without_views(data_type)
    return array if data_type == array.type else array.cast(data_type)


def with_copied_dictionaries(array: pa.Array) -> pa.Array:
    """The same column, or struct of columns, with dictionaries of its own."""
    if pa.types.is_dictionary(array.type):
        copy = pa.concat_arrays([array.dictionary])
        return pa.DictionaryArray.from_arrays(
            array.indices, copy, ordered=array.type.ordered, safe=False
        )
    if pa.types.is_struct(array.type) and "dictionary" in str(array.type) and not array.null_count:
        columns = list(map(with_copied_dictionaries, array.flatten()))
        return pa.StructArray.from_arrays(columns, fields=list(array.type))
    return array


def _without_views(data_type: pa.DataType) -> pa.DataType:
    """The type with its string and binary views, at any depth, replaced by plain types."""
    if is_list(data_type):
        return pa.large_list(_without_views(data_type.value_type))
    if pa.types.is_struct(data_type):
        return pa.struct([field.with_type(_without_views(field.type)) for field in data_type])
    if data_type == pa.string_view():
        return pa.large_string()
    if data_type == pa.binary_view():
        return pa.large_binary()
    return data_type


def with_text_type(strings: pa.Array, text_type: pa.DataType) -> pa.Array:
    """Cast between `string` and `large_string`, without loading `pyarrow.compute`."""
    if strings.type == text_type:
        return strings
    validity, offsets, data = strings.buffers()
    old = np.frombuffer(
        offsets, _OFFSET_TYPES[str(strings.type)], strings.offset + len(strings) + 1
    )
    if old[-1] >= _INT32_LIMIT:
        return strings.cast(text_type)
    buffers = [validity, pa.py_buffer(old.astype(_OFFSET_TYPES[str(text_type)])), data]
    return pa.Array.from_buffers(text_type, len(strings), buffers, offset=strings.offset)


def is_utf8(strings: pa.Array) -> bool:
    if np.frombuffer(strings.buffers()[2] or b"", np.uint8).max(initial=0) < _FIRST_NOT_ASCII:
        return True  # That is far quicker than Arrow's check of each string.
    try:
        strings.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def is_string(data_type: pa.DataType) -> bool:
    return bool(pa.types.is_string(data_type) or pa.types.is_large_string(data_type))


def is_zoned(data_type: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(data_type) and data_type.tz)


def is_list(data_type: pa.DataType) -> bool:
    return bool(pa.types.is_list(data_type) or pa.types.is_large_list(data_type))


def contiguous(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column as one contiguous array. It is copied only if it consists of several."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 1:
        return column.chunk(0)
    return pa.concat_arrays(column.chunks) if column.num_chunks else pa.nulls(0, column.type)


def from_buffer(data: Bytes, offsets: Ints, valid: Mask | None = None) -> pa.Array:
    """A string array over `data`, with no copy: string `i` is `data[offsets[i]:offsets[i + 1]]`."""
    is_large = len(data) >= _INT32_LIMIT
    offsets = np.ascontiguousarray(offsets, np.int64 if is_large else np.int32)
    buffers = [_bitmap(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    data_type = pa.large_string() if is_large else pa.string()
    return pa.Array.from_buffers(data_type, len(offsets) - 1, buffers)


def _bitmap(valid: Mask | None) -> pa.Buffer | None:
    """A mask as Arrow's validity bitmap, which is left out if there are no nulls."""
    if valid is None or valid.all():
        return None
    return pa.py_buffer(np.packbits(valid, bitorder="little"))
