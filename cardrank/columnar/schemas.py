"""One set of columns for the user's own data, when files or blocks disagree about them."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.errors import InputError


def common_schema(schemas: Iterable[pa.Schema | None]) -> pa.Schema:
    """Every column that any has, in a type that holds all its values: text, if no other does."""
    kinds: dict[str, pa.DataType] = {}
    for schema in schemas:
        for field in schema or ():
            known = kinds.setdefault(field.name, field.type)
            if known != field.type:
                kinds[field.name] = _common_type(known, field.type)
    return pa.schema(kinds.items())


def _conformed(table: pa.Table | None, rows: int, schema: pa.Schema) -> list[pa.ChunkedArray]:
    """The table's columns as the schema has them, with nulls for those that it lacks."""
    present = {} if table is None else dict(zip(table.column_names, table.columns, strict=True))
    return [
        _converted(present[field.name], field.name, field.type)
        if field.name in present
        else pa.chunked_array([pa.nulls(rows, field.type)])
        for field in schema
    ]


def concatenated(
    tables: Sequence[pa.Table | None], lengths: Sequence[int], schema: pa.Schema | None
) -> pa.Table | None:
    if not schema:
        return None
    return pa.concat_tables(
        pa.Table.from_arrays(_conformed(table, rows, schema), schema=schema)
        for table, rows in zip(tables, lengths, strict=True)
    )


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    both = [pa.schema([("column", kind)]) for kind in (first, second)]
    try:
        return pa.unify_schemas(both, promote_options="permissive")[0].type
    except pa.ArrowException:
        return pa.large_string()


def _converted(column: pa.ChunkedArray, name: str, kind: pa.DataType) -> pa.ChunkedArray:
    if column.type == kind:
        return column
    if arrow.is_string(kind):
        column = pa.chunked_array([arrow.as_strings(arrow.in_one_piece(column))])
    try:
        return column.cast(kind)
    except pa.ArrowException as error:
        raise InputError(f"no one type holds all of the column {name!r}: {error}") from None
