"""A job on files from start to finish: scan the input, write the result, and put it in place."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BID, FILE, LINE
from cardrank.columnar.stored import REJECTS_COLUMNS, result_metadata
from cardrank.engine.driver import Scan, first_pass
from cardrank.engine.executor import Executor, ReadInput
from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.origins import REASON, TEXT
from cardrank.engine.store import Budget
from cardrank.engine.threads import Threads
from cardrank.errors import UsageError, naming, option
from cardrank.operations.summaries import Summary
from cardrank.reading.files.sources import Source
from cardrank.reading.listing.inputs import Input
from cardrank.storage.locations import Draft, Location
from cardrank.writing.staging import Staging, misnamed

if TYPE_CHECKING:
    from distributed import Client

Progress = Callable[[str, int, float | None], None]
"""Is given the name of a step, such as "reading", its rows so far and any known share done."""
_ADVICE = f" ({option('rejects', 'bad.csv')} goes on past bad rows)"


class Plot(NamedTuple):
    """A picture that is one of a job's outputs."""

    location: Location
    draw: Callable[[Summary, Scan, BinaryIO], None]
    """Writes it to a file, once the job is done."""


class RunOptions(NamedTuple):
    """Where a job runs, and what it writes."""

    output: Location | None = None
    rejects: Location | None = None
    threads: int | None = None
    scheduler: "str | Client | None" = None
    progress: Progress | None = None
    plot: Plot | None = None
    force: bool = False


def execute_job(job: Job, found: Input, options: RunOptions) -> Summary:
    """Run a job on the rows of some files."""
    if options.output and options.output.suffix == ".parquet" and options.scheduler is None:
        from cardrank.columnar.vocabularies import Vocabularies

        job = job._replace(vocabularies=Vocabularies())
    with FileRun(found, options, job.budget) as run:
        return run.execute(job, partial(run.executor.process_files, found.sources))


class FileRun:
    """The workers and the outputs of a job. The outputs take their names only if all goes well."""

    def __init__(
        self, found: Input, options: RunOptions, budget: Budget, header: Sequence[str] = ()
    ) -> None:
        """`header` is how the result starts, if its columns are not in `result_fields`."""
        self._found = found
        self._options = options
        self.progress: Progress = options.progress or (lambda *_: None)
        output, rejects, plot = options.output, options.rejects, options.plot
        with ExitStack() as stack:
            self._staging = staging = stack.enter_context(Staging(found, options.force))
            self._staged_plot = plot and staging.output(plot.location, "plot")
            self._reject = _open_rejects(rejects, staging, stack) if rejects else None
            is_folder = options.scheduler is not None
            self._staged_result = output and staging.output(output, "result", is_folder, header)
            self.executor = _start_executor(found.sources, options, budget, staging, stack)
            self._stack = stack.pop_all()

    def __enter__(self) -> "FileRun":
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def execute(self, job: Job, read: ReadInput) -> Summary:
        """Run both passes, and draw any plot."""
        output, sources = self._options.output, self._found.sources
        has_pipes = any(source.is_pipe for source in sources)
        input_bytes = 0 if has_pipes else sum(source.size for source in sources)

        def watch(step: str, total: Ledger) -> None:
            job.budget.require_few_enough_columns(total.schema.carried_columns)
            self.progress(step, total.rows, total.size / input_bytes if input_bytes else None)

        with self._found.staying_unchanged():
            scan = first_pass(job, self.executor, read, self._reject, watch, _ADVICE)
            failure = scan.too_many_bad_rows()
            if output and self._staged_result and not failure:
                if not scan.total.rows:
                    self._staging.require_no_rows_lost(output)
                _write_result(scan, self.executor, output, self._staged_result, self.progress)
        if failure:
            self._staging.discard(self._staged_result, self._staged_plot)
            self._stack.close()  # This commits the rejected rows, which say why the job failed.
            raise failure
        return self._summarise(scan)

    def _summarise(self, scan: Scan) -> Summary:
        options, found = self._options, self._found
        notes = [*found.notes, *misnamed(options.rejects, "CSV")]
        summary = scan.summary([source.name for source in found.sources], notes)
        if scan.job.operation.lists_rows and not options.output:
            from cardrank.engine.results import top_rows

            summary = replace(summary, top=top_rows(scan))
        if options.plot and self._staged_plot:
            with naming(options.plot.location), self._staged_plot.open() as file:
                options.plot.draw(summary, scan, file)
        return summary


def _start_executor(
    sources: list[Source], options: RunOptions, budget: Budget, staging: Staging, stack: ExitStack
) -> Executor:
    threads = stack.enter_context(Threads(options.threads))
    local = Executor(threads, budget, cache(staging.work_folder))
    if options.scheduler is None:
        return local

    output = options.output
    if any(source.is_pipe for source in sources):
        raise UsageError("a cluster reads files that its workers can see, not pipes")
    if output and output.suffix != ".parquet":
        raise UsageError("a cluster writes a folder of Parquet parts: end its name in .parquet")
    try:
        from cardrank.engine.cluster import ClusterExecutor
        from cardrank.engine.dask_workers import connected
    except ImportError as error:
        raise UsageError(f"a scheduler needs the extra cardrank[dask] ({error})") from None
    workers = stack.enter_context(connected(options.scheduler, options.threads))
    scratch = staging.work_folder(output) if output else None
    workers.require_visible(
        {each.location: each.status.size for each in sources if each.location}, scratch
    )
    return ClusterExecutor(local, workers, scratch)


def _write_result(
    scan: Scan, executor: Executor, location: Location, staged: Draft, progress: Progress
) -> None:
    from cardrank.engine.results import second_pass
    from cardrank.writing.table_files import TableWriter

    layout, chunks = second_pass(scan)
    operation = scan.job.operation
    about = operation.metadata()
    if scan.total.key_names:
        about |= {"by": list(map(layout.name_of, scan.total.key_names))}
    game = operation.game_played(scan.total.tally)
    schema = layout.stored_schema.with_metadata(result_metadata(game, about))
    kinds = layout.kinds | dict.fromkeys(_small_integers(scan, layout.ours.kinds), "int32")
    open_table = partial(TableWriter, name=location, schema=schema, kinds=kinds)
    written, rows = 0, sum(run.length for run in scan.store.runs)
    with closing(executor.write(chunks, open_table, staged)) as writing:
        for more in writing:
            written += more
            progress("writing", written, written / max(rows, 1))


def _small_integers(scan: Scan, names: Collection[str]) -> list[str]:
    """Those of a result's int64 columns whose values are known to be below SMALL_INTEGER."""
    from cardrank.writing.table_files import SMALL_INTEGER

    small = ["row", "rank"] if scan.total.rows < SMALL_INTEGER else []
    if "bid" in names and scan.total.schema.dtype(BID).itemsize <= 2:
        small.append("bid")
    return [name for name in small if name in names]


def _open_rejects(
    location: Location, staging: Staging, stack: ExitStack
) -> Callable[[Batch], None]:
    """Start the file of rejected rows, and return the function that adds to it."""
    import pyarrow as pa

    from cardrank.columnar.arrow import from_numpy
    from cardrank.writing.table_files import TableWriter

    schema = pa.schema(REJECTS_COLUMNS)
    staged = staging.output(location, "list of rejected rows")
    writer = stack.enter_context(TableWriter(staged.open(), location, schema))
    writer.write(pa.Table.from_batches([], schema))

    def reject(bad: Batch) -> None:
        columns = [bad[FILE], from_numpy(bad[LINE]), bad[TEXT], bad[REASON]]
        writer.write(pa.Table.from_arrays(columns, schema=schema))

    return reject
