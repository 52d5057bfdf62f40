"""Where a job runs, which by default is on this machine's threads."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager
from operator import call
from typing import TYPE_CHECKING, BinaryIO

from cardrank.columnar.batches import Ordering
from cardrank.columnar.blocks import PendingBlock
from cardrank.engine.ledger import Ledger
from cardrank.engine.stages import Stage
from cardrank.engine.store import Budget, Store
from cardrank.engine.threads import Threads, Workers
from cardrank.reading.files.sources import Source
from cardrank.reading.pending import read_all_blocks
from cardrank.storage.disk_drafts import DiskFolder
from cardrank.storage.locations import Draft, WorkFolder

if TYPE_CHECKING:
    import pyarrow as pa

    from cardrank.writing.table_files import TableWriter

OpenTable = Callable[[AbstractContextManager[BinaryIO]], "TableWriter"]
ReadInput = Callable[[Stage], Iterator[Ledger]]
"""Puts a job's whole input through a stage, and gives the ledgers in order. It is called once."""


class Executor:
    """The threads that work on a job. A cluster has a subclass."""

    def __init__(
        self,
        threads: Threads,
        budget: Budget,
        spill_folder: Callable[[], WorkFolder] = DiskFolder.temporary,
    ) -> None:
        """`spill_folder` is called only if the rows take more memory than the budget allows."""
        self.workers: Workers = threads
        """Where the blocks are worked on."""
        self.threads = threads
        """The threads of this process, which on a cluster do only a little."""
        self._budget = budget
        self._spill_folder = spill_folder

    def process_files(self, sources: Sequence[Source], stage: Stage) -> Iterator[Ledger]:
        """Read some files, and put their blocks through a stage."""
        return self.process_blocks(read_all_blocks(sources, stage.job.request), stage)

    def process_blocks(self, blocks: Iterator[PendingBlock], stage: Stage) -> Iterator[Ledger]:
        """Put any blocks through a stage, such as those of a DataFrame."""
        return stage.ledgers(blocks, self.threads)

    def store(self, ordering: Ordering) -> Store:
        """A store for the rows in this executor's ledgers."""
        return self.local_store(ordering)

    def local_store(self, ordering: Ordering) -> Store:
        """A store for rows that are in this process."""
        return Store(ordering, self._budget, self.threads, self._spill_folder)

    def write(
        self,
        chunks: Iterator[Callable[[], "pa.Table"]],
        open_table: OpenTable,
        draft: Draft,
    ) -> Generator[int]:
        """Write the result, and yield the number of rows in each chunk as it is done."""
        with open_table(draft.open()) as writer:
            for table in self.threads.map(call, chunks):
                writer.write(table)
                yield len(table)
