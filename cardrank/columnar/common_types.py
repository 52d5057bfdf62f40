"""Finds one Arrow type for a column of the user's, when files or blocks disagree about its type."""

from collections.abc import Sequence

import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.errors import InputError


def common_columns(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    """A struct type with every column of two struct types, each in its `common_type`.

    If `first` is not a struct, it is returned as it is.
    """
    if first == second or not pa.types.is_struct(first):
        return first
    types = {field.name: field.type for field in first}
    for name, field in zip(_as_spelt_in(first.names, second.names), second, strict=True):
        types[name] = common_type(types.get(name, field.type), field.type)
    return pa.struct(types.items())


def _as_spelt_in(known: Sequence[str], names: Sequence[str]) -> list[str]:
    """One table's names, each as the known name that differs from it only in case, if one does.

    >>> _as_spelt_in(["Player", "x"], ["player", "x", "X"])
    ['Player', 'x', 'X']
    """
    exact, own = set(known), set(names)
    unclaimed = {name.casefold(): name for name in reversed(known) if name not in own}
    return [name if name in exact else unclaimed.pop(name.casefold(), name) for name in names]


def common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    """A type that holds the values of both types. That is text, if no other type does."""
    if first == second:
        return first
    # Arrow would merge such structs, which would give each object the keys of the other as nulls.
    if _struct_keys_differ(first, second):
        return pa.large_string()
    schemas = [pa.schema([("column", each)]) for each in (first, second)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive")[0].type
    except pa.ArrowException:
        return pa.large_string()


def _struct_keys_differ(first: pa.DataType, second: pa.DataType) -> bool:
    """Whether two types have structs with different keys in the same place, at any depth."""
    if pa.types.is_struct(first) and pa.types.is_struct(second):
        if set(first.names) != set(second.names):
            return True
        return any(_struct_keys_differ(each.type, second.field(each.name).type) for each in first)
    if arrow.is_list(first) and arrow.is_list(second):
        return _struct_keys_differ(first.value_type, second.value_type)
    return False


def joined_as(
    data_type: pa.DataType, columns: Sequence[pa.Array | None], lengths: Sequence[int]
) -> pa.Array:
    """Concatenate columns as one type. A column that is None gives its length in nulls."""
    arrays = [
        _conformed(column, rows, data_type) for column, rows in zip(columns, lengths, strict=True)
    ]
    return pa.concat_arrays(arrays or [_conformed(None, 0, data_type)])


def _conformed(column: pa.Array | None, rows: int, data_type: pa.DataType) -> pa.Array:
    """As `converted`, but a struct is converted field by field, and may lack some fields."""
    if column is not None and column.type == data_type:
        return column
    if not pa.types.is_struct(data_type):
        return converted(column, rows, pa.field("", data_type))
    present = {}
    if column is not None:
        names = _as_spelt_in(data_type.names, column.type.names)
        present = dict(zip(names, column.flatten(), strict=True))
    arrays = [converted(present.get(field.name), rows, field) for field in data_type]
    return pa.StructArray.from_arrays(arrays, fields=list(data_type))


def converted(column: pa.Array | None, rows: int, field: pa.Field) -> pa.Array:
    """A column cast to the type of `field`, or `rows` nulls if there is no column."""
    if column is None:
        return pa.nulls(rows, field.type)
    if arrow.is_string(field.type):
        if pa.types.is_floating(column.type):
            # Floats are printed as in a block of mixed values, and not by Arrow's cast, so that a
            # float's text does not depend on which block it came in.
            column = arrow.texts_or_nulls(column.to_pylist())
        elif pa.types.is_timestamp(column.type):
            column = without_empty_times(arrow.as_strings(column))
        else:
            column = arrow.as_strings(column)
        if column.type != field.type and len(column):
            column = arrow.with_text_type(column, field.type)
    try:
        return column if column.type == field.type else column.cast(field.type)
    except pa.ArrowException as error:
        raise InputError(f"no one type holds all of the column {field.name!r}: {error}") from None


def without_empty_times(texts: pa.Array) -> pa.Array:
    """Texts with a midnight written as its date, and a whole second without a fraction."""
    import pyarrow.compute as pc

    date, zone = r"^(\d{4}-\d\d-\d\d)", r"(Z|[+-]\d\d:?\d\d)?$"
    for pattern, shorter in (
        (rf"{date}[ T]00:00(:00(\.0+)?)?{zone}", r"\1"),
        (rf"{date}[ T](\d\d:\d\d:\d\d)(\.0+)?{zone}", r"\1 \2\4"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, shorter)
    return texts
