"""Seeded inputs, timing in turn, and the rows of the report."""

import gc
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import IO, Any, NamedTuple

HERE = Path(__file__).parent
MILLION = 1_000_000
Command = list[Any]


class Timing(NamedTuple):
    seconds: float
    answer: Any = None
    peak: float | None = None


class Row(NamedTuple):
    """A comparison. A target such as "≤ 0.8" bounds our share of the time; "≥ 4", our speed."""

    job: str
    ours: Timing
    against: str = ""
    theirs: Timing | None = None
    target: str = ""
    most_mib: int | None = None
    is_peer: bool = True

    @property
    def speed(self) -> float:
        assert self.theirs
        return self.theirs.seconds / self.ours.seconds

    @property
    def met(self) -> bool:
        if self.most_mib and self.ours.peak and self.ours.peak > self.most_mib:
            return False
        if not self.target or not self.theirs:
            return True
        sign, bound = self.target.split()[:2]
        if sign == "+":
            return self.ours.seconds - self.theirs.seconds <= float(bound)
        return self.speed >= (float(bound) if sign == "≥" else 1 / float(bound))


class Bench(NamedTuple):
    folder: Path
    quick: bool

    def rows(self, count: int) -> int:
        return max(count // 2000, 2000) if self.quick else count

    def dealt(self, game: str, rows: int, *flags: Any, suffix: str = ".txt") -> Path:
        path = self.folder / f"{'-'.join(map(str, (game, rows, *flags)))}{suffix}"
        if not path.exists():
            process([*deal(game, self.rows(rows)), *flags, "-o", path])
        return path

    def in_turn(self, *jobs: Command | Callable[[], Timing], runs: int = 9) -> list[Timing]:
        """Median time and peak of each job. Taking turns spreads the machine's noise evenly."""
        rounds = [
            [job() if callable(job) else process(job) for job in jobs]
            for _ in range(1 if self.quick else runs)
        ]
        return [
            Timing(
                median(run.seconds for run in runs),
                runs[0].answer,
                runs[0].peak and median(run.peak or 0 for run in runs),
            )
            for runs in zip(*rounds, strict=True)
        ]


def cardrank(*arguments: Any) -> Command:
    return [sys.executable, "-m", "cardrank", *arguments]


def deal(game: str, rows: int) -> Command:
    return cardrank("deal", "--game", game, "--rows", str(rows), "--seed", "1")


def peer(name: str, *arguments: Any) -> Command:
    return [sys.executable, HERE / "peers" / f"{name}.py", *arguments]


def process(command: Command, stdin: IO[bytes] | None = None) -> Timing:
    """Time a whole process. Its answer is what it prints, as JSON."""
    for argument in command:  # Replacing a large file takes time, which is not the job's own.
        if isinstance(argument, Path) and argument.stem.endswith("-result"):
            argument.unlink(missing_ok=True)
    launcher = [sys.executable, "-S", HERE / "launch.py", *map(str, command)]
    *printed, measured = subprocess.check_output(launcher, stdin=stdin, text=True).splitlines()
    seconds, peak = map(float, measured.split())
    return Timing(seconds, json.loads(printed[0]) if printed else None, peak)


def call(function: Callable[[], Any], scale: float = 1) -> Callable[[], Timing]:
    def timed() -> Timing:
        gc.disable()  # As timeit does: it would slow the peers, who make many objects.
        start = time.perf_counter()
        answer = function()
        seconds = time.perf_counter() - start
        gc.enable()
        return Timing(seconds * scale, answer)

    return timed


def agree(first: Any, *others: Any) -> None:
    if any(other != first for other in others):
        raise SystemExit(f"the answers differ: {str([first, *others])[:500]}")
