"""Holds rows within a memory budget, and gives them back in order, a chunk at a time."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.ordering import group_edges
from cardrank.engine.threads import Workers
from cardrank.errors import InputError, naming, option
from cardrank.layout.requests import BLOCK_BYTES
from cardrank.rules.cards import Ints

_ROW_BITS = 40
_COPIES = 6  # A row in the making: read, joined, sorted, spelled out and encoded.
_FEWEST_CHUNKS = 16  # So that one is written while the next is built.
_MARKS_A_CHUNK = 256
_FREE_COLUMNS, _BYTES_A_COLUMN = 256, 250_000
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Ordering(Protocol):
    """The part of an `Operation` that a store needs."""

    @property
    def can_split_ties(self) -> bool: ...

    def position(self, batch: Batch) -> Ints: ...

    def sort(self, batch: Batch) -> Batch: ...


class ByColumn:
    """The `Ordering` of rows by one of their integer columns."""

    can_split_ties = False

    def __init__(self, name: str) -> None:
        self.name = name

    def position(self, batch: Batch) -> Ints:
        keys: Ints = batch[self.name]
        return keys

    def sort(self, batch: Batch) -> Batch:
        return batch.sorted_by(self.position(batch))


BY_BUCKET, BY_ROW = ByColumn("bucket"), ByColumn("row")


class Budget(NamedTuple):
    """A third of `memory` holds runs, and half is for the chunks being worked on."""

    memory: float = float("inf")
    block_bytes: int = BLOCK_BYTES
    least_chunk_bytes: int = 1 << 17
    chunk_rows: int = 1 << 17

    def require_room(self, columns: int) -> None:
        """Each column has a cost in every chunk, which would swamp the rows of small ones."""
        if columns > max(_FREE_COLUMNS, self.memory / _BYTES_A_COLUMN):
            enough = option("memory", f"{ceil(columns * _BYTES_A_COLUMN / 1e6)}MB")
            raise InputError(
                f"{columns:,} other columns are past the limit for this much memory: use {enough}"
            )


class Run(NamedTuple):
    """Some rows in order, in memory or in a file."""

    batch: Batch
    """If they are in a file, this has their columns and no rows."""
    length: int
    size: int
    path: Path | None = None
    shift: tuple[int, int] = (0, 0)
    """What its row and line numbers lack."""

    def shifted(self, rows: int, lines: int) -> "Run":
        return self._replace(shift=(self.shift[0] + rows, self.shift[1] + lines))

    def load(self) -> Batch:
        """Its rows, with their row and line numbers not yet shifted."""
        return self.batch.unspilled(self.path) if self.path else self.batch

    def read(self, rows: slice | Ints = slice(None), with_others: bool = True) -> Batch:
        batch = self.load()
        batch = (batch if with_others else batch.adding(others=None)).take(rows)
        shifts = {
            name: by for name, by in zip(("row", "line"), self.shift, strict=True) if name in batch
        }
        return batch.adding(**{name: batch[name] + np.int64(by) for name, by in shifts.items()})


class Chunk(NamedTuple):
    """Consecutive rows of the final order, as slices of runs."""

    slices: list[tuple[Run, slice]]
    ordering: Ordering
    types: dict[str, Any]

    @classmethod
    def of_nothing(cls, columns: Batch, ordering: Ordering, types: dict[str, Any]) -> "Chunk":
        return cls([(Run(columns, 0, 0), slice(0, 0))], ordering, types)

    @property
    def length(self) -> int:
        return sum(rows.stop - rows.start for _, rows in self.slices)

    def gather(self) -> Batch:
        batch = Batch.concatenate([run.load().take(rows) for run, rows in self.slices], self.types)
        lengths = [rows.stop - rows.start for _, rows in self.slices]
        shifts = np.array([run.shift for run, _ in self.slices], np.int64).T
        for name, by_slice in zip(("row", "line"), shifts, strict=True):
            if name in batch:
                batch[name] = batch[name] + by_slice.repeat(lengths)
        return self.ordering.sort(batch)


class Store:
    def __init__(
        self, ordering: Ordering, budget: Budget, workers: Workers, folder: Callable[[], Path]
    ) -> None:
        """`folder` is asked for only if there is something to spill."""
        self._ordering, self._budget, self.workers, self._folder = ordering, budget, workers, folder
        self.runs: list[Run] = []
        self._held = 0

    def add(self, runs: Iterable[Run]) -> None:
        for run in runs:
            self.runs.append(run)
            self._held += 0 if run.path else run.size
        if self._held > self._budget.memory / 3:
            self.spill()

    def spill(self) -> None:
        """Merge the runs in memory as they go to disk, so that few runs overlap."""
        held = [run for run in self.runs if not run.path]
        self.runs, self._held = [run for run in self.runs if run.path], 0
        # Runs whose other columns differ stay apart: only the end will tell what type holds both.
        for _, alike in groupby(held, lambda run: run.batch.types().get("others")):
            chunks = self._chunks(list(alike), {})
            self.runs += self.workers.map(partial(_spilled, folder=self._folder()), chunks)

    def chunks(self, types: dict[str, Any]) -> list[Chunk]:
        return self._chunks(self.runs, types)

    def _chunks(self, runs: Sequence[Run], types: dict[str, Any]) -> list[Chunk]:
        runs = [run for run in runs if run.length]
        if not runs:
            return []
        cuts = self._cuts(runs)
        chunks = [Chunk([], self._ordering, types) for _ in range(len(cuts) + 1)]
        located = self.workers.map(partial(_locate, ordering=self._ordering, cuts=cuts), runs)
        for run, edges in zip(runs, located, strict=True):
            for at in np.flatnonzero(np.diff(edges)).tolist():
                chunks[at].slices.append((run, slice(*edges[at : at + 2].tolist())))
        return [chunk for chunk in chunks if chunk.slices]

    def _cuts(self, runs: Sequence[Run]) -> Ints:
        """Keys that part the rows into chunks of about the right size, judged from a sample."""
        budget, total = self._budget, sum(run.length for run in runs)
        most_bytes = budget.memory / 2 / (self.workers.count + 2) / _COPIES
        most_bytes = max(most_bytes, budget.least_chunk_bytes)
        most_rows = np.clip(total / _FEWEST_CHUNKS, budget.chunk_rows / 2, budget.chunk_rows)
        rooms = [min(most_rows, most_bytes * run.length / run.size) for run in runs]
        steps = [max(int(room / _MARKS_A_CHUNK), 1) for room in rooms]
        # Each run is sampled from another start, or short runs would give only their least keys.
        starts = [int(at * _GOLDEN_RATIO % 1 * step) for at, step in enumerate(steps)]
        samples = [
            (run, slice(start, None, step))
            for run, start, step in zip(runs, starts, steps, strict=True)
        ]
        marks = list(self.workers.map(partial(_marks, ordering=self._ordering), samples))
        shares = np.repeat(np.divide(steps, rooms), list(map(len, marks)))
        order = np.argsort(keys := np.concatenate(marks))
        filled = np.cumsum(shares[order]).astype(np.int64)
        return keys[order][1:][filled[1:] > filled[:-1]]


def _marks(sample: tuple[Run, slice | Ints], ordering: Ordering) -> Ints:
    """Keys to cut by. With its row in each, one hand a billion times over is cut evenly too."""
    run, rows = sample
    batch = run.read(rows, with_others=False)
    keys = ordering.position(batch).astype(np.int64)
    return keys << _ROW_BITS | batch["row"] if ordering.can_split_ties else keys


def _locate(run: Run, ordering: Ordering, cuts: Ints) -> Ints:
    """How many of a run's rows come before each cut. A sample narrows down where to look."""
    step = max(run.length // (_MARKS_A_CHUNK * 4), 1)
    starts = np.searchsorted(_marks((run, slice(step - 1, None, step)), ordering), cuts) * step
    near = np.minimum(
        starts[group_edges(starts)[:-1], None] + np.arange(step), run.length - 1
    ).ravel()
    found = np.searchsorted(_marks((run, near), ordering), cuts)
    return np.concatenate([[0], np.append(near, run.length)[found], [run.length]])


def _spilled(chunk: Chunk, folder: Path) -> Run:
    batch, path = chunk.gather(), folder / os.urandom(12).hex()  # A task may run twice.
    with naming(folder):
        batch.spill(path)
    return Run(batch.take(np.arange(0)), batch.length, batch.size, path)
