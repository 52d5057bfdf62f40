"""The first pass of every job, on files, DataFrames or a cluster: from blocks to one ledger."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from cardrank.engine.executor import Executor
from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.origins import Origins
from cardrank.engine.stages import Stage
from cardrank.engine.store import Store
from cardrank.errors import UNCOUNTED, HandError, worded_notes
from cardrank.operations.summaries import Summary


class Scan(NamedTuple):
    """What the first pass leaves for the summary and for the second pass."""

    job: Job
    """The job as it ran. If its rows came in groups, its operation is the grouped one."""
    total: Ledger
    store: Store

    def notes(self) -> tuple[str, ...]:
        notes = dict(self.total.notes)
        if self.total.rejected == self.total.rows > 0 and self.job.errors == "reject":
            notes["every row is bad, so nothing was scored"] = UNCOUNTED
        return worded_notes(notes, self.job.wording)

    def summary(self, *more_notes: str) -> Summary:
        total = self.total
        summary = self.job.operation.summary(total.tally, total.rejected, self.notes() + more_notes)
        return replace(summary, rows=total.rows)


def first_pass(
    job: Job,
    executor: Executor,
    reject: Callable[[Origins], None] | None = None,
    watch: Callable[[str, Ledger], None] = lambda *_: None,
    advice: str = "",
) -> Scan:
    """Read and evaluate the whole input, and apply the job's policy for bad rows.

    `reject` is given the bad rows that do not stop the job. `watch` is given the name of the step
    and the running total, after each block. `advice` is added to an error about bad rows.
    """
    step = "reading"
    if job.column_options.by or executor.has_histories():
        from cardrank.engine.grouping import HistoryStage, regrouped
        from cardrank.operations.grouped import grouped

        job = job._replace(operation=grouped(job.operation))
        if job.column_options.by:
            stage, step = Stage(job), "grouping"
            ledgers = regrouped(stage, executor, lambda total: watch("reading", total))
        else:
            stage = HistoryStage(job)
            ledgers = executor.read(stage)
    else:
        stage = Stage(job)
        ledgers = executor.read(stage)

    store = executor.store(job.operation)
    for total in stage.running_total(ledgers, store):
        if total.fatal:
            raise HandError.listing(total.bad[-1].as_bad_rows())
        if total.bad and job.errors == "raise":
            raise HandError.listing(total.bad[0].as_bad_rows(), advice)
        if reject:
            for bad in total.bad:
                reject(bad)
        total.bad = []
        watch(step, total)
    return Scan(job, total, store)
