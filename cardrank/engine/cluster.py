"""A job on a Dask cluster. Workers read, spill and write; the client merges their tallies."""

import os
from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cardrank.engine.dask_workers import DaskWorkers
from cardrank.engine.output import Recipe, build_table, open_result, recipes
from cardrank.engine.scan import Job, Ledger, Scored, score_piece
from cardrank.engine.store import Store
from cardrank.engine.threads import Threads
from cardrank.errors import BadRow
from cardrank.operations.ranking import Tally
from cardrank.reading.blocks import Request
from cardrank.reading.sources import Source, open_source, read_pieces
from cardrank.reading.text import TextInput
from cardrank.writing.staging import PART_NAME, Staging

MOST_SHARD_BLOCKS = 40
PART_ROWS = 1 << 20


class Shard(NamedTuple):
    """One task's share of a file: a range of bytes or of row groups, or all of it."""

    source: Source
    span: range | None
    opens_file: bool
    size: int


class Cluster:
    def __init__(
        self, workers: DaskWorkers, job: Job, sources: list[Source], staging: Staging
    ) -> None:
        self._workers, self._job, self._sources = workers, job, sources
        shared: dict[Path, int | None] = {each.path: each.size for each in sources if each.path}
        self._parts = self._scratch = Path()
        if job.output:
            self._parts = staging.output(job.output, folder=True)
            self._scratch = staging.scratch(job.output)
            shared[self._scratch] = None
        workers.require_visible(shared)
        # The budget is each worker thread's own, and runs reach the client already spilled.
        self.store = Store(job.by_rank, job.memory * workers.count, workers, lambda: self._scratch)

    def scan(self) -> Iterator[Scored]:
        shards = [shard for source in self._sources for shard in self._shards(source)]
        return self._workers.map(partial(score_shard, job=self._job, scratch=self._scratch), shards)

    def write(self, ledger: Ledger) -> Generator[int]:
        """Write the result, yielding the number of rows in each part as it is done."""
        write = partial(write_part, scratch=self._scratch, parts=self._parts)
        yield from self._workers.map(write, enumerate(recipes(ledger, self._workers, PART_ROWS)))

    def _shards(self, source: Source) -> list[Shard]:
        request = self._job.request
        fair_share = sum(each.size for each in self._sources) // (4 * self._workers.count)
        size = min(max(fair_share, request.block_bytes), MOST_SHARD_BLOCKS * request.block_bytes)
        spans: list[range] = []
        if source.size > size:
            with open_source(source, request) as (reader, _):
                spans = reader.spans(size)
                may_quote = isinstance(reader, TextInput) and reader.may_quote
            check = partial(_ends_a_record, source=source, request=request)
            if may_quote and not all(list(self._workers.map(check, spans[:-1]))):
                spans = []  # A cut fell inside a quoted field, so one worker reads it all.
        shards = [
            Shard(source, span, span == spans[0], source.size // len(spans)) for span in spans
        ]
        return shards or [Shard(source, None, True, source.size)]


def score_shard(shard: Shard, job: Job, scratch: Path) -> Scored:
    """Do for a shard what the threads do for a whole input, and spill all of its rows."""
    ledger = Ledger(job, Store(job.by_rank, job.memory, Threads(1), lambda: scratch))
    bad_rows: list[BadRow] = []
    for piece in read_pieces(shard.source, job.request, shard.span, shard.opens_file):
        scored = score_piece(piece, job)
        bad_rows += ledger.enter(scored)
        if scored.fatal or (bad_rows and not job.rejects):
            return scored._replace(opens_file=shard.opens_file, bad_rows=bad_rows, runs=[])
    tally = ledger.tally
    ledger.store.spill()
    return Scored(
        shard.source.name,
        shard.opens_file,
        ledger.notes,
        ledger.rows,
        ledger.lines,
        shard.size,
        bad_rows,
        False,
        ledger.has_bids,
        ledger.others,
        tally.as_block() if isinstance(tally, Tally) else tally,
        ledger.store.runs,
    )


def write_part(numbered: tuple[int, Recipe], scratch: Path, parts: Path) -> int:
    """A task may run twice, so a part has a fixed name, and takes it by an atomic rename."""
    number, recipe = numbered
    table, temporary = build_table(recipe), scratch / f"{os.urandom(12).hex()}.tmp"
    with open_result(temporary, recipe.job) as writer:
        writer.write(table)
    temporary.replace(parts / PART_NAME.format(number))
    return len(table)


def _ends_a_record(span: range, source: Source, request: Request) -> bool:
    with open_source(source, request) as (reader, _):
        return isinstance(reader, TextInput) and reader.ends_a_record(span)
