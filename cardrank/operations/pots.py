"""Who takes how much of each pot."""

from math import lcm
from typing import NamedTuple

import numpy as np

from cardrank.evaluator.search import qualified_lows, seat_strengths
from cardrank.evaluator.tables import Strengths, ladder
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.deals import Deals
from cardrank.rules.games import MOST_SEATS, Game

POT = 2 * lcm(*range(1, MOST_SEATS + 1))
"""A pot in whole chips: either half divides among any number of seats, so sums are exact."""
_CHIPS_EACH = np.array([0, *(POT // 2 // seats for seats in range(1, MOST_SEATS + 1))], np.int16)


class Pots(NamedTuple):
    """Each array is by seat and then by row, with 0 for an empty seat or a missing low."""

    high: Strengths
    low: Strengths | None
    chips: Ints


def settle(deals: Deals, game: Game, seat_size: int) -> Pots:
    high = seat_strengths(deals, game, seat_size)
    high_half = _half_pot(high)
    if not game.low_qualifier:
        return Pots(high, None, high_half * 2)
    low = qualified_lows(seat_strengths(deals, game.low_half, seat_size), game)
    return Pots(high, low, high_half + np.where(low.any(axis=0), _half_pot(low), high_half))


def _half_pot(strengths: Strengths) -> Ints:
    best = strengths == strengths.max(axis=0, initial=0)
    chips: Ints = best * look_up(_CHIPS_EACH, best.sum(axis=0, dtype=np.uint8))
    return chips


class PotTally:
    """Totals over deals. Tallies add up in any order."""

    def __init__(self, game: Game) -> None:
        self.seats = 0
        self.wins = np.zeros(MOST_SEATS, np.int64)
        self.chips = np.zeros(MOST_SEATS, np.int64)
        self.counts = np.zeros(len(ladder(game).category), np.int64)
        """The number of hands of each strength."""

    @classmethod
    def of(cls, pots: Pots, game: Game) -> "PotTally":
        tally = cls(game)
        tally.seats = len(pots.high) if pots.high.size else 0
        for seat, chips in enumerate(pots.chips[: tally.seats]):
            tally.wins[seat] = np.count_nonzero(chips == POT)
            tally.chips[seat] = chips.sum(dtype=np.int64)
        tally.counts[1:] = np.bincount(pots.high.ravel(), minlength=len(tally.counts))[1:]
        return tally

    def add(self, other: "PotTally") -> None:
        self.seats = max(self.seats, other.seats)
        self.wins += other.wins
        self.chips += other.chips
        self.counts += other.counts
