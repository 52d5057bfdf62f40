"""The plainest question: what are the cards or, given hand_columns, what is each hand worth?"""

from collections.abc import Sequence
from dataclasses import dataclass

from cardrank.columnar.batches import Batch
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import BID, BOARD, ROW, Field, Operation
from cardrank.operations.summaries import Summary
from cardrank.rules.legality import Shape


@dataclass(frozen=True)
class Listing(Operation[None]):
    legal: Shape
    hand_columns: HandColumns | None = None

    @property
    def shape(self) -> Shape:
        return self.hand_columns.require_street(self.legal) if self.hand_columns else self.legal

    @property
    def fields(self) -> Sequence[Field]:
        if self.hand_columns:
            return [ROW, *self.hand_columns.fields(by_seat=False)]
        return [Field("hand", "cards"), BOARD, BID]

    def evaluate(self, batch: Batch) -> Batch:
        return self.hand_columns.evaluate(batch) if self.hand_columns else batch

    def tally(self, batch: Batch) -> None:
        return None

    def merge(self, earlier: None, later: None) -> None:
        return None

    def finish(self, batch: Batch, standing: None, rows_before: int) -> Batch:
        if self.hand_columns:
            return self.hand_columns.finish(batch)
        board = batch["board"] if self.shape.game.has_board else None
        return batch.adding(hand=batch["hands"], board=board)

    def summary(self, total: None, rejected: int, notes: tuple[str, ...]) -> Summary:
        return Summary(self.shape.game.name, rejected, notes)
