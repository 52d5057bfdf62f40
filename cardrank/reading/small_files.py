"""Parses many small files as one block, as finding a layout costs more than 1,000 rows do.

Each file must be read just as it would be alone. So files are joined only if their header decides
the roles of their columns, or if they hold nothing but cards and bids.
"""

import io
import re
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from cardrank.columnar.blocks import Block, Files
from cardrank.errors import Notes, Refusal
from cardrank.layout.headings import Heading
from cardrank.layout.requests import Request
from cardrank.notation.spans import TextBuffer
from cardrank.reading.files.sources import Source
from cardrank.reading.files.streams import Stream
from cardrank.reading.opening import with_path_columns
from cardrank.reading.text.dialects import with_other_titles
from cardrank.reading.text.reader import TextReader
from cardrank.rules.cards import Ints
from cardrank.rules.legality import find_faults

if TYPE_CHECKING:
    import pyarrow as pa

    from cardrank.reading.tables.parquet import ParquetReader
    from cardrank.reading.tables.parser import TableParser


def joined_from(source: Source, content: bytes, request: Request) -> "Joined | None":
    """Files that are to be read as this one is, starting with it. None if it must stand alone."""
    if content.lstrip().startswith(b"["):  # It may be a JSON array.
        return None
    joined = (_Tables if source.format == "Parquet" else _Texts)(source, content, request)
    return joined if _suits_other_files(joined.parser) and joined.add(source, content) else None


def _suits_other_files(parser: "TableParser | None") -> bool:
    if not parser or not parser.roles.is_guessed:
        return True
    return parser.roles.used == tuple(range(parser.width))


class _Texts:
    """Texts that start with the same header, or with none. Their titles may differ."""

    def __init__(self, source: Source, content: bytes, request: Request) -> None:
        self._request = request
        self._first = content
        self._sources = [source]
        reader = self._reader([1])
        self.parser = reader.parser
        self._dialect = reader.dialect
        self._heading_lines = content[: reader.data_start].splitlines(keepends=True)
        self._notes: Notes = {}
        self._style = _style_of(source, content[reader.data_start :])
        self._sources = []
        self._bodies: list[bytes] = []
        self._room = request.block_bytes

    def _reader(self, first_lines: list[int]) -> TextReader:
        request = with_path_columns(self._request, self._sources, first_lines)
        stream = Stream(io.BytesIO(self._first).read)
        return TextReader(self._sources[0].name, stream, None, request)

    def add(self, source: Source, content: bytes) -> bool:
        heading, body = self._split(content)
        has_lone_returns = b"\r" in body and body.count(b"\r") != body.count(b"\r\n")
        if self._room <= 0 or not (heading and body) or has_lone_returns:
            return False
        if _style_of(source, body) != self._style:
            return False
        self._sources.append(source)
        self._bodies.append(body if body.endswith(b"\n") else body + b"\n")
        self._room -= len(body)
        self._notes |= heading.notes(source.name, self._request)
        return True

    def _split(self, content: bytes) -> tuple[Heading | None, bytes]:
        """A text's heading, if that is the first text's but for its titles, and the rest."""
        heading, first = self._dialect.heading, b"".join(self._heading_lines)
        if content.startswith(first):
            return heading, content[len(first) :]
        *lines, body = content.split(b"\n", len(self._heading_lines))
        are_titles = {title.line - 1 for title in heading.titles}
        if len(lines) < len(self._heading_lines) or not first.endswith(b"\n"):
            return None, body
        titles = []
        for at, (line, first_line) in enumerate(zip(lines, self._heading_lines, strict=True)):
            if at in are_titles and b"\r" not in line[:-1]:
                titles.append(line.decode("utf-8-sig", "replace").removesuffix("\r"))
            elif line + b"\n" != first_line:
                return None, body
        return with_other_titles(self._dialect, titles, self._request), body

    def block(self) -> Block | None:
        line_counts = [
            np.count_nonzero(np.frombuffer(body, np.uint8) == ord("\n")) for body in self._bodies
        ]
        first_lines = np.cumsum([1, *line_counts[:-1]])
        try:
            reader = self._reader(first_lines.tolist())
            block = reader.block(TextBuffer.of(b"".join(self._bodies)))
        except Refusal:
            return None
        shape = self._request.row_shape
        # Whether lines end in a bid is a guess too, unless the game needs one.
        is_guessed = self.parser.roles.is_guessed if self.parser else not shape.needs_bids
        if (
            (self.parser and self.parser.notes)
            or block.fatal
            or block.notes
            or (is_guessed and block.faults)
        ):
            return None
        lines = block.lines_of(np.arange(block.batch.length))
        first_rows = np.searchsorted(lines, first_lines)

        # A text in another dialect, or under a title, does not start with a good row.
        if first_rows[-1] == len(lines) or (lines[first_rows] != first_lines).any():
            return None
        illegal = find_faults(block.batch.take(first_rows).deals, shape)
        if illegal or not block.faults.keys().isdisjoint(first_rows.tolist()):
            return None
        rows = np.diff(first_rows, append=len(lines))
        lines = lines - np.repeat(first_lines - 1 - reader.header_lines, rows)
        return _from_files(block._replace(notes=self._notes), self._sources, rows, lines)


def _style_of(source: Source, body: bytes) -> object:
    """What else two texts must share: their folders' names, and any keys or padding in a row."""
    line = body[: body.find(b"\n")]
    keys = re.findall(rb'"[^"]*+"(?=\s*+:)', line) if line.startswith(b"{") else None
    return list(source.partition), keys or bool(re.search(rb"[,;\t] ", line))


class _Tables:
    """Parquet files of one schema."""

    def __init__(self, source: Source, content: bytes, request: Request) -> None:
        self._request = request
        self._first = content
        self._sources = [source]
        self._first_reader = self._reader([1])
        self.parser = self._first_reader.parser
        self._partition = list(source.partition)
        self._sources = []
        self._tables: list[pa.Table] = []
        self._room = 2 * request.block_bytes

    def _reader(self, first_lines: list[int]) -> "ParquetReader":
        from cardrank.reading.tables.parquet import ParquetReader

        request = with_path_columns(self._request, self._sources, first_lines)
        return ParquetReader(self._sources[0], io.BytesIO(self._first), request)

    def add(self, source: Source, content: bytes) -> bool:
        fits = self._room > 0 and list(source.partition) == self._partition
        table = self._first_reader.read_if_same_schema(source, content) if fits else None
        if table is None:
            return False
        self._sources.append(source)
        self._tables.append(table)
        self._room -= table.get_total_buffer_size()
        return True

    def block(self) -> Block | None:
        rows = np.array([len(table) for table in self._tables])
        rows_before = rows.cumsum() - rows
        with suppress(Refusal):  # Each file's own reader can tell what is wrong with it.
            reader = self._reader((rows_before + 1).tolist())
            block = reader.block_of(self._tables)
            if rows[0] and not (reader.notes or (self.parser.roles.is_guessed and block.faults)):
                lines = np.arange(1, rows.sum() + 1) - np.repeat(rows_before, rows)
                return _from_files(block, self._sources, rows, lines)
        return None


Joined = _Texts | _Tables
"""Some whole files that may share a block.

`add` says whether it could take one more. `block` gives the rows of all, or None if there is any
sign that one of them needs its own reader.
"""


def _from_files(block: Block, sources: list[Source], rows: Ints, lines: Ints) -> Block:
    """A block that has so many `rows` of each file in turn, with their `lines` in those files."""
    names = [source.name for source in sources]
    files = Files(names, np.repeat(np.arange(len(names), dtype=np.int32), rows))
    return block._replace(files=files, opens_file=True, lines=lines, line_count=0)
