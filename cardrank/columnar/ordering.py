"""Stable sorts of integer keys, and the runs of equal keys that they leave."""

import numpy as np

from cardrank.rules.cards import Ints, look_up


def stable_order(keys: Ints) -> Ints:
    """As a stable argsort, but several times as fast."""
    if is_ascending(keys):
        return np.arange(len(keys))
    lowest, index_bits = keys.min(), (len(keys) - 1).bit_length()
    bits = int(keys.max() - lowest).bit_length() + index_bits
    if bits > 63:
        return np.argsort(keys, kind="stable")
    # The index rides in the low bits of each key, which makes numpy's fastest sort stable.
    packed: Ints = (keys - lowest).astype(np.uint32 if bits <= 32 else np.int64, copy=False)
    packed <<= index_bits
    packed |= np.arange(len(keys), dtype=packed.dtype)
    packed.sort()
    packed &= (1 << index_bits) - 1
    return packed.astype(np.intp, copy=False)


def is_ascending(keys: Ints) -> bool:
    return bool((keys[1:] >= keys[:-1]).all())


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
