"""Rows as named arrays: the one form in which they travel from a reader to a result."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from cardrank.columnar.columns import BID, BOARD, DEAD, HANDS, RANGES, ROW, UNDEALT, Column, T
from cardrank.columnar.ordering import is_ascending, stable_order
from cardrank.rules.cards import NO_CARD, Cards, Ints
from cardrank.rules.deals import Deals, no_cards, rows_first, rows_last


class Batch(dict[Column[Any], Any]):
    """numpy or Arrow arrays, each with one entry for each row along its first axis.

    A reader gives the cards. The engine adds each row's number in the input, and an operation adds
    what it finds, such as a strength. The properties below stand in for columns that may be absent.
    """

    if TYPE_CHECKING:

        def __getitem__(self, column: Column[T]) -> T: ...

    @property
    def length(self) -> int:
        return len(next(iter(self.values())))

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.values())

    @property
    def deals(self) -> Deals:
        return Deals(self[HANDS], self[BOARD])

    @property
    def bids(self) -> Ints | None:
        """None if the input has no bids. A job's inputs must agree on this."""
        return self.get(BID)

    @property
    def dead(self) -> Cards:
        """The cards that cannot come, by row and card. By default there are none."""
        cards: Cards = self.get(DEAD, no_cards(self.length, 0))
        return cards

    @property
    def undealt(self) -> Ints:
        """How many of five board cards were still to come when the betting ended, or else 0."""
        counts: Ints = self.get(UNDEALT, np.zeros(self.length, np.int8))
        return counts

    @property
    def ranges(self) -> list[str | None]:
        """For each row, the text of the ranges in its seats, joined by bars. Most have none."""
        texts = self.get(RANGES)
        return [None] * self.length if texts is None else texts.to_pylist()

    def adding(self, columns: Mapping[Column[Any], Any]) -> "Batch":
        """A copy with these columns added or replaced. One that is given as None is not added."""
        return Batch(self | {key: array for key, array in columns.items() if array is not None})

    def without(self, *columns: Column[Any]) -> "Batch":
        """A copy without these columns, whether or not it has them."""
        return Batch({key: array for key, array in self.items() if key not in columns})

    def only(self, *columns: Column[Any]) -> "Batch":
        return Batch({key: array for key, array in self.items() if key in columns})

    def by_name(self) -> dict[str, Any]:
        return {column.name: array for column, array in self.items()}

    def take(self, rows: slice | Ints) -> "Batch":
        return Batch({name: take_rows(column, rows) for name, column in self.items()})

    def without_rows(self, rows: Sequence[int]) -> "Batch":
        return self.take(np.delete(np.arange(self.length), rows)) if rows else self

    def spill(self, file: BinaryIO) -> None:
        """Write an Arrow stream, in which each row of a numpy column is a string of bytes."""
        import pyarrow as pa

        def as_arrow(column: Any) -> pa.Array:
            if not isinstance(column, np.ndarray):
                return column
            data = pa.py_buffer(np.ascontiguousarray(column).ravel())
            return pa.Array.from_buffers(pa.binary(column[:1].nbytes), len(column), [None, data])

        rows = pa.RecordBatch.from_arrays(list(map(as_arrow, self.values())), list(self.by_name()))
        with pa.ipc.new_stream(file, rows.schema) as writer:
            writer.write_batch(rows)

    def unspilled(self, data: Any) -> "Batch":
        """A view of what `spill` wrote of rows whose columns are like this batch's."""
        import pyarrow as pa

        from cardrank.columnar.arrow import with_copied_dictionaries

        rows = pa.ipc.open_stream(pa.py_buffer(data)).read_next_batch()
        # A dictionary outlives the rows taken from it, and Windows cannot remove a mapped file.
        batch = Batch(zip(self, map(with_copied_dictionaries, rows.columns), strict=True))
        for name, like in self.items():
            if isinstance(like, np.ndarray):
                shape = (len(rows), *like.shape[1:])
                batch[name] = np.ndarray(shape, like.dtype, batch[name].buffers()[1] or b"")
        return batch


class Ordering:
    """An order of rows, by default that of one integer column."""

    column: Column[Ints] = ROW
    can_split_ties = False
    """Whether rows of one `position` may be stored apart. If so, positions must be small."""

    @classmethod
    def by(cls, column: Column[Ints]) -> "Ordering":
        ordering = cls()
        ordering.column = column
        return ordering

    def position(self, batch: Batch) -> Ints:
        """Each row's sort key."""
        return batch[self.column]

    def sort(self, batch: Batch) -> Batch:
        """The rows in the order of their keys. Those with equal keys keep their order."""
        keys = self.position(batch)
        return batch if is_ascending(keys) else batch.take(stable_order(keys))


def not_given(rows: int, shape: Sequence[int], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A column of the value that means "not given": NO_CARD for cards, and otherwise 0."""
    value = NO_CARD if dtype == np.uint8 else 0
    return rows_first(np.full((*shape, rows), value, dtype))


def padded(column: NDArray[Any], shape: Sequence[int]) -> NDArray[Any]:
    """A column grown or cut to a shape along its later axes, such as seats and cards."""
    if column.shape[1:] == tuple(shape):
        return column
    column = column[(slice(None), *map(slice, shape))]
    grown = not_given(len(column), shape, column.dtype)
    grown[tuple(map(slice, column.shape))] = column
    return grown


def take_rows(column: Any, rows: slice | Ints) -> Any:
    """Some rows of a numpy or an Arrow array."""
    if isinstance(rows, slice) and (isinstance(column, np.ndarray) or not rows.step):
        return column[rows]
    if isinstance(rows, slice):
        rows = np.arange(*rows.indices(len(column)))
    if isinstance(column, np.ndarray):
        if 0 in column.shape[1:]:  # numpy would visit every row, even of a board without cards.
            return np.empty((len(rows), *column.shape[1:]), column.dtype)
        if column.flags.c_contiguous:
            return column.take(rows, axis=0)
        # Cards are stored with the row as their fastest axis, and should stay so.
        return rows_first(rows_last(column).take(rows, axis=-1))
    from cardrank.columnar.arrow import take

    return take(column, rows)
