"""Turns the columns of a table into seated cards, bids and keys.

CSV, JSON Lines, Parquet, workbooks and DataFrames all hand their columns to a `TableParser`, so the
same table gives the same rows in any format.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cardrank.columnar.batches import Batch, padded
from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import (
    BID,
    CLAIMS_POT,
    DEAD,
    HANDS,
    KEY,
    OTHERS,
    STATED_STRENGTH,
    UNDEALT,
)
from cardrank.errors import Fault, Faults, option
from cardrank.layout.names import role_by_name, unique_names
from cardrank.layout.roles import find_roles, notes_on
from cardrank.layout.samples import SAMPLE_ROWS, UCI_COLUMNS, Sample, looks_like_cards
from cardrank.layout.unused_columns import require_all_cards_used, require_no_other_reading
from cardrank.notation.bid_arrays import read_bids
from cardrank.notation.bids import DecimalMark
from cardrank.notation.card_arrays import read_column
from cardrank.notation.seating import ParsedCards, gather_dead, seat
from cardrank.notation.spans import Spans, byte_set
from cardrank.reading.readers import text_block, with_bid_faults
from cardrank.rules.cards import FACES, NO_CARD, SUITS, UNKNOWN, Cards, Ints, look_up
from cardrank.rules.games import ACE_LOW, STREETS, WHOLE_BOARD
from cardrank.seat_table import HISTORY_KEY, are_seats_of_histories

Cells = Any
"""A column, as Spans or as an Arrow array."""
GetCells = Callable[[int], Cells]
"""Gives the column at an index, for the rows of one block."""

# These turn the numbers of the UCI Poker Hand data set, which count from 1, into suits and faces.
_UCI_SUITS = np.array([0, *map(SUITS.index, "hsdc")], np.uint8)
_UCI_FACES = np.array([0, *map(FACES.index, ACE_LOW)], np.uint8)


class TableParser:
    """Parses the blocks of one table. The roles of its columns are settled from its first rows."""

    def __init__(self, sample: Sample, decimal: DecimalMark = None) -> None:
        """`decimal` is the format's decimal mark, for when the user gave none."""
        self.request = sample.request
        self._sample = sample
        self._decimal = sample.request.column_options.decimal or decimal
        self._is_saved_history = _is_saved_history(sample)
        self.roles = find_roles(sample)
        require_all_cards_used(self.roles, sample, self.roles.others(len(sample.names)))
        require_no_other_reading(self.roles, sample)
        self.notes = notes_on(self.roles, sample)

        names = list(sample.names)
        is_uci_data_set = self.roles.uci and names == [""] * (UCI_COLUMNS + 1)
        if is_uci_data_set and max(self.roles.hand) == UCI_COLUMNS - 1:
            names[-1] = "class"  # That is what the data set calls its last column.
        self.names = unique_names(names)

        unused = self.roles.others(len(names))
        self.carried = {self.names[column]: [column] for column in unused}
        """The columns that pass to the result, by name. Of several, a row's first value counts."""
        if self.roles.is_result:
            from cardrank.layout.generations import carried_columns

            self.carried = carried_columns(self.names, unused)
        # Unused columns that are empty so far are checked in every block, in case cards turn up.
        empty = [column for column in unused if not sample.filled(column)]
        self._watched = [] if self.roles.is_result else empty

    @property
    def wanted(self) -> list[int]:
        """The columns that must be read. A reader may skip the rest."""
        roles = self.roles
        consulted = [*roles.by, *roles.street, *roles.strength, *self._watched]
        carried = self.carried.values() if self.request.keeps_others else ()
        return sorted({*roles.used, *consulted}.union(*carried))

    def read(
        self,
        cells: GetCells,
        as_arrow: GetCells,
        texts: Spans,
        lines: Ints | range,
        line_count: int,
        faults: Faults | None = None,
    ) -> Block:
        """Parse a block of rows that are text.

        `cells` gives a column that is to be parsed, and `as_arrow` one that is to be carried along.
        `texts` are the whole rows. Any `faults` that the reader found outrank those of the cells.
        """
        batch, cell_faults = self._parse(cells, as_arrow)
        return text_block(batch, cell_faults | (faults or {}), texts, lines, line_count)

    def read_arrow(self, columns: Mapping[int, Any]) -> Block:
        """Parse a block of Arrow columns, given by index. Each row counts as one line."""
        from cardrank.columnar import arrow

        def texts(rows: Ints) -> Any:
            return arrow.joined_by_commas([columns[index] for index in sorted(columns)], rows)

        batch, faults = self._parse(columns.__getitem__, columns.__getitem__)
        lines = range(1, batch.length + 1)
        return Block(batch, faults, texts, lines, line_count=batch.length)

    def _parse(self, cells: GetCells, as_arrow: GetCells) -> tuple[Batch, Faults]:
        """Parse each column that has a role. A row with several faults keeps the first."""
        roles = self.roles
        self._check_late_columns(cells)
        batch, faults = self._deals(cells)
        if roles.strength:
            stated, unreadable = self._numbers(cells(roles.strength[0]))
            stated[list(unreadable)] = 0
            batch[STATED_STRENGTH] = stated[:, None]
        if roles.dead:
            dead = [self._known_cards(cells(column)) for column in roles.dead]
            batch[DEAD], dead_faults = gather_dead(dead, self.request.shape)
            faults = dead_faults | faults
        if roles.bid:
            batch[BID], bid_faults = self._numbers(cells(roles.bid[0]))
            faults = with_bid_faults(faults, bid_faults, self.request)
        if roles.by:
            from cardrank.reading.tables.keys import read_keys

            columns = [as_arrow(column) for column in roles.by]
            batch[KEY], key_faults = read_keys(columns, self._sample.listed(roles.by))
            faults = key_faults | faults
        if roles.street:
            batch[UNDEALT], street_faults = _undealt_cards(_texts(cells(roles.street[0])))
            faults = street_faults | faults
        if self._is_saved_history:  # A seat that mucked has no cards, and any other at least ????.
            batch[CLAIMS_POT] = batch[HANDS][:, :, 0] != NO_CARD
        if self.carried and self.request.keeps_others:
            from cardrank.columnar import arrow

            others = {
                name: arrow.first_filled(list(map(as_arrow, columns)))
                for name, columns in self.carried.items()
            }
            batch[OTHERS] = arrow.as_struct(others)
        return batch, faults

    def _deals(self, cells: GetCells) -> tuple[Batch, Faults]:
        """The seats and the board of each row, with the text of any ranges."""
        roles = self.roles
        uci_faults: Faults = {}
        if roles.uci:
            pairs = zip(roles.hand[::2], roles.hand[1::2], strict=True)
            hand = [[self._uci_card(cells(suit), cells(rank), uci_faults) for suit, rank in pairs]]
        else:
            hand = [
                [self._hand_cards(cells(column)) for column in seat_columns]
                for seat_columns in roles.seats
            ]
        board = [self._known_cards(cells(column)) for column in roles.board]
        if self.request.column_options.no_board:
            board = [ParsedCards.blank(len(hand[0][0].cards))]
        deals, faults = seat(hand, board, self.request.row_shape)
        if roles.is_result and len(roles.seats) > 1:
            deals[HANDS] = _with_two_seats(deals[HANDS])
        return deals, faults | uci_faults

    def _hand_cards(self, cells: Cells) -> ParsedCards:
        """Parse one of the hand's columns."""
        roles = self.roles
        style = self.request.style
        is_one_seat = len(roles.hand) > 1 or self.request.column_options.has_key
        if style.ranges and is_one_seat:
            style = style._replace(ranges="seat")
        return read_column(_texts(cells), style)

    def _known_cards(self, cells: Cells) -> ParsedCards:
        """Parse a column of the board or of dead cards, where no range may stand."""
        style = self.request.style._replace(ranges=None)
        return read_column(_texts(cells), style)

    def _numbers(self, cells: Cells) -> tuple[Ints, Faults]:
        if isinstance(cells, Spans):
            return read_bids(cells, self._decimal)
        from cardrank.notation.arrow_cells import bids_in

        return bids_in(cells, self._decimal)

    def _uci_card(self, suit_cells: Cells, rank_cells: Cells, faults: Faults) -> ParsedCards:
        """One card of each row, from its two columns of UCI numbers. Adds to `faults`."""
        suits = self._from_uci(suit_cells, _UCI_SUITS, "suit", faults)
        faces = self._from_uci(rank_cells, _UCI_FACES, "rank", faults)
        codes = np.uint8(4) * faces + suits
        return ParsedCards(codes[:, None], outlines=["c"])

    def _from_uci(self, cells: Cells, table: Cards, name: str, faults: Faults) -> Cards:
        """Look a column's numbers up in `table`, and add a fault for each that is not in it."""
        numbers, unreadable = self._numbers(cells)
        numbers[list(unreadable)] = 0
        highest = len(table) - 1
        if bad_rows := np.flatnonzero((numbers < 1) | (numbers > highest)).tolist():
            texts = _texts(cells)
            for row in bad_rows:
                faults.setdefault(
                    row, Fault(f"a UCI {name} is 1 to {highest}, not {texts.text(row)!r}")
                )
        return table.take(numbers, mode="clip")

    def _check_late_columns(self, cells: GetCells) -> None:
        """Check that columns which were empty in the sample would not have changed its roles.

        If one now has cards, or has a value under a usual name, the roles are guessed again. Other
        roles are an error, since earlier blocks were read without that column.
        """
        late: dict[int, list[str]] = {}
        for column in self._watched:
            texts = _texts(cells(column))
            values = list(map(texts.text, _first_filled(texts)))
            has_named_value = values and role_by_name(self._sample.names[column], self.request)
            if has_named_value or any(looks_like_cards(value, self.request) for value in values):
                late[column] = values
        if not late:
            return

        merged = [late.get(column, first) for column, first in enumerate(self._sample.cells)]
        sample = self._sample._replace(cells=merged)
        roles = find_roles(sample)
        for role in ("hand", "board", "bid", "dead"):
            columns = getattr(roles, role)
            if columns != getattr(self.roles, role):
                advice = f"if it belongs to the {role}, use {option(role, sample.listed(columns))}"
                if role == "bid":
                    advice += f", or else {option('bid', '')}"
                raise sample.error(
                    f"{sample.listed(late)} is empty at first, and then is not: {advice}"
                )
        for column in late:
            rows = _first_filled(_texts(cells(column)))
            with_cards = {each: _texts(cells(each)) for each in (*roles.used, column)}
            these_rows = [
                list(map(with_cards[each].text, rows)) if each in with_cards else []
                for each in range(len(merged))
            ]
            require_all_cards_used(roles, sample._replace(cells=these_rows), [column])


def _is_saved_history(sample: Sample) -> bool:
    """Whether a job on deals is given the seats that `read_hands` makes of a hand history."""
    if not sample.request.shape.seat_size or not are_seats_of_histories(sample.names):
        return False
    if not sample.request.column_options.by:
        raise sample.error(f"these rows are a seat each: use {option('by', ','.join(HISTORY_KEY))}")
    return True


def _with_two_seats(hands: Cards) -> Cards:
    """A showdown's result has null for an unknown seat as for none, but a deal had at least two."""
    hands = padded(hands, (max(hands.shape[1], 2), hands.shape[2]))
    is_taken = hands[:, :, 0] != NO_CARD
    alone = np.flatnonzero(is_taken.sum(axis=1) == 1)
    hands[alone, is_taken[alone].argmin(axis=1), 0] = UNKNOWN
    return hands


def _undealt_cards(streets: Spans) -> tuple[Ints, Faults]:
    """How many board cards were still to come at each row's street. An empty cell means none."""
    to_come = {"": 0} | {street: WHOLE_BOARD - cards for street, cards in STREETS.items()}
    representatives, codes = streets.factorize()
    counts = [to_come.get(streets.text(row).strip().lower(), -1) for row in representatives]
    undealt = np.array(counts, np.int8)[codes]
    bad_rows = np.flatnonzero(undealt < 0).tolist()
    return undealt, dict.fromkeys(bad_rows, Fault(f"a street is one of {', '.join(STREETS)}"))


def _first_filled(cells: Spans) -> list[int]:
    """A column's first few rows with a value, which does not start as `NA` or a dash does."""
    may_be_missing = look_up(byte_set(b"nN#<-"), look_up(cells.data, cells.starts))
    rows = np.flatnonzero((cells.lengths > 0) & ~may_be_missing)
    return list(rows[:SAMPLE_ROWS].tolist())


def _texts(cells: Cells) -> Spans:
    if isinstance(cells, Spans):
        return cells
    from cardrank.notation.arrow_cells import texts_in

    return texts_in(cells)
