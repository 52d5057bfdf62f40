"""A batch's rows, sorted into problems that are each solved in one go, exactly or by sampling."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.columns import BOARD, HANDS, RANGES
from cardrank.columnar.ordering import stable_order
from cardrank.errors import Fault, Unreadable
from cardrank.factorize import factorize_rows
from cardrank.operations.equity.exact import count_exactly, exact_work
from cardrank.operations.equity.range_sampling import can_be_sampled, estimate_ranges
from cardrank.operations.equity.range_spots import RangeSpots
from cardrank.operations.equity.sampling import estimate
from cardrank.operations.equity.spots import WHOLES, Spots
from cardrank.rules.cards import JOKER, RANDOM, RANGE, Cards, Floats, Ints
from cardrank.rules.deals import count_cards
from cardrank.rules.row_shape import RowShape

if TYPE_CHECKING:
    import pyarrow as pa

_RANGE_SPOTS_AT_ONCE = 1000  # Tables whose width is a power of two are slow to transpose.
_MOST_WORK_IN_A_BLOCK = 2_000_000  # For one spot. Beside that much, it costs nothing to go alone.


class Problem(Protocol):
    """Some spots whose equities are found together. Results are by measure, seat and spot."""

    @property
    def deals(self) -> int:
        """About how many deals one spot stands for."""

    @property
    def work(self) -> int:
        """The cost of one spot's exact answer, in evaluations of a seven-card hand."""

    def require_deals(self, is_sampled: bool) -> None:
        """Raise Unreadable if no deal fits what the seats hold."""

    def exactly(self, job: bytes) -> Floats: ...

    def by_sampling(self, samples: int, seed: int) -> Floats: ...


class KnownCards(NamedTuple):
    """Any number of spots of one size, whose seats hold known cards or are `random`."""

    spots: Spots

    @property
    def deals(self) -> int:
        return self.spots.run_outs

    @property
    def work(self) -> int:
        return exact_work(self.spots)

    def require_deals(self, is_sampled: bool) -> None:
        """Legal cards always fit."""

    def exactly(self, job: bytes) -> Floats:
        means: Floats = count_exactly(self.spots, job) / (WHOLES[:, None] * self.deals)
        return means

    def by_sampling(self, samples: int, seed: int) -> Floats:
        return estimate(self.spots, samples, seed)


class WithRanges(NamedTuple):
    """Spots of one size, in which the same seats hold the same ranges."""

    spots: RangeSpots

    @property
    def deals(self) -> int:
        return self.spots.pairings * self.spots.spots.run_outs

    @property
    def work(self) -> int:
        return self.spots.work()

    def require_deals(self, is_sampled: bool) -> None:
        """Spots stay together only if they surely have one."""

    def exactly(self, job: bytes) -> Floats:
        return self.spots.equities(job)

    def by_sampling(self, samples: int, seed: int) -> Floats:
        return estimate_ranges(self.spots, samples, seed)


class OneWithRanges(WithRanges):
    """A single spot, whose ranges have only the hands that its known cards leave."""

    def require_deals(self, is_sampled: bool) -> None:
        if not is_sampled:
            self.spots.require_a_pairing()
        elif not can_be_sampled(self.spots):
            raise Unreadable(
                "no hand of a range is left beside the others, or too seldom to sample"
            )


class SameSize(NamedTuple):
    """The rows of a batch that have as many cards in each place, and ranges in the same seats."""

    rows: Ints
    seats: Ints
    """The seats that are in the pot. Empty and unknown ones are left out of `spots`."""
    spots: Spots

    @property
    def has_ranges(self) -> bool:
        return any(len(seat) and seat[0, 0] == RANGE for seat in self.spots.seats)


def by_size(batch: Batch, shape: RowShape) -> Iterator[SameSize]:
    """Group the rows that have any seat in the pot."""
    hands = batch[HANDS]
    groups = [cards.T for cards in (*batch.deals.seats, batch[BOARD], batch.dead)]

    def spots_of(seats: list[Cards], board: Cards, dead: Cards) -> Spots:
        return Spots(shape.game, max(*map(len, seats), shape.seat_size or 0), seats, board, dead)

    if hands.size and all(cards.max(initial=0) <= JOKER for cards in groups):
        # With no padding or marks anywhere, every row has the sizes that the arrays have.
        *seats, board, dead = map(np.ascontiguousarray, groups)
        yield SameSize(np.arange(batch.length), np.arange(len(seats)), spots_of(seats, board, dead))
        return

    is_random = hands[:, :, 0] == RANDOM
    seat_sizes = count_cards(hands) - is_random  # `random` is written as one card, and has none.
    sizes = [*seat_sizes.T, count_cards(batch[BOARD]), count_cards(batch.dead)]
    is_range = hands[:, :, 0] == RANGE
    flags = [each.view(np.uint8) for each in (*is_random.T, *is_range.T)]
    examples, codes = factorize_rows([*sizes, *flags], batch.length)

    for example, rows in zip(examples, _rows_by_code(codes), strict=False):
        in_pot = np.flatnonzero((seat_sizes[example] > 0) | is_random[example])
        if not len(in_pot):
            continue
        *seats, board, dead = (
            cards[: size[example]].take(rows, axis=1)
            for cards, size in zip(groups, sizes, strict=True)
        )
        yield SameSize(rows, in_pot, spots_of([seats[seat] for seat in in_pot], board, dead))


def problems(
    batch: Batch, shape: RowShape, samples: int
) -> Iterator[tuple[Ints, Ints, Problem | Fault]]:
    """Each problem among some legal rows, with the rows and the seats that it answers.

    Rows whose ranges are at fault come with that fault in place of a problem.
    """
    for alike in by_size(batch, shape):
        for rows, problem in by_ranges(alike, batch):
            if isinstance(problem, WithRanges):
                for some, part in _parts(problem, samples):
                    yield rows[some], alike.seats, part
            else:
                yield rows, alike.seats, problem


def by_ranges(alike: SameSize, batch: Batch) -> Iterator[tuple[Ints, Problem | Fault]]:
    """Group rows of one size by their ranges. No card is looked at, so the rows may be bad."""
    rows, _, spots = alike
    if alike.has_ranges:
        for some, texts in _distinct_ranges(take_rows(batch[RANGES], rows)):
            try:
                yield rows[some], WithRanges(RangeSpots.of(spots.take(some), texts))
            except Unreadable as error:
                yield rows[some], error.fault
    elif _are_two_random_seats(spots):  # These are best counted as two full ranges.
        yield rows, WithRanges(RangeSpots(spots, {}))
    else:
        yield rows, KnownCards(spots)


def _distinct_ranges(texts: "pa.Array") -> Iterator[tuple[Ints, list[str]]]:
    """Each set of ranges in a column of them, with the rows that have it."""
    from cardrank.columnar.arrow import to_numpy

    distinct = texts.dictionary_encode()
    rows_by_code = _rows_by_code(to_numpy(distinct.indices))
    for rows, text in zip(rows_by_code, distinct.dictionary.to_pylist(), strict=True):
        yield rows, text.split("|")


def _rows_by_code(codes: Ints) -> list[Ints]:
    return np.split(stable_order(codes), np.cumsum(np.bincount(codes))[:-1])


def _parts(problem: WithRanges, samples: int) -> Iterator[tuple[Ints, Problem | Fault]]:
    """Cut spots with ranges into blocks, and take alone each one that needs a closer look.

    That is a spot which may be past the limit of work, be sampled, or have no deal at all. Each of
    those depends on which hands its own cards leave in the ranges.
    """
    all_alone = problem.work > _MOST_WORK_IN_A_BLOCK or 0 < samples < problem.deals
    for start in range(0, problem.spots.spots.rows, _RANGE_SPOTS_AT_ONCE):
        block = problem.spots.take(slice(start, start + _RANGE_SPOTS_AT_ONCE))
        none = np.zeros(block.spots.rows, np.bool_)
        is_plain = none if all_alone else block.surely_have_a_pairing()
        if len(plain := np.flatnonzero(is_plain)):
            yield start + plain, WithRanges(block.take(plain))
        for row in np.flatnonzero(~is_plain)[:, None]:
            try:
                yield start + row, OneWithRanges(block.take(row).narrowed())
            except Unreadable as error:
                yield start + row, error.fault


def _are_two_random_seats(spots: Spots) -> bool:
    takes_ranges = spots.seat_size == 2 and not spots.game.jokers
    return takes_ranges and len(spots.random_seats) == len(spots.seats) == 2
