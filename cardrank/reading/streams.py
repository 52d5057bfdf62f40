"""From a file or a pipe to chunks of whole lines: compression, encodings and line ends."""

import codecs
import io
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

from cardrank.errors import InputError
from cardrank.notation.spans import MARGIN, Buffer, TextBuffer

LONGEST_LINE = 1 << 20


class Stream(io.BufferedIOBase):
    """Bytes that can be put back, so that even a pipe can be known by its content."""

    def __init__(self, read: Callable[[int], bytes], file: Any = None) -> None:
        """`file` is a regular file that `read` reads, which can fill a buffer without a copy."""
        self._read, self._file, self._ahead = read, file, b""
        self._has_ended = False

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1, /) -> bytes:
        assert size is not None and size >= 0, "memory stays bounded only if every read is"
        parts, held = [self._ahead] if self._ahead else [], len(self._ahead)
        while held < size and not self._has_ended:  # A terminal would wait for another Ctrl-D.
            parts.append(more := self._read(size - held))
            self._has_ended = not more
            held += len(more)
        data = b"".join(parts)
        self._ahead = data[size:]
        return data[:size]

    def fill(self, buffer: memoryview) -> int:
        """Read into a buffer until it is full or the stream ends."""
        held = min(len(self._ahead), len(buffer)) if self._file else len(buffer)
        data = self.read(held)
        buffer[: len(data)] = data
        return len(data) + (self._file.readinto(buffer[held:]) if self._file else 0)

    def unread(self, data: bytes) -> None:
        self._ahead = data + self._ahead

    def peek(self, size: int) -> bytes:
        data = self.read(size)
        self.unread(data)
        return data


def read_some(file: Any, size: int) -> bytes:
    """`read` would loop in C on a pipe, deaf to a Ctrl-C that came between two system calls."""
    data: bytes = getattr(file, "read1", file.read)(size)
    with suppress(OSError, AttributeError):
        if not data and not os.get_blocking(file.fileno()):  # It only means "nothing yet".
            from select import select

            select([file], [], [])
            data = file.read1(size)
    return data


def decompressed(stream: Stream, name: str) -> Stream:
    """Unpack gzip, bzip2 or zstd. Any other stream is returned as it is."""
    magic = stream.peek(10)
    read: Callable[[int], bytes]
    if magic.startswith(b"\x1f\x8b"):
        import gzip

        kind, read = "gzip", gzip.GzipFile(fileobj=stream, mode="rb").read
    elif magic.startswith(b"BZh") and magic[4:] in (b"1AY&SY", b"\x17rE8P\x90"):
        kind, read = "bzip2", _unpacked_by_arrow(stream, "bz2")  # BZ2File stops quietly at damage.
    elif magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
        kind, read = "zstd", _unpacked_by_arrow(stream, "zstd")
    else:
        return stream

    def checked_read(size: int) -> bytes:
        try:
            return read(size)
        except Exception as error:  # Each library has its own kinds.
            raise InputError(f"{name}: the {kind} data is truncated or corrupt ({error})") from None

    return Stream(checked_read)


def _unpacked_by_arrow(stream: Stream, codec: str) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(pa.PythonFile(stream, "r"), codec).read


def as_utf8(stream: Stream, name: str) -> Stream:
    """Convert UTF-16 and UTF-32. Any other stream is returned as it is."""
    encoding = json.detect_encoding(stream.peek(4))  # By the byte-order mark, or the zero bytes.
    if encoding.startswith("utf-8"):
        return stream
    decoder = codecs.getincrementaldecoder(encoding)()

    def read(size: int) -> bytes:
        try:
            data = stream.read(max(size, 8))  # Enough for a byte-order mark and a character.
            return decoder.decode(data, final=len(data) < max(size, 8)).encode()
        except UnicodeError:
            raise InputError(f"{name}: the {encoding} text is truncated or corrupt") from None

    return Stream(read)


def last_line_end(data: Buffer, stop: int) -> int:
    """Where the last whole line ends. A final CR does not count: its LF may be on the way."""
    line_feed = data.rfind(b"\n", 0, stop)
    return max(line_feed, data.rfind(b"\r", line_feed + 1, stop - 1)) + 1


def text_buffers(
    stream: Stream, size: int, late_size: int, find_end: Callable[[Buffer, int], int]
) -> Iterator[TextBuffer]:
    """Cut a stream where `find_end` says. A line past the limit is the last thing yielded."""
    rest: Buffer = b""
    # A small first buffer lets the wrong kind of file fail at once. Late ones may be larger, which
    # costs less by the row, but would share a short file out unevenly among threads.
    for wanted in chain([min(size, 1 << 15)], repeat(size, 8), repeat(late_size)):
        start = MARGIN + len(rest)
        data = bytearray(start + wanted + MARGIN)
        data[MARGIN:start] = rest
        if not (more := stream.fill(memoryview(data)[start:-MARGIN])):
            break
        end = max(find_end(data, start + more), MARGIN)
        rest = data[end : start + more]
        if end > MARGIN:
            data[end : start + more] = bytes(len(rest))
            yield TextBuffer(data, end)
        if len(rest) > LONGEST_LINE + len(b"\r"):
            break
    if rest:
        yield TextBuffer.of(rest)
