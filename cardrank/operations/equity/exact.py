"""Exact counts by the best method, and once for spots that differ only in name."""

from functools import lru_cache

import numpy as np

from cardrank.factorize import factorize_rows
from cardrank.operations.equity.by_faces import applies, count_by_faces, faces_work
from cardrank.operations.equity.enumeration import count_every_deal, showdown_work
from cardrank.operations.equity.spots import Counts, Spots
from cardrank.rules.cards import JOKER, Ints, face_of, suit_of

_WORTH_REMEMBERING = 1000  # Units of work. Looking a spot up takes about 50.
_MOST_REMEMBERED = 1 << 17
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # Any large odd number: it only orders the suits.


def exact_work(spots: Spots) -> int:
    """Of one spot."""
    return faces_work(spots) if applies(spots) else spots.run_outs * showdown_work(spots)


def count_exactly(spots: Spots, job: bytes) -> Counts:
    """`job` is any token. Dear spots are remembered for as long as it stays the same."""
    count = count_by_faces if applies(spots) else count_every_deal
    if exact_work(spots) < _WORTH_REMEMBERING:
        return count(spots)
    spots, seat_order = _renamed(spots)
    cards, sizes = np.concatenate(spots.groups), bytes(map(len, spots.groups)) + b"\xff"
    examples, kinds = factorize_rows(cards, spots.rows)
    memory, keys = _memory(job), [sizes + each.tobytes() for each in cards.T[examples]]
    found = [memory.get(key) for key in keys]
    if new := [at for at, each in enumerate(found) if each is None]:
        for at, each in zip(new, count(spots.take(examples[new])).transpose(2, 0, 1), strict=True):
            found[at] = each.tobytes()
            if len(memory) < _MOST_REMEMBERED:
                memory[keys[at]] = each.tobytes()
    counts = np.frombuffer(b"".join(filter(None, found)), np.int64).reshape(len(keys), 3, -1)
    return np.take_along_axis(
        counts[kinds].transpose(1, 2, 0), np.argsort(seat_order, axis=0)[None], axis=1
    )


@lru_cache(1)
def _memory(job: bytes) -> dict[bytes, bytes]:
    return {}


def _renamed(spots: Spots) -> tuple[Spots, Ints]:
    """Put seats, suits and cards in an order that seldom depends on their names."""
    seat_order = np.arange(len(spots.seats))[:, None].repeat(spots.rows, axis=1)
    if len(set(map(len, spots.seats))) == 1:
        seats = np.stack([np.sort(seat, axis=0) for seat in spots.seats])
        faces = (np.uint64(1) << (np.uint64(3) * face_of(seats))).sum(axis=1)
        seat_order = np.argsort(faces, axis=0, kind="stable")
        moved = seats[seat_order, :, np.arange(spots.rows)].transpose(0, 2, 1)
        spots = spots._replace(seats=list(moved))
    signatures, columns = np.zeros((4, spots.rows), np.uint64), np.arange(spots.rows)
    for cards in spots.groups:
        for card in cards:
            signatures[suit_of(card), columns] += np.uint64(1) << face_of(card)
        signatures *= _MIXER
    new_suit = np.argsort(np.argsort(signatures, axis=0), axis=0).astype(np.uint8)
    groups = (
        np.where(cards == JOKER, cards, 4 * face_of(cards) + new_suit[suit_of(cards), columns])
        for cards in spots.groups
    )
    return spots.with_groups([np.sort(cards, axis=0) for cards in groups]), seat_order
