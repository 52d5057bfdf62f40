"""Odds: what is the chance that a hand ends as each category, over all the cards still to come?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, HANDS, Column
from cardrank.columnar.result_fields import FIELDS, Field, present
from cardrank.columnar.schema import Schema
from cardrank.errors import Fault, Faults, option
from cardrank.operations.category_counts import (
    categories_weakest_first,
    category_work,
    count_categories,
    sample_categories,
)
from cardrank.operations.equity.problems import spots_by_size
from cardrank.operations.equity.run_out_operation import (
    IS_SAMPLED,
    MOST_WORK,
    TOO_FEW_LEFT,
    TOO_MUCH_WORK,
    RunOutOperation,
)
from cardrank.operations.equity.sampling import standard_error
from cardrank.operations.equity.spots import Spots
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import Values
from cardrank.operations.summaries import Summary
from cardrank.rules.cards import Floats, Ints
from cardrank.rules.deals import count_cards
from cardrank.rules.games import find_seat_size
from cardrank.rules.row_shape import RowShape

RUN_OUTS: Column[Ints] = Column("run_outs", "deal")
COUNTS: Column[Ints] = Column("counts", "deal")
"""By row and category, weakest first: the run-outs, or the samples, that end in it."""


@dataclass(frozen=True, eq=False)
class OddsSummary(Summary):
    _KEYS = ("game", "hands", "rejected", "categories")

    hands: int
    categories: dict[str, float]
    """The sum of the hands' chances of each category, weakest first."""

    def by_category(self) -> dict[str, float]:
        return {name: chances for name, chances in self.categories.items() if chances}


class ChanceTally(NamedTuple):
    hands: int
    chances: list[Fraction]
    """The sum for each category. It is exact, so that the order of adding plays no part."""


class Odds(RunOutOperation[ChanceTally]):
    noun = "hands"

    def __init__(
        self,
        hand_columns: HandColumns,
        seat_size: int | None = None,
        *,
        samples: int | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(hand_columns, samples, seed)
        game = hand_columns.game
        self.categories = categories_weakest_first(game)
        self.seat_size = find_seat_size(game, seat_size)
        sizes = RowShape.of_deal(game, seat_size).hand_sizes
        if not game.has_board:  # The rest of the cards go to the hand, unless it has all it can.
            sizes = tuple(sorted({*range(1, self.seat_size + 1), max(sizes)}))
        shape = RowShape.of_hand(game)._replace(hand_sizes=sizes).with_cards_to_come()
        self.shape = hand_columns.fitted(shape)

    def _by_size(self, batch: Batch) -> Iterator[tuple[Ints, Spots]]:
        """The rows that have hands and boards of legal sizes, as spots of one seat."""
        in_play = batch.adding({BOARD: self.board_in_play(batch)})
        shape = self.shape
        for rows, _, spots in spots_by_size(in_play, shape._replace(seat_size=self.seat_size)):
            if len(spots.seats[0]) in shape.hand_sizes and min(spots.to_come) >= 0:
                yield rows, spots

    def _is_sampled(self, spots: Spots) -> bool:
        return self.samples > 0 and (
            self.samples < spots.run_outs or category_work(spots, samples=0) > MOST_WORK
        )

    def cost(self, batch: Batch) -> Ints:
        costs = np.ones(batch.length, np.int64)
        for rows, spots in self._by_size(batch):
            samples = self.samples if self._is_sampled(spots) else 0
            costs[rows] = min(category_work(spots, samples), MOST_WORK)
        return costs

    def check(self, batch: Batch) -> Faults:
        faults = super().check(batch)
        sizes, game = count_cards(batch[HANDS])[:, 0], self.shape.game
        for row in faults:
            if sizes[row] in game.hand_sizes and sizes[row] not in self.shape.hand_sizes:
                faults[row] = Fault(
                    f"{sizes[row]} cards, but a hand is to end with {self.seat_size} "
                    f"(see {option('seat_size')})"
                )
        for rows, spots in self._by_size(batch):
            if not spots.run_outs:
                faults = dict.fromkeys(rows.tolist(), TOO_FEW_LEFT) | faults
            elif not self._is_sampled(spots) and category_work(spots, samples=0) > MOST_WORK:
                faults = dict.fromkeys(rows.tolist(), TOO_MUCH_WORK) | faults
        return faults

    def evaluate(self, batch: Batch) -> Batch:
        counts = np.zeros((len(self.categories), batch.length), np.int64)
        run_outs = np.zeros(batch.length, np.int64)
        is_sampled = np.zeros(batch.length, np.bool_)
        for rows, spots in self._by_size(batch):
            run_outs[rows] = spots.run_outs
            if self._is_sampled(spots):
                is_sampled[rows] = True
                counts[:, rows] = sample_categories(spots, self.samples, self.seed)
            else:
                counts[:, rows] = count_categories(spots, self._job)
        found = batch.adding({COUNTS: counts.T, RUN_OUTS: run_outs, IS_SAMPLED: is_sampled})
        return found.adding({BOARD: self.board_in_play(batch)})

    def _counted(self, evaluated: Batch) -> Ints:
        """By row, the sum of its counts."""
        return np.where(evaluated[IS_SAMPLED], self.samples, evaluated[RUN_OUTS])

    def tally(self, evaluated: Batch) -> ChanceTally:
        counted, counts = self._counted(evaluated), evaluated[COUNTS].T
        chances = [Fraction()] * len(self.categories)
        for whole in np.unique(counted).tolist():
            sums = counts.sum(axis=1, where=counted == whole).tolist()
            chances = _added(chances, (Fraction(each, whole) for each in sums))
        return ChanceTally(evaluated.length, chances)

    def merge(self, earlier: ChanceTally, later: ChanceTally) -> ChanceTally:
        return ChanceTally(earlier.hands + later.hands, _added(earlier.chances, later.chances))

    def summary(self, total: ChanceTally) -> OddsSummary:
        categories = dict(zip(self.categories, map(float, total.chances), strict=True))
        return OddsSummary(self.shape.game.name, total.hands, categories)

    def chances(self, evaluated: Batch) -> Floats:
        """By row and category."""
        by_category = np.ascontiguousarray(evaluated[COUNTS].T) / self._counted(evaluated)
        return by_category.T

    def finish(self, batch: Batch) -> Values:
        chances = self.chances(batch).T
        finished = batch.by_name() | dict(zip(self.categories, chances, strict=True))
        if samples := self.samples:  # A sample is 0 or 1, and so is its own square.
            errors = standard_error(chances, chances, samples)
            finished["std_error"] = errors.max(axis=0) * batch[IS_SAMPLED]
        return finished | {"hand": batch[HANDS]}

    def fields(self, schema: Schema) -> list[Field]:
        optional = self.optional_columns(schema) | set(self.categories)
        fields = present(FIELDS["odds"], optional)
        by_name = {field.name: field for field in fields}
        weakest_first = (by_name[name] for name in self.categories)
        return [next(weakest_first) if each.name in self.categories else each for each in fields]


def _added(first: Iterable[Fraction], second: Iterable[Fraction]) -> list[Fraction]:
    return [one + other for one, other in zip(first, second, strict=True)]
