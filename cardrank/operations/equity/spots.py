"""Spots, or deals with cards still to come, and the counts that every method gives for them."""

from collections.abc import Sequence
from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from cardrank.evaluator.search import best_strengths, qualified_lows
from cardrank.rules.cards import FACES, Cards, Ints, face_of, suit_of
from cardrank.rules.games import Game
from cardrank.rules.pots import POT, divide_pots

Counts = Ints
"""Sums over all run-outs, by measure, seat and spot.

The three measures are the chips that a seat takes, the pots that it takes whole, and the pots of
which it takes a part. Their means are its equity, and its chances to win and to tie.
"""
WHOLES = np.array([[POT], [1], [1]])
"""By measure, the most that one run-out can add to it."""
_SUITS = np.arange(4, dtype=np.uint8)


class Spots(NamedTuple):
    """Spots of one size: all have the same number of known cards in each seat and on the board.

    Each group of cards is an array by card and then by spot. A `random` seat has no cards yet.
    """

    game: Game
    seat_size: int
    """The number of cards that each seat will end with."""
    seats: Sequence[Cards]
    board: Cards
    dead: Cards

    @property
    def rows(self) -> int:
        return len(self.board.T)

    @property
    def groups(self) -> list[Cards]:
        return [*self.seats, self.board, self.dead]

    @property
    def random_seats(self) -> list[int]:
        return [seat for seat, cards in enumerate(self.seats) if not len(cards)]

    @property
    def to_come(self) -> list[int]:
        """How many cards each seat still gets, and last how many the board does."""
        full_board = max(self.game.board_sizes)
        return [*(self.seat_size - len(seat) for seat in self.seats), full_board - len(self.board)]

    @property
    def cards_left(self) -> int:
        return len(self.game.deck) - sum(map(len, self.groups))

    @property
    def run_outs(self) -> int:
        """The number of ways in which one spot's cards to come can fall."""
        return count_draws(self.cards_left, self.to_come)

    def with_groups(self, groups: Sequence[Cards]) -> "Spots":
        return self._replace(seats=groups[:-2], board=groups[-2], dead=groups[-1])

    def without_random_seats(self) -> "Spots":
        return self._replace(seats=[cards for cards in self.seats if len(cards)])

    def take(self, rows: slice | Ints) -> "Spots":
        if isinstance(rows, slice):
            return self.with_groups([cards[:, rows] for cards in self.groups])
        return self.with_groups([cards.take(rows, axis=1) for cards in self.groups])

    def decks(self) -> Cards:
        """The cards that are left, by card and then by spot."""
        deck, known = np.array(self.game.deck, np.uint8), np.concatenate(self.groups)
        times_seen = (known[:, :, None] == deck).view(np.uint8).sum(axis=0, dtype=np.uint8)
        earlier_copies = np.arange(len(deck)) - np.searchsorted(deck, deck)
        is_left = times_seen <= earlier_copies
        left: Cards = np.broadcast_to(deck, is_left.shape)[is_left]
        return left.reshape(self.rows, -1).T

    def taken_cards(self) -> Ints:
        """By spot, the cards that are not left, as a bit for each. No card may have a copy."""
        return card_sets(np.concatenate(self.groups))

    def finished(self, drawn: Cards) -> "Spots":
        """A spot for each way to finish the board: all those of the first spot, then the second's.

        `drawn` has the board's cards to come, by card, run-out and spot.
        """
        cards, run_outs, _ = drawn.shape
        copies = self.with_groups([known.repeat(run_outs, axis=1) for known in self.groups])
        in_order = drawn.transpose(0, 2, 1).reshape(cards, copies.rows)
        return copies._replace(board=np.concatenate([copies.board, in_order]))

    def unseen_faces(self) -> Ints:
        """By suit and spot, the faces of the cards that are left, as a bit for each."""
        unseen: Ints = _face_set(self.game.faces) & ~face_sets(np.concatenate(self.groups))
        return unseen

    def dealt_out(self, drawn: Cards) -> list[Cards]:
        """Each whole seat and last the board, by card and then by run-out and spot together.

        `drawn` has the cards to come, in the order of `to_come`, by card, run-out and spot.
        """
        run_outs = drawn.shape[1]
        new_cards = np.split(drawn, np.cumsum(self.to_come[:-1]))
        whole = []
        for known, new in zip([*self.seats, self.board], new_cards, strict=True):
            in_each = np.broadcast_to(known[:, None], (len(known), run_outs, self.rows))
            whole.append(np.concatenate([in_each, new]).reshape(-1, run_outs * self.rows))
        return whole

    def settled(self, drawn: Cards) -> Ints:
        """The chips that each seat takes once the spots are `dealt_out`, by seat, run-out, spot."""
        *hands, board = self.dealt_out(drawn)
        game, low = self.game, None
        high = np.array([best_strengths(hand, board, game) for hand in hands])
        if game.low_qualifier:
            lows = np.array([best_strengths(hand, board, game.low_half) for hand in hands])
            low = qualified_lows(lows, game)
        return divide_pots(high, low).reshape(len(hands), -1, self.rows)


@cache
def _face_set(faces: str) -> np.uint16:
    return np.uint16(sum(1 << FACES.index(face) for face in faces))


def count_draws(left: int, sizes: list[int]) -> int:
    """The number of ways to draw groups of these sizes, one after another, from `left` cards."""
    count = 1
    for cards in sizes:
        count *= comb(max(left, 0), cards)
        left -= cards
    return count


def measures(chips: Ints) -> Ints:
    """The three measures of `Counts`, along a new first axis, for single run-outs."""
    is_whole = chips == POT
    return np.array([chips, is_whole, (chips > 0) & ~is_whole], np.int16)


def face_sets(cards: Cards) -> Ints:
    """By suit and spot, the faces of those of the cards that have that suit, as a bit for each."""
    is_in_suit = suit_of(cards) == _SUITS[:, None, None]
    sets: Ints = (is_in_suit * (np.uint16(1) << face_of(cards))).sum(axis=1, dtype=np.uint16)
    return sets


def by_face(sets: Ints) -> Ints:
    """Unpack sets of faces: a new first axis has, for each face, 1 if it is in the set."""
    faces = np.arange(len(FACES), dtype=np.uint16).reshape(-1, *[1] * sets.ndim)
    return (sets >> faces & 1).astype(np.int8)


def card_sets(cards: Cards, axis: int | None = 0) -> Ints:
    """The cards along an axis as one integer, with a bit for each card."""
    bits: Ints = (1 << cards.astype(np.int64)).sum(axis=axis)
    return bits
