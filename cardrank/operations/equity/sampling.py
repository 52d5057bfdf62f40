"""Estimates from random run-outs, for spots that are too large to count."""

from collections.abc import Iterator

import numpy as np

from cardrank.operations.equity.enumeration import DEALS_AT_ONCE
from cardrank.operations.equity.ranges import Floats, RangeSpot
from cardrank.operations.equity.spots import WHOLES, Spots, measures
from cardrank.rules.cards import Cards
from cardrank.rules.pots import POT
from cardrank.stopping import stop_if_asked

_TRIALS = 1 << 15
_RAREST_FIT = 1 / 2000


def estimate(spot: Spots | RangeSpot, samples: int, seed: int) -> Floats:
    """By measure and seat, and last the standard error of the equity. Only the cards seed it."""
    one = spot.spot if isinstance(spot, RangeSpot) else spot
    known = [code for cards in one.groups for code in (*np.sort(cards[:, 0]).tolist(), 255)]
    random, sums = np.random.default_rng([seed, *known]), np.zeros((4, len(one.seats)), np.int64)
    for spots in _deals(spot, samples, random):
        chips = spots.settled(_draw(spots, random)[:, None])[:, 0]
        sums[:3] += measures(chips).sum(axis=2)
        sums[3] += np.square(chips, dtype=np.int64).sum(axis=1)
    means: Floats = sums / (samples * np.vstack([WHOLES, POT**2]))
    means[3] = np.sqrt(np.maximum(means[3] - means[0] ** 2, 0) / (samples - 1))
    return means


def can_be_sampled(spot: RangeSpot) -> bool:
    """Whether hands drawn from the ranges fit together often enough."""
    random = np.random.default_rng(0)
    return any(
        _fitting(spot, trials, random).rows > 10 + trials * _RAREST_FIT for trials in (256, _TRIALS)
    )


def _deals(spot: Spots | RangeSpot, samples: int, random: "np.random.Generator") -> Iterator[Spots]:
    while samples:
        stop_if_asked()
        if isinstance(spot, RangeSpot):
            spots = _fitting(spot, min(2 * samples + 1000, DEALS_AT_ONCE), random).take(
                slice(samples)
            )
        else:
            spots = spot.take(np.zeros(min(samples, DEALS_AT_ONCE), np.intp))
        samples -= spots.rows
        if spots.rows:
            yield spots


def _fitting(spot: RangeSpot, trials: int, random: "np.random.Generator") -> Spots:
    """Draw a hand a seat, and keep the draws that share no card. Redrawing one would be biased."""
    return spot.dealt([random.choice(len(w), trials, p=w / w.sum()) for _, w in spot.ranges])[0]


def _draw(spots: Spots, random: "np.random.Generator") -> Cards:
    """The cards to come, by card and then by spot. A card that is taken is drawn again."""
    deck, known = np.array(spots.game.deck, np.uint8), np.concatenate(spots.groups)
    taken = np.zeros(spots.rows, np.int64)  # A bit for each place in the deck.
    for first_place in 1 << np.searchsorted(deck, np.arange(deck[-1] + 1))[known]:
        taken |= taken + first_place  # If a joker's place is taken, the carry finds the next.
    places = np.empty((sum(spots.to_come), spots.rows), np.int64)
    for place in places:
        rows = np.arange(spots.rows)
        while len(rows):
            place[rows] = random.integers(len(deck), size=len(rows))
            rows = rows[taken[rows] >> place[rows] & 1 == 1]
        taken |= 1 << place
    return deck[places]
