"""Many texts in one buffer: the form in which the array parsers see lines and cells."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardrank.factorize import factorize_rows
from cardrank.hashing import GOLDEN
from cardrank.rules.cards import Bytes, Ints, Mask, look_up

if TYPE_CHECKING:
    import pyarrow as pa

Buffer = bytes | bytearray
FEW = 16
"""Up to this many texts are quicker to read one at a time than as arrays."""
MARGIN = 512
"""The number of zero bytes at either end of a buffer, so that a parser may read past a text."""

_PROCESSOR_CACHE_BYTES = 1 << 19
_LONGEST_COMPARED = 96  # Longer texts are compared one at a time.
_WORD_BYTES = 8
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(_WORD_BYTES + 1)], np.uint64)
_SLOT_BITS = 14
_LONGEST_SCAN = 40  # Each byte that is scanned costs a pass over all the texts.


class InvalidText(Exception):
    """The text that a job uses in some row of a block is not UTF-8."""

    def __init__(self, row: int) -> None:
        self.row = row


class Spans(NamedTuple):
    """UTF-8 texts in one buffer with margins: text `i` is `data[starts[i] : ends[i]]`."""

    data: Bytes
    starts: Ints
    ends: Ints
    step: int = 0
    """The distance from each start to the next if it is known to be constant, or else 0."""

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
        """These spans with new texts for some rows, which are added to a copy of the buffer."""
        if not len(rows):
            return self
        added = Spans.of(texts)
        starts, ends = self.starts.copy(), self.ends.copy()
        starts[rows] = added.starts + len(self.data)
        ends[rows] = added.ends + len(self.data)
        return Spans(np.concatenate([self.data, added.data]), starts, ends)

    def text(self, row: int, errors: str = "replace") -> str:
        return self.data[self.starts[row] : self.ends[row]].tobytes().decode(errors=errors)

    def factorize(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Give equal texts one code. Returns a representative row for each, and each row's code.

        Rows with the same code have equal texts. The converse may not hold: if the texts are few,
        comparing does not pay and each gets a code of its own.
        """
        lengths = self.lengths
        rows = len(lengths)
        if rows <= FEW:
            return np.arange(rows), np.arange(rows)
        if lengths.max() <= _WORD_BYTES and (found := self._factorize_by_hash(lengths)):
            return found
        # Texts are compared four bytes at a time, so they are padded to a multiple of four.
        width = min((int(lengths.max()) // 4 + 1) * 4, _LONGEST_COMPARED)
        padded = np.where(np.arange(width) < lengths[:, None], self.windows(width), np.uint8(0))
        four_byte_columns = np.ascontiguousarray(padded).view(np.uint32).T
        # In place of its length, a longer text gets a number that only its copies share.
        length_keys, long = lengths.copy(), np.flatnonzero(lengths > width)
        numbers: dict[bytes, int] = {}
        buffer = self.data.data
        length_keys[long] = [
            numbers.setdefault(bytes(buffer[start:end]), width + 1 + len(numbers))
            for start, end in zip(self.starts[long].tolist(), self.ends[long].tolist(), strict=True)
        ]
        return factorize_rows([length_keys, *four_byte_columns], rows)

    def _factorize_by_hash(self, lengths: Ints) -> tuple[NDArray[np.intp], NDArray[np.intp]] | None:
        """`factorize` for a few distinct short texts, without a sort. None if two share a slot."""
        words = np.ndarray(len(self.data) - _WORD_BYTES, "<u8", self.data, strides=(1,))
        keys = words[self.starts] & look_up(_FIRST_BYTES, lengths)
        slots = ((keys * GOLDEN) >> np.uint64(64 - _SLOT_BITS)).view(np.intp)
        row_in_slot = np.full(1 << _SLOT_BITS, -1)
        row_in_slot[slots] = np.arange(len(slots))
        taken = np.flatnonzero(row_in_slot >= 0)
        representatives = row_in_slot[taken]
        row_in_slot[taken] = np.arange(len(taken))
        codes = look_up(row_in_slot, slots)
        are_equal = look_up(keys[representatives], codes) == keys
        are_equal &= look_up(lengths[representatives], codes) == lengths
        return (representatives, codes) if are_equal.all() else None

    def first_invalid(self) -> int | None:
        """The index of the first text that is not UTF-8, if there is one."""
        buffer = self.data.data
        for row, span in enumerate(map(slice, self.starts.tolist(), self.ends.tolist())):
            try:
                str(buffer[span], "utf-8")
            except UnicodeDecodeError:
                return row
        return None

    def word_at(self, places: Ints, ends_of_words: bytes) -> "Spans":
        """The word around a buffer position in each text, up to `_LONGEST_SCAN` bytes each way."""
        word_bytes = bytes(set(range(256)) - set(ends_of_words))
        before = self._replace(ends=places)._count_trailing(word_bytes)
        after = self._replace(starts=places)._count_leading(word_bytes)
        return Spans(self.data, places - before, places + after)

    def as_arrow(self, strictly: bool = False) -> "pa.Array":
        """The texts as an Arrow string array. They must lie in the buffer in the order of rows.

        A byte that is not UTF-8 is written as an escape or, if `strictly`, raises `InvalidText`.
        """
        from cardrank.columnar import arrow

        lengths = self.lengths
        if len(lengths) > FEW and 0 < lengths.min() == lengths.max() < MARGIN:  # Such as ids.
            letters = np.ascontiguousarray(self.windows(width := int(lengths[0]))).ravel()
            texts = arrow.from_buffer(letters, np.arange(0, len(letters) + 1, width))
        else:
            # Arrow's strings lie end to end, so the bytes between two texts are first made a
            # string too, and then every other string is taken.
            offsets: Ints = np.empty(
                2 * len(lengths) + 1, np.int32 if len(self.data) < 2**31 else np.int64
            )
            offsets[:-1:2], offsets[1::2] = self.starts, self.ends
            offsets[-1] = self.ends[-1] if len(lengths) else 0
            texts_and_gaps = arrow.from_buffer(self.data, offsets)
            texts = arrow.take(texts_and_gaps, np.arange(0, len(offsets) - 1, 2))
        if arrow.is_utf8(texts):
            return texts
        if strictly:
            raise InvalidText(self.first_invalid() or 0)
        return arrow.from_strings(self.text(row, "backslashreplace") for row in range(len(texts)))

    def windows(self, width: int, by_column: bool = False) -> Bytes:
        """A matrix of the first `width` bytes from each start. Evenly spaced texts need no copy.

        A narrow matrix is quicker to gather `by_column`, but a row's bytes are then not contiguous.
        """
        data, starts = self.data, self.starts
        step = int(starts[1] - starts[0]) if len(starts) > 1 else 0
        if self.step or _are_evenly_spaced(starts, step):
            shape = (len(starts), width)
            return np.ndarray(shape, np.uint8, data, offset=int(starts[0]), strides=(step, 1))
        if by_column:
            columns = np.empty((width, len(starts)), np.uint8)
            for offset, column in enumerate(columns):
                data[offset:].take(starts, out=column, mode="clip")
            return columns.T
        # numpy gathers single items far faster than rows, so each window is viewed as one item.
        window = np.dtype((np.void, max(width, 8)))
        window_at_every_byte = np.ndarray(len(data) - window.itemsize, window, data, strides=(1,))
        return window_at_every_byte[starts][:, None].view(np.uint8)[:, :width]

    def without_trailing(self, characters: bytes) -> "Spans":
        """As `bytes.rstrip` for each text, but it strips at most `_LONGEST_SCAN` bytes."""
        return self._replace(ends=self.ends - self._count_trailing(characters))

    def without_leading(self, characters: bytes) -> "Spans":
        """As `bytes.lstrip` for each text, but it strips at most `_LONGEST_SCAN` bytes."""
        return self._replace(step=0, starts=self.starts + self._count_leading(characters))

    def _count_leading(self, characters: bytes) -> Ints:
        return self._count_consecutive(characters, self.starts, direction=1)

    def _count_trailing(self, characters: bytes) -> Ints:
        return self._count_consecutive(characters, self.ends - 1, direction=-1)

    def _count_consecutive(self, characters: bytes, origins: Ints, direction: int) -> Ints:
        """How many consecutive bytes of each text, from its origin on, are among `characters`."""
        is_wanted = byte_set(characters)
        lengths = self.lengths
        counts = np.zeros_like(origins)
        for _ in range(_LONGEST_SCAN):
            next_bytes = look_up(self.data, origins + direction * counts)
            has_more = look_up(is_wanted, next_bytes) & (counts < lengths)
            if not has_more.any():
                break
            counts += has_more
        return counts


def _are_evenly_spaced(starts: Ints, step: int) -> bool:
    if starts[-1] - starts[0] != step * (len(starts) - 1):  # This usually spares the full check.
        return False
    return bool((np.diff(starts) == step).all())


def byte_set(characters: bytes) -> Mask:
    """A look-up table that says, for each of the 256 bytes, whether it is among `characters`."""
    members = np.zeros(256, np.bool_)
    members[list(characters)] = True
    return members


def with_margins(data: Buffer | Bytes) -> Bytes:
    """A copy of the bytes with `MARGIN` zeros at either end."""
    margin = np.zeros(MARGIN, np.uint8)
    return np.concatenate([margin, np.frombuffer(data, np.uint8), margin])


class TextBuffer(NamedTuple):
    """Whole lines of text, in `buffer[MARGIN:end]`. The rest of the buffer is zeros."""

    buffer: Buffer
    end: int

    @classmethod
    def of(cls, text: Buffer) -> "TextBuffer":
        """Add the margins to a text, and a last line end if it lacks one."""
        if text and not text.endswith(b"\n"):
            text = text + b"\n"
        return cls(bytes(MARGIN) + text + bytes(MARGIN), MARGIN + len(text))


class Lines(NamedTuple):
    """The lines of one `TextBuffer`."""

    spans: Spans
    """The lines that are not empty, without their line ends."""
    numbers: Ints | range
    """The line number of each span, counting from 1 at the start of the buffer."""
    physical_count: int
    """The number of lines, including the empty ones."""

    def numbers_where(self, wanted: Mask) -> Ints:
        """The line numbers of the spans that a mask selects."""
        if isinstance(self.numbers, range):
            return np.flatnonzero(wanted) + 1
        return self.numbers[wanted]


def split_lines(text_buffer: TextBuffer) -> Lines:
    """Find the lines, whether they end in LF, CRLF or CR."""
    buffer = text_buffer.buffer
    data = np.frombuffer(buffer, np.uint8, text_buffer.end + MARGIN)
    has_returns = b"\r" in buffer
    if not has_returns:
        first_line_length = buffer.find(b"\n") + 1 - MARGIN
        if spans := _lines_of_one_length(data, first_line_length):
            return _numbered_from_one(spans)

    is_line_end = data == ord("\n")
    if has_returns:  # A CR ends a line too, unless an LF follows it.
        is_line_end[:-1] |= (data[:-1] == ord("\r")) & ~is_line_end[1:]
    ends = _sparse_flatnonzero(is_line_end)
    starts = np.empty_like(ends)
    starts[:1] = MARGIN
    np.add(ends[:-1], 1, out=starts[1:])
    if has_returns:  # Leave out the CR of a CRLF.
        ends -= (look_up(data, ends - 1) == ord("\r")) & (starts < ends)

    spans = Spans(data, starts, ends)
    has_text = starts < ends
    if has_text.all():
        return _numbered_from_one(spans)
    return Lines(spans.take(has_text), np.flatnonzero(has_text) + 1, physical_count=len(ends))


def _numbered_from_one(spans: Spans) -> Lines:
    """The `Lines` of a buffer that has no empty line."""
    count = len(spans.starts)
    return Lines(spans, range(1, count + 1), physical_count=count)


def _lines_of_one_length(data: Bytes, length: int) -> Spans | None:
    """The lines, if each has `length` bytes including its LF. Such lines need no search."""
    text = data[MARGIN:-MARGIN]
    if length < 2 or len(text) % length or (text[length - 1 :: length] != ord("\n")).any():
        return None
    # There must be no other LF. They are counted in slices that fit the processor's cache.
    slices = np.array_split(text, len(text) // _PROCESSOR_CACHE_BYTES + 1)
    line_feeds = sum(np.count_nonzero(each == ord("\n")) for each in slices)
    if line_feeds != len(text) // length:
        return None
    starts = np.arange(MARGIN, MARGIN + len(text), length)
    return Spans(data, starts, starts + (length - 1), step=length)


def _sparse_flatnonzero(mask: Mask) -> Ints:
    """As `np.flatnonzero`, but twice as fast if the true values are at least eight apart.

    The mask is packed into bits, so that there is an eighth as much to search.
    """
    packed = np.packbits(mask, bitorder="little")
    positions = np.flatnonzero(packed != 0)
    if len(positions) != np.count_nonzero(mask):  # Some byte has more than one bit set.
        return np.flatnonzero(mask)
    # Subtracting 1 from a byte with one bit set sets all the bits below it, which can be counted.
    bit_in_byte = np.bitwise_count(look_up(packed, positions) - np.uint8(1))
    positions *= 8
    positions += bit_in_byte
    return positions
