"""Rows of cards: the seats in each row, and the board that they share.

Arrays are stored a card to a run of memory, since numpy is fast only along long runs.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardrank.factorize import factorize_rows
from cardrank.rules.cards import NO_CARD, UNKNOWN, Cards, Ints

Selection = slice | Ints


class Deals(NamedTuple):
    hands: Cards
    """By row, seat and card. A lone hand is one seat, and an empty seat keeps its place."""
    board: Cards
    """By row and card."""

    @property
    def seats(self) -> list[Cards]:
        return [self.hands[:, seat] for seat in range(self.hands.shape[1])]

    def seats_in_use(self) -> int:
        taken = [seat for seat, hand in enumerate(self.seats, 1) if (hand[:, 0] != NO_CARD).any()]
        return max(taken, default=0)


def no_cards(rows: int, *shape: int) -> Cards:
    return np.moveaxis(np.full((*shape, rows), NO_CARD, np.uint8), -1, 0)


def count_cards(cards: Cards) -> Cards:
    """The known cards, along the last axis."""
    counts: Cards = (cards < UNKNOWN).view(np.uint8).sum(axis=-1, dtype=np.uint8)
    return counts


def by_size(hand: Cards, board: Cards) -> Iterator[tuple[Selection, Cards, Cards]]:
    """Group the rows that have a hand by their numbers of cards. Each group comes transposed."""
    hand, board = np.ascontiguousarray(hand.T), np.ascontiguousarray(board.T)
    if not hand.size:
        return
    if max(hand[-1].max(), board[-1:].max(initial=0)) < UNKNOWN:
        yield slice(None), hand, board
        return
    in_hand, on_board = count_cards(hand.T), count_cards(board.T)
    examples, kinds = factorize_rows([in_hand, on_board], len(in_hand))
    for kind, row in enumerate(examples):
        if in_hand[row]:
            rows = np.flatnonzero(kinds == kind)
            yield rows, hand[: in_hand[row]].take(rows, 1), board[: on_board[row]].take(rows, 1)


def all_cards(*parts: Cards) -> Cards:
    """Every card of a row side by side, with any gaps between them."""
    columns = [np.moveaxis(part, 0, -1) for part in parts if part.size]
    columns = [part.reshape(-1, part.shape[-1]) for part in columns]
    if not columns:
        return no_cards(len(parts[0]), 0)
    return (columns[0] if len(columns) == 1 else np.concatenate(columns)).T
