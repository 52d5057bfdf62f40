"""Score: where does each hand rank, and what does its bid win?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Literal, get_args

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.ordering import group_edges, places_among_equals, sort_together, stable_order
from cardrank.errors import require_choice
from cardrank.evaluator.tables import strength_table
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import BID, BOARD, ROW, Field, Operation
from cardrank.operations.ranking import (
    Tally,
    Ties,
    bid_times_rank,
    exact_dot,
    rank_table,
    ranks_in_order,
)
from cardrank.operations.summaries import Summary
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.legality import Shape

Order = Literal["rank", "input"]
_LAST = 1 << 20


@dataclass(frozen=True, eq=False)
class ScoreSummary(Summary):
    _KEYS = ("game", "hands", "rejected", "total_winnings", "categories")

    hands: int
    total_winnings: int | None
    """None without bids."""
    categories: dict[str, int]
    """The number of hands in each category that occurs, lowest first."""

    def answer(self) -> str | None:
        return None if self.total_winnings is None else f"Total winnings: {self.total_winnings}"


class Score(Operation[Tally]):
    def __init__(
        self,
        hand_columns: HandColumns,
        bids: bool = True,
        ties: Ties = "first",
        order: Order = "rank",
    ) -> None:
        require_choice("ties", ties, get_args(Ties))
        require_choice("order", order, get_args(Order))
        self.hand_columns = hand_columns
        self.bids = bids
        self.ties = ties
        self.order = order

    @property
    def shape(self) -> Shape:
        return self.hand_columns.require_street(Shape.of_hand(self.hand_columns.game, self.bids))

    @property
    def fields(self) -> Sequence[Field]:
        ranked = Field("rank", "integer"), Field("winnings", "integer")
        return [ROW, Field("hand", "cards"), BOARD, BID, *self.hand_columns.fields(False), *ranked]

    @property
    def metadata(self) -> dict[str, Any]:
        return {"ties": self.ties}

    def evaluate(self, batch: Batch) -> Batch:
        batch = self.hand_columns.evaluate(batch)
        if "bid" in batch and batch["bid"].max(initial=0) < 2**15:  # Less to sort and to hold.
            batch["bid"] = batch["bid"].astype(np.int16)
        # Without suits a hand's strength tells what its cards are, so they need not travel.
        return batch if self.hand_columns.game.suited else batch.adding(hands=None)

    def tally(self, batch: Batch) -> Tally:
        return Tally.of(batch["strength"][:, 0], batch.get("bid"))

    def merge(self, earlier: Tally, later: Tally) -> Tally:
        return self._spread(earlier).followed_by(later)

    def position(self, batch: Batch) -> Ints:
        if self.order == "input":
            return super().position(batch)
        strengths: Ints = batch["strength"][:, 0]
        # Rows that were coerced have no strength, and come last.
        return np.where(strengths, strengths, _LAST) if "reason" in batch else strengths

    def sort(self, batch: Batch) -> Batch:
        """Rows that are only a few integers are sorted whole, with nothing left to gather."""
        names = ["strength", "row", "bid"]
        carried = {name for name, column in batch.items() if column.nbytes}
        if not self.can_split_ties or carried != set(names):
            return super().sort(batch)
        strengths, rows, bids = sort_together([batch[name].ravel() for name in names])
        return batch.adding(strength=strengths[:, None], row=rows, bid=bids)

    @property
    def can_split_ties(self) -> bool:
        return self.order == "rank"

    def rank_offsets(self, total: Tally, parts: Iterator[Tally]) -> Iterator[Ints | None]:
        """Each strength's rank or, where ties go to the first, the rank before its next row."""
        if self.ties == "first" and self.order == "rank":
            yield from repeat(None)
        ranks = rank_table(self._spread(total).counts, self.ties)
        while True:
            yield ranks
            if self.ties == "first":
                ranks = ranks + self._spread(next(parts)).counts

    def finish(self, batch: Batch, standing: Ints | None, rows_before: int) -> Batch:
        strengths = batch["strength"][:, 0]
        if standing is None:
            ranks: Ints = np.arange(rows_before + 1, rows_before + batch.length + 1)
        elif self.ties == "first":
            ranks = look_up(standing, strengths) + places_among_equals(strengths)
        else:
            ranks = look_up(standing, strengths)
        return self._with_ranks(batch, ranks)

    def _with_ranks(self, batch: Batch, ranks: Ints) -> Batch:
        batch = batch.adding(bid=batch["bid"].astype(np.int64) if "bid" in batch else None)
        winnings = bid_times_rank(batch["bid"], ranks, batch["row"]) if "bid" in batch else None
        return self.hand_columns.finish(batch).adding(rank=ranks, winnings=winnings)

    def summary(self, total: Tally, rejected: int, notes: tuple[str, ...]) -> ScoreSummary:
        total, game = self._spread(total), self.hand_columns.game
        winnings = total.total_winnings(self.ties)
        categories = self.hand_columns.count_categories(total.counts)
        return ScoreSummary(
            game.name, rejected, notes, int(total.counts.sum()), winnings, categories
        )

    def _spread(self, tally: Tally) -> Tally:
        return tally.spread(len(strength_table(self.hand_columns.game).category))


class ScoreWithin(Score):
    """Ranks within groups. A batch has whole groups, so its ranks are known at once.

    In rank order, groups come as they first appear. The tally has its winnings as they stand.
    """

    @property
    def can_split_ties(self) -> bool:
        return False

    def evaluate(self, batch: Batch) -> Batch:
        batch = super().evaluate(batch)
        keys = batch["group"].astype(np.int64) * _LAST + batch["strength"][:, 0]
        batch = batch.take(order := stable_order(keys))
        edges = group_edges(batch["group"])
        firsts = np.repeat(edges[:-1], np.diff(edges))
        equals = np.cumsum(np.diff(keys[order], prepend=-1) > 0)
        ranks = ranks_in_order(equals, self.ties)
        ranks = ranks - (equals[firsts] - 1 if self.ties == "dense" else firsts)
        opening = np.minimum.reduceat(batch["row"], edges[:-1]) if batch.length else batch["row"]
        return batch.adding(rank=ranks, opening=np.repeat(opening, np.diff(edges)))

    def tally(self, batch: Batch) -> Tally:
        tally = Tally.of(batch["strength"][:, 0], None)
        if "bid" not in batch:
            return tally
        return tally._replace(
            bid_sums=np.zeros(batch.length, np.int64),
            bids_by_place=exact_dot(batch["bid"].astype(np.int64), batch["rank"]),
        )

    def position(self, batch: Batch) -> Ints:
        rows: Ints = batch["row"]
        return (
            rows
            if self.order == "input"
            else np.where(batch["opening"], batch["opening"], rows + _LAST**2)
        )

    def rank_offsets(self, total: Tally, parts: Iterator[Tally]) -> Iterator[None]:
        return repeat(None)

    def finish(self, batch: Batch, standing: Ints | None, rows_before: int) -> Batch:
        return self._with_ranks(batch, batch["rank"])

    def summary(self, total: Tally, rejected: int, notes: tuple[str, ...]) -> ScoreSummary:
        return Score(self.hand_columns).summary(total, rejected, notes)
