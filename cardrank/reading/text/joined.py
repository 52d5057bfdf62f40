"""Parses many small text files as one block: guessing a dialect costs more than 1,000 rows do."""

import io

import numpy as np

from cardrank.layout.requests import Request
from cardrank.notation.spans import TextBuffer
from cardrank.reading.blocks import Block, Files
from cardrank.reading.streams import Stream
from cardrank.reading.text.reader import TextReader
from cardrank.rules.legality import find_faults


class JoinedTexts:
    """Whole texts that start with the same header, or with none, and so may share a dialect."""

    def __init__(self, name: str, text: bytes, request: Request) -> None:
        self._reader = TextReader(name, Stream(io.BytesIO(text).read), None, request)
        self._heading = text[: self._reader.data_start]
        self._names: list[str] = []
        self._bodies: list[bytes] = []
        self._room = request.block_bytes
        self._shape = request.row_shape

    def add(self, name: str, text: bytes) -> bool:
        """Add a text, and return whether that could be done."""
        body = text[len(self._heading) :]
        has_lone_returns = b"\r" in body and body.count(b"\r") != body.count(b"\r\n")
        if self._room <= 0 or not body or has_lone_returns or not text.startswith(self._heading):
            return False
        self._names.append(name)
        self._bodies.append(body if body.endswith(b"\n") else body + b"\n")
        self._room -= len(body)
        return True

    def block(self) -> Block | None:
        """The rows of all the texts, or None if there is any sign that one needs its own reader."""
        if self._reader.notes:
            return None
        text = TextBuffer.of(b"".join(self._bodies))
        block = self._reader.block(text)
        if block.fatal or block.notes:
            return None

        line_counts = [
            np.count_nonzero(np.frombuffer(body, np.uint8) == 10) for body in self._bodies
        ]
        first_lines = np.cumsum([1, *line_counts[:-1]])
        lines = block.lines_of(np.arange(block.batch.length))
        first_rows = np.searchsorted(lines, first_lines)
        # A text in another dialect, or under a title, does not start with a row that can be read.
        if first_rows[-1] == len(lines) or (lines[first_rows] != first_lines).any():
            return None
        illegal = find_faults(block.batch.take(first_rows).deals, self._shape)
        if illegal or not block.faults.keys().isdisjoint(first_rows.tolist()):
            return None
        rows = np.diff(first_rows, append=len(lines))
        lines_before = first_lines - 1 - self._reader.header_lines
        files = Files(self._names, np.repeat(np.arange(len(rows), dtype=np.int32), rows))
        return block._replace(
            lines=lines - np.repeat(lines_before, rows), line_count=0, files=files
        )
