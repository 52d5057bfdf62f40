"""A job on files from start to finish: scan the input, write the result, and put it in place."""

from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BID, FILE, LINE
from cardrank.columnar.stored import REJECTS_COLUMNS, result_metadata
from cardrank.engine.driver import Scan, first_pass
from cardrank.engine.executor import Executor
from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.origins import REASON, TEXT
from cardrank.engine.threads import Threads
from cardrank.errors import UsageError, naming, option
from cardrank.operations.summaries import Summary
from cardrank.reading.files.sources import Source
from cardrank.reading.listing.inputs import Input, PathLike
from cardrank.reading.pending import read_all_blocks
from cardrank.writing.descriptors import STANDARD_OUTPUT
from cardrank.writing.staging import Staging, misnamed

if TYPE_CHECKING:
    from distributed import Client

Progress = Callable[[str, int, float | None], None]
"""Is told the step ("reading", "grouping" or "writing"), its rows and any known share done."""
_ADVICE = f" ({option('rejects', 'bad.csv')} goes on past bad rows)"


class Plot(NamedTuple):
    """A picture that is one of a job's outputs."""

    name: Path
    draw: Callable[[Summary, Scan, Path], None]
    """Writes it to a path, once the job is done."""
    needs_rows: bool = False


class RunOptions(NamedTuple):
    """Where a job runs, and what it writes."""

    output: Path | None = None
    rejects: Path | None = None
    threads: int | None = None
    scheduler: "str | Client | None" = None
    progress: Progress | None = None
    plot: Plot | None = None
    adds_origin: bool = False
    lists_rows: bool = False
    """Whether the summary is to hold the result's rows, which are then the top few."""

    @classmethod
    def of(
        cls,
        output: PathLike | None,
        rejects: PathLike | None,
        threads: int | None,
        scheduler: "str | Client | None",
        progress: Progress | None,
        origin: bool = False,
        top: int | None = None,
    ) -> "RunOptions":
        """Check the names that a user gave. `-` is standard output."""
        if output == rejects == "-":
            raise UsageError("standard output takes the result or the rejected rows, but not both")
        if (
            output is not None
            and output != "-"
            and Path(output).suffix.lower() not in (".parquet", ".csv")
        ):
            raise UsageError(
                f"the output's name must end in .parquet or .csv, and {output} does not"
            )
        paths = _as_path(output), _as_path(rejects)
        lists_rows = top is not None and output is None
        return cls(*paths, threads, scheduler, progress, adds_origin=origin, lists_rows=lists_rows)


def _as_path(name: PathLike | None) -> Path | None:
    if name is None:
        return None
    return STANDARD_OUTPUT if name == "-" else Path(name)


def execute_job(job: Job, found: Input, options: RunOptions) -> Summary:
    """Run both passes. The outputs take their names only if all goes well."""
    sources = found.sources
    progress = options.progress or (lambda *_: None)
    has_pipes = not all(source.stamp for source in sources)
    input_bytes = 0 if has_pipes else sum(source.size for source in sources)

    def watch(step: str, total: Ledger) -> None:
        job.budget.require_room(len(total.schema.other_columns))
        progress(step, total.rows, total.size / input_bytes if input_bytes else None)

    with Staging(found.files, found.folders) as staging, ExitStack() as stack:
        staged_plot = options.plot and staging.output(options.plot.name)
        reject = _open_rejects(options.rejects, staging, stack) if options.rejects else None
        executor = _start_executor(job, sources, options, staging, stack)
        is_folder = options.scheduler is not None
        staged = options.output and staging.output(options.output, "result", is_folder)

        scan = first_pass(job, executor, reject, watch, _ADVICE)
        failure = scan.nothing_scored()
        if options.output and staged and not failure:
            _write_result(scan, executor, options.output, staged, progress)
        for source in sources:
            source.require_unchanged()
        if not failure:
            notes = [*found.notes, *misnamed(options.rejects, "CSV")]
            summary = scan.summary([source.name for source in sources], notes)
            if options.lists_rows:
                from cardrank.engine.results import top_rows

                summary = replace(summary, top=top_rows(scan))
            if options.plot and staged_plot:
                with naming(options.plot.name):
                    options.plot.draw(summary, scan, staged_plot)
            return summary
        staging.discard(staged, staged_plot)  # The rejected rows are kept, as they say why.
    raise failure


def _start_executor(
    job: Job, sources: list[Source], options: RunOptions, staging: Staging, stack: ExitStack
) -> Executor:
    threads = stack.enter_context(Threads(options.threads))
    blocks = read_all_blocks(sources, job.request)
    local = Executor(blocks, threads, job.budget, cache(staging.scratch))
    if options.scheduler is None:
        return local

    output = options.output
    if not all(source.stamp for source in sources):
        raise UsageError("a cluster reads files that its workers can see, not pipes")
    if output and output.suffix.lower() != ".parquet":
        raise UsageError("a cluster writes a folder of Parquet parts: end its name in .parquet")
    try:
        from cardrank.engine.cluster import ClusterExecutor
        from cardrank.engine.dask_workers import connected
    except ImportError as error:
        raise UsageError(f"a scheduler needs the extra cardrank[dask] ({error})") from None
    workers = stack.enter_context(connected(options.scheduler, options.threads))
    scratch = output and staging.scratch(output)
    sizes: dict[Path, int | None] = {
        Path(each.path): each.stamp[0] for each in sources if each.path and each.stamp
    }
    workers.require_visible(sizes | ({scratch: None} if scratch else {}))
    return ClusterExecutor(local, sources, workers, scratch)


def _write_result(
    scan: Scan, executor: Executor, name: Path, staged: Path, progress: Progress
) -> None:
    from cardrank.engine.results import second_pass
    from cardrank.writing.table_files import TableWriter

    layout, chunks = second_pass(scan)
    operation = scan.job.operation
    schema = layout.schema.with_metadata(
        result_metadata(operation.game_played(scan.total.tally), operation.metadata())
    )
    kinds = layout.kinds | dict.fromkeys(_small_integers(scan, layout.ours.kinds), "int32")
    open_table = partial(TableWriter, name=name, schema=schema, kinds=kinds)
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


def _open_rejects(name: Path, staging: Staging, stack: ExitStack) -> Callable[[Batch], None]:
    """Start the file of rejected rows, and return the function that adds to it."""
    import pyarrow as pa

    from cardrank.columnar.arrow import from_numpy
    from cardrank.writing.table_files import TableWriter

    schema = pa.schema(REJECTS_COLUMNS)
    staged = staging.output(name, "list of rejected rows")
    writer = stack.enter_context(TableWriter(staged, name, schema))
    writer.write(pa.Table.from_batches([], schema))

    def reject(bad: Batch) -> None:
        columns = [bad[FILE], from_numpy(bad[LINE]), bad[TEXT], bad[REASON]]
        writer.write(pa.Table.from_arrays(columns, schema=schema))

    return reject
