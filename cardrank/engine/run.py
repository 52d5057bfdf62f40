"""A job from start to finish: scan the input, write the result, and put it in place."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from cardrank.engine.machine import Machine
from cardrank.engine.scan import Job, Ledger
from cardrank.engine.threads import Threads
from cardrank.errors import BadRow, HandError, UsageError
from cardrank.operations.summaries import Summary
from cardrank.reading.sources import Source
from cardrank.writing.signals import exiting_on_termination
from cardrank.writing.staging import Staging

if TYPE_CHECKING:
    from distributed import Client

    from cardrank.engine.cluster import Cluster

Progress = Callable[[str, int, float | None], None]
"""Hears of the stage ("reading" or "writing"), its rows so far and, if known, the share done."""


def run(
    job: Job,
    sources: list[Source],
    threads: int | None,
    scheduler: "str | Client | None",
    progress: Progress | None,
) -> Summary:
    report = progress or (lambda *_: None)
    with exiting_on_termination(), ExitStack() as stack:
        staging = stack.enter_context(Staging(source.path for source in sources))
        reject = _open_rejects(job.rejects, staging, stack) if job.rejects else None
        engine: Machine | Cluster
        if scheduler is None:
            engine = Machine(stack.enter_context(Threads(threads)), job, sources, staging)
        else:
            engine = _connect(scheduler, threads, job, sources, staging, stack)
        ledger = Ledger(job, engine.store)

        size = sum(source.size for source in sources) * all(source.stamp for source in sources)
        read = 0
        for scored in engine.scan():
            if bad_rows := ledger.enter(scored):
                if scored.fatal:
                    raise HandError.listing(bad_rows)
                if not reject:
                    raise HandError.listing(bad_rows, " (--rejects FILE goes on past bad rows)")
                reject(bad_rows)
            read += scored.size
            report("reading", ledger.rows, read / size if size else None)

        if job.output:
            written, total = 0, ledger.rows - ledger.rejected
            for rows in stack.enter_context(closing(engine.write(ledger))):
                written += rows
                report("writing", written, written / max(total, 1))
        for source in sources:
            source.require_unchanged()
        return ledger.summary()


def _open_rejects(name: Path, staging: Staging, stack: ExitStack) -> Callable[[list[BadRow]], None]:
    from cardrank.writing.rejects import rejects_table
    from cardrank.writing.table_files import TableWriter

    writer = stack.enter_context(TableWriter(staging.output(name), name.suffix))
    writer.write(rejects_table([]))
    return lambda bad_rows: writer.write(rejects_table(bad_rows))


def _connect(
    scheduler: "str | Client",
    threads: int | None,
    job: Job,
    sources: list[Source],
    staging: Staging,
    stack: ExitStack,
) -> "Cluster":
    if not all(source.stamp for source in sources):
        raise UsageError("a cluster reads files that its workers can see, not pipes")
    if job.output and job.output.suffix.lower() != ".parquet":
        raise UsageError("a cluster writes a folder of Parquet parts: end its name in .parquet")
    try:
        from cardrank.engine.cluster import Cluster
        from cardrank.engine.dask_workers import connected
    except ImportError as error:
        raise UsageError(f"a scheduler needs the extra cardrank[dask] ({error})") from None
    return Cluster(stack.enter_context(connected(scheduler, threads)), job, sources, staging)
