"""The equity of each hand of a range, in one spot. The range is in the first seat.

These are the methods of `range_spots` and `range_sampling`, with the sums kept apart by hand.
"""

from typing import NamedTuple

import numpy as np

from cardrank.notation.starting_hands import class_of
from cardrank.operations.equity.by_boards import weigh_each_hand
from cardrank.operations.equity.enumeration import DEALS_AT_ONCE
from cardrank.operations.equity.exact import count_exactly
from cardrank.operations.equity.range_sampling import drawn_hands, generator_for, settled_at_random
from cardrank.operations.equity.range_spots import LEAST_FRACTION_LEFT, RangeSpots
from cardrank.operations.equity.ranges import Range
from cardrank.operations.equity.sampling import standard_error
from cardrank.operations.equity.spots import Spots, card_sets
from cardrank.rules.cards import Cards, Floats, Ints
from cardrank.rules.pots import POT
from cardrank.stopping import stop_if_asked

_FEWEST_SAMPLES_A_HAND = 30


class ClassEquity(NamedTuple):
    name: str
    hands: int
    weight: float
    equity: float


class HandEquities(NamedTuple):
    """The hands of a range that can be dealt."""

    hands: Cards
    """By card and then by hand. The lower card comes first."""
    weights: Floats
    """The chance that the seat holds each hand, given what the other seats hold."""
    equities: Floats
    errors: Floats | None = None
    """The standard error of each equity, if they are estimates."""

    @property
    def classes(self) -> list[str]:
        return list(map(class_of, *self.hands.tolist()))

    def by_class(self) -> list[ClassEquity]:
        """The classes, from the highest equity down."""
        names, codes = np.unique(self.classes, return_inverse=True)
        weights = np.bincount(codes, self.weights)
        equities = np.bincount(codes, self.weights * self.equities) / weights
        columns = (each.tolist() for each in (names, np.bincount(codes), weights, equities))
        return sorted(map(ClassEquity, *columns), key=lambda each: -round(each.equity, 12))


def exact_by_hand(spot: RangeSpots, job: bytes) -> HandEquities:
    """The spot must be `narrowed`. `job` is the key under which counts are cached."""
    shares, weights = _by_boards(spot, job) if spot.goes_by_boards() else _by_pairings(spot, job)
    is_dealt = weights > 0
    weights = weights[is_dealt]
    hands = spot.ranges[0].hands[:, is_dealt]
    return HandEquities(hands, weights / weights.sum(), shares[is_dealt] / weights)


def _by_pairings(spot: RangeSpots, job: bytes) -> Floats:
    """For each hand, its weighted share of the pots, and the weight of all its deals."""
    own = spot.ranges[0]
    sums = np.zeros((2, own.size))
    for _, spots, weights in spot.every_pairing():
        hands, chips = _places_in(own, spots), count_exactly(spots, job)[0, 0]
        sums[0] += np.bincount(hands, weights * chips / POT, own.size)
        sums[1] += np.bincount(hands, weights * spots.run_outs, own.size)
    return sums


def _by_boards(spot: RangeSpots, job: bytes) -> Floats:
    """As `_by_pairings`, for two seats."""
    spot = spot.with_random_as_ranges()
    own, *others = ranges = list(spot.ranges.values())
    wins, losses, ties = weigh_each_hand(spot.known, ranges)
    sums = np.array([wins + ties / 2, wins + losses + ties])
    # Where a hand blocks nearly all of the other range, rounding would show, so it is recounted.
    weights_if_all_fitted = own.weights * spot.spots.run_outs * sum(r.weights.sum() for r in others)
    if len(doubtful := np.flatnonzero(sums[1] < LEAST_FRACTION_LEFT * weights_if_all_fitted)):
        some = Range(own.text, own.hands[:, doubtful], own.weights[doubtful], own.bits[doubtful])
        sums[:, doubtful] = _by_pairings(spot._replace(ranges=spot.ranges | {0: some}), job)
    return sums


def estimate_by_hand(spot: RangeSpots, samples: int, seed: int) -> HandEquities:
    """Every hand is tried equally often, so that one with a small weight gets an estimate too."""
    own, *others = spot.ranges.values()
    random = generator_for(spot, seed)
    samples = max(samples, _FEWEST_SAMPLES_A_HAND * own.size)
    in_turn = np.tile(np.arange(own.size), min(samples, DEALS_AT_ONCE) // own.size)
    sums = np.zeros((3, own.size))  # The deals, their shares, and the squares of those.
    while sums[0].sum() < samples:
        stop_if_asked()
        choices = [in_turn, *(drawn_hands(each, len(in_turn), random) for each in others)]
        _, deals, _ = spot.dealt(np.zeros_like(in_turn), choices)
        if deals.rows:
            shares = settled_at_random(deals, random)[0, 0] / POT
            hands = _places_in(own, deals)
            sums += [np.bincount(hands, shares**power, own.size) for power in range(3)]
    is_dealt = sums[0] > 0
    deals_of_hand, shares, squares = sums[:, is_dealt]
    weights, means = own.weights[is_dealt] * deals_of_hand, shares / deals_of_hand
    errors = standard_error(means, squares / deals_of_hand, np.maximum(deals_of_hand, 2))
    return HandEquities(own.hands[:, is_dealt], weights / weights.sum(), means, errors)


def _places_in(own: Range, pairings: Spots) -> Ints:
    """For each pairing, which hand of the range its first seat holds."""
    order = np.argsort(own.bits)
    return order[np.searchsorted(own.bits, card_sets(pairings.seats[0]), sorter=order)]
