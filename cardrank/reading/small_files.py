"""Parses many small files as one block, as guessing a layout costs more than 1,000 rows do.

The first file's reader is lent to those after it, as long as they look the same.
"""

import io
from typing import TYPE_CHECKING

import numpy as np

from cardrank.columnar.blocks import Block, Files
from cardrank.layout.requests import Request
from cardrank.notation.spans import TextBuffer
from cardrank.reading.files.encodings import as_utf8
from cardrank.reading.files.sources import Source
from cardrank.reading.files.streams import Stream
from cardrank.reading.text.reader import TextReader
from cardrank.rules.cards import Ints
from cardrank.rules.legality import find_faults

if TYPE_CHECKING:
    import pyarrow as pa


def joined_from(source: Source, content: bytes, request: Request) -> "Joined | None":
    """Files that are to be read as this one is, starting with it. None if it must stand alone."""
    if content.lstrip().startswith(b"["):  # It may be a JSON array.
        return None
    joined = (_Tables if source.format == "Parquet" else _Texts)(source, content, request)
    return joined if joined.add(source, content) else None


class _Texts:
    """Texts that start with the same header, or with none."""

    def __init__(self, source: Source, content: bytes, request: Request) -> None:
        self._reader = TextReader(source.name, Stream(io.BytesIO(content).read), None, request)
        self._heading = content[: self._reader.data_start]
        self._names: list[str] = []
        self._bodies: list[bytes] = []
        self._room = request.block_bytes
        self._shape = request.row_shape

    def add(self, source: Source, content: bytes) -> bool:
        body = content[len(self._heading) :]
        has_lone_returns = b"\r" in body and body.count(b"\r") != body.count(b"\r\n")
        if self._room <= 0 or not body or has_lone_returns or not content.startswith(self._heading):
            return False
        body = bytes(as_utf8(body))  # Each has its own encoding.
        self._names.append(source.name)
        self._bodies.append(body if body.endswith(b"\n") else body + b"\n")
        self._room -= len(body)
        return True

    def block(self) -> Block | None:
        block = self._reader.block(TextBuffer.of(b"".join(self._bodies)))
        if self._reader.notes or block.fatal or block.notes:
            return None
        line_counts = [
            np.count_nonzero(np.frombuffer(body, np.uint8) == ord("\n")) for body in self._bodies
        ]
        first_lines = np.cumsum([1, *line_counts[:-1]])
        lines = block.lines_of(np.arange(block.batch.length))
        first_rows = np.searchsorted(lines, first_lines)

        # A text in another dialect, or under a title, does not start with a good row.
        if first_rows[-1] == len(lines) or (lines[first_rows] != first_lines).any():
            return None
        illegal = find_faults(block.batch.take(first_rows).deals, self._shape)
        if illegal or not block.faults.keys().isdisjoint(first_rows.tolist()):
            return None
        rows = np.diff(first_rows, append=len(lines))
        lines = lines - np.repeat(first_lines - 1 - self._reader.header_lines, rows)
        return _from_files(block, self._names, rows, lines)


class _Tables:
    """Parquet files of one schema."""

    def __init__(self, source: Source, content: bytes, request: Request) -> None:
        from cardrank.reading.tables.parquet import ParquetReader

        self._reader = ParquetReader(source, io.BytesIO(content), request)
        self._names: list[str] = []
        self._tables: list[pa.Table] = []
        self._room = 2 * request.block_bytes

    def add(self, source: Source, content: bytes) -> bool:
        table = self._reader.table_like_its_own(source, content) if self._room > 0 else None
        if table is None:
            return False
        self._names.append(source.name)
        self._tables.append(table)
        self._room -= table.get_total_buffer_size()
        return True

    def block(self) -> Block | None:
        block = self._reader.block_of(self._tables)
        if self._reader.notes or not block:
            return None
        rows = np.array([len(table) for table in self._tables])
        lines = np.arange(1, rows.sum() + 1) - np.repeat(rows.cumsum() - rows, rows)
        return _from_files(block, self._names, rows, lines)


Joined = _Texts | _Tables
"""Some whole files that may share a block.

`add` says whether it could take one more. `block` gives the rows of all, or None if there is any
sign that one of them needs its own reader.
"""


def _from_files(block: Block, names: list[str], rows: Ints, lines: Ints) -> Block:
    """A block that has so many `rows` of each file in turn, with their `lines` in those files."""
    files = Files(names, np.repeat(np.arange(len(names), dtype=np.int32), rows))
    return block._replace(files=files, opens_file=True, lines=lines, line_count=0)
