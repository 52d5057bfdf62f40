"""Moves parsed cards from the columns of the input into seats and a board, for many rows at once.

Each text comes with an *outline*, which is its grouping without its spelling: `cc cc|ccc` for two
pairs of cards, a bar and three cards. Rows with the same outlines are seated in the same way. So a
*plan* is worked out once for each distinct combination, and numpy carries it out for all its rows.
"""

from collections.abc import Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.columns import BOARD, HANDS, RANGES
from cardrank.errors import Fault, Faults, Unreadable
from cardrank.factorize import factorize_rows
from cardrank.rules.cards import Cards, Ints
from cardrank.rules.deals import all_cards, no_cards, rows_first
from cardrank.rules.legality import shared_faults
from cardrank.rules.outlines import card_count, group_sizes, without_separators
from cardrank.rules.row_shape import RowShape


class ParsedCards(NamedTuple):
    """The cards in a column of texts, and how each text groups them."""

    cards: Cards
    """Each text's cards, in the order in which they are written."""
    outlines: Sequence[str | Fault]
    """The distinct outlines. A text that could not be parsed has its fault here instead."""
    outline_of: Ints | None = None
    """Each row's index into `outlines`. None if there is only one outline."""
    ranges: Sequence[tuple[str, ...]] = ((),)
    """Beside each outline, the text of the ranges in it. Other ranges make another entry."""

    @classmethod
    def blank(cls, rows: int) -> "ParsedCards":
        """A column of empty texts."""
        return cls(no_cards(rows, 0), [""])

    def take(self, rows: Ints) -> "ParsedCards":
        outline_of = None if self.outline_of is None else self.outline_of[rows]
        return self._replace(cards=take_rows(self.cards, rows), outline_of=outline_of)

    def entry(self, row: int) -> int:
        """A row's index into `outlines` and `ranges`."""
        return 0 if self.outline_of is None else int(self.outline_of[row])

    def outline(self, row: int) -> str:
        """The outline of one row. Raises `Unreadable` if its text could not be parsed."""
        outline = self.outlines[self.entry(row)]
        if isinstance(outline, Fault):
            raise Unreadable(*outline)
        return outline


class _Plan(NamedTuple):
    """Where each seat and the board find their cards, as indexes into all of a row's cards."""

    seats: list[list[int]]
    board: list[int]
    ranges: str = ""
    """The text of the ranges in the seats, joined by bars."""


def seat(
    hand: Sequence[Sequence[ParsedCards]],
    board: Sequence[ParsedCards],
    shape: RowShape,
    board_separator: str = ",",
) -> tuple[Batch, Faults]:
    """Arrange some columns of cards as deals. A row that cannot be seated gets a fault, no cards.

    If the input has columns for each seat, `hand` has one list of columns for each. Otherwise it
    has a single list, and the outlines say where the seats begin.
    """
    columns = [column for seat_columns in hand for column in seat_columns] + list(board)
    rows = len(columns[0].cards)
    varied = [column.outline_of for column in columns if column.outline_of is not None]
    # If no column's outline varies, the first row stands for all, and so does `plan_of[0]`.
    representatives, plan_of = factorize_rows(varied, rows if varied else min(rows, 1))

    plans: list[_Plan] = []
    reasons: Faults = {}  # By the index of the plan.
    for index, row in enumerate(representatives.tolist()):
        try:
            hand_outline = "/".join(_outline(seat_columns, row) for seat_columns in hand)
            board_outline = _outline(board, row, board_separator) if board else None
            plans.append(_plan(columns, row, group_sizes(hand_outline, board_outline, shape)))
        except Unreadable as error:
            plans.append(_Plan(seats=[], board=[]))
            reasons[index] = error.fault

    cards = all_cards(*(column.cards for column in columns))
    deals = _follow_plans(cards.T, plans, plan_of)
    if any(plan.ranges for plan in plans):
        from cardrank.columnar.arrow import from_strings

        deals[RANGES] = take_rows(from_strings(plan.ranges for plan in plans), plan_of)
    if not reasons:
        return deals, {}
    if not varied:
        return deals, dict.fromkeys(range(rows), reasons[0])
    return deals, shared_faults(np.arange(rows), [plan_of], lambda row: reasons.get(plan_of[row]))


def gather_dead(columns: Sequence[ParsedCards], shape: RowShape) -> tuple[Cards, Faults]:
    """The dead cards in some columns. They are gathered as a board is, but gaps do not matter."""

    def without_gaps(column: ParsedCards) -> ParsedCards:
        outlines = [
            without_separators(outline) if isinstance(outline, str) else outline
            for outline in column.outlines
        ]
        return column._replace(outlines=outlines)

    no_hand = ParsedCards.blank(len(columns[0].cards))
    deals, faults = seat([[no_hand]], list(map(without_gaps, columns)), shape, board_separator="")
    return deals[BOARD], faults


def _outline(columns: Sequence[ParsedCards], row: int, separator: str = ",") -> str:
    """One row's outline across several columns."""
    return separator.join(column.outline(row) for column in columns)


def _plan(columns: Sequence[ParsedCards], row: int, sizes: list[int]) -> _Plan:
    """Hand out one row's cards from the left: `sizes` has each seat's number, then the board's."""
    # The columns' card matrices stand side by side, and this row may not fill each of them.
    starts = accumulate((column.cards.shape[1] for column in columns), initial=0)
    indexes = (
        start + card
        for column, start in zip(columns, starts, strict=False)
        for card in range(card_count(column.outline(row)))
    )
    *seats, board = [list(islice(indexes, size)) for size in sizes]
    ranges = (text for column in columns for text in column.ranges[column.entry(row)])
    return _Plan(seats, board, "|".join(ranges))


def _follow_plans(columns: Cards, plans: list[_Plan], plan_of: Ints) -> Batch:
    """Move each row's cards as its plan says. `columns` is indexed by card and then by row."""
    rows = columns.shape[1]
    seats = max([1, *(len(plan.seats) for plan in plans)])
    seat_size = max([1, *(len(hand) for plan in plans for hand in plan.seats)])
    board_size = max([0, *(len(plan.board) for plan in plans)])
    board_start = seats * seat_size

    # `sources[plan, place]` is the column that fills a place in the deal, or -1 for no card.
    sources = np.full((max(len(plans), 1), board_start + board_size), -1)
    for source, plan in zip(sources, plans, strict=False):
        for index, hand in enumerate(plan.seats):
            start = index * seat_size
            source[start : start + len(hand)] = hand
        source[board_start : board_start + len(plan.board)] = plan.board

    is_in_place = len(plans) <= 1 and sources[0].tolist() == list(range(len(columns)))
    if not is_in_place:
        padded = np.concatenate([columns, no_cards(rows, 1).T])  # So that column -1 is NO_CARD.
        # Whole columns are quick to move, so all rows follow the commonest plan at first.
        commonest = np.bincount(plan_of, minlength=1).argmax()
        columns = padded.take(sources[commonest], axis=0)
        other_rows = np.flatnonzero(plan_of != commonest)
        columns[:, other_rows] = padded[sources[plan_of[other_rows]].T, other_rows]

    hands = columns[:board_start].reshape(seats, seat_size, rows)
    return Batch({HANDS: rows_first(hands), BOARD: columns[board_start:].T})
