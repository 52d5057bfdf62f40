"""Where rows came from, and what is wrong with them: all that it takes to report one.

A row's *origin* is the columns ROW, LINE, FILE, TEXT and REASON of a batch.
"""

from typing import Any

import numpy as np

from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import FILE, LINE, ROW, Column
from cardrank.errors import BadRow, Fault, Faults, Wording, worded
from cardrank.rules.cards import Ints

TEXT: Column[Any] = Column("text", "row")
"""The row as the input has it."""
REASON: Column[Any] = Column("reason", "row")
"""Why the row is bad, or null if it is not."""


def origins(block: Block, rows: Ints, reasons: Any) -> Batch:
    """The origins of some rows of a block."""
    return Batch(
        {
            ROW: rows + 1 if block.row_numbers is None else block.row_numbers[rows],
            LINE: block.lines_of(rows),
            FILE: block.files.as_arrow(rows),
            TEXT: block.texts(rows).cast("string"),
            REASON: reasons,
        }
    )


def bad_rows_of(block: Block, faults: Faults, wording: Wording) -> tuple[Ints, Batch]:
    """The indexes of a block's bad rows, in the order of the input, and their origins."""
    from cardrank.columnar.arrow import from_strings

    rows = np.sort(np.fromiter(faults, np.intp, len(faults)))
    if block.row_numbers is not None:
        rows = rows[np.argsort(block.row_numbers[rows])]
    numbers: dict[Fault, int] = {}  # Many rows have few reasons, and each is worded once.
    codes = np.array([numbers.setdefault(faults[row], len(numbers)) for row in rows.tolist()])
    reasons = from_strings(worded(fault.text, wording) for fault in numbers)
    return rows, origins(block, rows, take_rows(reasons, codes))


def as_bad_rows(bad: Batch) -> list[BadRow]:
    """Origins as an error lists them. The rows of a DataFrame have no file, and so no line."""
    columns = (bad[column].tolist() for column in (ROW, TEXT, REASON, FILE, LINE))
    return [
        BadRow(row, text, reason, file, line) if file else BadRow(row, text, reason)
        for row, text, reason, file, line in zip(*columns, strict=True)
    ]


def split_bad(batch: Batch) -> tuple[Batch, Batch | None]:
    """Part the good rows from any bad ones that were kept among them, as `errors="coerce"` asks."""
    reasons = batch.get(REASON)
    if reasons is None or reasons.null_count == batch.length:
        return batch, None
    from cardrank.columnar.arrow import is_valid

    is_bad = is_valid(reasons)
    return batch.take(np.flatnonzero(~is_bad)), batch.take(np.flatnonzero(is_bad))
