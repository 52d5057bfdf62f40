"""Rows of cards: the hands in each row, and the board that they share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cardrank.rules.cards import NO_CARD, Cards, Ints, Mask, hand_text, look_up

Selection = slice | Ints


class Deals(NamedTuple):
    """Two card matrices of equal length. In a showdown, `hands` has every seat, side by side."""

    hands: Cards
    board: Cards

    @classmethod
    def without_board(cls, hands: Cards) -> "Deals":
        return cls(hands, hands[:, :0])

    @classmethod
    def concatenate(cls, parts: Sequence["Deals"]) -> "Deals":
        return cls(*map(_stacked, zip(*parts, strict=True)))

    def take(self, rows: Selection) -> "Deals":
        return Deals(*(_take(cards, rows) for cards in self))

    def text(self, row: int, suited: bool) -> str:
        return " | ".join(filter(None, (hand_text(cards[row], suited) for cards in self)))

    def by_shape(self) -> Iterator[tuple[Selection, Cards, Cards]]:
        """Group the rows by how many hand and board cards they have.

        Each group comes transposed, a card to a row, since numpy is fast along long rows only.
        """
        hands, board = map(np.ascontiguousarray, (self.hands.T, self.board.T))
        if not len(self.hands):
            return
        if not ((hands[-1:] == NO_CARD).any() or (board[-1:] == NO_CARD).any()):
            yield slice(None), hands, board
            return
        shapes = count_cards(hands.T).astype(np.intp) * (len(board) + 1) + count_cards(board.T)
        for shape in np.flatnonzero(np.bincount(shapes)):
            rows = np.flatnonzero(shapes == shape)
            in_hands, on_board = divmod(shape, len(board) + 1)
            yield rows, hands[:in_hands].take(rows, axis=1), board[:on_board].take(rows, axis=1)


def count_cards(cards: Cards) -> Ints:
    counts: Ints = (cards != NO_CARD).sum(axis=1, dtype=np.int32)
    return counts


def no_cards(rows: int, width: int) -> Cards:
    return np.full((rows, width), NO_CARD, np.uint8, order="F")


def widened(cards: Cards, width: int) -> Cards:
    if cards.shape[1] >= width:
        return cards
    wide = no_cards(len(cards), width)
    wide[:, : cards.shape[1]] = cards
    return wide


def side_by_side(parts: Sequence[Cards]) -> Cards:
    """Gather cards from left to right, closing the gaps that short rows leave."""
    if len(parts) == 1:
        return parts[0]
    cards = np.concatenate([part.T for part in parts]).T
    absent: Mask = cards == NO_CARD
    gapped = np.flatnonzero((absent[:, :-1] & ~absent[:, 1:]).any(axis=1))
    present_first = np.argsort(absent[gapped], axis=1, kind="stable")
    cards[gapped] = np.take_along_axis(cards[gapped], present_first, axis=1)
    return _trimmed(cards)


def split_at(cards: Cards, hand_sizes: Ints) -> Deals:
    """Take the first so many cards of each row as its hands, and the rest as its board."""
    sizes = np.flatnonzero(np.bincount(hand_sizes))
    if len(sizes) == 1:
        return Deals(cards[:, : sizes[0]], _trimmed(cards[:, sizes[0] :]))
    hands, board = no_cards(*cards.shape), no_cards(*cards.shape)
    for size in sizes:
        rows = (hand_sizes == size)[:, None]
        np.copyto(hands[:, :size], cards[:, :size], where=rows)
        np.copyto(board[:, : cards.shape[1] - size], cards[:, size:], where=rows)
    return Deals(_trimmed(hands), _trimmed(board))


def _stacked(matrices: Sequence[Cards]) -> Cards:
    width = max(cards.shape[1] for cards in matrices)
    stacked = np.empty((sum(map(len, matrices)), width), np.uint8, order="F")
    return np.concatenate([widened(cards, width) for cards in matrices], out=stacked)


def _take(cards: Cards, rows: Selection) -> Cards:
    if isinstance(rows, slice):
        return cards[rows]
    if cards.flags.f_contiguous:
        return _trimmed(cards.T.take(rows, axis=1, mode="wrap").T)
    return _trimmed(look_up(cards, rows))


def _trimmed(cards: Cards) -> Cards:
    """Drop the last columns while no row has a card in them."""
    while len(cards) and cards.shape[1] and (cards[:, -1] == NO_CARD).all():
        cards = cards[:, :-1]
    return cards
