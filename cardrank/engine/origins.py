"""Where rows came from, and what is wrong with them: all that it takes to report one."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import FILE, LINE, ROW, Column
from cardrank.errors import BadRow, Fault, Faults, Wording, worded
from cardrank.rules.cards import Ints

if TYPE_CHECKING:
    import pyarrow as pa


TEXT: Column[Any] = Column("text", "row")
REASON: Column[Any] = Column("reason", "row")
_COLUMNS = (ROW, LINE, FILE, TEXT, REASON)


class Origins(NamedTuple):
    """Columns about some rows. In a store they travel in the rows' batch."""

    row: Ints
    line: Ints
    file: "pa.Array"
    """Empty for the rows of a DataFrame."""
    text: "pa.Array"
    """The row as the input has it."""
    reason: "pa.Array"
    """Why the row is bad, or null if it is not."""

    @classmethod
    def in_block(cls, block: Block, rows: Ints, reasons: "pa.Array") -> "Origins":
        """Of some rows of a block."""
        files = block.files.as_arrow(rows)
        numbers = rows + 1 if block.rows is None else block.rows[rows]
        return cls(numbers, block.lines_of(rows), files, block.texts(rows).cast("string"), reasons)

    @classmethod
    def in_batch(cls, batch: Batch) -> "Origins":
        return cls(*(batch[column] for column in _COLUMNS))

    def as_batch(self) -> Batch:
        return Batch(zip(_COLUMNS, self, strict=True))

    def shifted(self, rows: int, lines: int) -> "Origins":
        return self._replace(row=self.row + rows, line=self.line + lines)

    def as_bad_rows(self) -> list[BadRow]:
        columns = (column.tolist() for column in self)
        return [
            BadRow(row, text, reason, file, line) if file else BadRow(row, text, reason)
            for row, line, file, text, reason in zip(*columns, strict=True)
        ]


def bad_rows_of(block: Block, faults: Faults, wording: Wording) -> tuple[Ints, Origins]:
    """The indexes of a block's bad rows, in the order of the input, and their origins."""
    from cardrank.columnar import arrow

    rows = np.sort(np.fromiter(faults, np.intp, len(faults)))
    if block.rows is not None:
        rows = rows[np.argsort(block.rows[rows])]
    numbers: dict[Fault, int] = {}  # Many rows have few reasons, and each is worded once.
    codes = np.array([numbers.setdefault(faults[row], len(numbers)) for row in rows.tolist()])
    reasons = arrow.from_strings(worded(fault.text, wording) for fault in numbers)
    return rows, Origins.in_block(block, rows, reasons.take(arrow.from_numpy(codes)))


def split_bad(batch: Batch) -> tuple[Batch, Batch | None]:
    """Part the good rows from any bad ones that were kept among them, as `errors="coerce"` asks."""
    reasons = batch.get(REASON)
    if reasons is None or reasons.null_count == batch.length:
        return batch, None
    from cardrank.columnar.arrow import is_valid

    is_bad = is_valid(reasons)
    return batch.take(np.flatnonzero(~is_bad)), batch.take(np.flatnonzero(is_bad))
