"""The two plainest questions: what are the cards, and what is each hand worth on its own?"""

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import HANDS
from cardrank.columnar.result_fields import BID, BOARD, HAND, ROW, WORTH, Field, present
from cardrank.columnar.schema import Schema
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.operation import Operation, Values
from cardrank.rules.cards import UNKNOWN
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

    def finish(self, batch: Batch) -> Values:
        values = batch.by_name() | {"hand": batch[HANDS]}
        is_unseen = batch[HANDS][:, :, 0] == UNKNOWN
        if is_unseen.shape[1] == 1 and is_unseen.any():  # Among several, `spell_seats` writes it.
            values["hand_text"] = np.where(is_unseen, "????", np.array(None))
        return values

    def fields(self, schema: Schema) -> list[Field]:
        return present([HAND, BOARD, BID], self.optional_columns(schema))


class Evaluate(Listing):
    """Gives each hand's category and strength, without ranking it against the other rows."""

    def __init__(self, hand_columns: HandColumns) -> None:
        super().__init__(hand_columns.fitted(RowShape.of_hand(hand_columns.game)))
        self.hand_columns = hand_columns

    def evaluate(self, batch: Batch) -> Batch:
        return self.hand_columns.evaluate(batch)

    def finish(self, batch: Batch) -> Values:
        return self.hand_columns.finish(batch)

    def fields(self, schema: Schema) -> list[Field]:
        return present([ROW, *WORTH], self.hand_columns.optional)
