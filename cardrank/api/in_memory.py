"""Run a job on a table that the caller has in memory, and turn its result into a DataFrame."""

import re
import sys
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, lru_cache, partial
from operator import call
from typing import Any, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from cardrank.api.history_input import for_saved_seats
from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.columnar.blocks import PendingBlock
from cardrank.columnar.ordering import is_ascending
from cardrank.engine.driver import first_pass
from cardrank.engine.executor import Executor
from cardrank.engine.job import Errors, Job
from cardrank.engine.ledger import Ledger
from cardrank.engine.origins import as_bad_rows, split_bad
from cardrank.engine.result_columns import carried_names
from cardrank.engine.results import second_pass
from cardrank.engine.stages import Stage
from cardrank.engine.store import Budget
from cardrank.engine.threads import Threads
from cardrank.errors import SHOWN_ROWS, BadRow, HandError, option, require_choice
from cardrank.layout.requests import ColumnOptions
from cardrank.operations.operation import Operation
from cardrank.reading.in_memory.frames import FrameReader, Hands, reader_of_hands
from cardrank.reading.listing.inputs import Input
from cardrank.reading.pending import blocks_of_reader
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.cards import FACES
from cardrank.rules.choosing import GameLike, find_game

Read = Callable[[Executor, Stage], Iterator[Ledger]]
_OFTEN_NULL = ("low_strength", "winner")
"""Integer columns that get a nullable type even where, by chance, no value is missing."""
_TEXT_TYPE = pd.api.types.pandas_dtype("str")  # Before pandas 3, text is Python objects.
_FEWEST_ROWS_FOR_THREADS = 10_000
_NULLABLE: dict[pa.DataType, Any] = {pa.int32(): pd.Int32Dtype(), pa.int64(): pd.Int64Dtype()}


class InMemoryJob:
    """A job whose rows all stay in memory. Making one runs its first pass."""

    def __init__(self, job: Job, read: Read, is_small: bool = False) -> None:
        """`read` gives the input to an executor. A job that `is_small` uses only one thread."""
        self._thread_count = 1 if is_small else None
        bad_rows: list[BadRow] = []

        def reject(bad: Batch) -> None:
            bad_rows.extend(as_bad_rows(bad))

        with Threads(self._thread_count) as threads:
            executor = Executor(threads, job.budget)
            on_bad_rows = reject if job.errors == "reject" else None
            self.scan = first_pass(job, executor, partial(read, executor), on_bad_rows)
        self.scan.store.workers = Threads(1)  # The store outlives the pool of the first pass.
        if bad_rows:
            raise HandError.listing(bad_rows, _advice_on_the_game(job, bad_rows))
        warn(self.scan.notes())

    def rows(self) -> tuple[Batch, Batch | None]:
        """The good rows, and any bad ones that were kept."""
        every_row = self.scan.store.whole(self.scan.total.schema).gather()
        return split_bad(every_row)

    def table(self) -> pa.Table:
        """Run the second pass, and return the whole result."""
        _, chunks = second_pass(self.scan)
        with Threads(self._thread_count) as threads:
            return pa.concat_tables(threads.map(call, chunks))


def _advice_on_the_game(job: Job, bad_rows: list[BadRow]) -> str:
    """`evaluate` plays poker by default, and may well have been given Camel Cards."""
    game = job.operation.shape.game
    faces_alone = re.compile(rf"(?i)(?<!\w)[{FACES}]{{5}}(?!\w)")
    if game.suited and all(faces_alone.search(bad.text) for bad in bad_rows[:SHOWN_ROWS]):
        camel = option("game", "camel")
        return f"\nThe cards of {game.name} have suits. For Camel Cards, use {camel}"
    return ""


def read_whole(job: Job, found: Input) -> pa.Table:
    """The result of a job on files, as one table."""
    warn(found.notes)
    with found.advising_to_exclude(), found.staying_unchanged():
        read = InMemoryJob(
            job, lambda executor, stage: executor.process_files(found.sources, stage)
        )
    return read.table()


def read_histories(
    job_for: Callable[[str | None], Job],
    found: Input,
    game: GameLike | None,
    errors: Errors,
    is_about_money: bool,
) -> pa.Table:
    """The result of a job on hand histories, as one table."""
    from cardrank.histories.jobs import Question, replayed

    warn(found.notes)
    named = None if game is None else find_game(game).name
    question = Question(job_for, named, is_about_money, errors == "raise", Budget())
    with (
        found.advising_to_exclude(),
        found.staying_unchanged(),
        replayed(question, found.sources) as prepared,
    ):
        return InMemoryJob(prepared.job, prepared.read).table()


def warn(notes: Iterable[str]) -> None:
    """Give notes as warnings, which point at the caller's line and not at one of cardrank's."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("cardrank."):
        frame = frame.f_back
        level += 1
    for note in notes:
        warnings.warn(note, stacklevel=level)


class DataFrameJob(InMemoryJob):
    """A job on a caller's hands, whose result keeps their index and their other columns."""

    def __init__(
        self,
        hands: Hands,
        operation: Operation[Any],
        columns: ColumnOptions,
        errors: Errors,
        keeps_rows: bool = True,
    ) -> None:
        require_choice("errors", errors, get_args(Errors))
        # A HandError lists every bad row, so even to raise one, they are set aside until the end.
        job = Job(operation, columns, "coerce" if errors == "coerce" else "reject", keeps_rows)
        if isinstance(hands, pd.DataFrame):
            job = for_saved_seats(job, hands.columns) or job
        self._given, self.reader = reader_of_hands(hands, job.request)
        is_small = len(self._given) < _FEWEST_ROWS_FOR_THREADS and not operation.is_expensive
        blocks = map(PendingBlock, blocks_of_reader(self.reader))
        super().__init__(
            job, lambda executor, stage: executor.process_blocks(blocks, stage), is_small
        )

    def frame(self, table: pa.Table, is_bare: bool = False) -> pd.DataFrame:
        """A result on the caller's index. A bare one has neither `row` nor their other columns."""
        given, reader = self._given, self.reader
        positions = table["row"].to_numpy() - 1  # Rows are numbered from 1.
        if not isinstance(reader, FrameReader):
            positions = reader.positions()[positions]
        is_reordered = len(positions) != len(given) or not is_ascending(positions)

        keeps_bad_rows = self.scan.job.errors == "coerce"
        columns = {
            name: _as_pandas(column, nullable=keeps_bad_rows or name.startswith(_OFTEN_NULL))
            for name, column in zip(table.column_names, table.columns, strict=True)
            if name != "row" or not is_bare
        }
        names: list[Hashable] = list(columns)
        arrays = list(columns.values())
        if not is_bare and isinstance(reader, FrameReader):
            earlier, others = (
                _carried(given, reader.parser, each) for each in reader.parser.carried
            )
            earlier_labels, labels = ([label for label, _ in each] for each in (earlier, others))
            names += carried_names(earlier_labels, labels, table.column_names)
            arrays += [values.take(positions) for _, values in earlier + others]
        index = given.index.take(positions) if is_reordered else given.index.copy()
        return _frame_of(arrays, names, index)


def _frame_of(arrays: list[Any], names: list[Hashable], index: "pd.Index[Any]") -> pd.DataFrame:
    """A DataFrame whose columns are these arrays, of exactly their types, under any labels."""
    columns = {
        at: pd.Series(array, index, object) if array.dtype == object else array
        for at, array in enumerate(arrays)
    }
    frame = pd.DataFrame(columns, index, copy=False)
    frame.columns = _labels(*names).copy()
    return frame


@lru_cache(64, typed=True)
def _labels(*names: Hashable) -> "pd.Index[Any]":
    return pd.Index(names, tupleize_cols=False)


def _carried(
    given: pd.DataFrame, parser: TableParser, columns: dict[str, list[int]]
) -> list[tuple[Hashable, Any]]:
    """Some of the caller's columns. They keep their labels, unless those have been changed."""
    carried = []
    for name, (first, *later) in columns.items():
        values = given.iloc[:, first]
        for column in later:
            values = values.where(values.notna(), given.iloc[:, column].array)
        is_numpy = isinstance(values.dtype, np.dtype)
        (renamed,) = parser.request.column_options.renamed([str(values.name)])
        is_changed = renamed != str(values.name) or (
            parser.roles.is_result and isinstance(values.name, str)
        )
        label = name if is_changed else values.name
        carried.append((label, values.to_numpy() if is_numpy else values.array))
    return carried


def _as_pandas(column: pa.ChunkedArray, nullable: bool) -> Any:
    """A column that pandas can write to, in which integers stay integers even among nulls.

    Memory that Arrow lends may be read-only, and is then copied.
    """
    if pa.types.is_integer(column.type) and not (nullable or column.null_count):
        return np.require(arrow.to_numpy(arrow.contiguous(column)), requirements="W")
    if pa.types.is_dictionary(column.type):
        labelled = arrow.contiguous(column)
        codes = np.where(arrow.is_valid(labelled), arrow.to_numpy(labelled.indices), np.int8(-1))
        dtype = _ordered_categories(*labelled.dictionary.to_pylist())
        return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
    if pa.types.is_floating(column.type):
        return np.require(column.to_numpy(), requirements="W")
    if column.type in _NULLABLE:
        return _NULLABLE[column.type].__from_arrow__(column).copy()
    if isinstance(_TEXT_TYPE, pd.StringDtype):
        return _TEXT_TYPE.__from_arrow__(column)  # type: ignore[attr-defined]
    return column.to_numpy()


@cache
def _ordered_categories(*labels: str) -> pd.CategoricalDtype:
    """pandas takes longer to check these than a small job takes to run."""
    return pd.CategoricalDtype(list(labels), ordered=True)


def with_exact_integers(table: pa.Table) -> pd.DataFrame:
    """A table as a DataFrame. Integers among nulls get a nullable type, as floats would round."""
    frame: pd.DataFrame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_integer(column.type) and column.null_count:
            # Arrow's int64 is pandas's nullable Int64, and its uint8 is UInt8.
            type_name = str(column.type).replace("uint", "UInt").replace("int", "Int")
            nullable_type = pd.api.types.pandas_dtype(type_name)
            frame[name] = column.to_pandas(types_mapper={column.type: nullable_type}.get)
    return frame
