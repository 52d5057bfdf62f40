"""A batch's rows, sorted into problems that are each solved in one go, exactly or by sampling."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, HANDS
from cardrank.columnar.ordering import stable_order
from cardrank.errors import Unreadable
from cardrank.factorize import factorize_rows
from cardrank.operations.equity.exact import count_exactly, exact_work
from cardrank.operations.equity.range_sampling import can_be_sampled, estimate_ranges
from cardrank.operations.equity.ranges import RangeSpot
from cardrank.operations.equity.sampling import estimate
from cardrank.operations.equity.spots import WHOLES, Spots
from cardrank.rules.cards import RANDOM, RANGE, Floats, Ints
from cardrank.rules.deals import count_cards
from cardrank.rules.row_shape import RowShape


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


class TwoRandomSeats(KnownCards):
    """Two `random` hands and nothing else. Exactly, they are best counted as two full ranges."""

    @property
    def work(self) -> int:
        return RangeSpot.of(self.spots.take(slice(1)), []).work()

    def exactly(self, job: bytes) -> Floats:
        spots = (self.spots.take(slice(row, row + 1)) for row in range(self.spots.rows))
        return np.stack([RangeSpot.of(spot, []).equities(job) for spot in spots], axis=-1)


class WithRanges:
    """One spot, in which some seats hold ranges. Those are read when first needed."""

    def __init__(self, spot: Spots, texts: list[str]) -> None:
        self._spot, self._texts = spot, texts
        self._read: RangeSpot | None = None

    def _ranges(self) -> RangeSpot:
        self._read = self._read or RangeSpot.of(self._spot, self._texts)
        return self._read

    @property
    def deals(self) -> int:
        return self._ranges().pairings * self._spot.run_outs

    @property
    def work(self) -> int:
        return self._ranges().work()

    def require_deals(self, is_sampled: bool) -> None:
        if not is_sampled:
            self._ranges().require_a_pairing()
        elif not can_be_sampled(self._ranges()):
            raise Unreadable(
                "no hand of a range is left beside the others, or too seldom to sample"
            )

    def exactly(self, job: bytes) -> Floats:
        return self._ranges().equities(job)[..., None]

    def by_sampling(self, samples: int, seed: int) -> Floats:
        return estimate_ranges(self._ranges(), samples, seed)


class SameSize(NamedTuple):
    """The rows of a batch that have the same number of cards in each place."""

    rows: Ints
    seats: Ints
    """The seats that are in the pot. Empty and unknown ones are left out of `spots`."""
    spots: Spots

    @property
    def has_ranges(self) -> bool:
        return any(RANGE in seat[:1, :1] for seat in self.spots.seats)


def by_size(batch: Batch, shape: RowShape) -> Iterator[SameSize]:
    """Group the rows that have any seat in the pot."""
    hands = batch[HANDS]
    is_random = hands[:, :, 0] == RANDOM
    seat_sizes = count_cards(hands) - is_random  # `random` is written as one card, and has none.
    sizes = [*seat_sizes.T, count_cards(batch[BOARD]), count_cards(batch.dead)]
    has_ranges = (hands[:, :, 0] == RANGE).any(axis=1)
    flags = [each.view(np.uint8) for each in (*is_random.T, has_ranges)]
    examples, codes = factorize_rows([*sizes, *flags], batch.length)
    rows_by_code = np.split(stable_order(codes), np.cumsum(np.bincount(codes))[:-1])

    for example, rows in zip(examples, rows_by_code, strict=False):
        in_pot = np.flatnonzero((seat_sizes[example] > 0) | is_random[example])
        if not len(in_pot):
            continue
        groups = zip([*batch.deals.seats, batch[BOARD], batch.dead], sizes, strict=True)
        *seats, board, dead = (
            cards.T[: size[example]].take(rows, axis=1) for cards, size in groups
        )
        seat_size = max(*map(len, seats), shape.seat_size or 0)
        spots = Spots(shape.game, seat_size, [seats[seat] for seat in in_pot], board, dead)
        yield SameSize(rows, in_pot, spots)


def problems(batch: Batch, shape: RowShape) -> Iterator[tuple[Ints, Ints, Problem]]:
    """Each problem among some legal rows, with the rows and the seats that it answers."""
    texts: list[str | None] = []
    for alike in by_size(batch, shape):
        rows, seats, spots = alike
        if alike.has_ranges:
            texts = texts or batch.ranges
            for at, row in enumerate(rows.tolist()):
                one = slice(at, at + 1)
                yield rows[one], seats, WithRanges(spots.take(one), (texts[row] or "").split("|"))
        elif _are_two_random_seats(spots):
            yield rows, seats, TwoRandomSeats(spots)
        else:
            yield rows, seats, KnownCards(spots)


def _are_two_random_seats(spots: Spots) -> bool:
    takes_ranges = spots.seat_size == 2 and not spots.game.jokers
    return takes_ranges and len(spots.random_seats) == len(spots.seats) == 2
