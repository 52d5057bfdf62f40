"""A job, what it makes of one block, and how the accounts of consecutive blocks add up."""

from typing import Any, Literal, NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch, take_rows
from cardrank.engine.store import BY_BUCKET, BY_ROW, Budget, Run
from cardrank.errors import BadRow, Faults, HandError, Notes, Wording, as_keyword, worded
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.operations.operation import Operation
from cardrank.reading.blocks import BidFault, Block
from cardrank.reading.sources import PendingBlock

Errors = Literal["raise", "coerce"]


class Job(NamedTuple):
    operation: Operation[Any]
    named: ColumnOptions
    errors: Errors | Literal["reject"] = "raise"
    """A bad row stops the job, or stays in the result with nulls, or is set aside."""
    keeps_rows: bool = True
    keeps_others: bool = False
    budget: Budget = Budget()
    wording: Wording = as_keyword

    @property
    def request(self) -> Request:
        return Request(
            self.operation.shape,
            self.named,
            self.keeps_others,
            self.budget.block_bytes,
            self.errors != "raise",
        )


class Ledger:
    """The account of some consecutive rows. Rows and lines count from where these begin."""

    def __init__(
        self,
        file: str | None,
        opens_file: bool,
        rows: int,
        lines: int,
        size: int,
        notes: Notes,
        fatal: bool = False,
        is_numbered: bool = False,
    ) -> None:
        self.file, self.opens_file = file, opens_file
        self.rows, self.lines, self.size = rows, lines, size
        self.notes = notes
        self.fatal = fatal
        self.is_numbered = is_numbered
        """Its rows were regrouped, and have their true rows and lines already."""
        self.tally: Any = None
        self.columns = Batch()
        """What evaluated rows look like. It has none."""
        self.types: dict[str, Any] = {}
        """Those that hold the values of the Arrow columns in all of these rows."""
        self.rejected = 0
        self.runs: list[Run] = []
        self.bad: list[Batch] = []
        """The bad rows yet to be reported: `row`, `line`, `file`, `text` and `reason`."""

    def add(self, later: "Ledger", operation: Operation[Any]) -> None:
        if later.opens_file:
            self.lines = 0
        rows, lines = (0, 0) if later.is_numbered else (self.rows, self.lines)
        self.bad += [
            bad.adding(row=bad["row"] + rows, line=bad["line"] + lines) for bad in later.bad
        ]
        self.fatal = later.fatal
        if later.fatal:
            return
        if not self.rows and later.columns:
            self.tally, self.columns = later.tally, later.columns
        elif later.rows:
            self._require_same_columns(later)
            self.tally = None if later.tally is None else operation.merge(self.tally, later.tally)
        for name, kind in later.types.items():
            from cardrank.columnar.schemas import common_columns

            self.types[name] = common_columns(self.types.get(name, kind), kind)
        for note, count in later.notes.items():
            self.notes[note] = self.notes.get(note, 0) + count
        self.runs += [run.shifted(rows, lines) for run in later.runs]
        self.rows += later.rows
        self.lines += later.lines
        self.size += later.size
        self.rejected += later.rejected

    def worded_notes(self, job: Job) -> tuple[str, ...]:
        notes = self.notes | job.operation.notes(self.tally)
        if self.rejected == self.rows > 0 and job.errors == "reject":
            notes["every row is bad, so nothing was scored"] = 0
        return tuple(
            worded(f"{note}: {count:,}" if count else note, job.wording)
            for note, count in notes.items()
        )

    def _require_same_columns(self, later: "Ledger") -> None:
        if ("group" in self.columns) != ("group" in later.columns):
            raise HandError(f"{later.file}: hand histories and tables cannot be one input")
        if ("bid" in self.columns) != ("bid" in later.columns):
            these, those = ("bids", "none") if "bid" in later.columns else ("no bids", "bids")
            raise HandError(f"{later.file} has {these}, but the rows before it have {those}")


def account_for(piece: PendingBlock, job: Job) -> Ledger:
    """Read a block, set its bad rows apart, and evaluate and tally the rest."""
    operation, block = job.operation, piece.read()
    batch, length = block.batch.adding(file=None), block.batch.length
    ledger = Ledger(
        piece.file,
        piece.opens_file,
        length,
        block.line_count,
        piece.size,
        dict(block.notes),
        fatal=block.fatal,
        is_numbered="row" in batch,
    )
    if "key" in batch:
        return _keep_waiting(ledger, block, job)
    if (job.keeps_rows or "group" in batch) and "row" not in batch:
        batch = batch.adding(row=np.arange(1, length + 1, dtype=np.int32))

    if "group" in batch and operation.shape.seat_size:
        from cardrank.engine.grouping import Seats

        seats = Seats(batch)
        faults, legal = seats.spread_faults(block.faults, operation.check(seats.deals))
        deals = operation.evaluate(seats.deals.take(legal) if faults else seats.deals)
        ledger.tally = operation.tally(deals)
        good = operation.sort(seats.spread(deals)) if job.keeps_rows else deals
    else:
        faults = all_faults(block, operation)
        good = operation.evaluate(
            batch.take(np.delete(np.arange(length), list(faults))) if faults else batch
        )
        if job.keeps_rows:
            good = operation.sort(good)  # Which spares the tally a sort.
        ledger.tally = operation.tally(good)

    ledger.columns, ledger.types = good.take(slice(0, 0)), good.types()
    if faults:
        ledger.rejected, ledger.bad = len(faults), [_bad_rows(block, faults, piece.file, job)]
        if job.errors == "coerce" and job.keeps_rows:
            good = operation.sort(Batch.concatenate([good, ledger.bad[0]]))
    if job.keeps_rows:
        ledger.runs = [Run(good, good.length, good.size)]
    return ledger


def _keep_waiting(ledger: Ledger, block: Block, job: Job) -> Ledger:
    """Rows with a key can be judged only once all the rows of that key are together."""
    from cardrank.engine.grouping import waiting_rows

    rows = BY_BUCKET.sort(waiting_rows(block, ledger.file))
    ledger.columns, ledger.types, ledger.runs = (
        rows.take(slice(0, 0)),
        rows.types(),
        [Run(rows, rows.length, rows.size)],
    )
    if block.faults and job.errors == "raise":
        ledger.bad = [_bad_rows(block, block.faults, ledger.file, job)]
    return ledger


def all_faults(block: Block, operation: Operation[Any]) -> Faults:
    """One reason for each bad row: its first fault, reading from the left."""
    unreadable = {row: why for row, why in block.faults.items() if not isinstance(why, BidFault)}
    return block.faults | operation.check(block.batch) | unreadable


def _bad_rows(block: Block, faults: Faults, file: str | None, job: Job) -> Batch:
    from cardrank.columnar import arrow

    rows, kinds = np.sort(np.fromiter(faults, np.intp, len(faults))), dict[str, int]()
    kind_of = np.array([kinds.setdefault(faults[row], len(kinds)) for row in rows.tolist()])
    reasons = arrow.from_strings(worded(reason, job.wording) for reason in kinds)
    bad = Batch(
        row=rows + 1,
        line=block.lines_of(rows),
        file=arrow.from_strings([file or ""]).take(arrow.from_numpy(np.zeros_like(rows))),
        text=block.texts(rows).cast("string"),
        reason=reasons.take(arrow.from_numpy(kind_of)),
    )
    kept = ("row", "file", "others") if job.errors == "coerce" else ("row", "file")
    bad.update({name: take_rows(block.batch[name], rows) for name in kept if name in block.batch})
    return BY_ROW.sort(bad.adding(file=bad["file"].cast("string")))


def as_bad_rows(bad: Batch) -> list[BadRow]:
    columns = (bad[name].tolist() for name in ("row", "text", "reason", "file", "line"))
    return [
        BadRow(row, text, reason, *((file, line) if file else ()))
        for row, text, reason, file, line in zip(*columns, strict=True)
    ]
