"""Stable sorts of integer keys, and the groups of equal keys that they leave."""

from collections.abc import Sequence

import numpy as np

from cardrank.rules.cards import Ints, look_up

_BITS_IN_A_KEY = 63  # An int64, less its sign bit.


def stable_order(keys: Ints) -> Ints:
    """As a stable argsort, but several times as fast."""
    if is_ascending(keys):
        return np.arange(len(keys))
    lowest = keys.min()
    index_bits = (len(keys) - 1).bit_length()
    bits = int(keys.max() - lowest).bit_length() + index_bits
    if bits > _BITS_IN_A_KEY:
        return np.argsort(keys, kind="stable")
    # Each row's index is packed into the low bits of its key. No two keys are then equal, so
    # numpy's fastest sort is stable, and the low bits of the sorted keys are the order.
    packed: Ints = (keys - lowest).astype(np.uint32 if bits <= 32 else np.int64, copy=False)
    packed <<= index_bits
    packed |= np.arange(len(keys), dtype=packed.dtype)
    packed.sort()
    packed &= (1 << index_bits) - 1
    return packed.astype(np.intp, copy=False)


def sort_together(columns: Sequence[Ints]) -> list[Ints]:
    """Stably sort columns of non-negative integers by the first. The second must be row numbers.

    If a whole row fits in one int64, packed as `| key | row number | others |`, only those integers
    are sorted. That spares a gather of each column, which would miss the processor's cache.

    >>> [each.tolist() for each in sort_together(np.array([[7, 3, 7], [1, 2, 3], [40, 50, 10]]))]
    [[3, 7, 7], [2, 1, 3], [50, 40, 10]]
    """
    widths = [int(column.max(initial=0)).bit_length() for column in columns]
    if sum(widths) > _BITS_IN_A_KEY:
        order = stable_order(columns[0])
        return [look_up(column, order) for column in columns]
    packed = columns[0].astype(np.int64)
    for column, width in zip(columns[1:], widths[1:], strict=True):
        packed <<= width
        packed |= column
    packed.sort()

    # The last column is in the lowest bits, so it is unpacked first.
    unpacked = [np.empty_like(column) for column in columns]
    for column, width in zip(reversed(unpacked[1:]), reversed(widths[1:]), strict=True):
        np.bitwise_and(packed, (1 << width) - 1, out=column, casting="unsafe")
        packed >>= width
    unpacked[0][:] = packed
    return unpacked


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
