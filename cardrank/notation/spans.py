"""Many texts in one buffer: the form in which the array parsers see lines and cells."""

from typing import NamedTuple

import numpy as np

from cardrank.reading.streams import Chunk, decode
from cardrank.rules.cards import Bytes, Ints, Mask, look_up

MARGIN = 512
"""Zero bytes at either end of the buffer, so that a parser may read past a text."""


class Spans(NamedTuple):
    data: Bytes
    starts: Ints
    ends: Ints

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def take(self, rows: Ints | Mask) -> "Spans":
        return Spans(self.data, self.starts[rows], self.ends[rows])

    def text(self, row: int) -> str:
        return decode(self.data[self.starts[row] : self.ends[row]].tobytes())

    def windows(self, width: int, by_column: bool = False) -> Bytes:
        """A matrix of the first `width` bytes from each start. Evenly spaced texts need no copy.

        A few bytes are gathered sooner `by_column`, but then a row's bytes are not side by side.
        """
        data, starts = self.data, self.starts
        step = int(starts[1] - starts[0]) if len(starts) > 1 else 0
        if starts[-1] - starts[0] == step * (len(starts) - 1) and (np.diff(starts) == step).all():
            return np.ndarray((len(starts), width), np.uint8, data, int(starts[0]), (step, 1))
        if by_column:
            return np.stack([look_up(data[offset:], starts) for offset in range(width)]).T
        item = np.dtype(
            (np.void, max(width, 8))
        )  # Whole items are far quicker to gather than rows.
        at_every_byte = np.ndarray(len(data) - item.itemsize, item, data, strides=(1,))
        return at_every_byte[starts][:, None].view(np.uint8)[:, :width]

    def without_trailing(self, characters: bytes) -> "Spans":
        """Trim up to a few dozen characters from the end of each text."""
        trims = byte_set(characters)
        ends = self.ends.copy()
        for _ in range(40):
            trimmed = look_up(trims, look_up(self.data, ends - 1)) & (ends > self.starts)
            if not trimmed.any():
                break
            ends -= trimmed
        return self._replace(ends=ends)


def byte_set(characters: bytes) -> Mask:
    members = np.zeros(256, np.bool_)
    members[list(characters)] = True
    return members


def with_margins(data: Chunk | Bytes) -> Bytes:
    margin = np.zeros(MARGIN, np.uint8)
    return np.concatenate([margin, np.frombuffer(data, np.uint8), margin])


class Lines(NamedTuple):
    spans: Spans
    """The lines that are not empty, without their line ends."""
    numbers: Ints
    physical_count: int


def _even_lines(data: Bytes, length: int) -> Spans | None:
    """If all lines end in LF and are as long as the first, counting is enough to find them."""
    text = data[MARGIN:-MARGIN]
    if length < 2 or len(text) % length or (text[length - 1 :: length] != ord("\n")).any():
        return None
    if np.count_nonzero(text <= ord("\r")) != len(text) // length:
        return None
    starts = np.arange(MARGIN, MARGIN + len(text), length)
    return Spans(data, starts, starts + (length - 1))


def split_lines(chunk: Chunk) -> Lines:
    """Find the lines of a chunk, whether they end in LF, CRLF or CR."""
    data = with_margins(chunk)
    if even := _even_lines(data, chunk.find(b"\n") + 1):
        return Lines(even, np.arange(1, len(even.starts) + 1), len(even.starts))
    if chunk and not chunk.endswith(b"\n"):
        data[-MARGIN] = ord("\n")
    ends = np.flatnonzero(data == ord("\n"))
    starts = np.empty_like(ends)
    starts[:1] = MARGIN
    np.add(ends[:-1], 1, out=starts[1:])
    if b"\r" in chunk:
        crlf = look_up(data, ends - 1) == ord("\r")
        if np.count_nonzero(crlf) != np.count_nonzero(data == ord("\r")):
            return split_lines(chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
        ends -= crlf
    spans, filled = Spans(data, starts, ends), starts < ends
    if filled.all():
        return Lines(spans, np.arange(1, len(ends) + 1), len(ends))
    return Lines(spans.take(filled), np.flatnonzero(filled) + 1, len(ends))
