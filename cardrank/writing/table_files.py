"""Writes Arrow tables to a Parquet or CSV file."""

from binascii import b2a_base64
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any, BinaryIO

import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.errors import naming
from cardrank.storage.locations import Location

SMALL_INTEGER = 1 << 27
"""Integers below this may be stored as differences. fastparquet misreads those of larger ones."""
_BUFFER_BYTES = 1 << 20
_ROWS_THAT_SHOW_REPEATS = 2000
_NUMBER = r"^[+-]?(\d[\d,.]*|\.\d+)([eE][+-]?\d+)?%?$"


class TableWriter:
    """Writes tables of one schema to a file. Give it at least one, even if that is empty."""

    def __init__(
        self,
        opening: AbstractContextManager[BinaryIO],
        name: Location,
        schema: pa.Schema,
        kinds: Mapping[str, str] = {},
    ) -> None:
        """`opening` gives the file to write to. The output's `name` decides the format.

        `kinds` says what each column that cardrank made holds, such as "cards" or "int64". That
        decides how Parquet encodes it. "int32" stands for any integers below SMALL_INTEGER.
        Columns that were carried over from the input are left out, except as "shuffled text": in
        a sorted result, the least and greatest text of a row group are slow to find, and useless.
        """
        self._name = name.path
        self._schema = schema
        self._kinds = kinds
        self._parquet = name.suffix == ".parquet"
        self._writer: Any = None
        self._closing = ExitStack()
        with naming(name):
            self._file = self._closing.enter_context(opening)

    def __enter__(self) -> "TableWriter":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        # After an error the file is discarded, and a second one would only hide the first.
        with suppress(OSError) if error else naming(self._name), self._closing:
            if self._writer:
                self._writer.close()

    def write(self, table: pa.Table) -> None:
        """For Parquet, a column of plain text may come as a dictionary array, which is quicker."""
        if not self._parquet and table.schema != self._schema:  # Arrow would crash.
            raise ValueError(f"{self._name}: a table does not have the schema of its file")
        table = table if self._parquet else _for_spreadsheets(table)
        with naming(self._name):
            self._writer = self._writer or self._open(table)
            self._writer.write_table(table)

    def _open(self, first: pa.Table) -> Any:
        schema = first.schema
        if not self._parquet:
            import pyarrow.csv

            return pyarrow.csv.CSVWriter(self._file, schema)
        import pyarrow.parquet

        # Our integers and cards are too varied for dictionaries. Small integers are written as
        # differences, which takes a third of the space.
        integers = [name for name, kind in self._kinds.items() if kind in ("int32", "int64")]
        small = [
            name
            for name in integers
            if self._kinds[name] == "int32" and not schema.field(name).nullable
        ]
        cards = [name for name, kind in self._kinds.items() if kind == "cards"]
        # Snappy gains too little on integers. It can be turned off only by the name of a leaf
        # column, so a table with nested columns has it everywhere.
        is_flat = not any(pa.types.is_nested(field.type) for field in schema)
        by_column = dict.fromkeys(schema.names, "snappy") | dict.fromkeys(integers, "none")
        # Each write to a Python file waits for the GIL, so Arrow gathers many pages into one.
        buffered = pa.output_stream(self._file, compression=None, buffer_size=_BUFFER_BYTES)
        distinct = {*integers, *cards}
        unordered = {
            name for name, kind in self._kinds.items() if kind in ("cards", "shuffled text")
        }
        writer = pyarrow.parquet.ParquetWriter(
            self._closing.enter_context(buffered),
            schema,
            store_schema=False,
            compression=by_column if is_flat else "snappy",
            column_encoding=dict.fromkeys(small, "DELTA_BINARY_PACKED"),
            data_page_version="1.0",  # fastparquet misreads the pages of version 2.
            use_dictionary=[
                name
                for name, column in zip(schema.names, first.columns, strict=True)
                if name not in distinct and not _never_repeats(column)
            ],
            # Without statistics fastparquet expects nulls, and so rounds integers to floats.
            write_statistics=[name for name in schema.names if name not in unordered],
            write_batch_size=1 << 14,
            write_page_checksum=True,
        )
        # Readers take each column's Arrow type from this key, in which text is plain again.
        stored_schema = {b"ARROW:schema": b2a_base64(self._schema.serialize(), newline=False)}
        writer.add_key_value_metadata((self._schema.metadata or {}) | stored_schema)
        return writer


def _never_repeats(column: pa.ChunkedArray) -> bool:
    """Whether a column's first rows all differ, as ids do. A dictionary would only cost time."""
    if not (arrow.is_string(column.type) or pa.types.is_primitive(column.type)):
        return False
    first_rows = column[:_ROWS_THAT_SHOW_REPEATS]
    is_hashable = len(first_rows) == _ROWS_THAT_SHOW_REPEATS > first_rows.null_count
    return is_hashable and len(arrow.compute("unique", first_rows)) == len(first_rows)


def _for_spreadsheets(table: pa.Table) -> pa.Table:
    """The table with every name and value, except numbers and times, as safe text for CSV."""
    names = _kept_as_text(arrow.from_strings(table.column_names)).to_pylist()
    columns = [
        column
        if _is_plain(column.type)
        else _kept_as_text(arrow.as_strings(arrow.contiguous(column)))
        for column in table.columns
    ]
    return pa.Table.from_arrays(columns, names)


def _is_plain(data_type: pa.DataType) -> bool:
    """Whether Arrow's own text for a type is safe in a spreadsheet, and can be had on Windows."""
    is_number_or_time = pa.types.is_primitive(data_type) or pa.types.is_decimal(data_type)
    return is_number_or_time and not arrow.is_zoned(data_type)


def _kept_as_text(strings: pa.Array) -> pa.Array:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    import pyarrow.compute as pc

    first_bytes = pc.binary_slice(strings.cast(pa.large_binary()), 0, 1)
    marks = arrow.from_strings("=+-@\t\r").cast(pa.large_binary())
    starts_as_formula = pc.is_in(first_bytes, marks)
    if not pc.any(starts_as_formula).as_py():
        return strings
    is_formula = pc.and_not(starts_as_formula, pc.match_substring_regex(strings, _NUMBER))
    return pc.if_else(is_formula, pc.binary_replace_slice(strings, 0, 0, "'"), strings)
