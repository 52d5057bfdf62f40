"""What is done with each block of the input, wherever the work runs."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from cardrank.columnar.batches import Ordering
from cardrank.columnar.blocks import Block, PendingBlock
from cardrank.columnar.columns import CARRIED, CODES, FILE, LINE, ROW, TOTALS_KEY
from cardrank.columnar.ordering import group_edges
from cardrank.columnar.schema import Schema, concatenate
from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.origins import bad_rows_of
from cardrank.engine.store import Store
from cardrank.engine.threads import Workers
from cardrank.rules.cards import Ints

_TOP_SLACK = 4
_TARGET_BLOCK_COST = 8_000_000  # In the units of `Operation.cost`: about a fifth of a second.


def edges_of_even_work(costs: Ints) -> list[int]:
    """Where to cut rows of these costs into blocks, with 0 first and the number of rows last."""
    edges: list[int] = group_edges(np.cumsum(costs) // _TARGET_BLOCK_COST).tolist()
    return edges


class Stage:
    """Turns blocks into ledgers, by checking, evaluating and tallying their rows."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.ordering: Ordering = job.operation
        """The order in which its ledgers hold their rows."""
        self.is_expensive = job.operation.is_expensive

    def ledgers(self, blocks: Iterator[PendingBlock], workers: Workers) -> Iterator[Ledger]:
        """The ledger of each block, in order."""
        blocks = self.cut_by_cost(blocks)
        first = [next(blocks)]
        if first[0].is_from_a_pipe:
            # The second block may be long in coming, and faults in the first need not wait for it.
            yield self.process_block(first.pop())
        yield from workers.map(self.process_block, chain(first, blocks))

    def running_total(self, ledgers: Iterable[Ledger], store: Store) -> Iterator[Ledger]:
        """Add ledgers up in order, moving their rows to the store. Yield the total after each."""
        total = None
        for ledger in ledgers:
            if total is None:
                total = ledger
            else:
                total.add(ledger, self.merge)
            store.add(total.runs)
            total.runs = []
            self.trim(store, total)
            yield total

    def trim(self, store: Store, total: Ledger, exactly: bool = False) -> None:
        """Drop the rows that can no longer be in the result, if it is to have only the top ones.

        Trimming reads every key, so before the last call it waits until the store holds several
        times as many rows as are wanted.
        """
        if top := self.job.operation.top():
            count, ordering = top
            count += total.rejected if self.job.errors == "coerce" else 0  # Those sort last.
            if sum(run.length for run in store.runs) > count * (1 if exactly else _TOP_SLACK):
                store.keep_last(count, ordering)

    def cut_by_cost(self, blocks: Iterator[PendingBlock]) -> Iterator[PendingBlock]:
        """Cut blocks of expensive rows to about equal work, so that all workers get a share."""
        return chain.from_iterable(map(self._parts, blocks)) if self.is_expensive else blocks

    def _parts(self, pending: PendingBlock) -> Iterator[PendingBlock]:
        block = pending.read()
        rows = block.batch.length
        if block.fatal or not rows:
            yield pending._replace(read=lambda: block)
            return
        for part in block.parts(edges_of_even_work(self.job.operation.cost(block.batch))):
            size = pending.size * part.batch.length // rows
            yield PendingBlock.of(part, size)._replace(is_from_a_pipe=pending.is_from_a_pipe)

    def process_block(self, pending: PendingBlock) -> Ledger:
        block = pending.read()
        ledger = Ledger.of_block(block, pending.size)
        if block.fatal:
            _, bad = bad_rows_of(block, block.faults, self.job.wording)
            ledger.bad = [bad]
        else:
            self.work_on(block, ledger)
        return ledger

    def work_on(self, block: Block, ledger: Ledger) -> None:
        """Set a block's bad rows apart, evaluate and tally the rest, and fill in the ledger."""
        job, batch = self.job, block.batch
        if block.row_numbers is not None:
            batch = batch.adding({ROW: block.row_numbers})
        elif job.keeps_rows:
            batch = batch.adding({ROW: np.arange(1, batch.length + 1, dtype=np.int32)})
        if job.adds_origin and job.keeps_rows:
            rows = np.arange(batch.length)
            files = block.files.as_arrow(rows)
            batch = batch.adding({FILE: files, LINE: block.lines_of(rows)})
        if job.column_options.totals and TOTALS_KEY not in batch:  # An empty file has no columns.
            from cardrank.columnar.arrow import from_strings

            batch = batch.adding({TOTALS_KEY: from_strings([])})
        good, faults, ledger.tally, notes, for_totals = job.operation.process(
            batch, block.faults, job.keeps_rows
        )
        if for_totals is not None:
            good, ledger.for_totals = good.without(TOTALS_KEY), [for_totals]
        ledger.add_notes(notes)
        if faults:
            indexes, bad = bad_rows_of(block, faults, job.wording)
            ledger.reject(bad)
            if job.errors == "coerce" and job.keeps_rows:
                coerced = bad.adding(batch.only(*CARRIED, CODES).take(indexes))
                good = job.operation.sort(concatenate([good, coerced]))
        if job.keeps_rows:
            ledger.keep(good)
        else:
            ledger.schema = Schema.of(good)

    def merge(self, earlier: Any, later: Any) -> Any:
        """Join the tallies of two of this stage's ledgers."""
        return self.job.operation.merge(earlier, later)
