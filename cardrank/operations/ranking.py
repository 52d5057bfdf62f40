"""Ranks and winnings, without a global sort.

    rank = (rows that are weaker) + (place among equal rows)

The first term needs only a count per strength. The second, summed against the bids, merges
from block to block: each row of a later block moves down by the equal rows before it.
"""

from typing import Literal, NamedTuple

import numpy as np

from cardrank.engine.threads import map_rows
from cardrank.evaluator.tables import Strengths
from cardrank.rules.cards import Ints, look_up

Ties = Literal["first", "min", "max", "dense"]
INT64_MAX = 2**63 - 1


class Sorted(NamedTuple):
    """A block's strengths in ascending order, equal ones in their order of arrival."""

    order: Ints
    strengths: Strengths

    def group_edges(self) -> Ints:
        """Where each run of equal strengths starts, and then where the last one ends."""
        changes = np.ones(len(self.strengths) + 1, np.bool_)
        np.not_equal(self.strengths[1:], self.strengths[:-1], out=changes[1:-1])
        return np.flatnonzero(changes)


def sort_strengths(strengths: Strengths) -> Sorted:
    lowest = strengths.min(initial=np.iinfo(np.int32).max)
    if int(strengths.max(initial=0)) - int(lowest) < 2**16:  # numpy sorts 16 bits by radix.
        order = np.argsort((strengths - lowest).astype(np.uint16), kind="stable")
        return Sorted(order, look_up(strengths, order))
    # The index rides in the low half of each key, which makes numpy's fastest sort stable.
    keys = strengths.astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(keys))
    keys.sort()
    ascending = (keys >> 32).astype(np.int32)
    keys &= 0xFFFFFFFF
    return Sorted(keys, ascending)


class BlockTally(NamedTuple):
    """The tally of some consecutive rows, for just the strengths that they have."""

    strengths: Ints
    counts: Ints
    bid_sums: Ints
    bids_by_place: int
    """The sum of bid * place among equal rows."""


def tally_block(block: Sorted, bids: Ints | None) -> BlockTally:
    """Tally at most 9 million rows, so that their bids add up within int64."""
    edges = block.group_edges()
    starts = edges[:-1]
    strengths, counts = look_up(block.strengths, starts).astype(np.intp), edges[1:] - starts
    if bids is None:
        return BlockTally(strengths, counts, np.zeros_like(counts), 0)
    bids = look_up(bids, block.order)
    running = np.zeros(len(bids) + 1, np.int64)
    np.cumsum(bids, out=running[1:])
    bid_sums = np.diff(look_up(running, edges))
    by_place = exact_dot(bids, np.arange(1, len(bids) + 1)) - exact_dot(bid_sums, starts)
    return BlockTally(strengths, counts, bid_sums, by_place)


class Tally:
    """Counts and bids by strength: all that a total needs, in fixed memory."""

    def __init__(self, size: int) -> None:
        self.counts = np.zeros(size, np.int64)
        self._bid_sums: Ints = np.zeros(size, np.int64)
        self._bids_by_place = 0
        self._all_bids = 0

    def add(self, later: BlockTally) -> None:
        """Take in the rows that come next in the input."""
        self._all_bids += int(later.bid_sums.sum())
        if self._all_bids > INT64_MAX:
            self._bid_sums = self._bid_sums.astype(object, copy=False)
        earlier = look_up(self.counts, later.strengths)
        self._bids_by_place += later.bids_by_place + exact_dot(earlier, later.bid_sums)
        np.add.at(self.counts, later.strengths, later.counts)
        np.add.at(
            self._bid_sums, later.strengths, later.bid_sums.astype(self._bid_sums.dtype, copy=False)
        )

    def as_block(self) -> BlockTally:
        seen = np.flatnonzero(self.counts)
        return BlockTally(seen, self.counts[seen], self._bid_sums[seen], self._bids_by_place)

    def total_winnings(self, ties: Ties) -> int:
        total = exact_dot(self._bid_sums, rank_table(self.counts, ties))
        return total + self._bids_by_place if ties == "first" else total


def total_of(strengths: Strengths, bids: Ints, ties: Ties) -> int:
    """The total winnings of rows in memory."""

    def tally_rows(rows: slice) -> BlockTally:
        return tally_block(sort_strengths(strengths[rows]), bids[rows])

    tally = Tally(int(strengths.max(initial=0)) + 1)
    for block in map_rows(tally_rows, len(bids)):
        tally.add(block)
    return tally.total_winnings(ties)


def rank_table(counts: Ints, ties: Ties) -> Ints:
    """The rank of each strength or, where ties go to the first, the number of weaker rows."""
    if ties == "dense":
        return np.cumsum(counts > 0)
    no_stronger = np.cumsum(counts)
    return no_stronger if ties == "max" else no_stronger - counts + (ties == "min")


def ranks_in_order(ascending: Strengths, ties: Ties) -> Ints:
    """The ranks of a whole input that is already sorted.

    >>> [ranks_in_order(np.array([3, 3, 7]), ties).tolist() for ties in ("min", "max", "dense")]
    [[1, 1, 3], [2, 2, 3], [1, 1, 2]]
    """
    if ties == "first":
        return np.arange(1, len(ascending) + 1)
    return look_up(rank_table(np.bincount(ascending), ties), ascending)


def places_among_equals(strengths: Strengths) -> Ints:
    """Number the rows of each strength from 1.

    >>> places_among_equals(np.array([7, 3, 7, 7, 3])).tolist()
    [1, 1, 2, 3, 2]
    """
    block = sort_strengths(strengths)
    edges = block.group_edges()
    places = np.empty(len(strengths), np.int64)
    places[block.order] = np.arange(1, len(places) + 1) - np.repeat(edges[:-1], np.diff(edges))
    return places


def overflowing(bids: Ints, ranks: Ints) -> Ints:
    """The rows whose winnings would not fit int64."""
    if int(bids.max(initial=0)) * int(ranks.max(initial=0)) <= INT64_MAX:
        return np.empty(0, np.intp)
    return np.flatnonzero(bids > INT64_MAX // ranks)


def exact_dot(left: Ints, right: Ints) -> int:
    """The dot product of non-negative integers, however large it is.

    >>> exact_dot(np.array([2**62, 2**62]), np.array([4, 4])) == 2**65
    True
    """
    left_max, right_max = int(left.max(initial=0)), int(right.max(initial=0))
    if left_max * right_max * len(left) <= INT64_MAX:
        return int(left @ right)
    if left_max < right_max:
        return exact_dot(right, left)
    half = left_max.bit_length() // 2
    high, low = left >> half, left & ((1 << half) - 1)
    return (exact_dot(high, right) << half) + exact_dot(low, right)
