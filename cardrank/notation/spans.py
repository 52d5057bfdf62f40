"""Many texts in one buffer: the form in which the array parsers see lines and cells."""

import codecs
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardrank.factorize import factorize_rows
from cardrank.rules.cards import Bytes, Ints, Mask, look_up

if TYPE_CHECKING:
    import pyarrow as pa

Buffer = bytes | bytearray
_CACHED_BYTES = 1 << 19
_LONGEST_KIND = 96
FEW = 16
"""So few texts are read sooner one at a time."""
MARGIN = 512
"""Zero bytes at either end of the buffer, so that a parser may read past a text."""


class Spans(NamedTuple):
    data: Bytes
    starts: Ints
    ends: Ints
    step: int = 0
    """From each start to the next, if that is known to be constant."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Spans":
        encoded = [text.encode(errors="backslashreplace") for text in texts]
        edges = np.cumsum([MARGIN, *map(len, encoded)])
        return cls(with_margins(b"".join(encoded)), edges[:-1], edges[1:])

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def take(self, rows: Ints | Mask | slice) -> "Spans":
        return Spans(self.data, self.starts[rows], self.ends[rows])

    def replacing(self, rows: Ints, texts: Iterable[str]) -> "Spans":
        if not len(rows):
            return self
        new, starts, ends = Spans.of(texts), self.starts.copy(), self.ends.copy()
        starts[rows], ends[rows] = new.starts + len(self.data), new.ends + len(self.data)
        return Spans(np.concatenate([self.data, new.data]), starts, ends)

    def text(self, row: int) -> str:
        return decode(self.data[self.starts[row] : self.ends[row]].tobytes())

    def kinds(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """As `factorize_rows`, for equal texts. Long ones are each a kind of their own."""
        lengths, rows = self.lengths, len(self.starts)
        if rows <= FEW:
            return np.arange(rows), np.arange(rows)
        width = min(int(lengths.max()) // 4 * 4 + 4, _LONGEST_KIND)
        text = np.where(np.arange(width) < lengths[:, None], self.windows(width), np.uint8(0))
        apart = np.where(lengths > width, np.arange(rows) + width + 1, lengths)
        return factorize_rows([apart, *np.ascontiguousarray(text).view(np.uint32).T], rows)

    def word_at(self, places: Ints, ends_of_words: bytes) -> "Spans":
        """The word around a place in each text, or as much of it as `_run` finds."""
        inside = bytes(set(range(256)) - set(ends_of_words))
        before = self._replace(ends=places)._run(places - 1, -1, inside)
        after = self._replace(starts=places)._run(places, 1, inside)
        return Spans(self.data, places - before, places + after)

    def as_arrow(self) -> "pa.Array":
        """The texts, which must be in order, as strings."""
        from cardrank.columnar import arrow

        edges = np.append(
            np.stack([self.starts, self.ends], axis=1), self.ends[-1:] if len(self.ends) else 0
        )
        texts = arrow.from_buffer(self.data, edges).take(
            arrow.from_numpy(np.arange(0, len(edges) - 1, 2))
        )
        return (
            texts if arrow.is_utf8(texts) else arrow.from_strings(map(self.text, range(len(texts))))
        )

    def windows(self, width: int, by_column: bool = False) -> Bytes:
        """A matrix of the first `width` bytes from each start. Evenly spaced texts need no copy.

        A few bytes are gathered sooner `by_column`, but then a row's bytes are not side by side.
        """
        data, starts = self.data, self.starts
        step = int(starts[1] - starts[0]) if len(starts) > 1 else 0
        if self.step or (
            starts[-1] - starts[0] == step * (len(starts) - 1) and (np.diff(starts) == step).all()
        ):
            return np.ndarray((len(starts), width), np.uint8, data, int(starts[0]), (step, 1))
        if by_column:
            columns = np.empty((width, len(starts)), np.uint8)
            for offset, column in enumerate(columns):
                data[offset:].take(starts, out=column, mode="clip")
            return columns.T
        item = np.dtype((np.void, max(width, 8)))  # Far quicker to gather than rows are.
        at_every_byte = np.ndarray(len(data) - item.itemsize, item, data, strides=(1,))
        return at_every_byte[starts][:, None].view(np.uint8)[:, :width]

    def without_trailing(self, characters: bytes) -> "Spans":
        return self._replace(ends=self.ends - self._run(self.ends - 1, -1, characters))

    def without_leading(self, characters: bytes) -> "Spans":
        return self._replace(step=0, starts=self.starts + self._run(self.starts, 1, characters))

    def _run(self, firsts: Ints, step: int, characters: bytes) -> Ints:
        """How many of these characters stand in a row, up to a few dozen."""
        wanted, lengths, count = byte_set(characters), self.lengths, np.zeros_like(firsts)
        for _ in range(40):
            more = look_up(wanted, look_up(self.data, firsts + step * count)) & (count < lengths)
            if not more.any():
                break
            count += more
        return count


def decode(data: Buffer) -> str:
    """Read UTF-8, and any byte that is not UTF-8 as Windows-1252."""
    return data.decode(errors="cardrank-windows-1252")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error("cardrank-windows-1252", _as_windows_1252)


def byte_set(characters: bytes) -> Mask:
    members = np.zeros(256, np.bool_)
    members[list(characters)] = True
    return members


def with_margins(data: Buffer | Bytes) -> Bytes:
    margin = np.zeros(MARGIN, np.uint8)
    return np.concatenate([margin, np.frombuffer(data, np.uint8), margin])


class Lines(NamedTuple):
    spans: Spans
    """The lines that are not empty, without their line ends."""
    numbers: Ints | range
    physical_count: int

    def numbers_where(self, wanted: Mask) -> Ints:
        return (
            np.flatnonzero(wanted) + 1 if isinstance(self.numbers, range) else self.numbers[wanted]
        )


def _even_lines(data: Bytes, length: int) -> Spans | None:
    """If all lines end in LF and are as long as the first, counting is enough to find them."""
    text = data[MARGIN:-MARGIN]
    if length < 2 or len(text) % length or (text[length - 1 :: length] != ord("\n")).any():
        return None
    parts = np.array_split(text, len(text) // _CACHED_BYTES + 1)
    if sum(np.count_nonzero(part == ord("\n")) for part in parts) != len(text) // length:
        return None
    starts = np.arange(MARGIN, MARGIN + len(text), length)
    return Spans(data, starts, starts + (length - 1), length)


class TextBuffer(NamedTuple):
    """Whole lines, from the first margin of a buffer up to `end`. Zeros follow."""

    buffer: Buffer
    end: int

    @classmethod
    def of(cls, text: Buffer) -> "TextBuffer":
        text = text if text.endswith(b"\n") or not text else text + b"\n"
        return cls(bytes(MARGIN) + text + bytes(MARGIN), MARGIN + len(text))


def _positions(is_end: Mask) -> Ints:
    """As `np.flatnonzero`, but twice as fast where no two line ends are within eight bytes."""
    octets = np.packbits(is_end, bitorder="little")
    occupied = np.flatnonzero(octets != 0)
    if len(occupied) != np.count_nonzero(is_end):
        return np.flatnonzero(is_end)
    # Taking 1 from a byte with one bit set leaves as many bits as stood below it.
    place_in_octet = np.bitwise_count(look_up(octets, occupied) - np.uint8(1))
    occupied *= 8
    occupied += place_in_octet
    return occupied


def split_lines(text_buffer: TextBuffer) -> Lines:
    """Find the lines, whether they end in LF, CRLF or CR."""
    chunk = text_buffer.buffer
    data, has_returns = np.frombuffer(chunk, np.uint8, text_buffer.end + MARGIN), b"\r" in chunk
    if not has_returns and (even := _even_lines(data, chunk.find(b"\n") + 1 - MARGIN)):
        return Lines(even, range(1, len(even.starts) + 1), len(even.starts))
    is_end = data == ord("\n")
    if has_returns:
        is_end[:-1] |= (data[:-1] == ord("\r")) & ~is_end[1:]
    ends = _positions(is_end)
    starts = np.empty_like(ends)
    starts[:1] = MARGIN
    np.add(ends[:-1], 1, out=starts[1:])
    if has_returns:
        ends -= (look_up(data, ends - 1) == ord("\r")) & (starts < ends)
    spans, filled = Spans(data, starts, ends), starts < ends
    if filled.all():
        return Lines(spans, range(1, len(ends) + 1), len(ends))
    return Lines(spans.take(filled), np.flatnonzero(filled) + 1, len(ends))
