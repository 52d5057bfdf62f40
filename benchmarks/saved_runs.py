"""A run's times as a pyperf suite, in memory and on disk."""

import os
import tempfile
from pathlib import Path

from harness import Timing
from pyperf import Benchmark, BenchmarkSuite, Run

MARK = "cardrank_machine"
"""Every saved run has this metadata, which tells it from other programs' pyperf files."""
PACKAGES = "cardrank_packages"
INPUT = "cardrank_input"


def suite(timings: dict[str, Timing], machine: str, file: str | None) -> BenchmarkSuite:
    hardware, packages = machine.splitlines()
    shared = {"unit": "second", MARK: hardware, PACKAGES: packages, INPUT: _described(file)}
    return BenchmarkSuite(
        [
            # pyperf's own metadata would be of this process, which only watches most jobs.
            Benchmark([Run(values, metadata={"name": name, **shared}, collect_metadata=False)])
            for name, timing in timings.items()
            for values in [timing.runs or [timing.seconds]]
        ]
    )


def load(path: Path) -> BenchmarkSuite:
    if not path.is_file():
        raise SystemExit(f"--compare: there is no file {path}. Make one with --save")
    if not (saved := _saved_run(path)):
        raise SystemExit(f"--compare: {path} is not a run that --save wrote, or is damaged")
    return saved


def require_room(path: Path) -> None:
    if os.path.lexists(path) and not _saved_run(path):
        raise SystemExit(f"--save: {path} is not an earlier saved run, so it will not be replaced")
    folder = path.resolve().parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise SystemExit(f"--save: {path.parent} is not a folder that can be written to")


def save(run: BenchmarkSuite, path: Path) -> None:
    """An earlier run stays whole until the new one is."""
    require_room(path)  # Again, as minutes may have passed.
    target = path.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, path.name)  # pyperf compresses if the name ends in .gz.
        run.dump(str(draft))
        draft.replace(target)


def _saved_run(path: Path) -> BenchmarkSuite | None:
    if not path.is_file():
        return None
    try:
        saved = BenchmarkSuite.load(str(path.absolute()))
    except Exception:  # pyperf checks little, so a foreign file can raise almost anything.
        return None
    is_ours = {MARK, PACKAGES, INPUT} <= saved.get_metadata().keys()
    return saved if is_ours and all(job.get_values() for job in saved) else None


def _described(file: str | None) -> str:
    if file is None:
        return "dealt hands"
    path = Path(file)
    name = repr(path.resolve().name)  # pyperf allows no line break in metadata.
    return f"{name} of {path.stat().st_size:,} bytes" if path.is_file() else name
