"""The general method: deal every run-out, and settle each as a showdown."""

from functools import lru_cache
from itertools import chain, combinations
from math import comb

import numpy as np

from cardrank.operations.equity.spots import Counts, Spots, measures
from cardrank.rules.cards import Cards, Ints
from cardrank.stopping import stop_if_asked

DEALS_AT_ONCE = 1 << 16


def showdown_work(spots: Spots) -> int:
    """Of one run-out. The unit of work is about that of ranking a hand of seven cards."""
    game = spots.game
    holes = comb(spots.seat_size, game.hole_cards_played) // 2 + 1 if game.hole_cards_played else 1
    return (
        len(spots.seats) * holes * (2 if game.low_qualifier else 1) * (2 if game.has_wilds else 1)
    )


def count_every_deal(spots: Spots) -> Counts:
    counts = np.zeros((3, len(spots.seats), spots.rows), np.int64)
    total, step = spots.run_outs, max(DEALS_AT_ONCE // spots.run_outs, 1)
    for first in range(0, total, DEALS_AT_ONCE):
        places = run_out_places(
            spots.cards_left, spots.to_come, np.arange(first, min(first + DEALS_AT_ONCE, total))
        )
        for start in range(0, spots.rows, step):
            stop_if_asked()
            some = spots.take(rows := slice(start, start + step))
            counts[..., rows] += measures(some.settled(some.decks().take(places, axis=0))).sum(
                axis=2
            )
    return counts


def run_out_places(left: int, to_come: list[int], numbers: Ints) -> Cards:
    """The places in the deck of each numbered run-out's cards, by card and then by run-out."""
    places = np.empty((0, len(numbers)), np.uint8)
    for cards in filter(None, to_come):
        choices = _choices(left - len(places), cards)
        numbers, choice = np.divmod(numbers, choices.shape[1])
        chosen = choices.take(choice, axis=1)
        for taken in np.sort(places, axis=0):  # Count on past the places that are already taken.
            chosen += chosen >= taken
        places = np.concatenate([places, chosen])
    return places


@lru_cache(8)
def _choices(left: int, cards: int) -> Cards:
    chosen = np.frombuffer(bytes(chain.from_iterable(combinations(range(left), cards))), np.uint8)
    return np.ascontiguousarray(chosen.reshape(-1, cards).T)
