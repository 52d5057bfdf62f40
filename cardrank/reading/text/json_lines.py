"""JSON Lines. Arrow reads lines that are like the first few; the json module reads any others."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from cardrank.columnar import arrow
from cardrank.columnar.common_types import common_type, converted
from cardrank.errors import Faults, InputError
from cardrank.layout.dialects import MOST_COLUMNS
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS, Sample
from cardrank.notation.spans import Lines, Spans, decode
from cardrank.reading.blocks import Block
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.cards import look_up

MOST_NESTING = 24  # Parquet readers refuse a schema that is much deeper.
MOST_SPARE_KEYS = 256
"""Beyond those of the largest object. Each key is a column, however few rows have it."""
_PART_LINES = 512  # An odd line sends only so many to the json module.
Record = dict[str, Any]


class JsonText:
    def __init__(self, head: Sequence[str], file: str, request: Request) -> None:
        self._file, self._request = file, request
        self._head, _ = _parse(head)
        self._names = self._keys(self._head, [])
        self.grid = self._grid_of(self._names)

    def block(self, lines: Lines) -> Block:
        spans, faults = lines.spans, Faults()
        parts: list[pa.Table | list[Record]] = []
        whole = self._by_arrow(spans)
        for start in range(0, len(spans.starts), _PART_LINES) if whole is None else ():
            part = spans.take(slice(start, start + _PART_LINES))
            if (table := self._by_arrow(part)) is None:
                table, found = _parse(map(part.text, range(len(part.starts))))
                faults |= {start + row: reason for row, reason in found.items()}
            parts.append(table)
        parts = parts if whole is None else [whole]

        # A key that the first lines lack may yet matter: a river, say.
        keyed = [
            keys
            for part in parts
            for keys in (part if isinstance(part, list) else [part.column_names])
        ]
        names = self._keys(keyed, self._names)
        grid = self.grid if names == self._names else self._grid_of(names)

        def column(at: int) -> pa.Array:
            return _joined([_column(part, names[at]) for part in parts], names[at])

        def cells(at: int) -> pa.Array | Spans:
            if at not in grid.roles.bid or not self._request.column_options.decimal:
                return column(at)
            values = (
                [each.get(names[at]) for each in part]
                if isinstance(part, list)
                else _column(part, names[at]).to_pylist()
                for part in parts
            )
            return Spans.of(arrow.as_typed(value) for some in values for value in some)

        block = grid.read(cells, column, spans, lines.numbers, lines.physical_count, faults)
        return block._replace(notes=grid.notes | block.notes)

    def _keys(self, records: Sequence[Iterable[str]], known: list[str]) -> list[str]:
        keys = list(dict.fromkeys([*known, *(key for record in records for key in record)]))
        largest = max((len(list(record)) for record in [*self._head, *records]), default=0)
        if len(keys) > min(largest + MOST_SPARE_KEYS, MOST_COLUMNS):
            raise InputError(
                f"{self._file}: its objects have {len(keys):,} different keys, past the limit of "
                f"{MOST_COLUMNS:,}, or of {MOST_SPARE_KEYS} more than the largest object has"
            )
        return keys

    def _grid_of(self, names: list[str]) -> TableParser:
        cells = [[arrow.as_text(record.get(name)) for record in self._head] for name in names]
        return TableParser(Sample(names, cells, self._request, self._file))

    def _by_arrow(self, spans: Spans) -> pa.Table | None:
        """The lines as a table, if each is one object, of types that the first few show."""
        if not (self._request.by_array and len(spans.starts)):
            return None
        if (look_up(spans.data, spans.starts) != ord("{")).any():
            return None
        records = (
            self._head + _parse(map(spans.text, range(min(len(spans.starts), SAMPLE_ROWS // 4))))[0]
        )
        kinds = {
            key: arrow.type_of([each.get(key) for each in records])
            for key in self._keys(records, [])
        }
        # Arrow would give an object, as nulls, the keys that only others have.
        if any(
            kind is None or (self._request.keeps_others and "struct" in str(kind))
            for kind in kinds.values()
        ):
            return None
        data = spans.data[spans.starts[0] : spans.ends[-1]]
        text = data if data.max() < 128 else decode(data.tobytes()).encode()
        with suppress(pa.ArrowException, UnicodeError):
            table = pyarrow.json.read_json(
                pa.BufferReader(pa.py_buffer(text)),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
                pyarrow.json.ParseOptions(pa.schema(kinds), unexpected_field_behavior="error"),
            )
            table.validate(full=True)
            if len(table) == len(spans.starts) and all(
                _is_exact(arrow.in_one_piece(each)) for each in table.columns
            ):
                return table
        return None


def _is_exact(column: pa.Array) -> bool:
    """Arrow rounds a long integer that it reads as a float."""
    if pa.types.is_list(column.type):
        return _is_exact(column.values)
    return not (
        pa.types.is_floating(column.type) and (np.abs(arrow.to_numpy(column)) >= 2**53).any()
    )


def _column(part: pa.Table | list[Record], name: str) -> pa.Array:
    if isinstance(part, list):
        return arrow.from_values([record.get(name) for record in part])
    return arrow.in_one_piece(part[name]) if name in part.column_names else pa.nulls(len(part))


def _joined(parts: list[pa.Array], name: str) -> pa.Array:
    if len(parts) < 2:
        return parts[0] if parts else pa.nulls(0)
    field = pa.field(name, reduce(common_type, (part.type for part in parts)))
    return pa.concat_arrays([converted(part, len(part), field) for part in parts])


def _parse(lines: Iterable[str]) -> tuple[list[Record], Faults]:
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
            record, faults[row] = {}, f"values are nested past the limit of {MOST_NESTING} levels"
        except ValueError as error:
            record, faults[row] = {}, f"not a JSON object ({getattr(error, 'msg', error)})"
        records.append(record)
    return records, faults


def _is_too_deep(record: Record) -> bool:
    level: list[Any] = [record]
    for _ in range(MOST_NESTING):
        values = (
            value for each in level for value in (each.values() if isinstance(each, dict) else each)
        )
        level = [value for value in values if isinstance(value, dict | list)]
    return bool(level)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key is repeated")
    return record
