"""The two plainest questions: what are the cards, and what is each hand worth on its own?"""

from cardrank.columnar.batches import Batch
from cardrank.columnar.schema import Schema
from cardrank.errors import Notes
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import BID, BOARD, ROW, Field, Operation
from cardrank.rules.cards import Ints
from cardrank.rules.row_shape import RowShape


class Listing(Operation[None]):
    """Checks rows, and gives back their cards and bids. It keeps no tally."""

    def __init__(self, shape: RowShape) -> None:
        self.shape = shape

    def evaluate(self, batch: Batch) -> Batch:
        return batch

    def tally(self, evaluated: Batch) -> None:
        return None

    def merge(self, earlier: None, later: None) -> None:
        return None

    def finish(self, batch: Batch, rank_offsets: Ints | None, rows_before: int) -> Batch:
        return batch.adding(hand=batch["hands"])

    def fields(self, schema: Schema) -> list[Field]:
        board = [BOARD] if self.shape.game.has_board else []
        bid = [BID] if schema.has("bid") else []
        return [Field("hand", "cards"), *board, *bid]


class Evaluate(Listing):
    """Gives each hand's category and strength, without ranking it against the other rows."""

    def __init__(self, hand_columns: HandColumns) -> None:
        super().__init__(hand_columns.fitted(RowShape.of_hand(hand_columns.game)))
        self.hand_columns = hand_columns

    def evaluate(self, batch: Batch) -> Batch:
        return self.hand_columns.evaluate(batch)

    def notes(self, evaluated: Batch) -> Notes:
        return self.hand_columns.notes(evaluated)

    def finish(self, batch: Batch, rank_offsets: Ints | None, rows_before: int) -> Batch:
        return self.hand_columns.finish(batch)

    def fields(self, schema: Schema) -> list[Field]:
        return [ROW, *self.hand_columns.fields(by_seat=False)]
