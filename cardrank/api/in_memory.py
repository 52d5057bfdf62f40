"""Run a job on a table that the caller has in memory, and turn its result into a DataFrame."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.columnar.ordering import is_ascending
from cardrank.engine.driver import first_pass
from cardrank.engine.executor import LocalExecutor
from cardrank.engine.job import Errors, Job
from cardrank.engine.origins import Origins, split_bad
from cardrank.engine.results import ResultChunk, second_pass
from cardrank.engine.threads import Threads
from cardrank.errors import BadRow, HandError, require_choice
from cardrank.layout.generations import free_names
from cardrank.layout.names import HISTORY_KEY, are_seats_of_histories
from cardrank.layout.requests import ColumnOptions
from cardrank.operations.operation import Operation
from cardrank.reading.discovery import Input
from cardrank.reading.pending import PendingBlock, blocks_of_reader, read_all_blocks
from cardrank.reading.tables.frames import FrameReader, Hands, reader_of_hands
from cardrank.reading.tables.parser import TableParser

_OFTEN_NULL = ("low_strength", "winner")
"""Integer columns that get a nullable type even where, by chance, no value is missing."""
_NULLABLE = {pa.int32(): pd.Int32Dtype(), pa.int64(): pd.Int64Dtype()}


class InMemoryJob:
    """A job whose rows all stay in memory. Making one runs its first pass."""

    def __init__(self, job: Job, blocks: Iterator[PendingBlock]) -> None:
        bad_rows: list[BadRow] = []

        def reject(bad: Origins) -> None:
            bad_rows.extend(bad.as_bad_rows())

        with Threads() as threads:
            executor = LocalExecutor(blocks, threads, job.budget)
            on_bad_rows = reject if job.errors == "reject" else None
            self.scan = first_pass(job, executor, on_bad_rows)
        self.scan.store.workers = Threads(1)  # The store outlives the pool of the first pass.
        if bad_rows:
            raise HandError.listing(bad_rows)
        warn(self.scan.notes())

    def rows(self) -> tuple[Batch, Batch | None]:
        """The good rows, and any bad ones that were kept."""
        every_row = self.scan.store.whole(self.scan.total.schema).gather()
        return split_bad(every_row)

    def table(self) -> pa.Table:
        """Run the second pass, and return the whole result."""
        _, chunks = second_pass(self.scan)
        with Threads() as threads:
            return pa.concat_tables(threads.map(ResultChunk.table, chunks))


def read_whole(job: Job, found: Input) -> pa.Table:
    """The result of a job on files, as one table."""
    warn(found.notes)
    in_memory = InMemoryJob(job, read_all_blocks(found.sources, job.request))
    if not in_memory.scan.total.rows and (failure := in_memory.scan.nothing_scored()):
        raise failure
    return in_memory.table()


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
        is_history = isinstance(hands, pd.DataFrame) and are_seats_of_histories(hands.columns)
        if is_history and operation.shape.seat_size and not columns.by:
            # A table of hand histories has a row for each seat, so its rows are grouped into deals.
            columns = columns._replace(by=HISTORY_KEY)
        # A HandError lists every bad row, so even to raise one, they are set aside until the end.
        job = Job(operation, columns, "coerce" if errors == "coerce" else "reject", keeps_rows)
        self._given, self.reader = reader_of_hands(hands, job.request)
        super().__init__(job, blocks_of_reader(self.reader))

    def frame(self, table: pa.Table, others: bool = True) -> pd.DataFrame:
        """A result as a DataFrame, with the caller's index and, if `others`, other columns."""
        given, reader = self._given, self.reader
        positions = table["row"].to_numpy() - 1  # Rows are numbered from 1.
        if not isinstance(reader, FrameReader):
            positions = reader.positions()[positions]
        is_reordered = len(positions) != len(given) or not is_ascending(positions)

        keeps_bad_rows = self.scan.job.errors == "coerce"
        columns = {
            name: _as_pandas(column, nullable=keeps_bad_rows or name.startswith(_OFTEN_NULL))
            for name, column in zip(table.column_names, table.columns, strict=True)
        }
        result = pd.DataFrame(columns, copy=False)
        if others and isinstance(reader, FrameReader) and reader.parser.carried:
            kept = _carried(given, reader.parser)
            kept = kept.take(positions) if is_reordered else kept
            renamed = kept.set_axis(free_names(list(kept.columns), table.column_names), axis=1)
            result = pd.concat([result, renamed.reset_index(drop=True)], axis=1)
        result.index = given.index.take(positions) if is_reordered else given.index.copy()
        return result


def _carried(given: pd.DataFrame, parser: TableParser) -> pd.DataFrame:
    """The caller's other columns. They keep their labels, unless they are an earlier result's."""
    carried = given.iloc[:, [columns[0] for columns in parser.carried.values()]]
    if not parser.roles.is_result:
        return carried
    carried = carried.set_axis(list(parser.carried), axis=1)
    for name, (_, *later) in parser.carried.items():
        for column in later:
            carried[name] = carried[name].where(carried[name].notna(), given.iloc[:, column].array)
    return carried


def _as_pandas(column: pa.ChunkedArray, nullable: bool) -> Any:
    """A column that pandas can write to, in which integers stay integers even among nulls.

    Memory that Arrow lends may be read-only, and is then copied.
    """
    if pa.types.is_integer(column.type) and not (nullable or column.null_count):
        return np.require(arrow.to_numpy(arrow.contiguous(column)), requirements="W")
    # As part of a table, strings stay in Arrow. Alone, they would pass through Python objects.
    table = pa.table([column], names=[""])
    return table.to_pandas(types_mapper=_NULLABLE.get)[""].copy()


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
