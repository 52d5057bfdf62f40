"""Rows of cards: the seats in each row, and the board that they share.

Card arrays are indexed by row first, but stored column by column: the first cards of all rows lie
together in memory, then the second cards, and so on. numpy is fast only along a long, contiguous
axis, and a table has many rows and few cards.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardrank.factorize import factorize_rows
from cardrank.rules.cards import NO_CARD, UNKNOWN, Cards, Ints
from cardrank.rules.games import STREETS

Selection = slice | Ints
"""Some rows of an array: a slice, or their indexes."""


class Deals(NamedTuple):
    """The cards of many rows. Short hands and boards are padded with NO_CARD."""

    hands: Cards
    """Indexed by row, seat and card. A lone hand is one seat, and an empty seat keeps its place."""
    board: Cards
    """Indexed by row and card."""

    @property
    def seats(self) -> list[Cards]:
        """A card matrix for each seat."""
        return [self.hands[:, seat] for seat in range(self.hands.shape[1])]

    def seats_in_use(self) -> int:
        """The number of the last seat that is taken in any row, counting from 1."""
        taken = [seat for seat, hand in enumerate(self.seats, 1) if (hand[:, 0] != NO_CARD).any()]
        return max(taken, default=0)


def no_cards(rows: int, *shape: int) -> Cards:
    """An array of NO_CARD with the shape `(rows, *shape)`, stored column by column."""
    return rows_first(np.full((*shape, rows), NO_CARD, np.uint8))


def rows_first(array: NDArray[Any]) -> NDArray[Any]:
    """A view with the last axis moved to the front. `np.moveaxis` takes ten times as long."""
    return array.transpose(-1, *range(array.ndim - 1))


def rows_last(array: NDArray[Any]) -> NDArray[Any]:
    return array.transpose(*range(1, array.ndim), 0)


def count_cards(cards: Cards) -> Cards:
    """Count the cards along the last axis, leaving out padding and cards that were not shown."""
    counts: Cards = (cards < UNKNOWN).view(np.uint8).sum(axis=-1, dtype=np.uint8)
    return counts


def board_on(street: str | None, board: Cards) -> Cards:
    """The boards as they stood on a street. Without one, they are as they are."""
    return board[:, : STREETS[street]] if street else board


def split_by_hand_size(hands: Cards, boards: Cards) -> Iterator[tuple[Selection, Cards, Cards]]:
    """Group rows by the sizes of their hand and board, so that no group has any padding.

    Yields each group's rows, hands and boards. The hands and boards come transposed: indexed by
    card and then by row. Rows without a hand are left out.
    """
    hand_columns = np.ascontiguousarray(hands.T)
    board_columns = np.ascontiguousarray(boards.T)
    if not hand_columns.size:
        return
    # Padding comes last in a row, so the last columns show whether there is any.
    highest_last_card = max(hand_columns[-1].max(), board_columns[-1:].max(initial=0))
    if highest_last_card < UNKNOWN:
        yield slice(None), hand_columns, board_columns
        return

    hand_sizes = count_cards(hand_columns.T)
    board_sizes = count_cards(board_columns.T)
    representatives, groups = factorize_rows([hand_sizes, board_sizes], len(hand_sizes))
    for group, row in enumerate(representatives):
        if hand_sizes[row]:
            rows = np.flatnonzero(groups == group)
            hand = hand_columns[: hand_sizes[row]].take(rows, axis=1)
            board = board_columns[: board_sizes[row]].take(rows, axis=1)
            yield rows, hand, board


def all_cards(*arrays: Cards) -> Cards:
    """Join arrays of the same rows, such as hands and a board, into one card matrix.

    Padding is kept, so it may lie between cards.
    """
    columns = [rows_last(array).reshape(-1, len(array)) for array in arrays if array.size]
    if not columns:
        return no_cards(len(arrays[0]), 0)
    if len(columns) == 1:
        return columns[0].T
    return np.concatenate(columns).T
