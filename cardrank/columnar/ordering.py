"""Stable sorts of integer keys, and the groups of equal keys that they leave."""

import numpy as np

from cardrank.rules.cards import Ints, look_up

_INT64_BITS = 63  # Without the sign bit.
_DIGIT_BITS = 16  # numpy's stable sort is a radix sort for integers this small, and only for those.
_MOST_ROWS_IN_CACHE = 1 << 21


def stable_order(keys: Ints) -> Ints:
    """As a stable argsort, but several times as fast.

    >>> stable_order(np.array([70_000, 3, 70_000, 5])).tolist()
    [1, 3, 0, 2]
    """
    if is_ascending(keys):
        return np.arange(len(keys))
    lowest = keys.min()
    key_bits = (int(keys.max()) - int(lowest)).bit_length()
    index_bits = (len(keys) - 1).bit_length()
    if key_bits <= _DIGIT_BITS:
        return _order_by_digit(keys - lowest)
    # A second digit must be gathered in the order of the first, which is slow outside the cache.
    if key_bits <= 2 * _DIGIT_BITS and len(keys) <= _MOST_ROWS_IN_CACHE:
        return _order_by_two_digits(keys - lowest)
    if key_bits + index_bits <= _INT64_BITS:
        return _order_by_packing(keys - lowest, index_bits)
    return np.argsort(keys, kind="stable")


def _order_by_digit(keys: Ints) -> Ints:
    """The stable order of the keys' lowest 16 bits.

    numpy's default sort is about as fast with AVX2, but takes five times as long with the AVX-512
    of AMD's Zen 4.
    """
    return keys.astype(np.uint16, copy=False).argsort(kind="stable")


def _order_by_two_digits(keys: Ints) -> Ints:
    """A radix sort: by the low 16 bits, and then stably by the high 16."""
    by_low_digit = _order_by_digit(keys)
    high_digits = (keys >> _DIGIT_BITS).astype(np.uint16)
    return look_up(by_low_digit, _order_by_digit(look_up(high_digits, by_low_digit)))


def _order_by_packing(keys: Ints, index_bits: int) -> Ints:
    """Sort integers packed as `| key | index |`. No two are equal, so any sort is stable."""
    packed = keys.astype(np.int64) << index_bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << index_bits) - 1
    return packed


def is_ascending(keys: Ints) -> bool:
    """Whether the keys are already sorted. Equal neighbours are allowed."""
    return bool((keys[1:] >= keys[:-1]).all())


def group_edges(ascending: Ints) -> Ints:
    """The index at which each group of equal keys starts, and then the end of the last group."""
    is_edge = np.ones(len(ascending) + 1, np.bool_)
    np.not_equal(ascending[1:], ascending[:-1], out=is_edge[1:-1])
    return np.flatnonzero(is_edge)


def places_among_equals(keys: Ints) -> Ints:
    """Number the rows that share a key 1, 2, 3 and so on, in the order in which they come.

    >>> places_among_equals(np.array([7, 3, 7, 7, 3])).tolist()
    [1, 1, 2, 3, 2]
    """
    if is_ascending(keys):
        edges = group_edges(keys)
        return np.arange(1, len(keys) + 1) - np.repeat(edges[:-1], np.diff(edges))
    order = stable_order(keys)
    places = np.empty(len(keys), np.int64)
    places[order] = places_among_equals(look_up(keys, order))
    return places
