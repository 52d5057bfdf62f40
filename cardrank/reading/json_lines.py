"""JSON Lines. Arrow reads a chunk of regular objects; the json module reads any other."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from cardrank.columnar import arrow
from cardrank.errors import Faults
from cardrank.layout.requests import Request
from cardrank.layout.samples import Sample
from cardrank.notation.spans import MARGIN, Lines, decode
from cardrank.reading.blocks import Block
from cardrank.reading.grids import Grid
from cardrank.rules.cards import look_up


class JsonText:
    def __init__(self, head: Sequence[str], file: str, request: Request) -> None:
        self._file, self._request = file, request
        self._head, _ = _parse(head)
        self._names = list(dict.fromkeys(key for record in self._head for key in record))
        self._grid = self._grid_of(self._names)

    def block(self, lines: Lines) -> Block:
        rows, faults = len(lines.numbers), Faults()
        found = _regular_columns(lines) if self._request.by_array else None
        if found is None:
            records, faults = _parse([lines.spans.text(row) for row in range(rows)])
            keys = dict.fromkeys(key for record in records for key in record)
            found = {key: arrow.from_values([each.get(key) for each in records]) for key in keys}
        # A key that the first lines lack may yet matter: a river, say.
        names = self._names + [name for name in found if name not in self._names]
        grid = self._grid if names == self._names else self._grid_of(names)
        columns = [found.get(name, pa.nulls(rows)) for name in names]
        batch, card_faults = grid.read(columns.__getitem__, columns.__getitem__)
        return Block.of_lines(batch, card_faults | faults, *lines)

    def _grid_of(self, names: list[str]) -> Grid:
        cells = [[arrow.as_text(record.get(name)) for record in self._head] for name in names]
        return Grid(Sample(names, cells, self._request, self._file))


def _parse(lines: Sequence[str]) -> tuple[list[dict[str, Any]], Faults]:
    records: list[dict[str, Any]] = []
    faults: Faults = {}
    parse = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False).decode
    for row, line in enumerate(lines):
        try:
            record = parse(line.strip().lstrip("\ufeff").removesuffix(","))
            if not isinstance(record, dict):
                raise ValueError("a value of another kind")
        except (ValueError, RecursionError) as error:
            record, faults[row] = {}, f"not a JSON object ({getattr(error, 'msg', error)})"
        records.append(record)
    return records, faults


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key is repeated")
    return record


def _regular_columns(lines: Lines) -> dict[str, pa.Array] | None:
    """The columns, if each line is one object and Arrow's guess at the types loses nothing."""
    spans = lines.spans
    # Arrow recurses once for each level of nesting, and only long lines can be deep.
    if spans.lengths.max(initial=0) > 4096 or (look_up(spans.data, spans.starts) != ord("{")).any():
        return None
    data = decode(spans.data[MARGIN:-MARGIN].tobytes()).encode()
    try:
        table = _read_json(data, [])
        if dates := [field.name for field in table.schema if pa.types.is_timestamp(field.type)]:
            table = _read_json(data, dates).select(table.column_names)
        table.validate(full=True)
    except pa.ArrowException:
        return None
    columns = {name: arrow.in_one_piece(table[name]) for name in table.column_names}
    return (
        columns if len(table) == len(lines.numbers) and all(map(_exact, columns.values())) else None
    )


def _read_json(data: bytes, strings: list[str]) -> pa.Table:
    schema = pa.schema([(name, pa.string()) for name in strings])
    return pyarrow.json.read_json(
        pa.BufferReader(data),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
        pyarrow.json.ParseOptions(explicit_schema=schema if strings else None),
    )


def _exact(column: pa.Array) -> bool:
    """Arrow makes a float of a long integer, and a timestamp of a date in a list, and Parquet has
    no empty objects.
    """
    if pa.types.is_floating(column.type):
        return not (np.abs(arrow.to_numpy(column)) >= 2**53).any()
    return not any(kind in str(column.type) for kind in ("timestamp", "double", "struct<>"))
