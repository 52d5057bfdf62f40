"""A job on a Dask cluster. Workers read, spill and write; the client adds up their ledgers."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cardrank.engine.driver import Part, accounts, already_read, cut_by_cost, running_total
from cardrank.engine.ledger import Job, Ledger
from cardrank.engine.store import Store
from cardrank.engine.threads import Threads, Workers
from cardrank.layout.requests import Request
from cardrank.reading.sources import Piece, Source, open_source, read_pieces
from cardrank.writing.staging import PART_NAME
from cardrank.writing.table_files import TableWriter

MOST_SHARD_BLOCKS = 40


class Shard(NamedTuple):
    """One task's share of a file: an extent of bytes or of row groups, or all of it."""

    source: Source
    extent: range | None
    opens_file: bool
    size: int


def shard_accounts(
    sources: list[Source], job: Job, workers: Workers, scratch: Path
) -> Iterator[Ledger]:
    request = job.request
    if job.operation.is_dear:
        pieces = (piece for source in sources for piece in read_pieces(source, request))
        return piece_accounts(pieces, job, workers, scratch)
    fair_share = sum(source.size for source in sources) // (4 * workers.count)
    size = min(max(fair_share, request.block_bytes), MOST_SHARD_BLOCKS * request.block_bytes)
    shards = [shard for source in sources for shard in _shards(source, request, size, workers)]
    return workers.map(partial(_account_for_shard, job=job, scratch=scratch), shards)


def piece_accounts(
    pieces: Iterator[Piece], job: Job, workers: Workers, scratch: Path
) -> Iterator[Ledger]:
    """Read on the client, where that is little beside the work that the rows will take."""
    sent = (
        each._replace(read=partial(already_read, each.read().detached()))
        for each in cut_by_cost(pieces, job)
    )
    return workers.map(partial(_account_for_piece, job=job, scratch=scratch), sent)


def _account_for_piece(piece: Piece, job: Job, scratch: Path) -> Ledger:
    return _spilled_account(iter([piece]), job, scratch)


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


def _account_for_shard(shard: Shard, job: Job, scratch: Path) -> Ledger:
    pieces = read_pieces(shard.source, job.request, shard.extent, shard.opens_file)
    return replace(_spilled_account(pieces, job, scratch), size=shard.size)


def _spilled_account(pieces: Iterator[Piece], job: Job, scratch: Path) -> Ledger:
    """Do for some pieces what the threads do for a whole input, and spill all of their rows."""
    alone = Threads(1)
    store = Store(job.operation, job.budget, alone, lambda: scratch)
    for total in running_total(accounts(pieces, job, alone), job, store):
        if total.fatal or (total.bad and job.errors == "raise"):
            return total
    store.spill()
    return replace(total, runs=store.runs)


def write_part(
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
