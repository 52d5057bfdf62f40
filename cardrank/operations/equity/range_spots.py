"""Exact equity in spots where the same seats hold the same ranges.

A *pairing* is a choice of one hand from each range, and it counts by the product of their weights.
There are two methods, and the cheaper is used: count each pairing as a spot of its own or, between
two seats, go `by_boards` and rank each hand once on each board.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations
from math import prod
from typing import NamedTuple

import numpy as np

from cardrank.columnar.ordering import group_edges
from cardrank.errors import Fault, Unreadable, shortened
from cardrank.operations.equity.by_boards import boards_work, weigh_by_boards
from cardrank.operations.equity.enumeration import DEALS_AT_ONCE
from cardrank.operations.equity.exact import count_exactly, exact_work
from cardrank.operations.equity.ranges import Range, parse_range
from cardrank.operations.equity.spots import WHOLES, Spots, card_sets
from cardrank.rules.cards import JOKER, RANGE, Cards, Floats, Ints, Mask

# Counting by boards adds up all pairings, and then subtracts those that have a card twice.
# If less than this fraction of the weight is left, rounding would show in the answer.
LEAST_FRACTION_LEFT = 1e-5
_LEAST_TOTAL_WEIGHT = 1e-200  # Products of smaller weights are near the end of floating point.
_LEAST_SAFE_WEIGHT = 1e-15  # A full table of such hands still weighs more than that.
_HANDS_TO_TRY = 64
_WORK_PER_PAIRING = 15  # In evaluations of a seven-card hand.


def _suit_renamings() -> Cards:
    """By each of the 24 ways to rename the suits, and then by card code, the card's new code."""
    without_suit = np.arange(JOKER) // 4 * 4
    new_suit = np.tile(list(permutations(range(4))), JOKER // 4)
    renamings: Cards = (without_suit + new_suit).astype(np.uint8)
    return renamings


_RENAMINGS = _suit_renamings()


def _count_symmetries(groups: Sequence[Cards]) -> int:
    """How many renamings of the suits leave each group, by card and hand, as it is."""
    changes_nothing = np.ones(len(_RENAMINGS), np.bool_)
    for cards in groups:
        # This is by renaming and hand. The first renaming keeps every suit's name.
        renamed = np.sort(card_sets(_RENAMINGS[:, cards], axis=1))
        changes_nothing &= (renamed == renamed[0]).all(axis=1)
    return int(changes_nothing.sum())


class RangeSpots(NamedTuple):
    """Spots of one size, which differ only in their known cards."""

    spots: Spots
    """The two cards of a seat that holds a range are only placeholders."""
    ranges: dict[int, Range]
    """By the index of the seat."""
    symmetries: int = 1
    """How many renamings of the suits are known to leave the ranges and the cards as they are."""

    @classmethod
    def of(cls, spots: Spots, texts: Sequence[str]) -> "RangeSpots":
        """`texts` has the range of each seat that holds one, in order."""
        seats = [seat for seat, cards in enumerate(spots.seats) if RANGE in cards[:, :1]]
        ranges = (parse_range(text, spots.game) for text in texts)
        return cls(spots, dict(zip(seats, ranges, strict=False)))

    @property
    def known(self) -> Spots:
        """The spots without the seats that hold ranges."""
        seats = [cards for seat, cards in enumerate(self.spots.seats) if seat not in self.ranges]
        return self.spots._replace(seats=seats)

    @property
    def pairings(self) -> int:
        """The number of a spot's pairings, including the impossible ones that have a card twice."""
        return prod(each.size for each in self.ranges.values())

    def take(self, rows: slice | Ints) -> "RangeSpots":
        return self._replace(spots=self.spots.take(rows))

    def narrowed(self) -> "RangeSpots":
        """A single spot, with only those hands in its ranges that its known cards leave."""
        taken = self.known.taken_cards()
        ranges = {seat: each.without(taken) for seat, each in self.ranges.items()}
        for each in ranges.values():
            if not each.size:
                raise Unreadable(f"no hand of the range {shortened(each.text, 40)} is left")
        if len(self.spots.board):
            return RangeSpots(self.spots, ranges)
        # Before the flop, spots are costly enough to be cached, and so pairings that differ only in
        # the names of their suits are counted once.
        groups = [*(each.hands for each in ranges.values()), *self.known.groups]
        return RangeSpots(self.spots, ranges, _count_symmetries(groups))

    def dealt(self, rows: Ints, choices: Sequence[Ints]) -> tuple[Ints, Spots, Floats]:
        """Make pairings into spots of known hands. Those that have a card twice are dropped.

        For each pairing, `rows` has its spot, and each array of `choices` its hand of one range.
        For each that is kept, this gives its entry in `rows`, its cards and its weight.
        """
        taken = self.known.taken_cards()[rows]
        is_possible = np.ones(len(rows), np.bool_)
        for each, choice in zip(self.ranges.values(), choices, strict=True):
            bits = each.bits[choice]
            is_possible &= (taken & bits) == 0
            taken |= bits
        kept = np.flatnonzero(is_possible)
        copies = self.spots.take(rows[kept])
        seats, weights = list(copies.seats), np.ones(len(kept))
        for (seat, each), choice in zip(self.ranges.items(), choices, strict=True):
            seats[seat] = each.hands.take(choice[kept], axis=1)
            weights *= each.weights[choice[kept]]
        return rows[kept], copies._replace(seats=seats), weights

    def every_pairing(self) -> Iterator[tuple[Ints, Spots, Floats]]:
        """All possible pairings, as `dealt` gives them, some at a time.

        A spot's pairings are always cut at the same places, so its sums are rounded alike wherever
        it stands in the input.
        """
        sizes = [each.size for each in self.ranges.values()]
        spots_at_once = max(DEALS_AT_ONCE // self.pairings, 1)
        for first in range(0, self.pairings, DEALS_AT_ONCE):
            numbers = np.arange(first, min(first + DEALS_AT_ONCE, self.pairings))
            choices = np.unravel_index(numbers, sizes) if sizes else ()
            for start in range(0, self.spots.rows, spots_at_once):
                rows = np.arange(start, min(start + spots_at_once, self.spots.rows))
                in_each = [np.tile(choice, len(rows)) for choice in choices]
                spot_of, spots, weights = self.dealt(rows.repeat(len(numbers)), in_each)
                if spots.rows:
                    yield spot_of, spots, weights

    def surely_have_a_pairing(self) -> Mask:
        """The spots in which a quick search, of a few hands of each range in turn, finds one."""
        taken = self.known.taken_cards()
        is_sure = np.ones(len(taken), np.bool_)
        for each in self.ranges.values():
            heavy = each.bits[each.weights >= _LEAST_SAFE_WEIGHT]
            tried = heavy[:: len(heavy) // _HANDS_TO_TRY + 1]
            is_free = (taken[:, None] & tried) == 0
            is_sure &= is_free.any(axis=1)
            if is_sure.any():
                taken |= tried[is_free.argmax(axis=1)]
        return is_sure

    def pairing_fault(self) -> Fault | None:
        """The fault of a single spot if its ranges leave no deal to count."""
        has_pairings = False
        for _, _, weights in self.every_pairing():
            if weights.sum() > _LEAST_TOTAL_WEIGHT:
                return None
            has_pairings = True
        if has_pairings:
            return Fault("the weights of the ranges are too far apart to be multiplied")
        return Fault("no hand of a range is left beside the other ranges")

    def work(self) -> int:
        """The cost of one spot's `equities`, in evaluations of a seven-card hand."""
        return min(self._work_by_pairings(), self._work_by_boards())

    def goes_by_boards(self) -> bool:
        return self._work_by_boards() < self._work_by_pairings()

    def equities(self, job: bytes) -> Floats:
        """Each seat's equity, chance to win and chance to tie, by measure, seat and spot.

        `job` is the token under which the counts of spots are cached.
        """
        if not self.goes_by_boards():
            return self._by_pairings(job)
        found = self.with_random_as_ranges()._by_boards()
        if len(inaccurate := np.flatnonzero(np.isnan(found[0, 0]))):
            found[..., inaccurate] = self.take(inaccurate)._by_pairings(job)
        return found

    def with_random_as_ranges(self) -> "RangeSpots":
        """The same spots, with each `random` seat as the range of all hands."""
        if not self.spots.random_seats:
            return self
        every_hand = parse_range("random", self.spots.game)
        return self.with_ranges(dict.fromkeys(self.spots.random_seats, every_hand))

    def with_ranges(self, by_seat: dict[int, Range]) -> "RangeSpots":
        """The same spots, with these ranges in place of what their seats held."""
        placeholders = np.full((2, self.spots.rows), RANGE, np.uint8)
        seats = [
            placeholders if at in by_seat else cards for at, cards in enumerate(self.spots.seats)
        ]
        ranges = dict(sorted((self.ranges | by_seat).items()))
        return RangeSpots(self.spots._replace(seats=seats), ranges)

    def _work_by_pairings(self) -> int:
        return self.pairings * (_WORK_PER_PAIRING + exact_work(self.spots) // self.symmetries)

    def _work_by_boards(self) -> int:
        if len(self.spots.seats) != 2 or self.spots.game.low_qualifier:
            return self._work_by_pairings()  # The method does not apply, so it must not be cheaper.
        both = self.with_random_as_ranges()
        return boards_work(both.known, list(both.ranges.values()))

    def _by_pairings(self, job: bytes) -> Floats:
        """Find the `equities` by counting each pairing as a spot of its own."""
        count = self.spots.rows
        sums = np.zeros((3, len(self.spots.seats), count))
        total_weights = np.zeros(count)
        for rows, spots, weights in self.every_pairing():
            firsts = group_edges(rows)[:-1]
            weighted = count_exactly(spots, job) * weights
            sums[..., rows[firsts]] += np.add.reduceat(weighted, firsts, axis=2)
            total_weights[rows[firsts]] += np.add.reduceat(weights, firsts) * spots.run_outs
        sums /= WHOLES[:, None] * total_weights
        return sums

    def _by_boards(self) -> Floats:
        """Find the `equities` of two seats by ranking each hand, not each pairing, on each board.

        They are NaN in a spot whose weights are too uneven for the method to be accurate.
        """
        ranges = list(self.ranges.values())
        sums = weigh_by_boards(self.known, ranges)
        total = sums.sum(axis=0)
        if len(ranges) == 2:
            weight_if_all_fitted = prod(each.weights.sum() for each in ranges) * self.spots.run_outs
            total[total < LEAST_FRACTION_LEFT * weight_if_all_fitted] = np.nan
        wins, ties = sums[:2] / total, sums[[2, 2]] / total
        if list(self.ranges) == [0]:  # The known hand was counted first, but it sits second.
            wins = wins[::-1]
        return np.array([wins + ties / 2, wins, ties])
