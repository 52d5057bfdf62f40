"""From a table's columns to seated cards and bids. Every table is read through here."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.errors import Faults, Notes, option
from cardrank.layout.names import role_by_name, unique_names
from cardrank.layout.roles import find_roles, notes_on
from cardrank.layout.samples import SAMPLE_ROWS, UCI_COLUMNS, Sample, looks_like_cards
from cardrank.notation.bid_arrays import read_bids
from cardrank.notation.bids import DecimalMark
from cardrank.notation.card_arrays import read_column
from cardrank.notation.spans import Spans, byte_set
from cardrank.reading.blocks import Block, add_ranges, as_batch, with_bid_faults
from cardrank.rules.cards import FACES, SUITS, Ints, look_up
from cardrank.rules.games import ACE_LOW, STREETS
from cardrank.rules.seating import ParsedCards, gather_dead, seat

Cells = Any
"""A column, as Spans or as an Arrow array."""
_UCI_SUITS = np.array([0, *map(SUITS.index, "hsdc")], np.uint8)
_UCI_FACES = np.array([0, *map(FACES.index, ACE_LOW)], np.uint8)


class TableParser:
    """A table whose columns have been given their roles."""

    def __init__(self, sample: Sample, decimal: DecimalMark = None, watches: bool = True) -> None:
        self.request, self._sample = sample.request, sample
        self._decimal = sample.request.column_options.decimal or decimal
        self.roles = roles = find_roles(sample)
        self.notes = notes_on(roles, sample)
        names, unused = list(sample.names), roles.others(len(sample.names))
        if roles.uci and not any(names) and len(names) == UCI_COLUMNS + 1 == max(roles.hand) + 2:
            names[-1] = "class"
        self.names = unique_names(names)
        self.others = unused if self.request.keeps_others else []
        self._watched = [
            at for at in unused if watches and not (roles.is_result or sample.filled(at))
        ]

    @property
    def wanted(self) -> list[int]:
        return sorted(
            {*self.roles.used, *self.roles.by, *self.roles.street, *self.others, *self._watched}
        )

    def read(
        self,
        cells: Callable[[int], Cells],
        as_arrow: Callable[[int], Any],
        rows: Spans,
        lines: Ints | range,
        line_count: int,
        faults: Faults | None = None,
    ) -> Block:
        """Read rows of text. The functions give a column: to be parsed, or to be carried along."""
        batch, in_cells = self._parse(cells, as_arrow)
        block = Block.of_lines(batch, in_cells | (faults or {}), rows, lines, line_count)
        return block._replace(notes=self._check_late_columns(cells))

    def read_arrow(self, columns: Mapping[int, Any]) -> Block:
        """Read Arrow columns whose rows are their lines."""
        from cardrank.columnar import arrow

        def texts(rows: Ints) -> Any:
            return arrow.joined_by_commas([columns[at] for at in sorted(columns)], rows)

        batch, faults = self._parse(columns.__getitem__, columns.__getitem__)
        notes = self._check_late_columns(columns.__getitem__)
        return Block(batch, faults, texts, range(1, batch.length + 1), batch.length, notes)

    def _parse(
        self, cells: Callable[[int], Cells], as_arrow: Callable[[int], Any]
    ) -> tuple[Batch, Faults]:
        roles, request, faults = self.roles, self.request, Faults()

        ranges: dict[int, list[str]] = {}

        def cards(at: int) -> ParsedCards:
            return read_column(
                _texts(cells(at)), request.style._replace(ranges=None), request.by_array
            )

        def seats(at: int) -> ParsedCards:
            is_one_seat = request.style.ranges and (len(roles.hand) > 1 or roles.by)
            style = request.style._replace(ranges="seat") if is_one_seat else request.style
            written = read_column(texts := _texts(cells(at)), style, request.by_array)
            add_ranges(ranges, written, texts, style)
            is_null_unknown = (
                roles.is_result and request.row_shape.seat_size and at in roles.hand[:2]
            )
            return written.with_blanks_unknown() if is_null_unknown else written

        if roles.uci:
            pairs = zip(roles.hand[::2], roles.hand[1::2], strict=True)
            hand = [[self._uci_cards(cells(suit), cells(rank), faults) for suit, rank in pairs]]
        else:
            hand = [[seats(at) for at in group] for group in roles.seats]
        deals, seating_faults = seat(hand, [cards(at) for at in roles.board], request.row_shape)
        batch, faults = as_batch(deals, ranges), seating_faults | faults
        if roles.dead:
            batch["dead"], dead_faults = gather_dead(
                [cards(at) for at in roles.dead], request.shape
            )
            faults = dead_faults | faults
        for at in roles.bid:
            batch["bid"], bid_faults = self._numbers(cells(at))
            faults = with_bid_faults(faults, bid_faults, request)
        if roles.by:
            from cardrank.reading.tables.keys import read_keys

            batch["key"], is_empty = read_keys([as_arrow(at) for at in roles.by])
            reason = f"the key {self._sample.listed(roles.by)} is empty, in whole or in part"
            faults = dict.fromkeys(np.flatnonzero(is_empty).tolist(), reason) | faults
        for at in roles.street:
            examples, kinds = (streets := _texts(cells(at))).kinds()
            to_come = {"": 0} | {street: 5 - cards for street, cards in STREETS.items()}
            counts = [to_come.get(streets.text(row).strip().lower(), -1) for row in examples]
            batch["undealt"] = np.array(counts, np.int8)[kinds]
            unknown = np.flatnonzero(batch["undealt"] < 0).tolist()
            faults = dict.fromkeys(unknown, f"a street is one of {', '.join(STREETS)}") | faults
        if roles.from_history:
            batch["from_history"] = np.ones(batch.length, np.bool_)
        if self.others:
            from cardrank.columnar import arrow

            batch["others"] = arrow.as_struct({self.names[at]: as_arrow(at) for at in self.others})
        return batch, faults

    def _check_late_columns(self, cells: Callable[[int], Cells]) -> Notes:
        """Guess again, with what has come in the columns that were empty. The roles must hold."""
        sample, late = self._sample, {at: _first_values(_texts(cells(at))) for at in self._watched}
        late = {
            at: values
            for at, values in late.items()
            if (values and role_by_name(sample.names[at], self.request))
            or any(looks_like_cards(value, self.request) for value in values)
        }
        if not late:
            return {}
        sample = sample._replace(
            cells=[late.get(at, first) for at, first in enumerate(sample.cells)]
        )
        roles = find_roles(sample)
        for role in ("hand", "board", "bid", "dead"):
            if (columns := getattr(roles, role)) != getattr(self.roles, role):
                advice = f"if it belongs to the {role}, use {option(role, sample.listed(columns))}"
                advice += f", or else {option('bid', '')}" if role == "bid" else ""
                raise sample.error(
                    f"{sample.listed(late)} is empty at first, and then is not: {advice}"
                )
        return notes_on(roles, sample)

    def _numbers(self, column: Cells) -> tuple[Ints, Faults]:
        if isinstance(column, Spans):
            return read_bids(column, self._decimal, self.request.by_array)
        from cardrank.notation.arrow_cells import bids_in

        return bids_in(column, self._decimal, self.request.by_array)

    def _uci_cards(self, suits: Cells, ranks: Cells, faults: Faults) -> ParsedCards:
        parts = []
        for name, column, table in (("suit", suits, _UCI_SUITS), ("rank", ranks, 4 * _UCI_FACES)):
            numbers, unreadable = self._numbers(column)
            numbers[list(unreadable)] = 0
            if bad := np.flatnonzero((numbers < 1) | (numbers >= len(table))).tolist():
                text = _texts(column).text
                for row in bad:
                    faults.setdefault(
                        row, f"a UCI {name} is 1 to {len(table) - 1}, not {text(row)!r}"
                    )
            parts.append(table.take(numbers, mode="clip"))
        return ParsedCards((parts[0] + parts[1])[:, None], ["c"])


def _first_values(cells: Spans) -> list[str]:
    """Of those that do not start as `NA`, `null` or a dash does."""
    filled = (cells.lengths > 0) & ~look_up(byte_set(b"nN#<-"), look_up(cells.data, cells.starts))
    return [cells.text(row) for row in np.flatnonzero(filled)[:SAMPLE_ROWS]]


def _texts(column: Cells) -> Spans:
    if isinstance(column, Spans):
        return column
    from cardrank.notation.arrow_cells import texts_in

    return texts_in(column)
