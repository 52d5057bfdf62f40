"""Stable sorts of integer keys, and the runs of equal keys that they leave."""

import numpy as np

from cardrank.rules.cards import Ints, look_up

ROW_BITS = 40
"""A key may be `major << ROW_BITS | row`."""


def stable_order(keys: Ints) -> Ints:
    """As a stable argsort of keys from 0 up, but several times as fast."""
    if not len(keys):
        return np.empty(0, np.intp)
    if (highest := int(keys.max())) < 2**16:  # numpy sorts 16 bits by radix.
        return np.argsort(keys.astype(np.uint16), kind="stable")
    index_bits = len(keys).bit_length()
    if highest.bit_length() + index_bits > 63:
        keys = _narrowed(keys)
        if int(keys.max()).bit_length() + index_bits > 63:
            return np.argsort(keys, kind="stable")
    # The index rides in the low bits of each key, which makes numpy's fastest sort stable.
    packed: Ints = np.left_shift(keys, index_bits, dtype=np.int64)
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << index_bits) - 1
    return packed


def _narrowed(keys: Ints) -> Ints:
    """The same order in fewer bits: majors from 0, and no more room for rows than they take."""
    majors, rows = keys >> ROW_BITS, keys & ((1 << ROW_BITS) - 1)
    majors -= majors.min()
    majors <<= int(rows.max()).bit_length()
    majors |= rows
    return majors


def run_edges(ascending: Ints) -> Ints:
    """Where each run of equal keys starts, and then where the last one ends."""
    changes = np.ones(len(ascending) + 1, np.bool_)
    np.not_equal(ascending[1:], ascending[:-1], out=changes[1:-1])
    return np.flatnonzero(changes)


def places_among_equals(keys: Ints) -> Ints:
    """Number the rows of each key from 1.

    >>> places_among_equals(np.array([7, 3, 7, 7, 3])).tolist()
    [1, 1, 2, 3, 2]
    """
    order = stable_order(keys)
    edges = run_edges(look_up(keys, order))
    places = np.empty(len(keys), np.int64)
    places[order] = np.arange(1, len(places) + 1) - np.repeat(edges[:-1], np.diff(edges))
    return places
