"""Estimates for one spot in which seats hold ranges: draw a hand from each, and then a run-out."""

import zlib
from collections.abc import Iterator

import numpy as np

from cardrank.errors import Fault
from cardrank.operations.equity.enumeration import DEALS_AT_ONCE
from cardrank.operations.equity.range_spots import RangeSpots
from cardrank.operations.equity.ranges import Range
from cardrank.operations.equity.sampling import means_of, row_keys, run_outs, sums_of
from cardrank.operations.equity.spots import Spots
from cardrank.rules.cards import Floats, Ints
from cardrank.stopping import stop_if_asked

_TRIALS = (256, 1 << 15)  # Most ranges pass the first, short trial.
_RAREST_FIT = 1 / 2000


def estimate_ranges(spot: RangeSpots, samples: int, seed: int) -> Floats:
    """As `sampling.estimate`. The draws depend only on the seed, the cards and the ranges."""
    random = generator_for(spot, seed)
    sums = np.zeros((4, len(spot.spots.seats), 1), np.int64)
    for deals in _deals(spot, samples, random):
        chips = settled_at_random(deals, random)
        sums += sums_of(chips.transpose(0, 2, 1))  # Each of these deals is a sample of one spot.
    return means_of(sums, samples)


def generator_for(spot: RangeSpots, seed: int) -> "np.random.Generator":
    of_ranges = [
        zlib.crc32(each.hands.tobytes() + each.weights.tobytes()) for each in spot.ranges.values()
    ]
    return np.random.default_rng([int(row_keys(spot.spots, seed)[0]), *of_ranges])


def settled_at_random(deals: Spots, random: "np.random.Generator") -> Ints:
    """The chips of each seat after one random run-out of each spot, by seat, run-out and spot."""
    (drawn,) = run_outs(deals, random.bit_generator.random_raw(deals.rows), samples=1)
    return deals.settled(drawn)


def drawn_hands(of_range: Range, count: int, random: "np.random.Generator") -> Ints:
    return random.choice(of_range.size, count, p=of_range.weights / of_range.weights.sum())


def sampling_fault(spot: RangeSpots) -> Fault | None:
    """The fault of a spot if hands drawn from its ranges too seldom fit together."""
    random = np.random.default_rng(0)
    if any(_fitting(spot, trials, random).rows > 10 + trials * _RAREST_FIT for trials in _TRIALS):
        return None
    return Fault("no hand of a range is left beside the others, or too seldom to sample")


def _deals(spot: RangeSpots, samples: int, random: "np.random.Generator") -> Iterator[Spots]:
    """This many pairings in all, each as a spot of known hands."""
    while samples:
        stop_if_asked()
        trials = min(2 * samples + 100, DEALS_AT_ONCE)
        deals = _fitting(spot, trials, random).take(slice(samples))
        samples -= deals.rows
        if deals.rows:
            yield deals


def _fitting(spot: RangeSpots, trials: int, random: "np.random.Generator") -> Spots:
    """Draw a hand for each seat, and keep the draws that share no card.

    To draw again for only the seat that clashes would favour the seats before it.
    """
    choices = [drawn_hands(each, trials, random) for each in spot.ranges.values()]
    _, deals, _ = spot.dealt(np.zeros(trials, np.intp), choices)
    return deals
