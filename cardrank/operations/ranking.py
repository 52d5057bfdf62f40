"""Ranks and winnings, without a global sort.

    rank = (rows that are weaker) + (place among equal rows)

The first term needs only a count per strength. The second, summed against the bids, merges
from block to block: each row of a later block moves down by the equal rows before it.
"""

from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from cardrank.columnar.ordering import group_edges, is_ascending, stable_order
from cardrank.errors import BadRow, HandError
from cardrank.rules.cards import Ints, look_up

Ties = Literal["first", "min", "max", "dense"]
INT64_MAX = 2**63 - 1
_NO_SIZES: Counter[tuple[int, int]] = Counter()


class RankTally(NamedTuple):
    """Counts and bids by strength, of some consecutive rows: all that a total needs."""

    strengths: Ints | None
    """The strengths that occur, in ascending order. None once the tally is `spread`."""
    counts: Ints
    """The number of rows of each of those strengths."""
    bid_sums: Ints | None
    """The sum of the bids of each of those strengths. None without bids."""
    bids_by_place: int = 0
    """The sum of bid * place among equal rows, where the first place is 1."""
    all_bids: int = 0
    """The sum of all the bids."""
    rows: int = 0
    sizes: Counter[tuple[int, int]] = _NO_SIZES
    """The number of rows with each size of hand and board, if the job needs that."""

    @classmethod
    def of(cls, strengths: Ints, bids: Ints | None) -> "RankTally":
        """Tally at most 9 million rows, so that their bids add up within int64."""
        rows = len(strengths)
        if bids is None:
            counts = np.bincount(strengths)
            occurring = np.flatnonzero(counts)
            return cls(occurring, look_up(counts, occurring), bid_sums=None, rows=rows)
        if not is_ascending(strengths):
            order = stable_order(strengths)
            strengths = look_up(strengths, order)
            bids = look_up(bids, order)
        edges = group_edges(strengths)
        first_rows = edges[:-1]
        bids = bids.astype(np.int64, copy=False)
        bids_before = np.zeros(rows + 1, np.int64)
        np.cumsum(bids, out=bids_before[1:])
        bid_sums = np.diff(look_up(bids_before, edges))
        all_bids = int(bids_before[-1])

        # A row's place among its equals is its rank in these rows, less the weaker rows.
        bound = all_bids * rows
        bids_by_rank = exact_dot(bids, np.arange(1, rows + 1), most=bound)
        bids_by_weaker_rows = exact_dot(bid_sums, first_rows, most=bound)
        return cls(
            strengths=look_up(strengths, first_rows).astype(np.intp),
            counts=np.diff(edges),
            bid_sums=bid_sums,
            bids_by_place=bids_by_rank - bids_by_weaker_rows,
            all_bids=all_bids,
            rows=rows,
        )

    def spread(self, size: int) -> "RankTally":
        """The same tally, with a count and a sum for each of `size` strengths, even if 0."""
        if self.strengths is None:
            return self
        counts, bid_sums = np.zeros((2, size), np.int64)
        has_bids = self.bid_sums is not None
        empty = RankTally(strengths=None, counts=counts, bid_sums=bid_sums if has_bids else None)
        return empty.followed_by(self)

    def followed_by(self, later: "RankTally") -> "RankTally":
        """Add the rows that come next. This tally must be spread, and its arrays are reused."""
        counts, bid_sums = self.counts, self.bid_sums
        later_strengths = np.arange(len(counts)) if later.strengths is None else later.strengths
        bids_by_place = self.bids_by_place + later.bids_by_place
        all_bids = self.all_bids + later.all_bids
        equal_rows_before = look_up(counts, later_strengths)
        if bid_sums is not None and later.bid_sums is not None:
            bound = self.rows * later.all_bids
            bids_by_place += exact_dot(equal_rows_before, later.bid_sums, most=bound)
            if all_bids > INT64_MAX:  # Python's integers cannot overflow.
                bid_sums = bid_sums.astype(object, copy=False)
            bid_sums[later_strengths] = look_up(bid_sums, later_strengths) + later.bid_sums
        # `np.add.at` would do this in one step, but holds the GIL, which stalls every other thread.
        counts[later_strengths] = equal_rows_before + later.counts
        return RankTally(
            strengths=None,
            counts=counts,
            bid_sums=bid_sums,
            bids_by_place=bids_by_place,
            all_bids=all_bids,
            rows=self.rows + later.rows,
            sizes=self.sizes + later.sizes,
        )

    def total_winnings(self, ties: Ties) -> int | None:
        """The dot product of bids and ranks, with the rows of each strength taken together."""
        if self.bid_sums is None:
            return None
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
    """Each row's winnings. Any that would not fit int64 raise an error, numbered by `rows`."""
    may_overflow = int(bids.max(initial=0)) * int(ranks.max(initial=0)) > INT64_MAX
    if may_overflow:
        too_large = []
        for at in np.flatnonzero(bids > INT64_MAX // ranks):
            reason = f"at rank {ranks[at]} its winnings would not fit int64"
            too_large.append(BadRow(int(rows[at]), str(bids[at]), reason))
        if too_large:
            raise HandError.listing(too_large)
    winnings: Ints = bids * ranks
    return winnings


def exact_dot(left: Ints, right: Ints, most: int | None = None) -> int:
    """The dot product of non-negative integers, however large. `most` is a known bound on it.

    >>> exact_dot(np.array([2**62, 2**62]), np.array([4, 4])) == 2**65
    True
    """
    if most is not None and most <= INT64_MAX:
        return int(np.einsum("i,i", left, right))
    left_max, right_max = int(left.max(initial=0)), int(right.max(initial=0))
    if left_max * right_max * len(left) <= INT64_MAX:
        return int(np.einsum("i,i", left, right))
    if left_max < right_max:
        return exact_dot(right, left)
    # Split the larger numbers into their high and low bits, until the sums fit int64.
    low_bits = left_max.bit_length() // 2
    high = left >> low_bits
    low = left & ((1 << low_bits) - 1)
    return (exact_dot(high, right) << low_bits) + exact_dot(low, right)
