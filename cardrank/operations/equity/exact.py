"""Exact equity counts, by the fastest method that applies.

A *spot* is a deal with cards still to come. Expensive spots that differ only in the order of their
seats or in the names of their suits are counted once, and the counts are cached.
"""

from collections.abc import Callable

import numpy as np

from cardrank.operations.equity.by_faces import can_count_by_faces, count_by_faces, faces_work
from cardrank.operations.equity.by_opponent import (
    can_count_by_opponent,
    count_by_opponent,
    opponent_work,
)
from cardrank.operations.equity.enumeration import (
    count_every_deal,
    enumeration_work,
    every_draw,
)
from cardrank.operations.equity.spot_cache import LEAST_WORK_TO_CACHE, count_once
from cardrank.operations.equity.spots import Counts, Spots, count_draws
from cardrank.rules.cards import Cards, Ints, face_of

_WORK_TO_FILL_A_SEAT = 2
_BITS_PER_FACE = np.uint64(3)  # Enough to count the cards of one face in a seat.


def exact_work(spots: Spots) -> int:
    """The cost of counting one spot exactly, in evaluations of a seven-card hand."""
    return _fastest_method(spots)[0]


def _fastest_method(spots: Spots) -> tuple[int, Callable[[Spots, bytes], Counts]]:
    """The cost of counting one of the spots, and the function that counts them at that cost."""
    if can_count_by_faces(spots):
        return faces_work(spots), lambda some, _: count_by_faces(some)
    if can_count_by_opponent(spots):
        return opponent_work(spots), lambda some, _: count_by_opponent(some)
    work = enumeration_work(spots)
    if spots.random_seats and (by_hands := _work_by_hands(spots)) < work:
        return by_hands, count_by_hands
    return work, lambda some, _: count_every_deal(some)


def _work_by_hands(spots: Spots) -> int:
    any_hand = np.zeros((spots.seat_size, spots.rows), np.uint8)
    hands = count_draws(spots.cards_left, [spots.seat_size])
    return hands * (_WORK_TO_FILL_A_SEAT + exact_work(_with_hand(spots, any_hand)))


def count_by_hands(spots: Spots, job: bytes) -> Counts:
    """Give the first `random` seat each hand in turn, and add up the counts.

    The spots that this makes have one `random` seat fewer, so a faster method may apply to them.
    """
    counts = np.zeros((3, len(spots.seats), spots.rows), np.int64)
    for rows, drawn in every_draw(spots, [spots.seat_size]):
        some = spots.take(rows)
        hands = drawn.shape[1]
        copies = some.take(np.tile(np.arange(some.rows), hands))
        by_hand = count_exactly(_with_hand(copies, drawn.reshape(spots.seat_size, -1)), job)
        counts[..., rows] += by_hand.reshape(3, -1, hands, some.rows).sum(axis=2)
    return counts


def _with_hand(spots: Spots, hands: Cards) -> Spots:
    """The spots, with these hands in their first `random` seat."""
    seats = list(spots.seats)
    seats[spots.random_seats[0]] = hands
    return spots._replace(seats=seats)


def count_exactly(spots: Spots, job: bytes) -> Counts:
    """The `Counts` of some spots: what each seat takes, summed over every way to finish the deal.

    `job` names the job. The counts of expensive spots are cached until another job comes.
    """
    work, count = _fastest_method(spots)
    if work < LEAST_WORK_TO_CACHE:
        return count(spots, job)
    spots, seat_order = _with_seats_in_order(spots)
    counts = count_once(spots, job, lambda some: count(some, job).reshape(-1, some.rows))
    original_order = np.argsort(seat_order, axis=0)
    return np.take_along_axis(counts.reshape(3, *seat_order.shape), original_order[None], axis=1)


def _with_seats_in_order(spots: Spots) -> tuple[Spots, Ints]:
    """Sort each spot's seats by their faces, if all seats have the same number of cards.

    The array says which of the original seats each one is, by seat and spot.
    """
    if len(set(map(len, spots.seats))) != 1 or spots.random_seats:
        unchanged = np.arange(len(spots.seats))[:, None].repeat(spots.rows, axis=1)
        return spots, unchanged
    seats = np.stack([np.sort(seat, axis=0) for seat in spots.seats])  # By seat, card and spot.
    # A seat's key packs how many cards it has of each face, so suits play no part in it.
    keys = (np.uint64(1) << (_BITS_PER_FACE * face_of(seats))).sum(axis=1)
    seat_order = np.argsort(keys, axis=0, kind="stable")
    in_order = seats[seat_order, :, np.arange(spots.rows)].transpose(0, 2, 1)
    return spots._replace(seats=list(in_order)), seat_order
