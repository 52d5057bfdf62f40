"""Spots of one size, and the counts that every method gives for them."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from cardrank.evaluator.search import best_strengths, qualified_lows
from cardrank.rules.cards import Cards, Ints
from cardrank.rules.games import Game
from cardrank.rules.pots import POT, divide_pots

Counts = Ints
"""By measure, seat and spot, over all run-outs. The measures are chips, whole pots and parts."""
WHOLES = np.array([[POT], [1], [1]])
"""By measure, its count in one run-out where it is certain."""


class Spots(NamedTuple):
    """Cards are by card and then by spot, with no gaps and no empty seats."""

    game: Game
    seat_size: int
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
    def to_come(self) -> list[int]:
        """For each seat, and last for the board."""
        full_board = max(self.game.board_sizes)
        return [*(self.seat_size - len(seat) for seat in self.seats), full_board - len(self.board)]

    @property
    def cards_left(self) -> int:
        return len(self.game.deck) - sum(map(len, self.groups))

    @property
    def run_outs(self) -> int:
        count, left = 1, self.cards_left
        for cards in self.to_come:
            count, left = count * comb(max(left, 0), cards), left - cards
        return count

    def with_groups(self, groups: Sequence[Cards]) -> "Spots":
        return self._replace(seats=groups[:-2], board=groups[-2], dead=groups[-1])

    def take(self, rows: slice | Ints) -> "Spots":
        return self.with_groups([cards[:, rows] for cards in self.groups])

    def decks(self) -> Cards:
        """The cards that are left, by card and then by spot."""
        deck, known = np.array(self.game.deck, np.uint8), np.concatenate(self.groups)
        copy = np.arange(len(deck)) - np.searchsorted(deck, deck)  # Only jokers have more than one.
        is_left = (known.T[:, :, None] == deck).sum(axis=1) <= copy
        left: Cards = np.broadcast_to(deck, is_left.shape)[is_left]
        return left.reshape(self.rows, -1).T

    def settled(self, drawn: Cards) -> Ints:
        """The chips of each seat, once the cards to come are these: by card, run-out and spot."""
        known = (
            np.broadcast_to(cards[:, None], (len(cards), *drawn.shape[1:])) for cards in self.groups
        )
        parts = zip(known, np.split(drawn, np.cumsum(self.to_come[:-1])), strict=False)
        *hands, board = (
            np.concatenate(pair).reshape(-1, drawn.shape[1] * self.rows) for pair in parts
        )
        game, low = self.game, None
        high = np.array([best_strengths(hand, board, game) for hand in hands])
        if game.low_qualifier:
            low = qualified_lows(
                np.array([best_strengths(hand, board, game.low_half) for hand in hands]), game
            )
        return divide_pots(high, low).reshape(len(hands), *drawn.shape[1:])


def measures(chips: Ints) -> Ints:
    """What `Counts` counts, for single run-outs."""
    whole = chips == POT
    return np.array([chips, whole, (chips > 0) & ~whole], np.int16)
