"""Parses blocks of JSON Lines, in which each key is a column.

Arrow's reader is fast, but needs every line to be sound and of one shape. The json module takes the
lines that Arrow cannot, one at a time, and gives a reason for each bad one.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.json

from cardrank.columnar import arrow
from cardrank.columnar.blocks import Block
from cardrank.columnar.common_types import common_type, converted
from cardrank.errors import Fault, Faults, HandError, InputError
from cardrank.layout.requests import MOST_COLUMNS, Request
from cardrank.layout.samples import Sample
from cardrank.notation.spans import Lines, Spans
from cardrank.reading.files.encodings import has_invalid_bytes
from cardrank.reading.readers import invalid_text_block
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.cards import look_up

MOST_NESTING = 24  # Parquet readers refuse a schema that is much deeper.
MOST_SPARE_KEYS = 256
"""How many more keys a text may have than its largest object. Each is a column, however sparse."""
_PART_LINES = 512  # One odd line sends this many to the json module, and not the whole block.
_LINES_FOR_TYPES = 16
_LARGEST_EXACT_FLOAT = 2**53
Record = dict[str, Any]
Part: TypeAlias = pa.Table | list[Record]
"""Consecutive lines, as Arrow or as the json module read them."""


class JsonText:
    """The parser of one text of JSON Lines."""

    def __init__(self, first_lines: Sequence[str], file: str, request: Request) -> None:
        self._file = file
        self._request = request
        self._first_records, _ = _parse(first_lines)
        self._names = self._all_keys(self._first_records, known=[])
        self.parser = self._parser_for(self._names)

    def block(self, lines: Lines) -> Block:
        parts, faults = self._read_parts(lines.spans)
        # A key that the first lines lack, such as `river`, may change the roles of the columns.
        keys_by_record: list[Iterable[str]] = []
        for part in parts:
            keys_by_record += part if isinstance(part, list) else [part.column_names]
        names = self._all_keys(keys_by_record, known=self._names)
        parser = self.parser if names == self._names else self._parser_for(names)

        if parser is not self.parser and len(self._request.path_columns.first_lines) > 1:
            raise HandError("these files differ in their keys, so each is read alone")
        wanted = [names[column] for column in parser.wanted]
        if (row := _first_with_invalid_text(parts, lines.spans, wanted)) is not None:
            return invalid_text_block(lines.spans, lines.numbers, row)

        def as_arrow(column: int) -> pa.Array:
            name = names[column]
            return _joined([_column(part, name) for part in parts], name)

        def cells(column: int) -> pa.Array | Spans:
            if column not in parser.roles.bid or not self._request.column_options.decimal:
                return as_arrow(column)
            # The user's decimal mark is for bids that are text. A JSON number has its own.
            values = (value for part in parts for value in _values(part, names[column]))
            return Spans.of(map(arrow.as_parser_text, values))

        block = parser.read(
            cells, as_arrow, lines.spans, lines.numbers, lines.physical_count, faults=faults
        )
        return block._replace(notes=parser.notes | block.notes)

    def _read_parts(self, lines: Spans) -> tuple[list[Part], Faults]:
        """Read the lines with Arrow: all at once if it can, or else as many parts as it can."""
        if (table := self._read_with_arrow(lines)) is not None:
            return [table], {}
        parts: list[Part] = []
        faults: Faults = {}
        for start in range(0, len(lines.starts), _PART_LINES):
            part_lines = lines.take(slice(start, start + _PART_LINES))
            part = self._read_with_arrow(part_lines)
            if part is None:
                rows = range(len(part_lines.starts))
                part, part_faults = _parse(part_lines.text(row, "surrogateescape") for row in rows)
                faults |= {start + row: reason for row, reason in part_faults.items()}
            parts.append(part)
        return parts, faults

    def _all_keys(self, records: Sequence[Iterable[str]], known: list[str]) -> list[str]:
        """The known keys, followed by any new ones in these records."""
        keys = list(dict.fromkeys([*known, *(key for record in records for key in record)]))
        largest = max((len(list(record)) for record in [*self._first_records, *records]), default=0)
        if len(keys) > min(largest + MOST_SPARE_KEYS, MOST_COLUMNS):
            raise InputError(
                f"{self._file}: its objects have {len(keys):,} different keys, past the limit of "
                f"{MOST_COLUMNS:,}, or of {MOST_SPARE_KEYS} more than the largest object has"
            )
        return keys

    def _parser_for(self, names: list[str]) -> TableParser:
        records = self._first_records
        cells = [[arrow.as_text(record.get(name)) for record in records] for name in names]
        return TableParser(Sample(names, cells, self._request, self._file))

    def _read_with_arrow(self, lines: Spans) -> pa.Table | None:
        """The lines as a table, or None unless each is one object with the first lines' types."""
        if not len(lines.starts):
            return None
        if (look_up(lines.data, lines.starts) != ord("{")).any():
            return None
        first_here, _ = _parse(map(lines.text, range(min(len(lines.starts), _LINES_FOR_TYPES))))
        records = self._first_records + first_here
        types = {
            key: arrow.type_of([record.get(key) for record in records])
            for key in self._all_keys(records, known=[])
        }
        if any(data_type is None for data_type in types.values()):
            return None
        # Arrow would add to a nested object, as nulls, the keys that only other rows have there.
        parsed = {self._names[each] for each in self.parser.roles.used if each < len(self._names)}
        has_nested_objects = any("struct" in str(types[key]) for key in types.keys() - parsed)
        if has_nested_objects and self._request.keeps_others:
            return None

        text = lines.data[lines.starts[0] : lines.ends[-1]]
        with suppress(pa.ArrowException, UnicodeError):
            table = pyarrow.json.read_json(
                pa.BufferReader(pa.py_buffer(text)),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
                pyarrow.json.ParseOptions(pa.schema(types), unexpected_field_behavior="error"),
            )
            table.validate(full=True)
            is_exact = all(_is_exact(arrow.contiguous(column)) for column in table.columns)
            if is_exact and len(table) == len(lines.starts):
                return table
        return None


def _first_with_invalid_text(parts: list[Part], lines: Spans, keys: list[str]) -> int | None:
    """The first row that has bytes which are not UTF-8 under one of these keys.

    Arrow refuses all such bytes, so only the records that the json module read can have any.
    """
    first_row = 0
    for part in parts:
        rows = slice(first_row, first_row + len(part))
        if isinstance(part, list) and lines.take(rows).first_invalid() is not None:
            for row, record in enumerate(part, first_row):
                used = {key: record[key] for key in keys if key in record}
                if has_invalid_bytes(json.dumps(used, ensure_ascii=False)):
                    return row
        first_row = rows.stop
    return None


def _is_exact(column: pa.Array) -> bool:
    """Whether a column has no float so large that it may be an integer which Arrow rounded."""
    if pa.types.is_list(column.type):
        return _is_exact(column.values)
    if not pa.types.is_floating(column.type):
        return True
    return not (np.abs(arrow.to_numpy(column)) >= _LARGEST_EXACT_FLOAT).any()


def _column(part: Part, name: str) -> pa.Array:
    if isinstance(part, list):
        return arrow.from_values(_values(part, name))
    return arrow.contiguous(part[name]) if name in part.column_names else pa.nulls(len(part))


def _values(part: Part, name: str) -> list[Any]:
    if isinstance(part, list):
        return [record.get(name) for record in part]
    return list(_column(part, name).to_pylist())


def _joined(parts: list[pa.Array], name: str) -> pa.Array:
    """The parts of one column as one array, of a type that holds all their values."""
    if len(parts) < 2:
        return parts[0] if parts else pa.nulls(0)
    field = pa.field(name, reduce(common_type, (part.type for part in parts)))
    return pa.concat_arrays([converted(part, len(part), field) for part in parts])


def _parse(lines: Iterable[str]) -> tuple[list[Record], Faults]:
    """Read each line with the json module. A bad line gives an empty record and a fault."""
    records: list[Record] = []
    faults: Faults = {}
    parse = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False).decode
    for row, line in enumerate(lines):
        try:
            record = parse(line.strip().lstrip("\ufeff").removesuffix(","))
            if not isinstance(record, dict):
                raise ValueError("a value of another kind")
            if line.count("[") + line.count("{") > MOST_NESTING and _is_too_deep(record):
                raise RecursionError
        except RecursionError:
            faults[row] = Fault(f"values are nested past the limit of {MOST_NESTING} levels")
        except ValueError as error:
            faults[row] = Fault(f"not a JSON object ({getattr(error, 'msg', error)})")
        records.append({} if row in faults else record)
    return records, faults


def _is_too_deep(record: Record) -> bool:
    level: list[Any] = [record]  # The objects and arrays at one depth.
    for _ in range(MOST_NESTING):
        contents = (nest.values() if isinstance(nest, dict) else nest for nest in level)
        level = [value for values in contents for value in values if isinstance(value, dict | list)]
    return bool(level)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key is repeated")
    return record
