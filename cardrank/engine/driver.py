"""The first pass of every job, on files, DataFrames or a cluster: from blocks to one ledger."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cardrank.columnar.batches import Batch
from cardrank.engine.executor import Executor, ReadInput
from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.origins import as_bad_rows
from cardrank.engine.stages import Stage
from cardrank.engine.store import Store
from cardrank.errors import SHOWN_ROWS, BadRow, HandError, worded_notes
from cardrank.operations.summaries import Summary


class Scan(NamedTuple):
    """What the first pass leaves for the summary and for the second pass."""

    job: Job
    """The job as it ran. If it has a key, its operation is the grouped one."""
    total: Ledger
    store: Store
    first_bad_rows: list[BadRow]

    def notes(self) -> tuple[str, ...]:
        return worded_notes(self.total.notes, self.job.wording)

    def summary(self, files: Sequence[str] = (), more_notes: Sequence[str] = ()) -> Summary:
        total = self.total
        counts = [
            {
                "file": file,
                "rows": total.rows_by_file[file],
                "rejected": total.rejected_by_file[file],
            }
            for file in files
        ]
        summary = self.job.operation.summary(total.tally)
        notes = (*more_notes, *self.notes())
        return replace(summary, rejected=total.rejected, notes=notes, rows=total.rows, files=counts)

    def nothing_scored(self) -> HandError | None:
        """The error of a job that read rows and could score none. An empty input is no error."""
        total = self.total
        if total.rejected == total.rows > 0:
            advice = f"\nevery row of {total.rows:,} is bad, so nothing was scored"
            return HandError.listing(self.first_bad_rows, advice)
        return None


def first_pass(
    job: Job,
    executor: Executor,
    read: ReadInput,
    reject: Callable[[Batch], None] | None = None,
    watch: Callable[[str, Ledger], None] = lambda *_: None,
    advice: str = "",
) -> Scan:
    """Read and evaluate the whole input, and apply the job's policy for bad rows.

    `reject` is given the bad rows that do not stop the job. `watch` is given the name of the step
    and the running total, after each block. `advice` is added to an error about bad rows.
    """
    step = "reading"
    if job.column_options.by:
        from cardrank.engine.grouping import regrouped
        from cardrank.operations.grouped import grouped

        job = job._replace(operation=grouped(job.operation))
        stage, step = Stage(job), "grouping"
        ledgers = regrouped(stage, executor, read, lambda total: watch("reading", total))
    else:
        ledgers = read(stage := Stage(job))

    store = executor.store(job.operation)
    first_bad_rows: list[BadRow] = []
    for total in stage.running_total(ledgers, store):
        if total.fatal:
            raise HandError.listing(as_bad_rows(total.bad[-1]))
        if total.bad and job.errors == "raise":
            raise HandError.listing(as_bad_rows(total.bad[0]), advice)
        if total.bad and not first_bad_rows:
            first_bad_rows = as_bad_rows(total.bad[0].take(slice(SHOWN_ROWS)))
        if reject:
            for bad in total.bad:
                reject(bad)
        total.bad = []
        watch(step, total)
    stage.trim(store, total, exactly=True)
    return Scan(job, total, store, first_bad_rows)
