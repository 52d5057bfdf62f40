"""A job on files from start to finish: scan the input, write the result, and put it in place."""

import json
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cardrank.columnar.batches import Batch
from cardrank.engine.driver import parts, regrouped, scan
from cardrank.engine.ledger import Job, Ledger
from cardrank.engine.local import LocalExecutor
from cardrank.engine.threads import Threads
from cardrank.errors import UsageError, naming, option
from cardrank.operations.summaries import Summary
from cardrank.reading.sources import PathLike, Source
from cardrank.version import RESULT_FORMAT, VERSION
from cardrank.writing.signals import exiting_on_termination
from cardrank.writing.staging import STANDARD_OUTPUT, Staging, misnamed

if TYPE_CHECKING:
    from distributed import Client

    from cardrank.engine.cluster import Cluster

Progress = Callable[[str, int, float | None], None]
"""Hears of the stage ("reading", "grouping" or "writing"), its rows and any known share done."""
Drawing = tuple[Path, Callable[[Summary, Path], None]]
"""One more output, and what makes it from the summary."""
_ADVICE = f" ({option('rejects', 'bad.csv')} goes on past bad rows)"


class RunOptions(NamedTuple):
    """Where a job runs and writes."""

    output: Path | None = None
    rejects: Path | None = None
    threads: int | None = None
    scheduler: "str | Client | None" = None
    progress: Progress | None = None
    drawing: Drawing | None = None

    @classmethod
    def of(cls, output: PathLike | None, rejects: PathLike | None, *rest: Any) -> "RunOptions":
        if output == "-":
            return cls.of(None, rejects, *rest)._replace(output=STANDARD_OUTPUT)
        if output is not None and Path(output).suffix.lower() not in (".parquet", ".csv"):
            raise UsageError(
                f"the output's name must end in .parquet or .csv, and {output} does not"
            )
        result, bad_rows = (None if name is None else Path(name) for name in (output, rejects))
        return cls(result, bad_rows, *rest)


def run_job(job: Job, sources: list[Source], setting: RunOptions) -> Summary:
    output, report = setting.output, setting.progress or (lambda *_: None)
    size = sum(source.size for source in sources) if all(each.stamp for each in sources) else 0
    inputs, folders = (
        [each.path for each in sources],
        {each.folder for each in sources if each.folder},
    )

    def watch(stage: str, total: Ledger) -> None:
        job.budget.require_room(len(total.types.get("others", ())))
        report(stage, total.rows, total.size / size if size else None)

    with exiting_on_termination(), Staging(inputs, folders) as staging, ExitStack() as stack:
        drawn = setting.drawing and staging.output(setting.drawing[0])
        reject = _open_rejects(setting.rejects, staging, stack) if setting.rejects else None
        machine = LocalExecutor(
            job, stack.enter_context(Threads(setting.threads)), cache(staging.scratch)
        )
        place = (
            machine
            if setting.scheduler is None
            else _connect(machine, sources, setting, staging, stack)
        )
        staged = output and staging.output(output, folder=place is not machine)

        entries, store, stage = place.read(sources), place.store(job.operation), "reading"
        if job.named.by:
            entries, stage = regrouped(entries, job, place, partial(watch, stage)), "grouping"
        total = scan(entries, job, store, reject, partial(watch, stage), _ADVICE)
        if output and staged:
            written, rows = 0, sum(run.length for run in store.runs)
            writing = place.write(parts(total, job, store), _result_writer(job, output), staged)
            for more in stack.enter_context(closing(writing)):
                written += more
                report("writing", written, written / max(rows, 1))
        for source in sources:
            source.require_unchanged()
        notes = total.worded_notes(job) + misnamed(setting.rejects, "CSV")
        summary = replace(
            job.operation.summary(total.tally, total.rejected, notes), rows=total.rows
        )
        if setting.drawing and drawn:
            with naming(setting.drawing[0]):
                setting.drawing[1](summary, drawn)
        return summary


def _connect(
    machine: LocalExecutor,
    sources: list[Source],
    setting: RunOptions,
    staging: Staging,
    stack: ExitStack,
) -> "Cluster":
    output = setting.output
    if not all(source.stamp for source in sources):
        raise UsageError("a cluster reads files that its workers can see, not pipes")
    if output and output.suffix.lower() != ".parquet":
        raise UsageError("a cluster writes a folder of Parquet parts: end its name in .parquet")
    try:
        from cardrank.engine.cluster import Cluster
        from cardrank.engine.dask_workers import connected
    except ImportError as error:
        raise UsageError(f"a scheduler needs the extra cardrank[dask] ({error})") from None
    workers = stack.enter_context(connected(setting.scheduler, setting.threads))
    scratch = output and staging.scratch(output)
    sizes: dict[Path, int | None] = {each.path: each.size for each in sources if each.path}
    workers.require_visible(sizes | ({scratch: None} if scratch else {}))
    return Cluster(machine, workers, scratch)


def _result_writer(job: Job, name: Path) -> Callable[[Path], Any]:
    from cardrank.writing.table_files import TableWriter

    rules = asdict(job.operation.shape.game)
    about = {"format": RESULT_FORMAT, "version": VERSION, "game": rules.pop("name"), "rules": rules}
    del rules["description"]
    metadata = {"cardrank": json.dumps(about | job.operation.metadata)}
    kinds = {field.name: field.kind for field in job.operation.fields}
    return partial(TableWriter, name=name, kinds=kinds, metadata=metadata)


def _open_rejects(name: Path, staging: Staging, stack: ExitStack) -> Callable[[Batch], None]:
    import pyarrow as pa

    from cardrank.columnar.arrow import from_numpy
    from cardrank.writing.table_files import TableWriter

    schema = pa.schema({"file": "string", "line": "int64", "text": "string", "reason": "string"})
    writer = stack.enter_context(TableWriter(staging.output(name), name))
    writer.write(pa.Table.from_batches([], schema))
    return lambda bad: writer.write(
        pa.Table.from_arrays(
            [bad["file"], from_numpy(bad["line"]), bad["text"], bad["reason"]], schema=schema
        )
    )
