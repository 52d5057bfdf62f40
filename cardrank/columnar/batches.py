"""The one form in which rows travel."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardrank.columnar.ordering import is_ascending, stable_order
from cardrank.rules.cards import NO_CARD, Ints
from cardrank.rules.deals import Deals


class Batch(dict[str, Any]):
    """Named numpy or Arrow arrays, each with an entry a row along its first axis.

    Readers give `hands`, `board` and perhaps `bid`, and the user's own columns as one Arrow
    struct, `others`. The engine adds `row`, and an operation adds what it finds.
    """

    @property
    def length(self) -> int:
        return len(next(iter(self.values())))

    @property
    def size(self) -> int:
        return sum(column.nbytes for column in self.values())

    @property
    def deals(self) -> Deals:
        return Deals(self["hands"], self["board"])

    def adding(self, **columns: Any) -> "Batch":
        """With more columns, or others in their place. None drops a column."""
        return Batch({name: each for name, each in (self | columns).items() if each is not None})

    def take(self, rows: slice | Ints) -> "Batch":
        return Batch({name: take_rows(column, rows) for name, column in self.items()})

    def sorted_by(self, keys: Ints) -> "Batch":
        """Rows with equal keys keep their order."""
        return self if is_ascending(keys) else self.take(stable_order(keys))

    def types(self) -> dict[str, Any]:
        """Of the Arrow columns."""
        return {name: each.type for name, each in self.items() if not isinstance(each, np.ndarray)}

    @classmethod
    def concatenate(cls, parts: Sequence["Batch"], types: dict[str, Any] | None = None) -> "Batch":
        """What a part lacks is no card, zero or null. `types` may fix those of Arrow columns."""
        batch, lengths = cls(), [part.length for part in parts]
        for name in dict.fromkeys([*(name for part in parts for name in part), *(types or ())]):
            columns = [part.get(name) for part in parts]
            if any(isinstance(column, np.ndarray) for column in columns):
                batch[name] = _stacked(columns, lengths)
            else:
                from cardrank.columnar.schemas import joined

                batch[name] = joined(columns, lengths, (types or {}).get(name))
        return batch

    def spill(self, path: Path) -> None:
        """Write an Arrow file, in which a numpy column is a string of bytes a row."""
        import pyarrow as pa

        def as_arrow(column: Any) -> pa.Array:
            if not isinstance(column, np.ndarray):
                return column
            data = pa.py_buffer(np.ascontiguousarray(column).ravel())
            return pa.Array.from_buffers(pa.binary(column[:1].nbytes), len(column), [None, data])

        rows = pa.RecordBatch.from_arrays(list(map(as_arrow, self.values())), list(self))
        with path.open("xb") as file, pa.ipc.new_stream(file, rows.schema) as writer:
            writer.write_batch(rows)

    def unspilled(self, path: Path) -> "Batch":
        """Map a spilled batch that has this one's columns. Only the pages used are read."""
        import pyarrow as pa

        with pa.memory_map(str(path)) as file:
            rows = pa.ipc.open_stream(file).read_next_batch()
        batch = Batch(zip(self, rows.columns, strict=True))
        for name, like in self.items():
            if isinstance(like, np.ndarray):
                shape = (len(rows), *like.shape[1:])
                batch[name] = np.ndarray(shape, like.dtype, batch[name].buffers()[1] or b"")
        return batch


def padded(column: NDArray[Any], shape: Sequence[int]) -> NDArray[Any]:
    """Grown or cut to a shape along its later axes, such as seats and cards."""
    if column.shape[1:] == tuple(shape):
        return column
    column = column[(slice(None), *map(slice, shape))]
    grown = _blank(len(column), shape, column.dtype)
    grown[tuple(map(slice, column.shape))] = column
    return grown


def _blank(rows: int, shape: Sequence[int], dtype: np.dtype[Any]) -> NDArray[Any]:
    return np.moveaxis(np.full((*shape, rows), NO_CARD if dtype == np.uint8 else 0, dtype), -1, 0)


def _stacked(columns: list[Any], lengths: list[int]) -> NDArray[Any]:
    present = [column for column in columns if column is not None]
    shape = [max(sizes) for sizes in zip(*{each.shape[1:] for each in present}, strict=True)]
    dtype = np.result_type(*{each.dtype for each in present})
    parts = [
        _blank(rows, shape, dtype) if column is None else padded(column, shape)
        for column, rows in zip(columns, lengths, strict=True)
    ]
    return np.concatenate(parts, out=np.moveaxis(np.empty((*shape, sum(lengths)), dtype), -1, 0))


def take_rows(column: Any, rows: slice | Ints) -> Any:
    if isinstance(rows, slice) and (isinstance(column, np.ndarray) or not rows.step):
        return column[rows]
    if isinstance(rows, slice):
        rows = np.arange(*rows.indices(len(column)))
    if isinstance(column, np.ndarray):
        if column.flags.c_contiguous:
            return column.take(rows, axis=0)
        return np.moveaxis(np.moveaxis(column, 0, -1).take(rows, axis=-1), -1, 0)
    from cardrank.columnar.arrow import from_numpy

    return column.take(from_numpy(rows))
