"""A job on this machine's threads."""

from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

from cardrank.engine.driver import Part, accounts
from cardrank.engine.ledger import Job, Ledger
from cardrank.engine.store import Ordering, Store
from cardrank.engine.threads import Threads
from cardrank.reading.sources import PendingBlock, Source, read_blocks


class LocalExecutor:
    def __init__(self, job: Job, threads: Threads, spill_folder: Callable[[], Path] = Path) -> None:
        self.job, self.threads, self._spill_folder = job, threads, spill_folder

    def read(self, sources: list[Source]) -> Iterator[Ledger]:
        return self.accounts(self.pieces(sources))

    def pieces(self, sources: list[Source]) -> Iterator[PendingBlock]:
        return (piece for source in sources for piece in read_blocks(source, self.job.request))

    def accounts(self, pieces: Iterator[PendingBlock]) -> Iterator[Ledger]:
        return accounts(pieces, self.job, self.threads)

    def store(self, ordering: Ordering, is_local: bool = False) -> Store:
        return Store(ordering, self.job.budget, self.threads, self._spill_folder)

    def write(
        self, parts: Iterator[Part], open_table: Callable[[Path], Any], path: Path
    ) -> Generator[int]:
        """Write the result, yielding the number of rows in each part as it is done."""
        with open_table(path) as writer:
            for table in self.threads.map(Part.table, parts):
                writer.write(table)
                yield len(table)
