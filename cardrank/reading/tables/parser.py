"""Turns the columns of a table into seated cards, bids and keys.

Every format hands its columns to a `TableParser`, so the same table gives the same rows in any.
"""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from cardrank.columnar.batches import Batch, padded
from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import (
    BID,
    DEAD,
    HANDS,
    KEY,
    STATED_STRENGTH,
    TOTALS_KEY,
    UNDEALT,
)
from cardrank.columnar.result_fields import is_result
from cardrank.errors import Fault, Faults, Notes
from cardrank.layout.names import ONE_SEAT, unique_names
from cardrank.layout.requests import name_key
from cardrank.layout.roles import find_roles
from cardrank.layout.samples import Sample
from cardrank.layout.uci import UCI_COLUMNS, note_on_numbers
from cardrank.layout.unused_columns import require_all_cards_used, require_street_used
from cardrank.notation.bid_arrays import read_bids
from cardrank.notation.bids import DecimalMark
from cardrank.notation.card_arrays import read_column
from cardrank.notation.card_pairs import PairWords, read_pairs
from cardrank.notation.seating import ParsedCards, gather_dead, seat
from cardrank.notation.spans import InvalidText, Spans
from cardrank.notation.spellings import CardStyle
from cardrank.reading.readers import invalid_text_block, require_valid, text_block, with_bid_faults
from cardrank.reading.tables.carried import carried_columns
from cardrank.reading.tables.late_values import LateValues
from cardrank.rules.cards import NO_CARD, UNKNOWN, Cards, Ints
from cardrank.rules.games import STREETS, WHOLE_BOARD

Cells = Any
"""A column, as Spans or as an Arrow array."""
GetCells = Callable[[int], Cells]
"""Gives the column at an index, for the rows of one block."""


class TableParser:
    """Parses the blocks of one table. The roles of its columns are settled when it is made."""

    def __init__(self, sample: Sample, decimal: DecimalMark = None) -> None:
        """`decimal` is the format's decimal mark, for when the user gave none."""
        self.width = len(sample.names)
        """How many columns the table has of its own. Those that its path gives come after them."""
        self._sample = sample = _with_path_columns(_in_its_spelling(sample.renamed()))
        self.request = request = sample.request
        self._decimal = request.column_options.decimal or decimal
        self.names = sample.names
        self.roles = roles = find_roles(sample, self.width)
        require_all_cards_used(roles, sample, roles.without_a_role(self.width))
        require_street_used(roles, sample)
        self._late_values = LateValues(roles, sample, self.width)
        self._pair_words = PairWords.of(request.style, roles.is_uci)

        self.read_as_dictionaries: Collection[int] = ()
        """The columns of plain text that the reader gives as dictionary arrays, to save time."""
        self.notes: Notes = {}
        names = list(sample.names)
        if roles.is_uci and roles.suit_of:
            self.notes = note_on_numbers(sample, min(roles.suit_of.values()))
            is_the_data_set = names[: self.width] == [""] * (UCI_COLUMNS + 1)
            if is_the_data_set and max(roles.hand) == UCI_COLUMNS - 1:
                names[UCI_COLUMNS] = "class"  # That is what the data set calls its last column.
        names = unique_names(names)
        only_keys = request.path_columns.only_keys
        unused = [
            c for c in roles.others(len(names)) if c < self.width or names[c] not in only_keys
        ]
        self.carried = carried_columns(names, unused, roles.is_result)
        carried_as = {column: name for name, (column,) in self.carried.others.items()}
        self._key_names, self._total_names = (
            tuple(carried_as.get(column, names[column]) for column in key)
            for key in (roles.by, roles.totals)
        )

    @property
    def wanted(self) -> list[int]:
        """The table's own columns that must be read. A reader may skip the rest."""
        roles = self.roles
        wanted = {*roles.used, *roles.by, *roles.totals, *roles.street, *roles.strength}
        wanted.update(self._late_values.columns)
        for by_name in self.carried if self.request.keeps_others else ():
            wanted.update(*by_name.values())
        return sorted(column for column in wanted if column < self.width)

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
        try:
            batch, cell_faults = self._parse(cells, as_arrow, lines)
            for column in self.roles.used if cell_faults else ():
                if column < self.width and isinstance(these := cells(column), Spans):
                    require_valid(these, cell_faults)
        except InvalidText as error:
            return invalid_text_block(texts, lines, error.row)
        block = text_block(batch, cell_faults | (faults or {}), texts, lines, line_count)
        return self._named(block)

    def read_arrow(self, columns: Mapping[int, Any]) -> Block:
        """Parse a block of Arrow columns, given by index. Each row counts as one line."""
        from cardrank.columnar import arrow

        def texts(rows: Ints) -> Any:
            return arrow.joined_by_commas([columns[index] for index in sorted(columns)], rows)

        lines = range(1, max(map(len, columns.values()), default=0) + 1)
        batch, faults = self._parse(columns.__getitem__, columns.__getitem__, lines)
        return self._named(Block(batch, faults, texts, lines, len(lines)))

    def _named(self, block: Block) -> Block:
        return block._replace(key_names=self._key_names, total_names=self._total_names)

    def _parse(
        self, cells: GetCells, as_arrow: GetCells, lines: Ints | range
    ) -> tuple[Batch, Faults]:
        """Parse each column that has a role. A row with several faults keeps the first."""
        roles = self.roles
        cells, as_arrow = self._or_from_path(cells, lines), self._or_from_path(as_arrow, lines)
        self._late_values.check(lambda column: _texts(cells(column)), lines)
        batch, faults = self._deals(cells)
        if roles.strength:
            stated, unreadable = self._numbers(cells(roles.strength[0]))
            stated[list(unreadable)] = 0
            batch[STATED_STRENGTH] = stated[:, None]
        if roles.dead:
            dead = [self._known_cards(cells, column) for column in roles.dead]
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
        if roles.totals:
            from cardrank.reading.tables.keys import read_totals_keys

            batch[TOTALS_KEY] = read_totals_keys(list(map(as_arrow, roles.totals)), self.request)
        if roles.street:
            batch[UNDEALT], street_faults = _undealt_cards(_texts(cells(roles.street[0])))
            faults = street_faults | faults
        if self.request.keeps_others and any(self.carried):
            from cardrank.reading.tables.carried_arrays import carried_arrays

            batch |= carried_arrays(
                self.carried, as_arrow, self.request.vocabularies, self.read_as_dictionaries
            )
        return batch, faults

    def _or_from_path(self, own: GetCells, lines: Ints | range) -> GetCells:
        def get(column: int) -> Cells:
            if column < self.width:
                return own(column)
            from cardrank.reading.tables.path_columns import path_column

            return path_column(self.request.path_columns, self._sample.names[column], lines)

        return get

    def _deals(self, cells: GetCells) -> tuple[Batch, Faults]:
        """The seats and the board of each row, with the text of any ranges."""
        roles = self.roles
        style = self.request.style
        is_named_as_a_seat = re.fullmatch(ONE_SEAT, name_key(self.names[roles.hand[0]]))
        is_one_seat = len(roles.hand) > 1 or self.request.column_options.by or is_named_as_a_seat
        if style.ranges and is_one_seat:
            style = style._replace(ranges="seat")
        hand = [[self._cards(cells, column, style) for column in each] for each in roles.seats]
        board = [self._known_cards(cells, column) for column in roles.board]
        if self.request.column_options.no_board:
            board = [ParsedCards.blank(len(hand[0][0].cards))]
        deals, faults = seat(hand, board, self.request.row_shape)
        if roles.is_result and len(roles.seats) > 1:
            deals[HANDS] = _with_two_seats(deals[HANDS])
        return deals, faults

    def _known_cards(self, cells: GetCells, column: int) -> ParsedCards:
        """Parse a column of the board or of dead cards, where no range may stand."""
        style = self.request.style._replace(ranges=None, why_no_range="which only a seat may hold")
        return self._cards(cells, column, style)

    def _cards(self, cells: GetCells, column: int, style: CardStyle) -> ParsedCards:
        if column in self.roles.suit_of:
            parsed = read_pairs(cells(column), cells(self.roles.suit_of[column]), self._pair_words)
        else:
            parsed = read_column(_texts(cells(column)), style)
        for outline in parsed.outlines:
            # Rows without such a number could be misread too, so this is no mere bad row.
            if isinstance(outline, Fault) and outline.kind == "numbers":
                raise self._sample.error(outline.text)
        return parsed

    def _numbers(self, cells: Cells) -> tuple[Ints, Faults]:
        if isinstance(cells, Spans):
            return read_bids(cells, self._decimal)
        from cardrank.notation.arrow_cells import bids_in

        return bids_in(cells, self._decimal)


def _in_its_spelling(sample: Sample) -> Sample:
    """A result is in cardrank's own spelling, whatever the user says of the other inputs."""
    request = sample.request
    if not (request.style.has_own_words and is_result(sample.names)):
        return sample
    options = request.column_options._replace(faces=(), suits=())
    return sample._replace(request=request._replace(column_options=options))


def _with_path_columns(sample: Sample) -> Sample:
    """The table with the columns that its path gives. A column of its own by that name wins."""
    if not (values := sample.request.path_columns.values):
        return sample
    own, rows = set(map(name_key, sample.names)), max(map(len, sample.cells), default=0)
    added = {name: each[0] or "" for name, each in values.items() if name_key(name) not in own}
    cells = [[value] * rows for value in added.values()]
    return sample._replace(names=[*sample.names, *added], cells=[*sample.cells, *cells])


def _with_two_seats(hands: Cards) -> Cards:
    """Results store unknown and empty seats alike, so give a lone seat an unknown opponent."""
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


def _texts(cells: Cells) -> Spans:
    if isinstance(cells, Spans):
        return cells
    from cardrank.notation.arrow_cells import texts_in

    return texts_in(cells)
