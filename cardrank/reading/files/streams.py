"""Turns a file or a pipe into buffers of whole lines: it unpacks, and finds line ends."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

from cardrank.errors import InputError, UsageError, is_about_access
from cardrank.notation.spans import MARGIN, Buffer, TextBuffer

LONGEST_LINE = 1 << 20
_FIRST_BUFFER_BYTES = 1 << 15  # It is small, so that the wrong kind of file fails at once.
_EARLY_BUFFERS = 8


class Stream(io.BufferedIOBase):
    """A byte stream that can be peeked into, so that even a pipe can be known by its content."""

    def __init__(self, read: Callable[[int], bytes], file: Any = None) -> None:
        """If `read` reads a regular file, pass that as `file`: `fill` then needs no copy."""
        self._read = read
        self._file = file
        self._ahead = b""  # Bytes that have been read, and not yet taken.
        self._has_ended = False

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1, /) -> bytes:
        assert size is not None and size >= 0, "memory stays bounded only if every read is"
        parts = [self._ahead] if self._ahead else []
        held = len(self._ahead)
        # An ended stream is never read again, as a terminal would wait for a second Ctrl-D.
        while held < size and not self._has_ended:
            more = self._read(size - held)
            parts.append(more)
            held += len(more)
            self._has_ended = not more
        data = b"".join(parts)
        self._ahead = data[size:]
        return data[:size]

    read1 = read

    def fill(self, buffer: memoryview) -> int:
        """Read into a buffer until it is full or the stream ends. Returns the number of bytes."""
        if not self._file:
            return super().readinto(buffer)
        ahead = self.read(min(len(self._ahead), len(buffer)))
        buffer[: len(ahead)] = ahead
        return len(ahead) + int(self._file.readinto(buffer[len(ahead) :]))

    def unread(self, data: bytes) -> None:
        self._ahead = data + self._ahead

    def peek(self, size: int) -> bytes:
        data = self.read(size)
        self.unread(data)
        return data


def read_some(file: Any, size: int) -> bytes:
    """Read up to `size` bytes with one system call. Only the end of the input gives none.

    A plain `read` would loop in C until a pipe gave all the bytes, and not notice Ctrl-C.
    """
    try:
        data: bytes | str = getattr(file, "read1", file.read)(size)
    except UnicodeDecodeError:
        raise UsageError('an open file is not text in its encoding: open it with "rb"') from None
    if isinstance(data, str):  # The caller opened it as text.
        return data.encode(errors="surrogateescape")
    with suppress(OSError, AttributeError):
        # On a pipe that does not block, an empty read may only mean that no data has come yet.
        if not data and not os.get_blocking(file.fileno()):
            from select import select

            select([file], [], [])
            return bytes(file.read1(size))
    return data


def decompressed(stream: Stream, name: str) -> Stream:
    """Unpack gzip, bzip2 or zstd. Any other stream is returned as it is."""
    magic = stream.peek(10)
    read: Callable[[int], bytes]
    if magic.startswith(b"\x1f\x8b"):
        import gzip

        kind = "gzip"
        read = gzip.GzipFile(fileobj=stream, mode="rb").read
    elif magic.startswith(b"BZh") and magic[4:] in (b"1AY&SY", b"\x17rE8P\x90"):
        # A text may start with BZh too, so the mark of a block, or of the end, must follow.
        kind = "bzip2"
        read = _unpacked_by_arrow(stream, "bz2")  # Python's BZ2File would stop quietly at damage.
    elif magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
        kind = "zstd"  # The second mark is that of a skippable frame, which may come first.
        read = _unpacked_by_arrow(stream, "zstd")
    else:
        return stream
    return checked(read, kind, name)


def checked(read: Callable[[int], bytes], kind: str, name: str) -> Stream:
    """The stream of what `read` unpacks, in which damage is an error that names the file."""

    def checked_read(size: int) -> bytes:
        try:
            return read(size)
        except Exception as error:  # Each library raises exceptions of its own.
            if is_about_access(error):
                raise
            raise InputError(f"{name}: the {kind} data is truncated or corrupt ({error})") from None

    return Stream(checked_read)


def _unpacked_by_arrow(stream: Stream, codec: str) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(pa.PythonFile(stream, "r"), codec).read


def last_line_end(data: Buffer, stop: int) -> int:
    """The position after the last line end before `stop`.

    A CR in the very last place does not count, since its LF may be still to come.
    """
    line_feed = data.rfind(b"\n", 0, stop)
    return max(line_feed, data.rfind(b"\r", line_feed + 1, stop - 1)) + 1


def text_buffers(
    stream: Stream, size: int, late_size: int, find_end: Callable[[Buffer, int], int]
) -> Iterator[TextBuffer]:
    """Cut a stream into buffers of whole rows. `find_end` finds the end of a buffer's last row.

    Early buffers take `size` bytes. Later ones take `late_size`: larger buffers cost less per row,
    but would share a short file unevenly among threads. Reading stops at a line that is longer than
    the limit, and the last buffer holds the start of that line.
    """
    sizes = chain([min(size, _FIRST_BUFFER_BYTES)], repeat(size, _EARLY_BUFFERS), repeat(late_size))
    leftover: Buffer = b""  # The start of a row that the previous buffer cut off.
    for wanted in sizes:
        start = MARGIN + len(leftover)
        data = bytearray(start + wanted + MARGIN)
        data[MARGIN:start] = leftover
        stop = start + stream.fill(memoryview(data)[start:-MARGIN])
        if stop == start:
            break
        end = max(find_end(data, stop), MARGIN)
        leftover = data[end:stop]
        if end > MARGIN:
            data[end:stop] = bytes(len(leftover))  # A buffer is all zeros after its text.
            yield TextBuffer(data, end)
        if len(leftover) > LONGEST_LINE + len(b"\r"):
            break
    if leftover:
        yield TextBuffer.of(leftover)
