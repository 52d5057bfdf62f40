"""Estimates for one spot in which seats hold ranges: draw a hand from each, and then a run-out."""

import zlib
from collections.abc import Iterator

import numpy as np

from cardrank.operations.equity.enumeration import DEALS_AT_ONCE
from cardrank.operations.equity.ranges import RangeSpot
from cardrank.operations.equity.sampling import means_of, row_keys, sums_of
from cardrank.operations.equity.spots import Spots, card_sets
from cardrank.rules.cards import Cards, Floats
from cardrank.stopping import stop_if_asked

_TRIALS = (256, 1 << 15)  # Most ranges pass the first, short trial.
_RAREST_FIT = 1 / 2000


def estimate_ranges(spot: RangeSpot, samples: int, seed: int) -> Floats:
    """As `sampling.estimate`. The draws depend only on the seed, the cards and the ranges."""
    of_ranges = [
        zlib.crc32(seat.hands.tobytes() + seat.weights.tobytes())
        for seat in spot.ranges
        if len(seat.weights) > 1
    ]
    random = np.random.default_rng([int(row_keys(spot.spot, seed)[0]), *of_ranges])
    sums = np.zeros((4, len(spot.ranges), 1), np.int64)
    for deals in _deals(spot, samples, random):
        chips = deals.settled(_draw(deals, random)[:, None])
        sums += sums_of(chips.transpose(0, 2, 1))  # Each of these deals is a sample of one spot.
    return means_of(sums, samples)


def can_be_sampled(spot: RangeSpot) -> bool:
    """Whether hands drawn from the ranges are free of shared cards often enough."""
    random = np.random.default_rng(0)
    return any(
        _fitting(spot, trials, random).rows > 10 + trials * _RAREST_FIT for trials in _TRIALS
    )


def _deals(spot: RangeSpot, samples: int, random: "np.random.Generator") -> Iterator[Spots]:
    """This many pairings in all, each as a spot of known hands."""
    while samples:
        stop_if_asked()
        trials = min(2 * samples + 100, DEALS_AT_ONCE)
        deals = _fitting(spot, trials, random).take(slice(samples))
        samples -= deals.rows
        if deals.rows:
            yield deals


def _fitting(spot: RangeSpot, trials: int, random: "np.random.Generator") -> Spots:
    """Draw a hand for each seat, and keep the draws that share no card.

    To draw again for only the seat that clashes would favour the seats before it.
    """
    choices = [
        random.choice(len(seat.weights), trials, p=seat.weights / seat.weights.sum())
        for seat in spot.ranges
    ]
    deals, _ = spot.dealt(choices)
    return deals


def _draw(spots: Spots, random: "np.random.Generator") -> Cards:
    """The cards to come, by card and then by spot. A card that is taken is drawn again."""
    deck = np.array(spots.game.deck, np.uint8)
    taken = card_sets(np.concatenate(spots.groups))  # A bit for each card.
    drawn = np.empty((sum(spots.to_come), spots.rows), np.uint8)
    for cards in drawn:
        rows = np.arange(spots.rows)
        while len(rows):
            cards[rows] = random.choice(deck, len(rows))
            is_taken = taken[rows] >> cards[rows] & 1 == 1
            rows = rows[is_taken]
        taken |= 1 << cards.astype(np.int64)
    return drawn
