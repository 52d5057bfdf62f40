"""The first pass of every job, on files, DataFrames or a cluster: from blocks to one ledger."""

from collections.abc import Callable

from cardrank.engine.executor import Executor
from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.origins import Origins
from cardrank.engine.scan import Scan
from cardrank.engine.stages import Stage
from cardrank.errors import SHOWN_ROWS, BadRow, HandError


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
    if job.column_options.has_key or job.comes_in_groups:
        from cardrank.operations.grouped import grouped

        job = job._replace(operation=grouped(job.operation))
    stage = Stage(job)
    if job.column_options.has_key:
        from cardrank.engine.grouping import regrouped

        step = "grouping"
        ledgers = regrouped(stage, executor, lambda total: watch("reading", total))
    else:
        ledgers = executor.read(stage)

    store = executor.store(job.operation)
    first_bad_rows: list[BadRow] = []
    for total in stage.running_total(ledgers, store):
        if total.fatal:
            raise HandError.listing(total.bad[-1].as_bad_rows())
        if total.bad and job.errors == "raise":
            raise HandError.listing(total.bad[0].as_bad_rows(), advice)
        if total.bad and not first_bad_rows:
            first_bad_rows = Origins(*(each[:SHOWN_ROWS] for each in total.bad[0])).as_bad_rows()
        if reject:
            for bad in total.bad:
                reject(bad)
        total.bad = []
        watch(step, total)
    stage.trim(store, total, exactly=True)
    return Scan(job, total, store, first_bad_rows)
