"""How a pot is divided among the best hands, in whole chips."""

from math import lcm

import numpy as np

from cardrank.rules.cards import Ints, look_up
from cardrank.rules.games import MOST_SEATS

POT = 2 * lcm(*range(1, MOST_SEATS + 1))
"""The chips in a pot. Either half divides among any number of seats, so sums are exact."""
_CHIPS_EACH = np.array([0, *(POT // 2 // seats for seats in range(1, MOST_SEATS + 1))], np.int16)
"""The chips that each winner of half a pot takes, indexed by the number of winners."""


def divide_pots(high: Ints, low: Ints | None) -> Ints:
    """The chips that each seat takes, given the seats' high and, in hi-lo, low strengths.

    The first axis of each array is the seat. A strength of 0 stands for no hand, or for no low.
    """
    high_half = _half_pot(high)
    if low is None:
        return high_half + high_half
    has_low = low.any(axis=0)  # Where no low qualifies, the high hand takes that half too.
    return high_half + np.where(has_low, _half_pot(low), high_half)


def _half_pot(strengths: Ints) -> Ints:
    """Share half a pot among the seats with the best strength."""
    is_best = (strengths == strengths.max(axis=0)).view(np.uint8)
    winners = is_best.sum(axis=0, dtype=np.uint8)
    chips: Ints = is_best * look_up(_CHIPS_EACH, winners)
    return chips
