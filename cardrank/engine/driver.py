"""The two passes of every job: scan the input into a ledger, and build the result from it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, chain
from typing import Any, NamedTuple, Protocol

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.ordering import group_edges
from cardrank.engine.ledger import Job, Ledger, account_for, as_bad_rows
from cardrank.engine.store import BY_BUCKET, BY_ROW, Chunk, Ordering, Run, Store
from cardrank.engine.threads import Workers
from cardrank.errors import HandError
from cardrank.reading.blocks import Block
from cardrank.reading.sources import PendingBlock

_COST_OF_A_BLOCK = 8_000_000  # About a fifth of a second.


def cut_by_cost(pieces: Iterator[PendingBlock], job: Job) -> Iterator[PendingBlock]:
    """Read here, and hand out about equal work, so that progress moves and workers share it."""
    for piece in pieces:
        block = piece.read()
        rows = block.batch.length
        if "key" in block.batch or not rows:
            yield piece._replace(read=partial(already_read, block))
            continue
        if "group" in block.batch:  # Each row goes with its deal.
            from cardrank.engine.grouping import Seats

            block = block.in_order_of_groups()
            costs = job.operation.cost(Seats(block.batch).deals)
            shares = np.cumsum(costs)[block.batch["group"]] // _COST_OF_A_BLOCK
        else:
            shares = np.cumsum(job.operation.cost(block.batch)) // _COST_OF_A_BLOCK
        edges = group_edges(shares).tolist()
        for start, part in zip(edges, block.parts(edges), strict=False):
            size = piece.size * part.batch.length // max(rows, 1)
            yield PendingBlock(
                piece.file, partial(already_read, part), size, piece.opens_file and not start
            )


def already_read(block: Block) -> Block:
    return block


def accounts(pieces: Iterator[PendingBlock], job: Job, workers: Workers) -> Iterator[Ledger]:
    pieces = cut_by_cost(pieces, job) if job.operation.is_expensive else pieces
    first = [next(pieces)]
    if not first[0].size:  # The next block of a pipe may be long in coming. Faults need not wait.
        yield account_for(first.pop(), job)
    yield from workers.map(partial(account_for, job=job), chain(first, pieces))


def running_total(entries: Iterable[Ledger], job: Job, store: Store) -> Iterator[Ledger]:
    """Add up accounts in order, moving their rows to the store, and yield the total after each."""
    total = None
    for entry in entries:
        if total is None:
            total = entry
        else:
            total.add(entry, job.operation)
        store.add(total.runs)
        total.runs = []
        yield total


class Place(Protocol):
    """Where a job runs: on threads, or on a cluster."""

    def accounts(self, pieces: Iterator[PendingBlock]) -> Iterator[Ledger]: ...

    def store(self, ordering: Ordering, is_local: bool = False) -> Store: ...


def regrouped(
    entries: Iterable[Ledger], job: Job, place: Place, watch: Callable[[Ledger], None] | None = None
) -> Iterator[Ledger]:
    """Bring the rows of each key together, wherever they lie, and then account for them."""
    from cardrank.engine.grouping import whole_groups

    waiting, late = place.store(BY_BUCKET), place.store(BY_ROW, is_local=True)
    for read in running_total(entries, job, waiting):
        if read.bad:
            yield read
            return
        if watch:
            watch(read)
    chunks = waiting.chunks(read.types) or [Chunk.of_nothing(read.columns, BY_BUCKET, read.types)]
    pieces = (
        PendingBlock(
            None, partial(whole_groups, each), read.size * each.length // max(read.rows, 1)
        )
        for each in chunks
    )
    for entry in place.accounts(pieces):
        entry.notes, read.notes = read.notes, {}
        if job.errors != "raise":  # Bad rows are reported in the order of the input.
            late.add(Run(bad, bad.length, bad.size) for bad in entry.bad)
            entry.bad = []
        yield entry
    for chunk in late.chunks({}):
        entry = Ledger(None, False, 0, 0, 0, {}, is_numbered=True)
        entry.bad = [chunk.gather()]
        yield entry


def scan(
    entries: Iterable[Ledger],
    job: Job,
    store: Store,
    reject: Callable[[Batch], None] | None = None,
    watch: Callable[[Ledger], None] | None = None,
    advice: str = "",
) -> Ledger:
    """The one policy for bad rows. `advice` says how to go on past them."""
    for total in running_total(entries, job, store):
        if total.fatal:
            raise HandError.listing(as_bad_rows(total.bad[-1]))
        if total.bad and job.errors == "raise":
            raise HandError.listing(as_bad_rows(total.bad[0]), advice)
        if reject:
            for bad in total.bad:
                reject(bad)
        total.bad = []
        if watch:
            watch(total)
    return total


class Part(NamedTuple):
    """All that any thread or worker needs to build one table of the result."""

    job: Job
    chunk: Chunk
    standing: Any
    rows_before: int

    def table(self) -> Any:
        from cardrank.engine.results import result_table

        good, bad = split_bad(self.chunk.gather())
        finished = self.job.operation.finish(good, self.standing, self.rows_before)
        return result_table(finished, bad, self.job, in_place=True)


def parts(total: Ledger, job: Job, store: Store) -> Iterator[Part]:
    """There is always at least one, so that even an empty result has its columns."""
    operation = job.operation
    chunks = store.chunks(total.types) or [Chunk.of_nothing(total.columns, operation, total.types)]

    def tallies() -> Iterator[Any]:
        yield from store.workers.map(partial(_tally, job=job), chunks)

    starts = accumulate((chunk.length for chunk in chunks), initial=0)
    for each in zip(chunks, operation.rank_offsets(total.tally, tallies()), starts, strict=False):
        yield Part(job, *each)


def split_bad(batch: Batch) -> tuple[Batch, Batch | None]:
    """Take out the bad rows that were kept among the good."""
    if "reason" not in batch:
        return batch, None
    from cardrank.columnar.arrow import is_valid

    is_bad = is_valid(batch["reason"])
    return batch.take((~is_bad).nonzero()[0]), batch.take(is_bad.nonzero()[0])


def _tally(chunk: Chunk, job: Job) -> Any:
    return job.operation.tally(split_bad(chunk.gather())[0])
