"""Score: where does each hand rank, and what does its bid win?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Literal, get_args

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.ordering import places_among_equals
from cardrank.errors import require_choice
from cardrank.evaluator.tables import examples, ladder
from cardrank.operations.protocol import BID, BOARD, ROW, Field, Operation
from cardrank.operations.ranking import Tally, Ties, bid_times_rank, rank_table
from cardrank.operations.summaries import ScoreSummary
from cardrank.operations.verdicts import Verdicts
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.legality import Shape

Order = Literal["rank", "input"]
_LAST = 1 << 20


@dataclass(frozen=True)
class Score(Operation[Tally]):
    verdicts: Verdicts
    bids: bool = True
    ties: Ties = "first"
    order: Order = "rank"

    def __post_init__(self) -> None:
        require_choice("ties", self.ties, get_args(Ties))
        require_choice("order", self.order, get_args(Order))

    @property
    def shape(self) -> Shape:
        return Shape.of_hand(self.verdicts.game, self.bids)

    @property
    def fields(self) -> Sequence[Field]:
        ranked = Field("rank", "integer"), Field("winnings", "integer")
        return [ROW, Field("hand", "cards"), BOARD, BID, *self.verdicts.fields(False), *ranked]

    @property
    def metadata(self) -> dict[str, Any]:
        return {"ties": self.ties}

    def evaluate(self, batch: Batch) -> Batch:
        batch = self.verdicts.evaluate(batch)
        # Without suits a hand's strength tells what its cards are, so they need not travel.
        return batch if self.verdicts.game.suited else batch.adding(hands=None)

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

    @property
    def parts_ties(self) -> bool:
        return self.order == "rank"

    def standings(self, total: Tally, parts: Iterator[Tally]) -> Iterator[Ints | None]:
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
        if "hands" not in batch:
            batch = batch.adding(hands=look_up(examples(self.verdicts.game), batch["strength"]))
        winnings = bid_times_rank(batch["bid"], ranks, batch["row"]) if "bid" in batch else None
        return self.verdicts.finish(batch).adding(rank=ranks, winnings=winnings)

    def summary(self, total: Tally, rejected: int, notes: tuple[str, ...]) -> ScoreSummary:
        total, game = self._spread(total), self.verdicts.game
        winnings = total.total_winnings(self.ties)
        categories = self.verdicts.count_categories(total.counts)
        return ScoreSummary(
            game.name, int(total.counts.sum()), rejected, winnings, categories, notes
        )

    def _spread(self, tally: Tally) -> Tally:
        return tally.spread(len(ladder(self.verdicts.game).category))
