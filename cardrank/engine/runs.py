"""Scored rows, kept until their ranks are known. A *run* is some of them, in the output's order."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardrank.evaluator.tables import Strengths
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.deals import Deals

if TYPE_CHECKING:
    import pyarrow as pa


class Rows(NamedTuple):
    """A run in memory."""

    numbers: Ints
    deals: Deals
    bids: Ints | None
    strengths: Strengths | None
    """None in a showdown."""
    others: "pa.Table | None"

    @property
    def length(self) -> int:
        return len(self.numbers)

    @property
    def size(self) -> int:
        arrays = (self.numbers, *self.deals, self.bids, self.strengths, self.others)
        return sum(array.nbytes for array in arrays if array is not None)

    @property
    def schema(self) -> "pa.Schema | None":
        return None if self.others is None else self.others.schema

    def shifted(self, rows: int) -> "Rows":
        self.numbers[:] += rows
        return self

    def read(self, rows: slice) -> "Rows":
        def part(column: Any) -> Any:
            return None if column is None else column[rows]

        deals, others = self.deals.take(rows), part(self.others)
        return Rows(self.numbers[rows], deals, part(self.bids), part(self.strengths), others)

    def read_strengths(self) -> Strengths:
        assert self.strengths is not None
        return self.strengths

    def reordered(self, order: Ints, strengths: Strengths) -> "Rows":
        """The rows in a new order, given their strengths in that order."""
        from cardrank.columnar.arrow import from_numpy

        bids = None if self.bids is None else look_up(self.bids, order)
        others = None if self.others is None else self.others.take(from_numpy(order))
        return Rows(look_up(self.numbers, order), self.deals.take(order), bids, strengths, others)


def concatenate(parts: Sequence[Rows], schema: "pa.Schema | None") -> Rows:
    from cardrank.columnar.schemas import concatenated

    numbers, deals, bids, strengths, others = zip(*parts, strict=True)
    return Rows(
        np.concatenate(numbers),
        Deals.concatenate(deals),
        None if bids[0] is None else np.concatenate(bids),
        None if strengths[0] is None else np.concatenate(strengths),
        concatenated(others, [part.length for part in parts], schema),
    )


class Spilled(NamedTuple):
    """A run on disk: a file of raw columns, and an Arrow file of the user's own, if any."""

    path: Path
    length: int
    size: int
    widths: tuple[int, int]
    """How many hand and board cards a row has room for."""
    has_bids: bool
    has_strengths: bool
    schema: "pa.Schema | None"
    shift: int = 0

    @classmethod
    def write(cls, rows: Rows, folder: Path) -> "Spilled":
        path = folder / os.urandom(12).hex()  # A task that runs twice never shares a file.
        with path.open("xb") as file:
            for column in (rows.strengths, rows.numbers, rows.bids, *rows.deals):
                if column is not None:
                    file.write(np.ascontiguousarray(column).data)
        if rows.others is not None:
            import pyarrow as pa

            with (
                path.with_suffix(".arrow").open("xb") as file,
                pa.ipc.new_stream(file, rows.schema) as writer,
            ):
                writer.write_table(rows.others.combine_chunks())
        widths = rows.deals.hands.shape[1], rows.deals.board.shape[1]
        has = rows.bids is not None, rows.strengths is not None
        return cls(path, rows.length, rows.size, widths, *has, rows.schema)

    def shifted(self, rows: int) -> "Spilled":
        return self._replace(shift=self.shift + rows)

    def read(self, rows: slice) -> Rows:
        start, stop, _ = rows.indices(self.length)
        with self.path.open("rb") as file:

            def column(dtype: type[np.integer], width: int = 1) -> NDArray[Any]:
                """Read the wanted rows of the next column, and go on to the one after it."""
                values = np.empty((stop - start) * width, dtype)
                file.seek(start * width * values.itemsize, os.SEEK_CUR)
                if file.readinto(values.data) != values.nbytes:
                    raise OSError(f"{self.path}: a temporary file was cut short")
                file.seek((self.length - stop) * width * values.itemsize, os.SEEK_CUR)
                return values

            strengths = column(np.int32) if self.has_strengths else None
            numbers = column(np.int64) + self.shift
            bids = column(np.int64) if self.has_bids else None
            cards = (column(np.uint8, width).reshape(stop - start, width) for width in self.widths)
            return Rows(numbers, Deals(*cards), bids, strengths, self._read_others(start, stop))

    def read_strengths(self) -> Strengths:
        return np.fromfile(self.path, np.int32, self.length)

    def _read_others(self, start: int, stop: int) -> "pa.Table | None":
        if self.schema is None:
            return None
        import pyarrow as pa

        from cardrank.columnar.arrow import from_numpy

        # Mapping reads just the pages wanted, and `take` copies them out, to free the mapping.
        with pa.memory_map(str(self.path.with_suffix(".arrow"))) as file:
            return pa.ipc.open_stream(file).read_all().take(from_numpy(np.arange(start, stop)))


Run = Rows | Spilled
