"""A job on a Dask cluster. Workers read, spill and write; the client adds up their ledgers."""

import os
from collections.abc import Callable, Generator, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cardrank.engine.driver import Part, accounts, already_read, cut_by_cost, running_total
from cardrank.engine.ledger import Job, Ledger
from cardrank.engine.local import LocalExecutor
from cardrank.engine.store import BY_BUCKET, Budget, Ordering, Store
from cardrank.engine.threads import Threads, Workers
from cardrank.layout.requests import Request
from cardrank.reading.sources import PendingBlock, Source, open_source, read_blocks
from cardrank.writing.staging import PART_NAME
from cardrank.writing.table_files import TableWriter

MOST_SHARD_BLOCKS = 60
_CHUNKS_A_PART = 8


class Shard(NamedTuple):
    """One task's share of a file: an extent of bytes or of row groups, or all of it."""

    source: Source
    extent: range | None
    opens_file: bool
    size: int


class Cluster:
    """`scratch` is a folder that all share. Without one, rows that must wait come to the client."""

    def __init__(self, client: LocalExecutor, workers: Workers, scratch: Path | None) -> None:
        self._client, self._job, self._workers, self._scratch = client, client.job, workers, scratch

    def read(self, sources: list[Source]) -> Iterator[Ledger]:
        job, workers, request = self._job, self._workers, self._job.request
        if job.operation.is_expensive and not job.named.by:
            return self.accounts(self._client.pieces(sources))
        fair_share = sum(source.size for source in sources) // (4 * workers.count)
        size = min(max(fair_share, request.block_bytes), MOST_SHARD_BLOCKS * request.block_bytes)
        shards = [shard for source in sources for shard in _shards(source, request, size, workers)]
        return workers.map(partial(_account_for_shard, job=job, scratch=self._scratch), shards)

    def accounts(self, pieces: Iterator[PendingBlock]) -> Iterator[Ledger]:
        """The client reads the rows that it holds, and dear ones: it is little of their work."""
        job = self._job
        pieces = cut_by_cost(pieces, job) if job.operation.is_expensive else pieces
        if job.operation.is_expensive or not self._scratch:
            pieces = (
                each._replace(read=partial(already_read, each.read().detached())) for each in pieces
            )
        return self._workers.map(
            partial(_account_for_piece, job=job, scratch=self._scratch), pieces
        )

    def store(self, ordering: Ordering, is_local: bool = False) -> Store:
        budget, scratch = self._job.budget, self._scratch
        if is_local or not scratch:
            return self._client.store(ordering)
        # The budget is each worker thread's own, and runs reach the client already spilled.
        memory, rows = budget.memory * self._workers.count, budget.chunk_rows * _CHUNKS_A_PART
        return Store(
            ordering,
            budget._replace(memory=memory, chunk_rows=rows),
            self._workers,
            lambda: scratch,
        )

    def write(
        self, parts: Iterator[Part], open_table: Callable[[Path], TableWriter], path: Path
    ) -> Generator[int]:
        assert self._scratch
        write = partial(_write_part, open_table=open_table, scratch=self._scratch, folder=path)
        yield from self._workers.map(write, enumerate(parts))


def _account_for_piece(piece: PendingBlock, job: Job, scratch: Path | None) -> Ledger:
    return _account(iter([piece]), job, job.operation, scratch)


def _shards(source: Source, request: Request, size: int, workers: Workers) -> list[Shard]:
    extents: list[range] = []
    if source.size > size:
        with open_source(source, request) as (reader, _):
            extents = reader.extents(size)
    if not all(
        list(workers.map(partial(_ends_a_row, source=source, request=request), extents[:-1]))
    ):
        extents = []  # A cut fell inside a quoted field, so one worker reads it all.
    shards = [
        Shard(source, each, each == extents[0], source.size // len(extents)) for each in extents
    ]
    return shards or [Shard(source, None, True, source.size)]


def _ends_a_row(extent: range, source: Source, request: Request) -> bool:
    with open_source(source, request) as (reader, _):
        return reader.ends_a_row(extent)


def _account_for_shard(shard: Shard, job: Job, scratch: Path | None) -> Ledger:
    pieces = read_blocks(shard.source, job.request, shard.extent, shard.opens_file)
    ordering = BY_BUCKET if job.named.by else job.operation
    total = _account(pieces, job, ordering, scratch)
    total.size = shard.size
    return total


def _account(
    pieces: Iterator[PendingBlock], job: Job, ordering: Ordering, scratch: Path | None
) -> Ledger:
    """Do for some pieces what the threads do for a whole input, and spill all of their rows."""
    alone, budget = Threads(1), job.budget if scratch else Budget()
    store = Store(ordering, budget, alone, lambda: scratch or Path())
    for total in running_total(accounts(pieces, job, alone), job, store):
        if total.fatal or (total.bad and job.errors == "raise"):
            return total
    if scratch:
        store.spill()
    total.runs = store.runs
    return total


def _write_part(
    numbered: tuple[int, Part],
    open_table: Callable[[Path], TableWriter],
    scratch: Path,
    folder: Path,
) -> int:
    """A task may run twice, so a part has a fixed name, and takes it by an atomic rename."""
    number, part = numbered
    table, temporary = part.table(), scratch / f"{os.urandom(12).hex()}.tmp"
    with open_table(temporary) as writer:
        writer.write(table)
    temporary.replace(folder / PART_NAME.format(number))
    return len(table)
