"""The second pass: from stored rows to Arrow tables, the same for a file as for a DataFrame."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import CARRIED, CODES, EARLIER, FILE, LINE, OTHERS, ROW
from cardrank.columnar.schema import Schema
from cardrank.engine.driver import Scan
from cardrank.engine.job import Job
from cardrank.engine.origins import as_bad_rows, split_bad
from cardrank.engine.result_columns import ResultColumns, carried_names
from cardrank.engine.store import Chunk
from cardrank.operations.operation import Finisher, Operation, Values


class ResultLayout:
    """The one schema of a job's result, settled when all rows have been read.

    It has the operation's columns, then `error` if bad rows are kept, then `file` and `line` if
    those were asked for, and then the input's other columns.
    """

    def __init__(self, job: Job, schema: Schema, tally: Any) -> None:
        operation = job.operation
        self._keeps_bad_rows = job.errors == "coerce"
        self.ours = ResultColumns(
            operation.fields(schema),
            operation.shape.game,
            seats=operation.seats(tally),
            all_nullable=self._keeps_bad_rows,
        )
        fields = list(self.ours.schema)
        if self._keeps_bad_rows:
            fields.append(pa.field("error", pa.string()))
        self._adds_origin = job.adds_origin
        if self._adds_origin:
            fields += [pa.field("file", pa.string(), False), pa.field("line", pa.int64(), False)]
        earlier, others = schema.fields_of(EARLIER), schema.fields_of(OTHERS)
        earlier_names, other_names, taken = (
            [each.name for each in these] for these in (earlier, others, fields)
        )
        names = list(map(str, carried_names(earlier_names, other_names, taken)))
        carried = list(zip(names, [*earlier, *others], strict=True))
        decoders = job.vocabularies.decoders(others) if job.vocabularies else {}
        # Values without codes go straight to the final type, as one in between may not hold them.
        mixed = {at: each.type for at, each in decoders.items() if not each.has_only_codes}
        self.schema_of_rows = schema.with_field_types(OTHERS, mixed)
        self._decoders = {len(earlier) + at: decoder for at, decoder in decoders.items()}
        self.stored_schema = pa.schema(
            [*fields, *(pa.field(name, each.type) for name, each in carried)]
        )
        self.schema = self.stored_schema
        """That of the tables. It differs where plain text comes as a dictionary array."""
        for at, decoder in self._decoders.items():
            place, field = len(fields) + at, pa.field(names[at], decoder.stored_type)
            self.schema = self.schema.set(place, field.with_type(decoder.type))
            self.stored_schema = self.stored_schema.set(place, field)
        self._new_names = {each.name.casefold(): name for name, each in carried}
        self.kinds = self.ours.kinds
        """The kind of each column that cardrank has made, in this run or in an earlier one."""
        for name, field in carried[: len(earlier)]:
            if pa.types.is_integer(field.type):
                self.kinds[name] = "int64"
        if operation.shuffles_rows:
            for place in range(len(fields), len(self.stored_schema)):
                if arrow.is_string((field := self.stored_schema[place]).type):
                    self.kinds[field.name] = "shuffled text"
        if self._adds_origin:
            self.kinds["line"] = "int64"

    def name_of(self, column: str) -> str:
        """What the result calls a column of the input."""
        return self._new_names.get(column.casefold(), column)

    def table(self, finished: Values, good: Batch, bad: Batch | None) -> pa.Table:
        """The good rows, then any bad ones, in which the operation's columns are null."""
        columns = self.ours.arrays(finished)
        no_errors = [pa.nulls(good.length, pa.string())] if self._keeps_bad_rows else []
        table = self._with_other_columns([*columns, *no_errors], good)
        if bad is None:
            return table
        # Taking null indexes gives nulls that keep the column's dictionary, as new ones would not.
        null_indexes = pa.nulls(bad.length, pa.int64())
        blanks = [
            arrow.from_numpy(bad[ROW]) if name == "row" else column.take(null_indexes)
            for name, column in zip(self.ours.schema.names, columns, strict=True)
        ]
        bad_rows = as_bad_rows(bad)
        errors = arrow.from_strings(str(each) if each.file else each.reason for each in bad_rows)
        return pa.concat_tables([table, self._with_other_columns([*blanks, errors], bad)])

    def _with_other_columns(self, columns: list[pa.Array], batch: Batch) -> pa.Table:
        others = [array for key in CARRIED if key in batch for array in batch[key].flatten()]
        for at, decoder in self._decoders.items():
            others[at] = decoder.decode(others[at], batch[CODES])
        if self._adds_origin:
            lines = arrow.from_numpy(batch[LINE].astype(np.int64, copy=False))
            others = [arrow.decoded(batch[FILE]), lines, *others]
        return pa.Table.from_arrays([*columns, *others], schema=self.schema)


def second_pass(scan: Scan) -> tuple[ResultLayout, Iterator[Callable[[], pa.Table]]]:
    """The result's layout, and a function that builds each chunk's table, on any worker.

    Even an empty result has one chunk.
    """
    operation, total, store = scan.job.operation, scan.total, scan.store
    layout = ResultLayout(scan.job, total.schema, total.tally)
    chunks = store.chunks(layout.schema_of_rows)

    def tallies() -> Iterator[Any]:
        """Each chunk's own tally. Few jobs need these, and a generator does nothing until asked."""
        yield from store.workers.map(partial(_tally, operation), chunks)

    starts = accumulate((chunk.length for chunk in chunks), initial=0)
    pairs = zip(chunks, operation.finishers(total.tally, starts, tallies()), strict=False)
    return layout, (partial(_table, layout, chunk, finish) for chunk, finish in pairs)


def _table(layout: ResultLayout, chunk: Chunk, finish: Finisher) -> pa.Table:
    good, bad = split_bad(chunk.gather())
    table = layout.table(finish(good), good, bad)
    if bad is None:
        return table
    positions = np.append(chunk.ordering.position(good), chunk.ordering.position(bad))
    return table.take(arrow.from_numpy(np.argsort(positions, kind="stable")))


def top_rows(scan: Scan) -> list[dict[str, Any]]:
    """The good rows of a small ranked result, as a summary lists them."""
    operation, total = scan.job.operation, scan.total
    good, _ = split_bad(scan.store.whole(total.schema).gather())
    finish = next(operation.finishers(total.tally, starts=iter([0]), tallies=iter([])))
    finished = finish(good)
    table = ResultLayout(scan.job, total.schema, total.tally).table(finished, good, None)
    rows: list[dict[str, Any]] = table.to_pylist()
    return [rows[at] for at in operation.listing_order(finished)]


def _tally(operation: Operation[Any], chunk: Chunk) -> Any:
    good, _ = split_bad(chunk.gather())
    return operation.tally(good)
