"""Where a job runs, which by default is on this machine's threads."""

from collections.abc import Callable, Generator, Iterator
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING

from cardrank.columnar.batches import Ordering
from cardrank.columnar.blocks import PendingBlock
from cardrank.engine.ledger import Ledger
from cardrank.engine.stages import Stage
from cardrank.engine.store import Budget, Store
from cardrank.engine.threads import Threads

if TYPE_CHECKING:
    import pyarrow as pa

    from cardrank.writing.table_files import TableWriter


class Executor:
    """A job's input, and the threads that will work on it. A cluster has a subclass."""

    def __init__(
        self,
        blocks: Iterator[PendingBlock],
        threads: Threads,
        budget: Budget,
        spill_folder: Callable[[], Path] = Path,
    ) -> None:
        """`spill_folder` is asked for only if rows pass the budget."""
        self.blocks = blocks
        self._threads = threads
        self._budget = budget
        self._spill_folder = spill_folder

    def read(self, stage: Stage) -> Iterator[Ledger]:
        """Put the whole input through a stage. This can be done only once."""
        return self.account_for(self.blocks, stage)

    def account_for(self, blocks: Iterator[PendingBlock], stage: Stage) -> Iterator[Ledger]:
        """Put any blocks through a stage, such as rows that were regrouped."""
        return stage.ledgers(blocks, self._threads)

    def store(self, ordering: Ordering) -> Store:
        """A store for the rows in this executor's ledgers."""
        return self.local_store(ordering)

    def local_store(self, ordering: Ordering) -> Store:
        """A store for rows that are in this process."""
        return Store(ordering, self._budget, self._threads, self._spill_folder)

    def write(
        self,
        chunks: Iterator[Callable[[], "pa.Table"]],
        open_table: Callable[[Path], "TableWriter"],
        path: Path,
    ) -> Generator[int]:
        """Write the result, and yield the number of rows in each chunk as it is done."""
        with open_table(path) as writer:
            for table in self._threads.map(call, chunks):
                writer.write(table)
                yield len(table)
