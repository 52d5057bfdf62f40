"""Reads Arrow IPC, as a file (Feather) or as a stream, and has helpers that Parquet shares.

Where a message names a line, that is a row's number.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import chain

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.columnar.blocks import Block
from cardrank.errors import InputError, Refusal, is_about_access
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS, Sample
from cardrank.reading.files.sources import OpenSource
from cardrank.reading.files.streams import Stream
from cardrank.reading.readers import Reader
from cardrank.reading.tables.parser import TableParser

_LEAST_ROW_BYTES = 8


@contextmanager
def reporting_damage(name: str, kind: str) -> Iterator[None]:
    """Turn the many errors that a library raises for a damaged file into one that names it."""
    try:
        yield
    except Refusal:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        if is_about_access(error):
            raise
        cause = " ".join(str(error).split())
        raise InputError(f"{name}: the {kind} file is truncated or corrupt ({cause})") from None


def open_arrow(name: str, opened: OpenSource, request: Request) -> Reader:
    stream = opened.content.stream
    batches: Iterator[pa.RecordBatch]
    with reporting_damage(name, "Arrow"):
        if stream.peek(6) == b"ARROW1":
            file = pa.ipc.open_file(opened.seekable())
            schema, batches = file.schema, map(file.get_batch, range(file.num_record_batches))
        else:
            file = pa.ipc.open_stream(pa.PythonFile(stream, "r"))
            schema, batches = file.schema, chain(file, require_end(stream, name))
        if any(isinstance(each, dict) and each["name"] for each in _pandas_indexes(schema)):
            # Such an index is right only for the number of rows that it was written with.
            table = pa.Table.from_batches(list(batches), schema)
            index = named_range_index(schema, len(table))
            for key, column in zip(index, index_columns(index, 0, len(table)), strict=True):
                table = table.append_column(key, column)
            schema, batches = table.schema, iter(table.to_batches())
    register_pandas_types(schema)
    return BatchReader(name, "Arrow", schema, batches, request)


def require_end(stream: Stream, name: str) -> Iterator[pa.RecordBatch]:
    """No more batches. Raises if the stream goes on, as rows after a table's end would be lost."""
    if stream.peek(1):
        raise InputError(f"{name}: several tables are joined here: give each as a file")
    yield from ()


class BatchReader(Reader):
    """The reader of record batches of any size, which can be read only in order."""

    def __init__(
        self,
        name: str,
        kind: str,
        schema: pa.Schema,
        batches: Iterator[pa.RecordBatch],
        request: Request,
    ) -> None:
        self._reporting_damage = partial(reporting_damage, name, kind)
        self._tables = self._in_blocks(schema, batches, request.block_bytes)
        self._first = next(self._tables)
        with self._reporting_damage():
            first_rows = self._first[:SAMPLE_ROWS]
            first_rows.validate(full=True)
            cells = [arrow.cell_texts(arrow.contiguous(column)) for column in first_rows.columns]
        self.parser = TableParser(Sample(schema.names, cells, request, name, kind == "npy"))
        self.notes = self.parser.notes

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        return (partial(self._block, table) for table in chain([self._first], self._tables))

    def _in_blocks(
        self, schema: pa.Schema, batches: Iterator[pa.RecordBatch], size: int
    ) -> Iterator[pa.Table]:
        """Tables of about `size` bytes and at least a sample of rows. The last may be empty."""
        held: list[pa.RecordBatch] = []
        held_bytes = held_rows = 0
        with self._reporting_damage():
            for batch in batches:
                row_bytes = max(batch.nbytes // max(len(batch), 1), _LEAST_ROW_BYTES)
                step = max(size // row_bytes, 1)
                for start in range(0, len(batch), step):
                    if held_bytes > size // 2 and held_rows >= SAMPLE_ROWS:
                        yield pa.Table.from_batches(held, schema)
                        held, held_bytes, held_rows = [], 0, 0
                    held.append(batch[start : start + step])
                    held_rows += len(held[-1])
                    held_bytes += len(held[-1]) * row_bytes
        yield pa.Table.from_batches(held, schema)

    def _block(self, table: pa.Table) -> Block:
        with self._reporting_damage():
            table.validate(full=True)
        return self.parser.read_arrow(dict(enumerate(map(arrow.contiguous, table.columns))))


def register_pandas_types(schema: pa.Schema) -> None:
    """Let Arrow know pandas' Period and Interval types, if a file has either."""
    if any(b"pandas." in b"".join((field.metadata or {}).values()) for field in schema):
        import_module("pandas.core.arrays.arrow.extension_types")


def _pandas_indexes(schema: pa.Schema) -> Sequence[object]:
    return list((schema.pandas_metadata or {}).get("index_columns", []))


def named_range_index(schema: pa.Schema, rows: int) -> dict[str, range]:
    """The index of a pandas table, if it has a name but is stored only as a start and a step."""
    ranges = {
        str(index["name"]): range(index["start"], index["stop"], index["step"])
        for index in _pandas_indexes(schema)
        if isinstance(index, dict) and index["name"] is not None
    }
    # A table that was filtered outside pandas still has the metadata of all its earlier rows.
    return {
        name: labels
        for name, labels in ranges.items()
        if len(labels) == rows and name not in schema.names
    }


def index_columns(index: dict[str, range], first_row: int, rows: int) -> list[pa.Array]:
    """The labels that such an index gives to some rows."""
    ranges = (labels[first_row : first_row + rows] for labels in index.values())
    return [arrow.from_numpy(np.arange(each.start, each.stop, each.step)) for each in ranges]
