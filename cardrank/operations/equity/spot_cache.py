"""Counts each expensive spot once in a job, with all that differ from it only in suits' names."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from cardrank.factorize import factorize_rows
from cardrank.hashing import GOLDEN
from cardrank.operations.equity.spots import Spots
from cardrank.rules.cards import JOKER, Ints, face_of, suit_of

LEAST_WORK_TO_CACHE = 1000  # In hand evaluations. Looking a spot up costs about 50.
_MOST_CACHED_SPOTS = 1 << 17
_END_OF_SIZES = b"\xff"  # In a cache key, it ends the sizes of the seats, board and dead cards.


@lru_cache(1)
def _cache(job: bytes) -> dict[bytes, bytes]:
    """The counts of the spots that a job has seen. Only the latest job's are kept."""
    return {}


def count_once(spots: Spots, job: bytes, count: Callable[[Spots], Ints]) -> Ints:
    """What `count` gives, as int64 by any one axis and by spot, without counting a spot twice.

    `job` names the job. The counts are kept until another job comes.
    """
    spots = _with_suits_in_order(spots)
    cache = _cache(job)
    cards = np.concatenate(spots.groups)
    representatives, codes = factorize_rows(cards, spots.rows)  # One row for each distinct spot.
    sizes = bytes(map(len, spots.groups)) + _END_OF_SIZES
    keys = [sizes + spot.tobytes() for spot in cards.T[representatives]]
    found = [cache.get(key, b"") for key in keys]
    missing = [code for code, counts in enumerate(found) if not counts]
    if missing:
        by_spot = count(spots.take(representatives[missing])).T
        for code, counts in zip(missing, by_spot, strict=True):
            found[code] = counts.tobytes()
            if len(cache) < _MOST_CACHED_SPOTS:
                cache[keys[code]] = found[code]
    by_code = np.frombuffer(b"".join(found), np.int64).reshape(len(keys), -1)
    return by_code[codes].T


def _with_suits_in_order(spots: Spots) -> Spots:
    """Rename each spot's suits in the order of a hash of where their cards are, and sort the cards.

    Spots that differ only in the names of their suits then nearly always get the same cache key.
    If they do not, the only cost is a second count.
    """
    every_spot = np.arange(spots.rows)
    hashes = np.zeros((4, spots.rows), np.uint64)  # By suit and spot.
    for cards in spots.groups:
        for card in cards:
            hashes[suit_of(card), every_spot] += np.uint64(1) << face_of(card)
        hashes *= GOLDEN
    # The argsort of an argsort is each value's rank.
    new_suit = np.argsort(np.argsort(hashes, axis=0), axis=0).astype(np.uint8)
    groups = []
    for cards in spots.groups:
        renamed = 4 * face_of(cards) + new_suit[suit_of(cards), every_spot]
        groups.append(np.sort(np.where(cards == JOKER, cards, renamed), axis=0))
    return spots.with_groups(groups)
