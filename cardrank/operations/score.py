"""Score: where does each hand rank among all the others, and what does its bid win?"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast, get_args

import numpy as np

from cardrank.columnar.batches import Batch, Ordering
from cardrank.columnar.columns import BID, HANDS, ROW, TOTALS_KEY, Column
from cardrank.columnar.ordering import is_ascending, places_among_equals, stable_order
from cardrank.columnar.result_fields import FIELDS, Field, present
from cardrank.columnar.schema import Schema
from cardrank.errors import Faults, require_choice, require_whole_number
from cardrank.evaluator.tables import scale_table
from cardrank.operations.hand_columns import STRENGTH, HandColumns
from cardrank.operations.operation import (
    Evaluation,
    Finisher,
    Operation,
    Values,
)
from cardrank.operations.ranking import RankTally, Ties, bid_times_rank, rank_table
from cardrank.operations.summaries import Summary, Table
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.row_shape import RowShape

if TYPE_CHECKING:
    from cardrank.operations.fairness import Fairness

Order = Literal["rank", "input"]
ABOVE_EVERY_STRENGTH = 1 << 20
RANK: Column[Ints] = Column("rank", "row")


@dataclass(frozen=True, eq=False)
class ScoreSummary(Summary):
    _KEYS = ("game", "hands", "rejected", "total_winnings", "categories")
    _OPTIONAL_KEYS = ("groups", "expected", "deviations")

    hands: int
    total_winnings: int | None
    """None without bids."""
    categories: dict[str, int]
    """The number of hands in each category that occurs, lowest first."""
    groups: int | None = None
    """How many groups were ranked apart, if the job had a key."""
    fairness: "Fairness | None" = field(default=None, repr=False)

    @property
    def expected(self) -> dict[str, float] | None:
        """How many hands of each category a fair deal would give, if that was asked for."""
        return self.fairness and self.fairness.expected

    @property
    def deviations(self) -> dict[str, float] | None:
        """How many standard deviations each category's count lies above what is expected."""
        return self.fairness and self.fairness.deviations

    def tables(self) -> list[Table]:
        return [*([self.fairness.table()] if self.fairness else []), *super().tables()]

    def answer(self) -> str | None:
        return None if self.total_winnings is None else f"Total winnings: {self.total_winnings}"


class _Unranked(NamedTuple):
    """What totals need of a block's rows, weakest first. Their ranks are known only at the end."""

    strengths: Ints
    bids: Ints | None
    keys: Any

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self if each is not None)


class Score(Operation[RankTally]):
    has_totals = True

    def __init__(
        self,
        hand_columns: HandColumns,
        *,
        reads_bids: bool = True,
        ties: str = "first",
        order: str = "rank",
        top: int | None = None,
        expected: bool = False,
    ) -> None:
        require_choice("ties", ties, get_args(Ties))
        require_choice("order", order, get_args(Order))
        self.hand_columns = hand_columns
        self.shape = hand_columns.fitted(RowShape.of_hand(hand_columns.game, reads_bids))
        self.ties = cast(Ties, ties)
        self.order = order
        self.can_split_ties = self.shuffles_rows = order == "rank"
        self.top_rows = None if top is None else require_whole_number("top", top, 1, 10**18)
        """How many of the strongest rows the result has, if not all."""
        self.lists_rows = top is not None
        self._expected = expected

    def process(self, batch: Batch, unreadable: Faults, keeps_rows: bool) -> Evaluation:
        """With `top`, the tally shows how strong a row must be, so that few need be sorted."""
        if not self.top_rows:
            # Totals and the tally both need the rows by strength, and one sort can serve both.
            sorts = keeps_rows or (TOTALS_KEY in batch and self.order == "rank")
            return super().process(batch, unreadable, sorts)
        found = super().process(batch, unreadable, keeps_rows=False)
        good, tally = found.good, found.tally
        if good.length > self.top_rows:
            weaker_ones = np.searchsorted(
                np.cumsum(tally.counts), good.length - self.top_rows, "right"
            )
            good = good.take(np.flatnonzero(good[STRENGTH][:, 0] >= tally.strengths[weaker_ones]))
        return found._replace(good=self.sort(good) if keeps_rows else good)

    def top(self) -> tuple[int, Ordering] | None:
        return (self.top_rows, Score(self.hand_columns)) if self.top_rows else None

    def evaluate(self, batch: Batch) -> Batch:
        batch = self.hand_columns.evaluate(batch)
        bids = batch.bids
        if bids is not None and bids.max(initial=0) <= np.iinfo(np.int16).max:
            batch[BID] = bids.astype(np.int16)  # That is less to sort and to hold.
        # Without suits a hand's strength tells what its cards are, so they need not travel.
        return batch if self.shape.game.suited else batch.without(HANDS)

    def tally(self, evaluated: Batch) -> RankTally:
        tally = RankTally.of(evaluated[STRENGTH][:, 0], evaluated.bids)
        return tally._replace(sizes=self.count_sizes(evaluated))

    def count_sizes(self, evaluated: Batch) -> Counter[tuple[int, int]]:
        if not self._expected:
            return Counter()
        from cardrank.operations.fairness import count_sizes

        return count_sizes(evaluated, self.shape.game)

    def merge(self, earlier: RankTally, later: RankTally) -> RankTally:
        return self._spread(earlier).followed_by(later)

    def summary(self, total: RankTally) -> ScoreSummary:
        total = self._spread(total)
        return self.summary_of(total.counts, total.total_winnings(self.ties), total.sizes)

    def summary_of(
        self, counts: Ints, winnings: int | None, sizes: Counter[tuple[int, int]]
    ) -> ScoreSummary:
        """`counts` is the number of hands of each strength."""
        game, categories = self.shape.game, self.hand_columns.count_categories(counts)
        summary = ScoreSummary(game.name, int(counts.sum()), winnings, categories)
        if not self._expected:
            return summary
        from cardrank.operations.fairness import Fairness

        return replace(summary, fairness=Fairness.of(categories, sizes, game))

    def for_totals(self, evaluated: Batch) -> _Unranked:
        rows = evaluated.only(STRENGTH, BID, TOTALS_KEY)
        if not is_ascending(rows[STRENGTH][:, 0]):
            rows = rows.take(stable_order(rows[STRENGTH][:, 0]))
        return _Unranked(rows[STRENGTH][:, 0], rows.bids, rows[TOTALS_KEY])

    def subtotals(self, total: RankTally, kept: Iterator[_Unranked]) -> Iterator[Callable[[], Any]]:
        """No sort is needed. A rank is the number of weaker rows, plus a place among equal ones."""
        table = rank_table(self._spread(total).counts, self.ties)
        for rows in kept:
            yield partial(self._subtotal, rows, look_up(table, rows.strengths))
            if self.ties == "first":
                np.add.at(table, rows.strengths, 1)  # Equal hands in later blocks come next.

    def _subtotal(self, rows: _Unranked, ranks: Ints) -> Any:
        from cardrank.operations.totals import of_ranked_rows

        if self.ties == "first":
            ranks += places_among_equals(rows.strengths)
        return of_ranked_rows(rows.keys, rows.bids, ranks)

    def position(self, batch: Batch) -> Ints:
        if self.order == "input":
            return super().position(batch)
        strengths: Ints = batch[STRENGTH][:, 0]
        # A bad row that stays in the result has strength 0, and comes last.
        return (
            strengths if strengths.all() else np.where(strengths, strengths, ABOVE_EVERY_STRENGTH)
        )

    def listing_order(self, finished: Values) -> Ints:
        return np.lexsort([-finished["row"], -finished["rank"]])

    def finishers(
        self, total: RankTally, starts: Iterator[int], tallies: Iterator[RankTally]
    ) -> Iterator[Finisher]:
        if self.ties == "first" and self.order == "rank" and not self.top_rows:
            yield from (partial(self._finish_by_place, start) for start in starts)
            return
        ranks = rank_table(self._spread(total).counts, self.ties)
        if self.ties == "first" and self.top_rows:
            ranks = np.maximum(ranks, total.rows - self.top_rows)  # The cut may split equal hands.
        while True:
            yield partial(self._finish_by_strength, ranks)
            if self.ties == "first":
                ranks = ranks + self._spread(next(tallies)).counts

    def _finish_by_place(self, rows_before: int, batch: Batch) -> Values:
        """Where a row's place in the result is its rank."""
        places = np.arange(rows_before + 1, rows_before + batch.length + 1)
        return self.finish(batch.adding({RANK: places}))

    def _finish_by_strength(self, table: Ints, batch: Batch) -> Values:
        """`table` has each strength's rank or, with ties to the first, that before its next row."""
        strengths = batch[STRENGTH][:, 0]
        ranks = look_up(table, strengths)
        if self.ties == "first":
            ranks += places_among_equals(strengths)
        return self.finish(batch.adding({RANK: ranks}))

    def finish(self, batch: Batch) -> Values:
        """The rows must have their `RANK`."""
        finished = self.hand_columns.finish(batch)
        if batch.bids is None:
            return finished
        bids = batch.bids.astype(np.int64)
        return finished | {"bid": bids, "winnings": bid_times_rank(bids, batch[RANK], batch[ROW])}

    def fields(self, schema: Schema) -> list[Field]:
        return present(FIELDS["score"], self.optional_columns(schema) | self.hand_columns.optional)

    def metadata(self) -> dict[str, Any]:
        return {"ties": self.ties} | ({"top": self.top_rows} if self.top_rows else {})

    def _spread(self, tally: RankTally) -> RankTally:
        return tally.spread(len(scale_table(self.shape.game).category))
