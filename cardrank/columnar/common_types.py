"""One type for the user's own data, when files or blocks disagree about it."""

from collections.abc import Sequence

import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.errors import InputError


def common_columns(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    """Every column of two structs, in a type that holds all its values: text, if no other does."""
    if first == second or not pa.types.is_struct(first):
        return first
    kinds = {field.name: field.type for field in first}
    for field in second:
        kinds[field.name] = common_type(kinds.get(field.name, field.type), field.type)
    return pa.struct(kinds.items())


def common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second:
        return first
    if _have_other_keys(first, second):
        return pa.large_string()
    both = [pa.schema([("column", kind)]) for kind in (first, second)]
    try:
        return pa.unify_schemas(both, promote_options="permissive")[0].type
    except pa.ArrowException:
        return pa.large_string()


def _have_other_keys(first: pa.DataType, second: pa.DataType) -> bool:
    """One struct for both would give each object the keys of the other."""
    if pa.types.is_struct(first) and pa.types.is_struct(second):
        pairs = ((field, second.field(field.name)) for field in first)
        return {*first.names} != {*second.names} or any(
            _have_other_keys(a.type, b.type) for a, b in pairs
        )
    are_lists = all(
        pa.types.is_list(kind) or pa.types.is_large_list(kind) for kind in (first, second)
    )
    return are_lists and _have_other_keys(first.value_type, second.value_type)


def joined_as(
    kind: pa.DataType, columns: Sequence[pa.Array | None], lengths: Sequence[int]
) -> pa.Array:
    """One array of this type from many, with nulls for those that are missing."""
    parts = [_conformed(column, rows, kind) for column, rows in zip(columns, lengths, strict=True)]
    return pa.concat_arrays(parts or [_conformed(None, 0, kind)])


def _conformed(column: pa.Array | None, rows: int, kind: pa.DataType) -> pa.Array:
    if column is not None and column.type == kind:
        return column
    if not pa.types.is_struct(kind):
        return converted(column, rows, pa.field("", kind))
    present = {} if column is None else dict(zip(column.type.names, column.flatten(), strict=True))
    fields = [converted(present.get(field.name), rows, field) for field in kind]
    return pa.StructArray.from_arrays(fields, fields=list(kind))


def converted(column: pa.Array | None, rows: int, field: pa.Field) -> pa.Array:
    if column is None:
        return pa.nulls(rows, field.type)
    if arrow.is_string(field.type):
        # A float is written as it would be among mixed values, whichever block it came in.
        is_float = pa.types.is_floating(column.type)
        column = arrow.texts_or_nulls(column.to_pylist()) if is_float else arrow.as_strings(column)
    try:
        return column if column.type == field.type else column.cast(field.type)
    except pa.ArrowException as error:
        raise InputError(f"no one type holds all of the column {field.name!r}: {error}") from None
