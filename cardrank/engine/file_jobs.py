"""A job on files from start to finish: scan the input, write the result, and put it in place."""

import json
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cardrank.engine.driver import Scan, first_pass
from cardrank.engine.executor import Executor, LocalExecutor
from cardrank.engine.job import Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.origins import Origins
from cardrank.engine.threads import Threads
from cardrank.errors import UsageError, naming, option
from cardrank.operations.summaries import Summary
from cardrank.reading.pending import read_all_blocks
from cardrank.reading.sources import PathLike, Source
from cardrank.version import RESULT_FORMAT, VERSION
from cardrank.writing.signals import exiting_on_termination
from cardrank.writing.staging import STANDARD_OUTPUT, Staging, misnamed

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

    @classmethod
    def of(
        cls,
        output: PathLike | None,
        rejects: PathLike | None,
        threads: int | None,
        scheduler: "str | Client | None",
        progress: Progress | None,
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
        return cls(_as_path(output), _as_path(rejects), threads, scheduler, progress)


def _as_path(name: PathLike | None) -> Path | None:
    if name is None:
        return None
    return STANDARD_OUTPUT if name == "-" else Path(name)


def execute_job(job: Job, sources: list[Source], options: RunOptions) -> Summary:
    """Run both passes. The outputs take their names only if all goes well."""
    progress = options.progress or (lambda *_: None)
    has_pipes = not all(source.stamp for source in sources)
    input_bytes = 0 if has_pipes else sum(source.size for source in sources)

    def watch(step: str, total: Ledger) -> None:
        job.budget.require_room(len(total.schema.other_columns))
        progress(step, total.rows, total.size / input_bytes if input_bytes else None)

    inputs = [source.path for source in sources]
    folders = frozenset().union(*{source.folders for source in sources})
    with exiting_on_termination(), Staging(inputs, folders) as staging, ExitStack() as stack:
        staged_plot = options.plot and staging.output(options.plot.name)
        reject = _open_rejects(options.rejects, staging, stack) if options.rejects else None
        executor = _start_executor(job, sources, options, staging, stack)
        is_folder = options.scheduler is not None
        staged = options.output and staging.output(options.output, folder=is_folder)

        scan = first_pass(job, executor, reject, watch, _ADVICE)
        if options.output and staged:
            _write_result(scan, executor, options.output, staged, progress)
        for source in sources:
            source.require_unchanged()

        summary = scan.summary(*misnamed(options.rejects, "CSV"))
        if options.plot and staged_plot:
            with naming(options.plot.name):
                options.plot.draw(summary, scan, staged_plot)
        return summary


def _start_executor(
    job: Job, sources: list[Source], options: RunOptions, staging: Staging, stack: ExitStack
) -> Executor:
    threads = stack.enter_context(Threads(options.threads))
    blocks = read_all_blocks(sources, job.request)
    local = LocalExecutor(blocks, threads, job.budget, cache(staging.scratch))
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
    sizes: dict[Path, int | None] = {each.path: each.size for each in sources if each.path}
    workers.require_visible(sizes | ({scratch: None} if scratch else {}))
    return ClusterExecutor(job, sources, local, workers, scratch)


def _write_result(
    scan: Scan, executor: Executor, name: Path, staged: Path, progress: Progress
) -> None:
    from cardrank.engine.results import second_pass
    from cardrank.writing.table_files import TableWriter

    layout, chunks = second_pass(scan)
    schema = layout.schema.with_metadata({"cardrank": _about(scan.job)})
    open_table = partial(TableWriter, name=name, schema=schema, kinds=layout.ours.kinds)
    written, rows = 0, sum(run.length for run in scan.store.runs)
    with closing(executor.write(chunks, open_table, staged)) as writing:
        for more in writing:
            written += more
            progress("writing", written, written / max(rows, 1))


def _about(job: Job) -> str:
    """What a stored result says of itself, as JSON."""
    rules = asdict(job.operation.shape.game)
    game = rules.pop("name")
    del rules["description"]
    about = {"format": RESULT_FORMAT, "version": VERSION, "game": game, "rules": rules}
    return json.dumps(about | job.operation.metadata())


def _open_rejects(name: Path, staging: Staging, stack: ExitStack) -> Callable[[Origins], None]:
    """Start the file of rejected rows, and return the function that adds to it."""
    import pyarrow as pa

    from cardrank.columnar.arrow import from_numpy
    from cardrank.writing.table_files import TableWriter

    schema = pa.schema({"file": "string", "line": "int64", "text": "string", "reason": "string"})
    writer = stack.enter_context(TableWriter(staging.output(name), name, schema))
    writer.write(pa.Table.from_batches([], schema))

    def reject(bad: Origins) -> None:
        columns = [bad.file, from_numpy(bad.line), bad.text, bad.reason]
        writer.write(pa.Table.from_arrays(columns, schema=schema))

    return reject
