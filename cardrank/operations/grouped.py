"""Operations on rows that belong together: the seats of one deal, or hands ranked as a group.

Their batches have a `group` column. It ascends, and no group is split between batches.
"""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import GROUP, ROW, TOTALS_KEY, Column
from cardrank.columnar.ordering import group_edges, places_among_equals, stable_order
from cardrank.columnar.result_fields import Field
from cardrank.columnar.schema import Schema
from cardrank.errors import Faults, Notes
from cardrank.evaluator.tables import scale_table
from cardrank.factorize import factorize_rows
from cardrank.operations.hand_columns import STRENGTH
from cardrank.operations.operation import Evaluation, Operation, Values
from cardrank.operations.ranking import exact_dot, ranks_in_order
from cardrank.operations.score import ABOVE_EVERY_STRENGTH, RANK, Score, ScoreSummary
from cardrank.operations.seats import Seats
from cardrank.operations.showdown import Showdown
from cardrank.operations.summaries import Summary
from cardrank.rules.cards import Ints

FIRST_ROW: Column[Ints] = Column("first_row", "row")
"""The first row of a row's group, by which the groups are ordered."""
PLACE: Column[Ints] = Column("place", "seat")
_ABOVE_EVERY_ROW = 1 << 40


def grouped(operation: Operation[Any]) -> Operation[Any]:
    """The same question, asked of rows that come in groups."""
    match operation:
        case Score():
            return ScoreWithinGroups(operation)
        case Showdown():
            return ShowdownBySeat(operation)
        case SeatPerRow():
            return operation
        case _:
            return SeatPerRow(operation)


class SeatPerRow(Operation[Any]):
    """Makes a deal of each group's rows, asks the inner operation, and spreads its answer back.

    The tally is the inner operation's, and so counts deals.
    """

    has_totals = True

    def __init__(self, inner: Operation[Any]) -> None:
        self.pot = inner.pot
        self.inner = inner
        self.shape = inner.shape
        self.is_expensive = inner.is_expensive

    def seated(self, rows: Batch) -> Seats:
        """The deals that some rows make."""
        return Seats(rows)

    def cost(self, batch: Batch) -> Ints:
        """A deal's first row bears all of its cost, so that no block is cut inside a deal."""
        seats, costs = self.seated(batch), np.zeros(batch.length, np.int64)
        costs[seats.first_rows] = self.inner.cost(seats.deals)
        return costs

    def process(self, batch: Batch, unreadable: Faults, keeps_rows: bool) -> Evaluation:
        seats = self.seated(batch)
        of_deals = self.check(seats.deals) | seats.disagreements(self.inner.board_in_play(batch))
        faults, bad_deals = seats.spread_faults(unreadable, of_deals)
        deals = self.evaluate(seats.deals.without_rows(bad_deals))
        rows = seats.spread(deals) if keeps_rows or TOTALS_KEY in batch else deals
        for_totals = self.for_totals(rows) if TOTALS_KEY in batch else None
        good = self.sort(rows) if keeps_rows else deals
        return Evaluation(good, faults, self.inner.tally(deals), self.notes(deals), for_totals)

    def for_totals(self, evaluated: Batch) -> Any:
        """A key may have several seats in one deal, as a day has. That deal then counts once."""
        from cardrank.columnar.arrow import factorize
        from cardrank.operations.totals import Totals

        keys = evaluated[TOTALS_KEY]
        distinct, codes = factorize(keys)
        # Two spellings of a date are two entries of one text.
        codes = factorize(distinct)[1][codes]
        one_seat_of_each_deal, _ = factorize_rows([evaluated[GROUP], codes], evaluated.length)
        deals = np.bincount(one_seat_of_each_deal, minlength=evaluated.length)
        shares = self.inner.shares_of_pots(evaluated)[:, 0]
        return Totals.of(keys, {"deals": deals, "pot_shares": shares})

    def check(self, batch: Batch) -> Faults:
        return self.inner.check(batch)

    def notes(self, evaluated: Batch) -> Notes:
        return self.inner.notes(evaluated)

    def evaluate(self, batch: Batch) -> Batch:
        return self.inner.evaluate(batch)

    def merge(self, earlier: Any, later: Any) -> Any:
        return self.inner.merge(earlier, later)

    def summary(self, total: Any) -> Summary:
        return self.inner.summary(total)

    def finish(self, batch: Batch) -> Values:
        """To the inner operation, each row is now a deal of one seat."""
        return self.inner.finish(batch)

    def fields(self, schema: Schema) -> list[Field]:
        return self.inner.fields(schema)

    def metadata(self) -> dict[str, Any]:
        return self.inner.metadata()


class ShowdownBySeat(SeatPerRow):
    """A showdown with a seat in each row, where each row's `place` stands for the `winner`."""

    inner: Showdown

    def evaluate(self, batch: Batch) -> Batch:
        deals = super().evaluate(batch)
        strengths = deals[STRENGTH].T
        better_seats = sum((seat > strengths).astype(np.int32) for seat in strengths)
        place = np.where(strengths > 0, better_seats + 1, 0).T
        return deals.adding({PLACE: place})

    def fields(self, schema: Schema) -> list[Field]:
        return self.inner.fields(schema, verdict="place")


class GroupTally(NamedTuple):
    counts: Ints
    """By strength, the number of hands that have it."""
    winnings: int | None
    """The sum of bid * rank, or None without bids."""
    groups: int
    sizes: Counter[tuple[int, int]]


class ScoreWithinGroups(Operation[GroupTally]):
    """Ranks each hand among those of its group. A batch has whole groups, so it knows its ranks.

    In rank order, the groups come as they first appear in the input.
    """

    has_totals = True

    def __init__(self, score: Score) -> None:
        self.score = score
        self.shape = score.shape
        self.lists_rows = score.lists_rows

    def process(self, batch: Batch, unreadable: Faults, keeps_rows: bool) -> Evaluation:
        if not (self.score.top_rows and keeps_rows):
            return super().process(batch, unreadable, keeps_rows)
        found = super().process(batch, unreadable, keeps_rows=False)
        from_the_top = places_among_equals(-found.good[GROUP][::-1].astype(np.int64))[::-1]
        top = found.good.take(np.flatnonzero(from_the_top <= self.score.top_rows))
        return found._replace(good=self.sort(top))

    def evaluate(self, batch: Batch) -> Batch:
        batch = self.score.evaluate(batch)
        keys = batch[GROUP].astype(np.int64) * ABOVE_EVERY_STRENGTH + batch[STRENGTH][:, 0]
        order = stable_order(keys)
        batch = batch.take(order)
        edges = group_edges(batch[GROUP])
        starts, sizes = edges[:-1], np.diff(edges)

        # Rank the whole batch by (group, strength), and take off the ranks of the groups before.
        levels = np.cumsum(np.diff(keys[order], prepend=-1) > 0, dtype=np.int64)
        ranks_before = levels[starts] - 1 if self.score.ties == "dense" else starts
        ranks = ranks_in_order(levels, self.score.ties) - np.repeat(ranks_before, sizes)
        first_rows = np.minimum.reduceat(batch[ROW], starts)
        return batch.adding({RANK: ranks, FIRST_ROW: np.repeat(first_rows, sizes)})

    def tally(self, evaluated: Batch) -> GroupTally:
        size = len(scale_table(self.shape.game).category)
        counts = np.bincount(evaluated[STRENGTH][:, 0], minlength=size)
        groups = int(np.count_nonzero(np.bincount(evaluated[GROUP])))
        bids = evaluated.bids
        winnings = None if bids is None else exact_dot(bids.astype(np.int64), evaluated[RANK])
        return GroupTally(counts, winnings, groups, self.score.count_sizes(evaluated))

    def for_totals(self, evaluated: Batch) -> Any:
        from cardrank.operations.totals import of_ranked_rows

        return of_ranked_rows(evaluated[TOTALS_KEY], evaluated.bids, evaluated[RANK])

    def merge(self, earlier: GroupTally, later: GroupTally) -> GroupTally:
        winnings = None if earlier.winnings is None else earlier.winnings + (later.winnings or 0)
        counts, groups = earlier.counts + later.counts, earlier.groups + later.groups
        return GroupTally(counts, winnings, groups, earlier.sizes + later.sizes)

    def summary(self, total: GroupTally) -> ScoreSummary:
        summary = self.score.summary_of(total.counts, total.winnings, total.sizes)
        return replace(summary, groups=total.groups)

    def position(self, batch: Batch) -> Ints:
        rows = super().position(batch)
        if self.score.order == "input":
            return rows
        # A bad row that stays in the result has no group's first row, and comes last.
        return np.where(batch[FIRST_ROW], batch[FIRST_ROW], rows + _ABOVE_EVERY_ROW)

    def listing_order(self, finished: Values) -> Ints:
        return np.lexsort([-finished["row"], -finished["rank"], finished["first_row"]])

    def finish(self, batch: Batch) -> Values:
        return self.score.finish(batch)

    def fields(self, schema: Schema) -> list[Field]:
        return self.score.fields(schema)

    def metadata(self) -> dict[str, Any]:
        return self.score.metadata()
