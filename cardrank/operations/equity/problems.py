"""A batch's rows, sorted into problems that are each solved in one go, exactly or by sampling."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.columns import BOARD, HANDS, RANGES
from cardrank.columnar.ordering import stable_order
from cardrank.errors import Fault, Faults, Unreadable
from cardrank.factorize import factorize_rows
from cardrank.operations.equity.exact import count_exactly, exact_work
from cardrank.operations.equity.range_sampling import estimate_ranges, sampling_fault
from cardrank.operations.equity.range_spots import RangeSpots
from cardrank.operations.equity.ranges import parse_range
from cardrank.operations.equity.run_out_operation import MOST_WORK, TOO_FEW_LEFT, TOO_MUCH_WORK
from cardrank.operations.equity.sampling import estimate
from cardrank.operations.equity.spots import WHOLES, Spots
from cardrank.rules.cards import JOKER, RANDOM, RANGE, Cards, Floats, Ints, card_names
from cardrank.rules.deals import count_cards
from cardrank.rules.row_shape import RowShape

if TYPE_CHECKING:
    import pyarrow as pa

_RANGE_SPOTS_AT_ONCE = 1000  # Tables whose width is a power of two are slow to transpose.
_MOST_WORK_TOGETHER = 2_000_000  # A spot that costs more loses nothing by being solved alone.


class SameSize(NamedTuple):
    """The rows of a batch that have as many cards in each place, and ranges in the same seats."""

    rows: Ints
    seats: Ints
    """The seats that are in the pot. Empty and unknown ones are left out of `spots`."""
    spots: Spots


class Problem(NamedTuple):
    """Rows of one size and with the same ranges, if any, which are answered together."""

    rows: Ints
    seats: Ints
    spots: Spots | RangeSpots
    may_have_no_deal: bool = False
    """Whether it is a single spot whose ranges may leave no hands that fit together."""

    @property
    def deals(self) -> int:
        """About how many deals one spot stands for."""
        spots = self.spots
        return spots.run_outs if isinstance(spots, Spots) else spots.pairings * spots.spots.run_outs

    @property
    def work(self) -> int:
        """The cost of one spot's exact answer, in evaluations of a seven-card hand."""
        return exact_work(self.spots) if isinstance(self.spots, Spots) else self.spots.work()

    def is_sampled(self, samples: int) -> bool:
        return samples > 0 and (self.deals > samples or self.work > MOST_WORK)

    def fault(self, samples: int) -> Fault | None:
        """Why its rows can have no answer, though they are legal."""
        if not self.deals:
            return TOO_FEW_LEFT
        if not samples and self.work > MOST_WORK:
            return TOO_MUCH_WORK
        if isinstance(self.spots, Spots) or not self.may_have_no_deal:
            return None
        return (
            sampling_fault(self.spots) if self.is_sampled(samples) else self.spots.pairing_fault()
        )

    def with_a_range_first(self) -> "Problem":
        """A single spot, narrowed. Known cards or `random` in its first seat become a range."""
        spot = self.spots if isinstance(self.spots, RangeSpots) else RangeSpots(self.spots, {})
        if 0 not in spot.ranges:
            first = spot.spots.seats[0]
            text = "".join(card_names(suited=True)[card] for card in first[:, 0]) or "random"
            spot = spot.with_ranges({0: parse_range(text, spot.spots.game)})
        elif self.may_have_no_deal:  # It is narrowed already.
            return self._replace(may_have_no_deal=False)
        return Problem(self.rows, self.seats, spot.narrowed())

    def exactly(self, job: bytes) -> Floats:
        """By measure, seat and spot. `job` is the key under which counts are cached."""
        if isinstance(self.spots, RangeSpots):
            return self.spots.equities(job)
        means: Floats = count_exactly(self.spots, job) / (WHOLES[:, None] * self.deals)
        return means

    def by_sampling(self, samples: int, seed: int) -> Floats:
        if isinstance(self.spots, RangeSpots):
            return estimate_ranges(self.spots, samples, seed)
        return estimate(self.spots, samples, seed)


def spots_by_size(batch: Batch, shape: RowShape) -> Iterator[SameSize]:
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


def problems(batch: Batch, shape: RowShape, samples: int, faults: Faults) -> Iterator[Problem]:
    """Each problem among some legal rows. Rows whose ranges are at fault go into `faults`."""
    for alike in spots_by_size(batch, shape):
        for problem in by_ranges(alike, batch, faults):
            yield from _parts(problem, samples, faults)


def by_ranges(alike: SameSize, batch: Batch, faults: Faults) -> Iterator[Problem]:
    """Group rows of one size by their ranges, or add them to `faults` if those cannot be read.

    No card is looked at, so the rows may be bad.
    """
    rows, seats, spots = alike
    if any(len(seat) and seat[0, 0] == RANGE for seat in spots.seats):
        for some, texts in _distinct_ranges(take_rows(batch[RANGES], rows)):
            try:
                yield Problem(rows[some], seats, RangeSpots.of(spots.take(some), texts))
            except Unreadable as error:
                faults.update(dict.fromkeys(rows[some].tolist(), error.fault))
    elif _are_two_random_seats(spots):  # These are best counted as two full ranges.
        yield Problem(rows, seats, RangeSpots(spots, {}))
    else:
        yield Problem(rows, seats, spots)


def _distinct_ranges(texts: "pa.Array") -> Iterator[tuple[Ints, list[str]]]:
    """Each set of ranges in a column of them, with the rows that have it."""
    from cardrank.columnar.arrow import to_numpy

    distinct = texts.dictionary_encode()
    rows_by_code = _rows_by_code(to_numpy(distinct.indices))
    for rows, text in zip(rows_by_code, distinct.dictionary.to_pylist(), strict=True):
        yield rows, text.split("|")


def _rows_by_code(codes: Ints) -> list[Ints]:
    return np.split(stable_order(codes), np.cumsum(np.bincount(codes))[:-1])


def _parts(problem: Problem, samples: int, faults: Faults) -> Iterator[Problem]:
    """Cut spots with ranges into parts, and take alone each one that needs a closer look.

    That is a spot which may be past the limit of work, be sampled, or have no deal at all. Each of
    those depends on which hands its own cards leave in the ranges.
    """
    all_rows, seats, spots, _ = problem
    if isinstance(spots, Spots):
        yield problem
        return
    all_alone = problem.work > _MOST_WORK_TOGETHER or 0 < samples < problem.deals
    for start in range(0, len(all_rows), _RANGE_SPOTS_AT_ONCE):
        some = slice(start, start + _RANGE_SPOTS_AT_ONCE)
        rows, part = all_rows[some], spots.take(some)
        is_plain = np.zeros(len(rows), np.bool_) if all_alone else part.surely_have_a_pairing()
        if len(plain := np.flatnonzero(is_plain)):
            yield Problem(rows[plain], seats, part.take(plain))
        for one in np.flatnonzero(~is_plain)[:, None]:  # Each is an array of one index.
            try:
                yield Problem(rows[one], seats, part.take(one).narrowed(), may_have_no_deal=True)
            except Unreadable as error:
                faults[rows[one].item()] = error.fault


def _are_two_random_seats(spots: Spots) -> bool:
    takes_ranges = spots.seat_size == 2 and not spots.game.jokers and spots.game.decks == 1
    return takes_ranges and len(spots.random_seats) == len(spots.seats) == 2
