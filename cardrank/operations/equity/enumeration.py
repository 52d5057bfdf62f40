"""The general way to count equity: deal every run-out, and settle each as a showdown.

A *spot* is a deal with cards still to come, and a *run-out* is one way for them to come.
"""

from collections.abc import Iterator
from functools import cache
from math import comb

import numpy as np

from cardrank.evaluator.shortcuts import flushes
from cardrank.operations.equity.spots import Counts, Spots, count_draws, measures
from cardrank.rules.cards import Cards, Ints
from cardrank.rules.games import STUD_CARDS
from cardrank.stopping import stop_if_asked

DEALS_AT_ONCE = 1 << 16


def showdown_work(spots: Spots) -> int:
    """The cost of settling one run-out, in evaluations of a seven-card hand."""
    game = spots.game
    cards = spots.seat_size + max(game.board_sizes)
    per_seat = 1
    if game.cards_played < 5:  # Each choice of cards is tried.
        per_seat += comb(cards, game.cards_played) // 4
    elif game.hole_cards_played:
        per_seat += comb(spots.seat_size, game.hole_cards_played) // 2
    elif cards > STUD_CARDS:  # The tables are large, and many hands could be flushes.
        per_seat += 1 if flushes(game) is not None else comb(cards, 5) // 20
    if game.low_qualifier:
        per_seat *= 2
    if game.has_wilds:
        per_seat *= 2
    return len(spots.seats) * per_seat


def enumeration_work(spots: Spots) -> int:
    """The cost of dealing every run-out of one spot, in evaluations of a seven-card hand."""
    return spots.run_outs * showdown_work(spots)


def count_every_deal(spots: Spots) -> Counts:
    """Each seat's chips, whole pots and shared pots over all run-outs, by measure, seat, spot."""
    counts = np.zeros((3, len(spots.seats), spots.rows), np.int64)
    for rows, drawn in every_draw(spots, spots.to_come):
        chips = spots.take(rows).settled(drawn)  # By seat, run-out and spot.
        counts[..., rows] += measures(chips).sum(axis=2)
    return counts


def every_draw(
    spots: Spots, to_come: list[int], at_once: int = DEALS_AT_ONCE
) -> Iterator[tuple[slice, Cards]]:
    """Every way to draw groups of these sizes from the cards that are left, a part at a time.

    A part is some of the spots, and the cards that they draw, by card, draw and spot.
    """
    draws = count_draws(spots.cards_left, to_come)
    spots_at_once = max(at_once // draws, 1)
    for first in range(0, draws, at_once):
        numbers = np.arange(first, min(first + at_once, draws))
        places = run_out_places(spots.cards_left, to_come, numbers)
        for start in range(0, spots.rows, spots_at_once):
            stop_if_asked()
            rows = slice(start, start + spots_at_once)
            some = spots.take(rows)
            decks = some.decks() if len(places) else np.empty((1, some.rows), np.uint8)
            yield rows, decks.take(places, axis=0)


def run_out_places(left: int, to_come: list[int], numbers: Ints) -> Ints:
    """Where each numbered run-out's cards lie in a deck of `left` cards, by card and run-out.

    `to_come` is how many cards each seat and the board still get. A run-out's number has a digit
    for each of them, which picks one combination of the cards that are not yet taken.
    """
    places = np.empty((0, len(numbers)), np.min_scalar_type(left))
    for cards in to_come:
        if not cards:
            continue
        free = left - len(places)
        numbers, digit = np.divmod(numbers, comb(free, cards))
        chosen = _combinations(free, cards, digit).astype(places.dtype)
        for taken in np.sort(places, axis=0):  # Count on past the places that are already taken.
            chosen += chosen >= taken
        places = np.concatenate([places, chosen])
    return places


def _combinations(free: int, cards: int, numbers: Ints) -> Ints:
    """Some numbered ways to choose `cards` of `free` places, by card and then by way.

    This is the combinatorial number system: the way (c, b, a) has the number
    comb(c, 3) + comb(b, 2) + comb(a, 1), where c > b > a.
    """
    chosen = np.empty((cards, len(numbers)), np.intp)
    for size in range(cards, 0, -1):
        first_numbers = _ways_below(free, size)
        chosen[size - 1] = np.searchsorted(first_numbers, numbers, "right") - 1
        numbers = numbers - first_numbers[chosen[size - 1]]
    return chosen


@cache
def _ways_below(free: int, size: int) -> Ints:
    """For each place, the number of ways to choose `size` of the places below it."""
    return np.array([comb(place, size) for place in range(free)], np.int64)
