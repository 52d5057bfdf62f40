"""Holds runs within a memory budget, and cuts them into chunks of the final order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

import numpy as np

from cardrank.engine.runs import Rows, Run, Spilled, concatenate
from cardrank.operations.ranking import sort_strengths
from cardrank.rules.cards import Ints

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T")
R = TypeVar("R")
_COPIES = 6  # A row in the making: read, joined, sorted, spelled out and encoded.
_FEWEST_BYTES = 1 << 17
_FEWEST_CHUNKS = 16  # So that one is written while the next is built.
MOST_ROWS = 1 << 18


class Workers(Protocol):
    """Threads, or a cluster."""

    count: int

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]: ...


class Chunk(NamedTuple):
    """Consecutive rows of the output, as slices of runs, earliest run first."""

    slices: list[tuple[Run, slice]]
    by_rank: bool

    @property
    def length(self) -> int:
        return sum(rows.stop - rows.start for _, rows in self.slices)

    @property
    def size(self) -> float:
        return sum(run.size * (rows.stop - rows.start) / run.length for run, rows in self.slices)

    def gather(self, others: "pa.Schema | None") -> Rows:
        rows = concatenate([run.read(rows) for run, rows in self.slices], others)
        if not self.by_rank or len(self.slices) == 1:
            return rows
        return rows.reordered(*sort_strengths(rows.read_strengths()))


class Store:
    """Half of the budget holds runs. The other half is for the chunks being worked on."""

    def __init__(
        self, by_rank: bool, memory: int, workers: Workers, spill_folder: Callable[[], Path]
    ) -> None:
        self._by_rank, self._memory, self._workers = by_rank, memory, workers
        self._spill_folder = spill_folder
        self.runs: list[Run] = []
        self._spilled = 0
        self._held_size = 0

    def add(self, runs: Iterable[Run]) -> None:
        for run in runs:
            self.runs.append(run)
            self._held_size += run.size if isinstance(run, Rows) else 0
        if self._held_size > self._memory // 2:
            self.spill()

    def spill(self) -> None:
        """Merge the runs in memory as they go to disk, so that few runs overlap in rank."""
        held, self.runs = self.runs[self._spilled :], self.runs[: self._spilled]
        spill = partial(_spill, folder=self._spill_folder())
        # Runs whose other columns differ stay apart: only the end will tell what type holds both.
        for _, group in groupby(held, lambda run: run.schema):
            runs = list(group)
            counts = _count_strengths(runs) if self._by_rank else np.empty(0, np.int64)
            self.runs += self._workers.map(spill, self._chunks(runs, counts, MOST_ROWS))
        self._spilled, self._held_size = len(self.runs), 0

    def chunks(self, counts: Ints, most_rows: int) -> list[Chunk]:
        """`counts` is by strength, for all the rows."""
        return self._chunks(self.runs, counts, most_rows)

    def _chunks(self, runs: Sequence[Run], counts: Ints, most_rows: int) -> list[Chunk]:
        total = sum(run.length for run in runs)
        if not total:
            return []
        most_bytes = max(self._memory / 2 / (self._workers.count + 2) / _COPIES, _FEWEST_BYTES)
        affordable = most_bytes * total / sum(run.size for run in runs)
        overlapping = max(total / _FEWEST_CHUNKS, most_rows / 4)
        starts = np.arange(0, total, max(int(min(affordable, overlapping, most_rows)), 1))
        while True:  # Wide rows may gather in a few chunks, which are then cut again.
            chunks = self._cut(runs, starts, counts)
            halves = [
                start + chunk.length // 2
                for start, chunk in zip(starts, chunks, strict=True)
                if chunk.size > 2 * most_bytes and chunk.length > 1
            ]
            if not halves:
                return chunks
            starts = np.sort(np.append(starts, halves))

    def _cut(self, runs: Sequence[Run], starts: Ints, counts: Ints) -> list[Chunk]:
        chunks = [Chunk([], self._by_rank) for _ in starts]
        cut = self._cuts_by_rank(runs, starts, counts) if self._by_rank else _cuts(runs, starts)
        for run, cuts in zip(runs, cut, strict=True):
            edges = np.append(cuts, run.length)
            for at in np.flatnonzero(np.diff(edges)).tolist():
                chunks[at].slices.append((run, slice(*edges[at : at + 2].tolist())))
        return chunks

    def _cuts_by_rank(self, runs: Sequence[Run], starts: Ints, counts: Ints) -> Iterator[Ints]:
        """For each run, how many of its rows rank before each start.

        A start may fall among equal rows. Those before it come from the earliest runs, so one
        hand a billion times over is cut as evenly as any other input.
        """
        no_stronger = np.cumsum(counts)
        strengths = np.searchsorted(no_stronger, starts, side="right")
        equal_before = starts - (no_stronger - counts)[strengths]
        for weaker, equal in self._workers.map(partial(_locate, strengths=strengths), runs):
            taken = np.minimum(equal_before, equal)
            equal_before -= taken
            yield weaker + taken


def _cuts(runs: Sequence[Run], starts: Ints) -> Iterator[Ints]:
    """For each run, how many of its rows come before each start in input order."""
    first = 0
    for run in runs:
        yield np.clip(starts - first, 0, run.length)
        first += run.length


def _locate(run: Run, strengths: Ints) -> tuple[Ints, Ints]:
    """How many of a run's rows are weaker than each strength, and how many equal it."""
    ascending, wanted = run.read_strengths(), strengths.astype(np.int32)
    weaker = np.searchsorted(ascending, wanted)
    return weaker, np.searchsorted(ascending, wanted, side="right") - weaker


def _count_strengths(sorted_runs: Sequence[Run]) -> Ints:
    strengths = [run.read_strengths() for run in sorted_runs if run.length]
    counts = np.zeros(max((each[-1] for each in strengths), default=0) + 1, np.int64)
    for each in strengths:
        np.add.at(counts, each, 1)
    return counts


def _spill(chunk: Chunk, folder: Path) -> Spilled:
    return Spilled.write(chunk.gather(chunk.slices[0][0].schema), folder)
