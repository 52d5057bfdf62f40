"""An external sort: it holds rows within a memory budget, and gives them back in order.

Rows arrive as sorted runs. To read them back, keys are chosen that cut every run into slices, and
the slices between two such keys make one chunk, which can be gathered and sorted on its own.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from cardrank.columnar.batches import Batch, Ordering
from cardrank.columnar.columns import CARRIED, CODES, LINE, ROW
from cardrank.columnar.ordering import group_edges
from cardrank.columnar.schema import Schema, concatenate
from cardrank.engine.threads import Workers
from cardrank.errors import InputError, naming, option
from cardrank.layout.requests import BLOCK_BYTES
from cardrank.rules.cards import Ints
from cardrank.storage.locations import WorkFolder

_ROW_BITS = 40  # Enough for any row number.
_COPIES = 6  # About how many copies of a row exist between its run and the written file.
_FEWEST_CHUNKS = 16  # So that one is written while the next is built.
_SAMPLES_PER_CHUNK = 256
_COLUMNS_ALWAYS_ALLOWED = 256
_BYTES_PER_COLUMN = 250_000
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Budget(NamedTuple):
    """The sizes that a job works in. A third of `memory` holds runs, and half is for chunks."""

    memory: float = float("inf")
    block_bytes: int = BLOCK_BYTES
    least_chunk_bytes: int = 1 << 17
    chunk_rows: int = 1 << 17

    def require_few_enough_columns(self, columns: int) -> None:
        """Refuse too many *other* columns, which are those that pass from the input to the result.

        Each costs memory in every chunk, however few rows the chunk has.
        """
        if columns > max(_COLUMNS_ALWAYS_ALLOWED, self.memory / _BYTES_PER_COLUMN):
            enough = option("memory", f"{ceil(columns * _BYTES_PER_COLUMN / 1e6)}MB")
            raise InputError(
                f"{columns:,} other columns are past the limit for this much memory: use {enough}"
            )


class SpillFile(NamedTuple):
    """Rows in a file, in pieces that can be read one by one."""

    folder: WorkFolder
    name: str
    piece_rows: int
    edges: list[int]
    """The position at which each piece starts, and then the size of the file."""


class SortedRun(NamedTuple):
    """Some rows in order, in memory or spilled to a file."""

    batch: Batch
    """The rows or, if they are in a file, an empty batch with their columns."""
    length: int
    nbytes: int
    file: SpillFile | None = None
    row_offset: int = 0
    """What to add to its row numbers, to make them count from the start of the input."""
    line_offset: int = 0
    """The same for line numbers. Rows carry those only if they may be shown."""

    def shifted(self, rows: int, lines: int) -> "SortedRun":
        return self._replace(
            row_offset=self.row_offset + rows, line_offset=self.line_offset + lines
        )

    def load(self, rows: slice | None = None) -> Batch:
        """Its rows, or some consecutive ones, with the offsets not yet added."""
        rows = rows or slice(0, self.length)
        if not self.file:
            return self.batch.take(rows)
        folder, name, piece_rows, all_edges = self.file
        first = rows.start // piece_rows
        edges = all_edges[first : ceil(rows.stop / piece_rows) + 1]
        data = memoryview(folder.read(name, range(edges[0], edges[-1])))
        spans = pairwise(edge - edges[0] for edge in edges)
        pieces = [self.batch.unspilled(data[start:stop]) for start, stop in spans]
        batch = pieces[0] if len(pieces) == 1 else concatenate(pieces)
        return batch.take(slice(rows.start - first * piece_rows, rows.stop - first * piece_rows))


class Chunk(NamedTuple):
    """Consecutive rows of the final order, as slices of runs."""

    slices: list[tuple[SortedRun, slice]]
    ordering: Ordering
    schema: Schema

    @property
    def length(self) -> int:
        return sum(rows.stop - rows.start for _, rows in self.slices)

    def gather(self) -> Batch:
        """Its rows in order, with the full schema, and numbered from the start of the input."""
        batch = self.schema.concatenate([run.load(rows) for run, rows in self.slices])
        lengths = np.array([rows.stop - rows.start for _, rows in self.slices], np.intp)
        row_offsets = np.array([run.row_offset for run, _ in self.slices], np.int64)
        batch[ROW] = batch[ROW] + row_offsets.repeat(lengths)
        if self.schema.has(LINE):
            line_offsets = np.array([run.line_offset for run, _ in self.slices], np.int64)
            batch[LINE] = batch[LINE] + line_offsets.repeat(lengths)
        return self.ordering.sort(batch)


class Store:
    """Takes sorted runs, spills them to disk past the budget, and gives all rows back as chunks."""

    def __init__(
        self, ordering: Ordering, budget: Budget, workers: Workers, folder: Callable[[], WorkFolder]
    ) -> None:
        """`folder` is asked for only if there is something to spill."""
        self._ordering = ordering
        self._budget = budget
        self._folder = folder
        self._bytes_in_memory = 0
        self.workers = workers
        self.runs: list[SortedRun] = []

    def add(self, runs: Iterable[SortedRun]) -> None:
        for run in runs:
            self.runs.append(run)
            self._bytes_in_memory += 0 if run.file else run.nbytes
        if self._bytes_in_memory > self._budget.memory / 3:
            self.spill()

    def keep_last(self, count: int, ordering: Ordering) -> None:
        """Drop all rows but the last `count` in some order, in which no two keys may be equal."""
        runs = [run for run in self.runs if run.length]
        keys_by_run = [_keys((run, slice(None)), ordering) for run in runs]
        lowest_kept = np.partition(np.concatenate(keys_by_run), -count)[-count]
        self.runs, self._bytes_in_memory = [], 0
        for run, keys in zip(runs, keys_by_run, strict=True):
            kept = np.flatnonzero(keys >= lowest_kept)
            if len(kept) == run.length:
                self.add([run])
            elif len(kept):
                rows = run.load().take(kept)
                self.add(
                    [run._replace(batch=rows, length=len(kept), nbytes=rows.nbytes, file=None)]
                )

    def spill(self) -> None:
        """Merge the runs in memory as they go to disk, so that few runs overlap."""
        in_memory = [run for run in self.runs if run.length and not run.file]
        self.runs = [run for run in self.runs if run.file]
        self._bytes_in_memory = 0
        # Runs with different schemas stay apart, as their common schema is not known until the end.
        for _, alike in groupby(in_memory, lambda run: Schema.of(run.batch).carried_types):
            runs = list(alike)
            chunks = self._chunks(runs, Schema.of(*(run.batch for run in runs)))
            self.runs += self.workers.map(partial(_spilled, folder=self._folder()), chunks)

    def chunks(self, schema: Schema) -> list[Chunk]:
        """All rows, in chunks that fit the budget. With no rows, there is one empty chunk."""
        runs = [run for run in self.runs if run.length]
        if sum(run.nbytes for run in runs) < self._budget.least_chunk_bytes:
            return [Chunk([(run, slice(0, run.length)) for run in runs], self._ordering, schema)]
        return self._chunks(runs, schema)

    def whole(self, schema: Schema) -> Chunk:
        """All rows as one chunk, whatever the budget."""
        return Chunk([(run, slice(0, run.length)) for run in self.runs], self._ordering, schema)

    def _chunks(self, runs: Sequence[SortedRun], schema: Schema) -> list[Chunk]:
        cuts = self._cuts(runs)
        chunks = [Chunk([], self._ordering, schema) for _ in range(len(cuts) + 1)]
        located = self.workers.map(partial(_locate, ordering=self._ordering, cuts=cuts), runs)
        for run, edges in zip(runs, located, strict=True):
            for at in np.flatnonzero(np.diff(edges)).tolist():
                chunks[at].slices.append((run, slice(*edges[at : at + 2].tolist())))
        return [chunk for chunk in chunks if chunk.slices]

    def _cuts(self, runs: Sequence[SortedRun]) -> Ints:
        """Keys that cut the rows into chunks of about the right size, judged from a sample."""
        rows_in_a_chunk = self._rows_in_a_chunk(runs)
        steps = [max(int(rows / _SAMPLES_PER_CHUNK), 1) for rows in rows_in_a_chunk]
        # Each run is sampled from another start, or short runs would give only their least keys.
        starts = [int(at * _GOLDEN_RATIO % 1 * step) for at, step in enumerate(steps)]
        samples = [
            (run, slice(start, None, step))
            for run, start, step in zip(runs, starts, steps, strict=True)
        ]
        keys_by_run = list(self.workers.map(partial(_keys, ordering=self._ordering), samples))

        # A sampled key stands for `step` rows, and so for that share of a chunk.
        shares = np.repeat(np.divide(steps, rows_in_a_chunk), list(map(len, keys_by_run)))
        keys = np.concatenate(keys_by_run)
        order = np.argsort(keys)
        chunks_filled = np.cumsum(shares[order]).astype(np.int64)
        starts_a_chunk = chunks_filled[1:] > chunks_filled[:-1]
        return keys[order][1:][starts_a_chunk]

    def _rows_in_a_chunk(self, runs: Sequence[SortedRun]) -> list[float]:
        """For each run, how many rows of its width would fill a chunk."""
        budget = self._budget
        chunks_in_hand = self.workers.count + 2
        most_bytes = max(budget.memory / 2 / chunks_in_hand / _COPIES, budget.least_chunk_bytes)
        even_share = sum(run.length for run in runs) / _FEWEST_CHUNKS
        most_rows = np.clip(even_share, budget.chunk_rows / 2, budget.chunk_rows)
        return [min(most_rows, most_bytes * run.length / run.nbytes) for run in runs]


def _keys(sample: tuple[SortedRun, slice | Ints], ordering: Ordering) -> Ints:
    """The keys to cut by, for some rows of a run.

    Where ties may be split, the row number is a key's low bits. All keys then differ, so an input
    that repeats one hand a billion times is cut as evenly as any other.
    """
    run, rows = sample
    batch = run.load().without(*CARRIED, CODES).take(rows)
    batch[ROW] = batch[ROW] + np.int64(run.row_offset)
    keys = ordering.position(batch).astype(np.int64)
    return keys << _ROW_BITS | batch[ROW] if ordering.can_split_ties else keys


def _locate(run: SortedRun, ordering: Ordering, cuts: Ints) -> Ints:
    """The edges of a run's slices: 0, the number of its rows before each cut, and its length.

    A sample narrows down where to look, so that most of a spilled run stays unread.
    """
    run = run._replace(batch=run.load(), file=None)
    step = max(run.length // (_SAMPLES_PER_CHUNK * 4), 1)
    sampled_keys = _keys((run, slice(step - 1, None, step)), ordering)
    # Each cut lies in a window of `step` rows, which ends at the first sampled key not below it.
    window_starts = np.searchsorted(sampled_keys, cuts) * step
    distinct_starts = window_starts[group_edges(window_starts)[:-1]]
    # The rows of all those windows are still in order, so one search finds every cut among them.
    window_rows = np.minimum(distinct_starts[:, None] + np.arange(step), run.length - 1).ravel()
    found = np.searchsorted(_keys((run, window_rows), ordering), cuts)
    inner_edges = np.append(window_rows, run.length)[found]  # A cut may lie past the last row.
    return np.concatenate([[0], inner_edges, [run.length]])


def _spilled(chunk: Chunk, folder: WorkFolder) -> SortedRun:
    batch = chunk.gather()
    name = os.urandom(12).hex()  # The name is new each time, as a task may run twice.
    piece_rows = ceil(batch.length / max(batch.nbytes / folder.piece_bytes, 1))
    edges = [0]
    with naming(folder), folder.create(name) as file:
        for start in range(0, batch.length, piece_rows):
            batch.take(slice(start, start + piece_rows)).spill(file)
            edges.append(file.tell())
    spilled = SpillFile(folder, name, piece_rows, edges)
    return SortedRun(batch.take(np.arange(0)), batch.length, batch.nbytes, spilled)
