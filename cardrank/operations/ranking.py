"""Ranks and winnings, without a global sort.

    rank = (rows that are weaker) + (place among equal rows)

The first term needs only a count per strength. The second, summed against the bids, merges
from block to block: each row of a later block moves down by the equal rows before it.
"""

from typing import Literal, NamedTuple

import numpy as np

from cardrank.columnar.ordering import run_edges, stable_order
from cardrank.errors import BadRow, HandError
from cardrank.rules.cards import Ints, look_up

Ties = Literal["first", "min", "max", "dense"]
INT64_MAX = 2**63 - 1


class Tally(NamedTuple):
    """Counts and bids by strength, of some consecutive rows: all that a total needs."""

    strengths: Ints | slice
    """Which strengths the two arrays are for: those that occur, or a slice for all."""
    counts: Ints
    bid_sums: Ints
    bids_by_place: int = 0
    """The sum of bid * place among equal rows."""
    all_bids: int | None = None
    """None without bids."""

    @classmethod
    def of(cls, strengths: Ints, bids: Ints | None) -> "Tally":
        """Tally at most 9 million rows, so that their bids add up within int64."""
        order = stable_order(strengths)
        ascending = look_up(strengths, order)
        edges = run_edges(ascending)
        starts = edges[:-1]
        seen, counts = look_up(ascending, starts).astype(np.intp), np.diff(edges)
        if bids is None:
            return cls(seen, counts, np.zeros_like(counts))
        bids = look_up(bids, order)
        running = np.zeros(len(bids) + 1, np.int64)
        np.cumsum(bids, out=running[1:])
        bid_sums = np.diff(look_up(running, edges))
        by_place = exact_dot(bids, np.arange(1, len(bids) + 1)) - exact_dot(bid_sums, starts)
        return cls(seen, counts, bid_sums, by_place, int(running[-1]))

    def spread(self, size: int) -> "Tally":
        """The same tally, with room for every strength."""
        if isinstance(self.strengths, slice):
            return self
        counts, bid_sums = np.zeros((2, size), np.int64)
        counts[self.strengths], bid_sums[self.strengths] = self.counts, self.bid_sums
        return self._replace(strengths=slice(None), counts=counts, bid_sums=bid_sums)

    def followed_by(self, later: "Tally") -> "Tally":
        """Take in the rows that come next. This tally is spread, and its arrays are reused."""
        seen = later.strengths
        if later.all_bids is None:
            self.counts[seen] += later.counts
            return self
        all_bids = (self.all_bids or 0) + later.all_bids
        bid_sums = (
            self.bid_sums.astype(object, copy=False) if all_bids > INT64_MAX else self.bid_sums
        )
        earlier = self.counts[seen]
        by_place = self.bids_by_place + later.bids_by_place + exact_dot(earlier, later.bid_sums)
        self.counts[seen] = earlier + later.counts
        bid_sums[seen] += later.bid_sums.astype(bid_sums.dtype, copy=False)
        return Tally(self.strengths, self.counts, bid_sums, by_place, all_bids)

    def total_winnings(self, ties: Ties) -> int:
        """The dot product of bids and ranks, with the rows of each strength taken together."""
        total = exact_dot(self.bid_sums, rank_table(self.counts, ties))
        return total + self.bids_by_place if ties == "first" else total


def rank_table(counts: Ints, ties: Ties) -> Ints:
    """The rank of each strength or, where ties go to the first, the number of weaker rows."""
    if ties == "dense":
        return np.cumsum(counts > 0)
    if ties == "max":
        return np.cumsum(counts)
    weaker = np.cumsum(counts) - counts
    return weaker + 1 if ties == "min" else weaker


def ranks_in_order(ascending: Ints, ties: Ties) -> Ints:
    """The ranks of a whole input that is already sorted.

    >>> [ranks_in_order(np.array([3, 3, 7]), ties).tolist() for ties in ("min", "max", "dense")]
    [[1, 1, 3], [2, 2, 3], [1, 1, 2]]
    """
    if ties == "first":
        return np.arange(1, len(ascending) + 1)
    return look_up(rank_table(np.bincount(ascending), ties), ascending)


def bid_times_rank(bids: Ints, ranks: Ints, rows: Ints) -> Ints:
    """Each row's winnings. `rows` names those that would not fit int64."""
    if int(bids.max(initial=0)) * int(ranks.max(initial=0)) > INT64_MAX and (
        too_large := [
            BadRow(
                int(rows[at]),
                str(bids[at]),
                f"at rank {ranks[at]} its winnings would not fit int64",
            )
            for at in np.flatnonzero(bids > INT64_MAX // ranks)
        ]
    ):
        raise HandError.listing(too_large)
    winnings: Ints = bids * ranks
    return winnings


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
