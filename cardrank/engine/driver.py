"""The first pass of every job, on files, DataFrames or a cluster: from blocks to one ledger."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from operator import call
from typing import TYPE_CHECKING, Any, NamedTuple

from cardrank.columnar.batches import Batch
from cardrank.engine.executor import Executor, ReadInput
from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.origins import as_bad_rows
from cardrank.engine.spool import Spool
from cardrank.engine.stages import Stage
from cardrank.engine.store import Store
from cardrank.errors import SHOWN_ROWS, BadRow, HandError, UsageError, counted, option, worded_notes
from cardrank.operations.summaries import Summary

if TYPE_CHECKING:
    from cardrank.operations.totals import Leaderboard

_SHARE_FOR_TOTALS = 1 / 8  # Of the memory budget. The store and its chunks take most of the rest.


class Scan(NamedTuple):
    """What the first pass leaves for the summary and for the second pass."""

    job: Job
    """The job as it ran. If it has a key, its operation is the grouped one."""
    total: Ledger
    store: Store
    first_bad_rows: list[BadRow]
    leaderboard: "Leaderboard | None"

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
        summary = replace(summary, rejected=total.rejected, rows=total.rows, files=counts)
        return replace(summary, notes=notes, leaderboard=self.leaderboard)

    def too_many_bad_rows(self) -> HandError | None:
        """The error of a job that went on past its bad rows, if they are more than it allows."""
        total, limit = self.total, self.job.max_rejects
        if limit is None or total.rejected <= limit.most_of(total.rows):
            return self.nothing_scored()
        advice = (
            f"\n{counted(total.rejected, 'bad row')} in {total.rows:,} "
            f"is more than {option('max_rejects', limit.given)} allows"
        )
        return HandError.listing(self.first_bad_rows, advice)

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
    if job.column_options.by:
        from cardrank.engine.grouping import regrouped
        from cardrank.operations.grouped import grouped

        job = job._replace(operation=grouped(job.operation))
        stage, step = Stage(job), "grouping"
        ledgers = regrouped(stage, executor, read, lambda total: watch("reading", total))
    elif job.column_options.totals and not job.operation.has_totals:
        needs = f"hand histories, or a seat in each row and the deal's key in {option('by')}"
        raise UsageError(f"{option('totals')} of deals needs {needs}")
    else:
        stage, step = Stage(job), "reading"
        ledgers = read(stage)

    store = executor.store(job.operation)
    first_bad_rows: list[BadRow] = []
    with closing(Spool[Any](job.budget.memory * _SHARE_FOR_TOTALS)) as for_totals:
        for total in stage.running_total(ledgers, store):
            if total.fatal:
                raise HandError.listing(as_bad_rows(total.bad[-1]))
            if total.bad and job.errors == "raise":
                raise HandError.listing(as_bad_rows(total.bad[0]), advice)
            for bad in total.bad:
                if wanted := SHOWN_ROWS - len(first_bad_rows):
                    first_bad_rows += as_bad_rows(bad.take(slice(wanted)))
                if reject:
                    reject(bad)
            for each in total.for_totals:
                for_totals.append(each, each.nbytes)
            total.bad, total.for_totals = [], []
            watch(step, total)
        leaderboard = _leaderboard(job, total, for_totals, executor)
    stage.trim(store, total, exactly=True)
    return Scan(job, total, store, first_bad_rows, leaderboard)


def _leaderboard(
    job: Job, total: Ledger, kept: Spool[Any], executor: Executor
) -> "Leaderboard | None":
    if not job.column_options.totals:
        return None
    from cardrank.operations.totals import Leaderboard, combined

    subtotals = executor.threads.map(call, job.operation.subtotals(total.tally, iter(kept)))
    names = total.total_names or job.column_options.total_names
    return Leaderboard(combined(subtotals), names, job.operation.pot)
