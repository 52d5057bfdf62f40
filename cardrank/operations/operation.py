"""What the engine, the API and the command line know of any question."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.errors import Faults, Notes
from cardrank.operations.summaries import Summary
from cardrank.rules.cards import Ints
from cardrank.rules.legality import Shape, find_faults

T = TypeVar("T")


class Field(NamedTuple):
    """A column of a result. One that a finished batch lacks is left out."""

    name: str
    kind: Literal["integer", "fraction", "cards", "category", "text"]
    """A fraction is null where it is NaN, and a category where it is -1.

    Cards give way to any text that the batch has for them, in an array named with `_text`.
    """
    by_seat: bool = False
    """Its second axis is the seat, and each seat gets a column."""
    nullable: bool = False
    """For an integer, that 0 is null. It always is for an empty seat."""
    labels: Sequence[str] = ()


ROW, BOARD, BID = Field("row", "integer"), Field("board", "cards"), Field("bid", "integer")


class Operation(Protocol[T]):
    """Frozen, picklable and on numpy alone. `T` is its tally: what it keeps of the rows it saw."""

    @property
    def shape(self) -> Shape: ...

    @property
    def fields(self) -> Sequence[Field]: ...

    @property
    def metadata(self) -> dict[str, Any]:
        """What a stored result says of how it was made, besides the game."""
        return {"ties": None}

    @property
    def is_expensive(self) -> bool:
        """Whether a row may take far longer than reading it, so that blocks are cut by `cost`."""
        return False

    def cost(self, batch: Batch) -> Ints:
        """Of each row, checked or not, in rankings of a seven-card hand or their like."""
        return np.ones(batch.length, np.int64)

    def check(self, batch: Batch) -> Faults:
        return find_faults(batch.deals, self.shape)

    def evaluate(self, batch: Batch) -> Batch:
        """Add what can be known of legal rows on their own. Each row comes here once."""

    def tally(self, batch: Batch) -> T: ...

    def merge(self, earlier: T, later: T) -> T: ...

    def position(self, batch: Batch) -> Ints:
        """Keys that put evaluated rows in the order of the result. Ties keep their order."""
        rows: Ints = batch["row"]
        return rows

    def sort(self, batch: Batch) -> Batch:
        """Evaluated rows, put in the order of their `position`."""
        return batch.sorted_by(self.position(batch))

    @property
    def can_split_ties(self) -> bool:
        """Whether rows of one position may go to different parts. If so, positions are small."""
        return False

    def rank_offsets(self, total: T, parts: Iterator[T]) -> Iterator[Any]:
        """What `finish` must know for each part of the result. Parts are tallied only if asked."""
        return repeat(total)

    def finish(self, batch: Batch, standing: Any, rows_before: int) -> Batch:
        """The arrays of `fields`, now that all rows have been seen."""

    def notes(self, total: T) -> Notes:
        return {}

    def summary(self, total: T, rejected: int, notes: tuple[str, ...]) -> Summary: ...
