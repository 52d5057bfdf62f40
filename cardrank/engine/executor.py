"""Where a job runs: the interface, and its implementation on this machine's threads."""

from collections.abc import Callable, Generator, Iterator
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from cardrank.columnar.blocks import PendingBlock
from cardrank.engine.ledger import Ledger
from cardrank.engine.stages import Stage
from cardrank.engine.store import Budget, Ordering, Store
from cardrank.engine.threads import Threads

if TYPE_CHECKING:
    from cardrank.engine.results import ResultChunk
    from cardrank.writing.table_files import TableWriter


class Executor(Protocol):
    """A job's input, and the threads or the cluster that will work on it."""

    def read(self, stage: Stage) -> Iterator[Ledger]:
        """Put the whole input through a stage. This can be done only once."""

    def account_for(self, blocks: Iterator[PendingBlock], stage: Stage) -> Iterator[Ledger]:
        """Put some other blocks through a stage."""

    def store(self, ordering: Ordering) -> Store:
        """A store for the rows in this executor's ledgers."""

    def local_store(self, ordering: Ordering) -> Store:
        """A store for rows that are in this process."""

    def write(
        self,
        chunks: Iterator["ResultChunk"],
        open_table: Callable[[Path], "TableWriter"],
        path: Path,
    ) -> Generator[int]:
        """Write the result, and yield the number of rows in each chunk as it is done."""


class LocalExecutor:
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
        return self.account_for(self.blocks, stage)

    def account_for(self, blocks: Iterator[PendingBlock], stage: Stage) -> Iterator[Ledger]:
        return stage.ledgers(blocks, self._threads)

    def store(self, ordering: Ordering) -> Store:
        return Store(ordering, self._budget, self._threads, self._spill_folder)

    local_store = store

    def write(
        self,
        chunks: Iterator["ResultChunk"],
        open_table: Callable[[Path], "TableWriter"],
        path: Path,
    ) -> Generator[int]:
        with open_table(path) as writer:
            for table in self._threads.map(methodcaller("table"), chunks):
                writer.write(table)
                yield len(table)
