"""The blocks of a job: what its readers give, less the rows that its operation has no use for."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from cardrank.engine.job import Job
from cardrank.operations.operation import Operation
from cardrank.reading.blocks import Block
from cardrank.reading.pending import PendingBlock, read_all_blocks
from cardrank.reading.seen import Seen
from cardrank.reading.sources import Source


def job_blocks(
    job: Job, sources: Sequence[Source], seen: Seen | None = None
) -> Iterator[PendingBlock]:
    blocks = read_all_blocks(sources, job.request, seen)
    if not job.comes_in_groups:
        return blocks
    from cardrank.operations.grouped import grouped

    operation = grouped(job.operation)
    return (each._replace(read=partial(_selected, operation, each)) for each in blocks)


def _selected(operation: Operation[Any], pending: PendingBlock) -> Block:
    block = pending.read()
    if block.fatal:
        return block
    rows, batch, faults, notes, of_other_games = operation.select(block.batch, block.faults)
    return block.selecting(rows, batch, faults)._replace(
        notes=block.notes | notes, of_other_games=block.of_other_games + of_other_games
    )
