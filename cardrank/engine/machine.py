"""A job on this machine's threads."""

from collections.abc import Generator, Iterator
from functools import cache, partial
from pathlib import Path

from cardrank.engine.scan import Job, Ledger, Scored, score_piece
from cardrank.engine.store import MOST_ROWS, Store
from cardrank.engine.threads import Threads
from cardrank.reading.sources import Source, read_pieces
from cardrank.writing.staging import Staging


class Machine:
    def __init__(self, threads: Threads, job: Job, sources: list[Source], staging: Staging) -> None:
        self._threads, self._job, self._sources = threads, job, sources
        self._staged = staging.output(job.output) if job.output else None

        @cache
        def spill_folder() -> Path:
            from tempfile import gettempdir

            return staging.scratch(Path(gettempdir(), "cardrank"), private=True)

        self.store = Store(job.by_rank, job.memory, threads, spill_folder)

    def scan(self) -> Iterator[Scored]:
        job = self._job
        pieces = (piece for source in self._sources for piece in read_pieces(source, job.request))
        score = partial(score_piece, job=job)
        yield score(next(pieces))  # Alone, so that no other block delays the report of its faults.
        yield from self._threads.map(score, pieces)

    def write(self, ledger: Ledger) -> Generator[int]:
        """Write the result, yielding the number of rows in each table as it is done."""
        from cardrank.engine.output import build_table, open_result, recipes

        assert self._staged
        with open_result(self._staged, self._job) as writer:
            for table in self._threads.map(build_table, recipes(ledger, self._threads, MOST_ROWS)):
                writer.write(table)
                yield len(table)
