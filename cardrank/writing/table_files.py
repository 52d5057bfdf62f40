"""Arrow tables to a Parquet or CSV file."""

import json
import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.rules.games import Game
from cardrank.version import RESULT_FORMAT, VERSION

_OUR_INTEGERS = re.compile(r"row|bid|rank|winnings|(low_)?strength(_\d+)?")
_OUR_CARDS = re.compile(r"board|(hand|best_five)(_\d+)?")
_NUMBER = r"^[+-]?(\d[\d,.]*|\.\d+)([eE][+-]?\d+)?%?$"


def result_metadata(game: Game, ties: str | None) -> dict[str, str]:
    rules = {
        key: value for key, value in asdict(game).items() if key not in ("name", "description")
    }
    about = {"format": RESULT_FORMAT, "version": VERSION, "game": game.name}
    return {"cardrank": json.dumps(about | {"rules": rules, "ties": ties})}


class TableWriter:
    """Writes tables that share a schema. Give it at least one, even if that is empty."""

    def __init__(self, path: Path, suffix: str, metadata: dict[str, str] | None = None) -> None:
        """`suffix` is that of the file's final name: any but `.parquet` gets CSV."""
        self._file = path.open(
            "ab"
        )  # It is new or empty, and truncating makes ext4 wait for the disk.
        self._parquet, self._metadata = suffix.lower() == ".parquet", metadata
        self._writer: Any = None

    def __enter__(self) -> "TableWriter":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        # After an error the file is discarded, and a second one would only hide the first.
        with suppress(*[OSError] if error else []), self._file:
            if self._writer:
                self._writer.close()

    def write(self, table: pa.Table) -> None:
        table = table if self._parquet else _for_spreadsheets(table)
        self._writer = self._writer or self._open(table.schema)
        self._writer.write_table(table)

    def _open(self, schema: pa.Schema) -> Any:
        if not self._parquet:
            import pyarrow.csv

            return pyarrow.csv.CSVWriter(self._file, schema)
        import pyarrow.parquet

        # Dictionaries of these would be large, and useless: deltas take half the time and space.
        integers = [f.name for f in schema if _OUR_INTEGERS.fullmatch(f.name) and _is_int(f.type)]
        cards = list(filter(_OUR_CARDS.fullmatch, schema.names))
        unordered = {*cards, "bid", "winnings"}  # Their least and most would let no reader skip.
        return pyarrow.parquet.ParquetWriter(
            self._file,
            schema.with_metadata(self._metadata or {}),
            compression="snappy",
            column_encoding=dict.fromkeys(integers, "DELTA_BINARY_PACKED"),
            use_dictionary=[name for name in schema.names if name not in integers + cards],
            write_statistics=[name for name in schema.names if name not in unordered],
            write_batch_size=1 << 14,
        )


def _is_int(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind))


def _for_spreadsheets(table: pa.Table) -> pa.Table:
    names = _kept_as_text(arrow.from_strings(table.column_names)).to_pylist()
    columns = [
        column
        if pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type)
        else _kept_as_text(arrow.as_strings(arrow.in_one_piece(column)))
        for column in table.columns
    ]
    return pa.Table.from_arrays(columns, names)


def _kept_as_text(strings: pa.Array) -> pa.Array:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    import pyarrow.compute as pc

    first_bytes = pc.binary_slice(strings.cast(pa.large_binary()), 0, 1)
    marks = arrow.from_strings("=+-@\t\r").cast(pa.large_binary())
    formula = pc.is_in(first_bytes, marks)
    if not pc.any(formula).as_py():
        return strings
    formula = pc.and_not(formula, pc.match_substring_regex(strings, _NUMBER))
    return pc.if_else(formula, pc.binary_replace_slice(strings, 0, 0, "'"), strings)
