"""A job on files from start to finish: scan the input, write the result, and put it in place."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cardrank.columnar.batches import Batch
from cardrank.engine.driver import Part, accounts, parts, scan
from cardrank.engine.ledger import Job, Ledger
from cardrank.engine.store import Store
from cardrank.engine.threads import Threads
from cardrank.errors import UsageError, naming, option
from cardrank.operations.summaries import Summary
from cardrank.reading.sources import PathLike, Source, read_pieces
from cardrank.version import RESULT_FORMAT, VERSION
from cardrank.writing.signals import exiting_on_termination
from cardrank.writing.staging import Staging, misnamed

if TYPE_CHECKING:
    from distributed import Client

Progress = Callable[[str, int, float | None], None]
"""Hears of the stage ("reading" or "writing"), its rows so far and, if known, the share done."""
Drawing = tuple[Path, Callable[[Summary, Path], None]]
"""One more output, and what makes it from the summary."""
_CHUNKS_A_PART = 4
_ADVICE = f" ({option('rejects', 'bad.csv')} goes on past bad rows)"


class Setting(NamedTuple):
    """Where a job runs and writes."""

    output: Path | None = None
    rejects: Path | None = None
    threads: int | None = None
    scheduler: "str | Client | None" = None
    progress: Progress | None = None
    drawing: Drawing | None = None

    @classmethod
    def of(cls, output: PathLike | None, rejects: PathLike | None, *rest: Any) -> "Setting":
        if output is not None and Path(output).suffix.lower() not in (".parquet", ".csv"):
            raise UsageError(
                f"the output's name must end in .parquet or .csv, and {output} does not"
            )
        result, bad_rows = (None if name is None else Path(name) for name in (output, rejects))
        return cls(result, bad_rows, *rest)


def run_job(job: Job, sources: list[Source], setting: Setting) -> Summary:
    output, report = setting.output, setting.progress or (lambda *_: None)
    size = sum(source.size for source in sources) if all(each.stamp for each in sources) else 0

    def watch(total: Ledger) -> None:
        if output:
            job.budget.require_room(len(total.types.get("others", ())))
        report("reading", total.rows, total.size / size if size else None)

    with (
        exiting_on_termination(),
        Staging(
            [each.path for each in sources], {each.folder for each in sources if each.folder}
        ) as staging,
        ExitStack() as stack,
    ):
        drawn = setting.drawing and staging.output(setting.drawing[0])
        reject = _open_rejects(setting.rejects, staging, stack) if setting.rejects else None
        start = _on_threads if setting.scheduler is None else _on_cluster
        entries, store, write = start(job, sources, setting, staging, stack)
        total = scan(entries, job, store, reject, watch, _ADVICE)
        if output:
            written, rows = 0, sum(run.length for run in store.runs)
            for more in write(parts(total, job, store)):
                written += more
                report("writing", written, written / max(rows, 1))
        for source in sources:
            source.require_unchanged()
        notes = total.worded_notes(job) + misnamed(setting.rejects, "CSV")
        summary = job.operation.summary(total.tally, total.rejected, notes)
        if setting.drawing and drawn:
            with naming(setting.drawing[0]):
                setting.drawing[1](summary, drawn)
        return summary


Engine = tuple[Iterator[Ledger], Store, Callable[[Iterator[Part]], Iterator[int]]]
"""The accounts of the input, where its rows wait, and what writes them, counting as it goes."""


def _on_threads(
    job: Job, sources: list[Source], setting: Setting, staging: Staging, stack: ExitStack
) -> Engine:
    threads = stack.enter_context(Threads(setting.threads))
    staged = setting.output and staging.output(setting.output)

    def write(parts: Iterator[Part]) -> Iterator[int]:
        assert staged and setting.output
        writer = stack.enter_context(_result_writer(job, setting.output)(staged))
        for table in threads.map(Part.table, parts):
            writer.write(table)
            yield len(table)

    pieces = (piece for source in sources for piece in read_pieces(source, job.request))
    store = Store(job.operation, job.budget, threads, cache(staging.scratch))
    return accounts(pieces, job, threads), store, write


def _on_cluster(
    job: Job, sources: list[Source], setting: Setting, staging: Staging, stack: ExitStack
) -> Engine:
    output = setting.output
    if not all(source.stamp for source in sources):
        raise UsageError("a cluster reads files that its workers can see, not pipes")
    if output and output.suffix.lower() != ".parquet":
        raise UsageError("a cluster writes a folder of Parquet parts: end its name in .parquet")
    try:
        from cardrank.engine.cluster import shard_accounts, write_part
        from cardrank.engine.dask_workers import connected
    except ImportError as error:
        raise UsageError(f"a scheduler needs the extra cardrank[dask] ({error})") from None
    workers = stack.enter_context(connected(setting.scheduler, setting.threads))
    folder, scratch = (
        (staging.output(output, folder=True), staging.scratch(output))
        if output
        else (Path(), Path())
    )
    sizes: dict[Path, int | None] = {each.path: each.size for each in sources if each.path}
    workers.require_visible(sizes | ({scratch: None} if output else {}))

    def write(parts: Iterator[Part]) -> Iterator[int]:
        assert output
        each = partial(
            write_part, open_table=_result_writer(job, output), scratch=scratch, folder=folder
        )
        return workers.map(each, enumerate(parts))

    # The budget is each worker thread's own, and runs reach the client already spilled.
    memory, rows = job.budget.memory * workers.count, job.budget.chunk_rows * _CHUNKS_A_PART
    store = Store(
        job.operation,
        job.budget._replace(memory=memory, chunk_rows=rows),
        workers,
        lambda: scratch,
    )
    return shard_accounts(sources, job, workers, scratch), store, write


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
