"""A job on a Dask cluster. Workers read, spill and write; the client adds up their ledgers."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from cardrank.columnar.batches import Ordering
from cardrank.columnar.blocks import PendingBlock
from cardrank.engine.executor import Executor, OpenTable
from cardrank.engine.ledger import Ledger
from cardrank.engine.stages import Stage
from cardrank.engine.store import Budget, Store
from cardrank.engine.threads import Threads, Workers
from cardrank.layout.requests import Request
from cardrank.reading.files.sources import Opener, Source
from cardrank.reading.pending import open_reader, read_all_blocks, read_blocks, sharing_blocks
from cardrank.storage.disk_drafts import DiskFolder
from cardrank.storage.locations import Draft, WorkFolder
from cardrank.writing.staging import PART_NAME

_MOST_BLOCKS_PER_SHARD = 60
_SHARDS_PER_WORKER = 4
_CHUNK_SCALE = 8  # A chunk is a task and a file here, so it has this many times the usual rows.


class Shard(NamedTuple):
    """One task's share of the input: a part of a file, a whole one, or many small ones."""

    sources: list[Source]
    shard_range: range | None
    """The bytes or the row groups to read, or None for all."""
    opens_file: bool
    size: int


class ClusterExecutor(Executor):
    """An executor on Dask.

    `scratch` is a folder that all workers share. Without one, rows that must be kept come back to
    the client, which works as the `local` executor would.
    """

    def __init__(self, local: Executor, workers: Workers, scratch: WorkFolder | None) -> None:
        super().__init__(local.threads, local._budget, local._spill_folder)
        self.workers = workers
        self._scratch = scratch

    def process_files(self, sources: Sequence[Source], stage: Stage) -> Iterator[Ledger]:
        # Reading is little of the work in expensive rows, and the client can share it out by cost.
        if stage.is_expensive:
            return super().process_files(sources, stage)
        request = stage.job.request
        block_bytes = request.block_bytes
        total_bytes = sum(source.size for source in sources)
        fair_share = total_bytes // (_SHARDS_PER_WORKER * self.workers.count)
        size = min(max(fair_share, block_bytes), _MOST_BLOCKS_PER_SHARD * block_bytes)
        together = sharing_blocks(sources, block_bytes)
        shards = [shard for group in together for shard in self._shards(group, size, request)]
        work = partial(_process_shard, stage=stage, scratch=self._scratch)
        return self.workers.map(work, shards)

    def _shards(self, sources: list[Source], size: int, request: Request) -> list[Shard]:
        source = sources[0]
        shard_ranges: list[range] = []
        if source.size > size:
            with open_reader(source, request) as reader:
                shard_ranges = reader.shard_ranges(size)
        ends_a_row = partial(_ends_a_row, source=source, request=request)
        are_clean_cuts = list(self.workers.map(ends_a_row, shard_ranges[:-1]))
        if not shard_ranges or not all(are_clean_cuts):  # A cut may fall inside a quoted field.
            return [Shard(sources, None, opens_file=True, size=sum(each.size for each in sources))]
        size = source.size // len(shard_ranges)
        return [
            Shard(sources, each, opens_file=each == shard_ranges[0], size=size)
            for each in shard_ranges
        ]

    def process_blocks(self, blocks: Iterator[PendingBlock], stage: Stage) -> Iterator[Ledger]:
        blocks = stage.cut_by_cost(blocks)
        if stage.is_expensive or not self._scratch:
            # The client reads these blocks, and sends their rows to the workers.
            blocks = (PendingBlock.of(each.read().detached(), each.size) for each in blocks)
        work = partial(_process_block, stage=stage, scratch=self._scratch)
        return self.workers.map(work, blocks)

    def store(self, ordering: Ordering) -> Store:
        scratch = self._scratch
        if not scratch:
            return self.local_store(ordering)
        # The memory budget is for each worker thread, and runs reach the client already spilled.
        budget = self._budget._replace(
            memory=self._budget.memory * self.workers.count,
            chunk_rows=self._budget.chunk_rows * _CHUNK_SCALE,
        )
        return Store(ordering, budget, self.workers, lambda: scratch)

    def write(
        self,
        chunks: Iterator[Callable[[], pa.Table]],
        open_table: OpenTable,
        draft: Draft,
    ) -> Generator[int]:
        write = partial(_write_part, open_table=open_table, folder=draft.parts())
        yield from self.workers.map(write, enumerate(chunks))


def _ends_a_row(shard_range: range, source: Source, request: Request) -> bool:
    with open_reader(source, request) as reader:
        return reader.ends_a_row(shard_range)


def _process_block(block: PendingBlock, stage: Stage, scratch: WorkFolder | None) -> Ledger:
    return _one_ledger(iter([block]), stage, scratch)


def _process_shard(shard: Shard, stage: Stage, scratch: WorkFolder | None) -> Ledger:
    request = stage.job.request
    with Opener() as opener:
        if shard.shard_range is None:
            blocks = read_all_blocks(shard.sources, request)
        else:
            source = shard.sources[0]
            blocks = read_blocks(opener, source, request, shard.shard_range, shard.opens_file)
        ledger = _one_ledger(blocks, stage, scratch)
    ledger.size = shard.size
    return ledger


def _one_ledger(blocks: Iterator[PendingBlock], stage: Stage, scratch: WorkFolder | None) -> Ledger:
    """On a worker: put some blocks through the stage, and spill all of the rows that it keeps."""
    alone = Threads(1)
    budget = stage.job.budget if scratch else Budget()
    store = Store(stage.ordering, budget, alone, lambda: scratch or DiskFolder.temporary())
    for total in stage.running_total(stage.ledgers(blocks, alone), store):
        if total.fatal or (total.bad and stage.job.errors == "raise"):
            return total
    if scratch:
        store.spill()
    total.runs = store.runs
    return total


def _write_part(
    numbered: tuple[int, Callable[[], pa.Table]], open_table: OpenTable, folder: WorkFolder
) -> int:
    """A task may run twice, so a part has a fixed name, and appears only when it is whole."""
    number, chunk = numbered
    table = chunk()
    with open_table(folder.create(PART_NAME.format(number))) as writer:
        writer.write(table)
    return len(table)
