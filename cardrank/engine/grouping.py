"""Brings together the rows that have one key.

Such rows may lie anywhere in the input. So all rows first go to a store, which sorts them by a hash
of their key. They then come back as blocks of whole groups.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any, get_args

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.batches import Ordering, take_rows
from cardrank.columnar.blocks import Block, Files, PendingBlock
from cardrank.columnar.columns import FILE, GROUP, KEY, LINE, ROW, Column
from cardrank.columnar.ordering import stable_order
from cardrank.columnar.schema import Schema
from cardrank.engine.executor import Executor, ReadInput
from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.origins import REASON, TEXT, bad_rows_of, origins
from cardrank.engine.stages import Stage
from cardrank.engine.store import Chunk, SortedRun
from cardrank.errors import Fault, FaultKind, Faults
from cardrank.reading.tables.keys import buckets
from cardrank.rules.cards import Ints

_BUCKET: Column[Ints] = Column("bucket", "row")  # The hash of a row's key.
_FAULT_KIND: Column[Ints] = Column("fault_kind", "row")  # An index into `_KINDS`.
_KINDS = get_args(FaultKind)
_BY_BUCKET = Ordering.by(_BUCKET)
_BY_ROW = Ordering.by(ROW)


class ShuffleStage(Stage):
    """This stage only stores rows, as no group can be evaluated until all the input is read."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.ordering = _BY_BUCKET
        self.is_expensive = False

    def work_on(self, block: Block, ledger: Ledger) -> None:
        rows = np.arange(block.batch.length)
        # An empty file has no columns, and so none for the key.
        keys = block.batch.get(KEY, arrow.from_strings([]))
        waiting = block.batch.adding(origins(block, rows, _reasons(block)))
        kinds = np.zeros(len(rows), np.int8)
        kinds[list(block.faults)] = [_KINDS.index(fault.kind) for fault in block.faults.values()]
        waiting = waiting.adding({KEY: keys, _BUCKET: buckets(keys), _FAULT_KIND: kinds})
        ledger.keep(_BY_BUCKET.sort(waiting))
        if block.faults and self.job.errors == "raise":
            _, bad = bad_rows_of(block, block.faults, self.job.wording)
            ledger.bad = [bad]

    def merge(self, earlier: Any, later: Any) -> None:
        """Other stages join two tallies here. This one evaluates nothing, and so has none."""


def regrouped(
    stage: Stage, executor: Executor, read: ReadInput, watch: Callable[[Ledger], None]
) -> Iterator[Ledger]:
    """Read all rows, and then put them through the stage in blocks of whole groups."""
    waiting_stage = ShuffleStage(stage.job)
    waiting = executor.store(_BY_BUCKET)
    for so_far in waiting_stage.running_total(read(waiting_stage), waiting):
        if so_far.bad:
            yield so_far
            return
        watch(so_far)

    # `so_far` now accounts for the whole input. A block's size only drives the progress bar.
    blocks = (
        PendingBlock(
            partial(_whole_groups, chunk), so_far.size * chunk.length // max(so_far.rows, 1)
        )
        for chunk in waiting.chunks(so_far.schema)
    )
    ledgers = executor.process_blocks(blocks, stage)
    first = next(ledgers)
    first.notes = so_far.notes | first.notes
    first.key_names, first.total_names = so_far.key_names, so_far.total_names
    if stage.job.errors == "raise":
        yield first
        yield from ledgers
    else:
        yield from _with_bad_rows_last(chain([first], ledgers), executor)


def _with_bad_rows_last(ledgers: Iterator[Ledger], executor: Executor) -> Iterator[Ledger]:
    """Hold the bad rows back, so that they can be reported in the order of the input."""
    store, schema = executor.local_store(_BY_ROW), Schema.of()
    for ledger in ledgers:
        store.add(SortedRun(bad, bad.length, bad.nbytes) for bad in ledger.bad)
        schema = schema.merged(Schema.of(*ledger.bad))
        ledger.bad = []
        yield ledger
    for chunk in store.chunks(schema) if store.runs else ():
        report = Ledger()
        report.has_final_numbers = True
        report.bad = [chunk.gather()]
        yield report


def _reasons(block: Block) -> Any:
    """Why each row could not be read, or null."""
    if not block.faults:
        return pa.nulls(block.batch.length, pa.string())
    faults = map(block.faults.get, range(block.batch.length))
    return arrow.texts_or_nulls([fault and fault.text for fault in faults])


def _whole_groups(chunk: Chunk) -> Block:
    """A block of waiting rows, in which those of each key stand together and have one `group`."""
    waiting = chunk.gather()
    groups = arrow.to_numpy(waiting[KEY].dictionary_encode().indices)
    order = stable_order(groups)
    texts = waiting[TEXT]  # Only bad rows need their input text, so it is not reordered.
    rows = waiting.without(KEY, _BUCKET, TEXT).adding({GROUP: groups}).take(order)

    faults = Faults()
    for row in np.flatnonzero(arrow.is_valid(rows[REASON])).tolist():
        faults[row] = Fault(rows[REASON][row].as_py(), _KINDS[rows[_FAULT_KIND][row]])
    return Block(
        batch=rows.without(_FAULT_KIND, ROW, LINE, FILE, REASON),
        faults=faults,
        texts=lambda some: take_rows(texts, order[some]),
        lines=rows[LINE],
        files=Files.of(rows[FILE]),
        row_numbers=rows[ROW],
    )
