"""Seeded inputs, timing in turn, and the rows of the report."""

import gc
import json
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import IO, Any, NamedTuple

HERE = Path(__file__).parent
MILLION = 1_000_000
SCRATCH = "cardrank-benchmarks-"
"""How the name of a run's temporary folder starts."""
Command = list[Any]
MISSING: set[str] = set()
"""The peers that were looked for and are not installed."""


class Failed(SystemExit):
    """A timed process failed. Unless this is caught, the run ends with that process's message."""


class Timing(NamedTuple):
    seconds: float
    answer: Any = None
    peak: float | None = None
    runs: tuple[float, ...] = ()
    """The seconds of each run, where `seconds` sums up several."""

    def scaled(self, factor: float) -> "Timing":
        """For a peer that was timed on a part of the rows."""
        return Timing(self.seconds * factor, self.answer, self.peak)


Job = Command | Callable[[], Timing]


class Row(NamedTuple):
    job: str
    ours: Timing
    against: str = ""
    theirs: Timing | None = None
    is_peer: bool = True
    """If not, `theirs` is a job of our own, whose time stands in another row."""


class Bench(NamedTuple):
    folder: Path
    rows: int
    """The size of the usual job. The others keep their proportion to it."""
    is_quick: bool

    def size(self, rows: int) -> int:
        """What stands for so many rows, where the usual job is a million."""
        return max(rows * self.rows // MILLION, 20)

    def dealt(self, game: str, rows: int, *flags: Any, suffix: str = ".txt") -> Path:
        path = self.folder / f"{'-'.join(map(str, (game, rows, *flags)))}{suffix}"
        if not path.exists():
            process([*deal(game, rows), *flags, "-o", path])
        return path

    def written(self, name: str, text: str) -> Path:
        (self.folder / name).write_bytes(text.encode())
        return self.folder / name

    def in_turn(self, *jobs: Job, runs: int = 9) -> list[Timing]:
        """Median time and peak of each job. Taking turns spreads the machine's noise evenly."""
        timings: list[list[Timing]] = [[] for _ in jobs]
        for _ in range(1 if self.is_quick else runs):
            for job, done in zip(jobs, timings, strict=True):
                timing = job() if callable(job) else process(job)
                done.append(timing._replace(answer=None) if done else timing)
        return list(map(_summed_up, timings))

    def against(
        self, needs: str, ours: Job, theirs: Job, runs: int
    ) -> tuple[Timing, Timing | None]:
        """Time our job, in turn with a peer's if the module that it needs is installed."""
        timings = self.in_turn(*([ours, theirs] if installed(needs) else [ours]), runs=runs)
        return timings[0], timings[1] if timings[1:] else None


def _summed_up(runs: list[Timing]) -> Timing:
    seconds, peak = (
        [run.seconds for run in runs],
        runs[0].peak and median(run.peak or 0 for run in runs),
    )
    return Timing(median(seconds), runs[0].answer, peak, tuple(seconds))


def installed(*modules: str) -> bool:
    missing = [module for module in modules if not find_spec(module)]
    MISSING.update(missing)
    return not missing


def count(rows: int) -> str:
    return f"{rows // MILLION:,}M" if rows and rows % MILLION == 0 else f"{rows:,}"


def cardrank(*arguments: Any) -> Command:
    return [sys.executable, "-m", "cardrank", *arguments]


def deal(game: str, rows: int) -> Command:
    return cardrank("deal", "--game", game, "--rows", str(rows), "--seed", "1")


def peer(name: str, *arguments: Any) -> Command:
    return [sys.executable, HERE / "peers" / f"{name}.py", *arguments]


def process(command: Command, stdin: IO[bytes] | None = None) -> Timing:
    """Time a whole process. Its answer is what it prints, as JSON."""
    for argument in command:  # Replacing a large file takes time, which is not the job's own.
        if isinstance(argument, Path) and _is_our_result(argument):
            argument.unlink(missing_ok=True)
    launcher = [sys.executable, "-S", HERE / "launch.py", *map(str, command)]
    done = subprocess.run(
        launcher, stdin=stdin, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode:
        raise Failed(done.stderr.strip() or f"the process ended with status {done.returncode}")
    *printed, measured = done.stdout.splitlines()
    seconds, peak = map(float, measured.split())
    try:
        return Timing(seconds, json.loads(printed[0]) if printed else None, peak)
    except json.JSONDecodeError:
        raise Failed(f"the process printed {printed[0][:80]!r}, which is no answer") from None


def _is_our_result(path: Path) -> bool:
    return path.stem.endswith("-result") and path.parent.name.startswith(SCRATCH)


def call(function: Callable[[], Any], calls: int = 1) -> Callable[[], Timing]:
    """Time a call in this process. One that is too short to time alone is the median of many."""

    def timed() -> Timing:
        gc.disable()  # As timeit does: it would slow the peers, who make many objects.
        each = []
        for _ in range(calls):
            start = time.perf_counter()
            answer = function()
            each.append(time.perf_counter() - start)
        gc.enable()
        return Timing(median(each), answer)

    return timed


def agree(first: Any, *others: Any) -> None:
    """Fractions may differ in their ninth digit, as the peers add them up in another order."""
    for other in others:
        if other != first and not (isinstance(first, float) and abs(other - first) <= 1e-9 * first):
            raise SystemExit(f"the answers differ: {str([first, *others])[:500]}")


def agree_in_summary(first: dict[str, Any], second: dict[str, Any]) -> None:
    """For the same rows from two inputs, whose summaries name different files."""
    agree(first | {"files": None}, second | {"files": None})
