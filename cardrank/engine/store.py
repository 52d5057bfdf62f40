"""Holds rows within a memory budget, and gives them back in order, a chunk at a time."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.columnar.ordering import stable_order
from cardrank.engine.threads import Workers
from cardrank.errors import naming
from cardrank.layout.requests import BLOCK_BYTES
from cardrank.rules.cards import Ints

Keys = Callable[[Batch], Ints]
"""Gives the keys by which rows are ordered. Rows with equal keys stay together, as they came."""
_COPIES = 6  # A row in the making: read, joined, sorted, spelled out and encoded.
_FEWEST_CHUNKS = 16  # So that one is written while the next is built.
_MARKS_A_CHUNK = 256


class Budget(NamedTuple):
    """Half of `memory` holds runs. The other half is for the chunks being worked on."""

    memory: float = float("inf")
    block_bytes: int = BLOCK_BYTES
    least_chunk_bytes: int = 1 << 17
    chunk_rows: int = 1 << 18


class Run(NamedTuple):
    """Some rows in order, in memory or in a file."""

    batch: Batch
    """If they are in a file, this has their columns and no rows."""
    length: int
    size: int
    path: Path | None = None
    shift: tuple[int, int] = (0, 0)
    """What its row and line numbers lack."""

    @classmethod
    def of(cls, batch: Batch, keys: Keys) -> "Run":
        return cls(in_order(batch, keys), batch.length, batch.size)

    def shifted(self, rows: int, lines: int) -> "Run":
        return self._replace(shift=(self.shift[0] + rows, self.shift[1] + lines))

    def read(self, rows: slice = slice(None)) -> Batch:
        batch = (self.batch.unspilled(self.path) if self.path else self.batch).take(rows)
        shifts = zip(("row", "line"), self.shift, strict=True)
        return batch.adding(
            **{name: batch[name] + by for name, by in shifts if by and name in batch}
        )


class Chunk(NamedTuple):
    """Consecutive rows of the final order, as slices of runs."""

    slices: list[tuple[Run, slice]]
    keys: Keys
    types: dict[str, Any]

    @property
    def length(self) -> int:
        return sum(rows.stop - rows.start for _, rows in self.slices)

    def gather(self) -> Batch:
        parts = [run.read(rows) for run, rows in self.slices]
        return in_order(Batch.concatenate(parts, self.types), self.keys)


def in_order(batch: Batch, keys: Keys) -> Batch:
    found = keys(batch)
    return batch if (found[1:] >= found[:-1]).all() else batch.take(stable_order(found))


class Store:
    def __init__(
        self, keys: Keys, budget: Budget, workers: Workers, folder: Callable[[], Path]
    ) -> None:
        """`folder` is asked for only if there is something to spill."""
        self._keys, self._budget, self.workers, self._folder = keys, budget, workers, folder
        self.runs: list[Run] = []
        self._held = 0

    def add(self, runs: Iterable[Run]) -> None:
        for run in runs:
            self.runs.append(run)
            self._held += 0 if run.path else run.size
        if self._held > self._budget.memory / 2:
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
        chunks = [Chunk([], self._keys, types) for _ in range(len(cuts) + 1)]
        located = self.workers.map(partial(_locate, keys=self._keys, cuts=cuts), runs)
        for run, edges in zip(runs, located, strict=True):
            for at in np.flatnonzero(np.diff(edges)).tolist():
                chunks[at].slices.append((run, slice(*edges[at : at + 2].tolist())))
        return [chunk for chunk in chunks if chunk.slices]

    def _cuts(self, runs: Sequence[Run]) -> Ints:
        """Keys that part the rows into chunks of about the right size, judged from a sample."""
        budget, total = self._budget, sum(run.length for run in runs)
        most_bytes = budget.memory / 2 / (self.workers.count + 2) / _COPIES
        most_bytes = max(most_bytes, budget.least_chunk_bytes)
        most_rows = np.clip(total / _FEWEST_CHUNKS, budget.chunk_rows / 4, budget.chunk_rows)
        rooms = [min(most_rows, most_bytes * run.length / run.size) for run in runs]
        steps = [max(int(room / _MARKS_A_CHUNK), 1) for room in rooms]
        starts = np.random.default_rng(0).integers(steps).tolist()
        samples = [
            (run, slice(start, None, step))
            for run, start, step in zip(runs, starts, steps, strict=True)
        ]
        marks = list(self.workers.map(partial(_marks, keys=self._keys), samples))
        shares = np.repeat(np.divide(steps, rooms), list(map(len, marks)))
        order = np.argsort(keys := np.concatenate(marks))
        filled = np.cumsum(shares[order]).astype(np.int64)
        return keys[order][1:][filled[1:] > filled[:-1]]


def _marks(sample: tuple[Run, slice], keys: Keys) -> Ints:
    run, rows = sample
    return keys(run.read(rows))


def _locate(run: Run, keys: Keys, cuts: Ints) -> Ints:
    return np.concatenate([[0], np.searchsorted(keys(run.read()), cuts), [run.length]])


def _spilled(chunk: Chunk, folder: Path) -> Run:
    batch, path = chunk.gather(), folder / os.urandom(12).hex()  # A task may run twice.
    with naming(folder):
        batch.spill(path)
    return Run(batch.take(np.arange(0)), batch.length, batch.size, path)
