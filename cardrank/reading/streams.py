"""From a file or a pipe to chunks of whole lines: compression, encodings and line ends."""

import codecs
import io
from collections.abc import Callable, Iterator
from itertools import chain, repeat

from cardrank.errors import InputError

LONGEST_LINE = 1 << 20
Chunk = bytes | bytearray


class Stream(io.BufferedIOBase):
    """Bytes that can be put back, so that even a pipe can be known by its content."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read, self._ahead = read, b""

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1, /) -> bytes:
        assert size is not None and size >= 0, "memory stays bounded only if every read is"
        parts, held = [self._ahead] * bool(self._ahead), len(self._ahead)
        while held < size and (more := self._read(size - held)):
            parts.append(more)
            held += len(more)
        data = b"".join(parts)
        self._ahead = data[size:]
        return data[:size]

    def unread(self, data: bytes) -> None:
        self._ahead = data + self._ahead

    def peek(self, size: int) -> bytes:
        data = self.read(size)
        self.unread(data)
        return data


def decompressed(stream: Stream, name: str) -> Stream:
    """Unpack gzip, bzip2 or zstd. Any other stream is returned as it is."""
    magic = stream.peek(10)
    read: Callable[[int], bytes]
    if magic.startswith(b"\x1f\x8b"):
        import gzip

        kind, read = "gzip", gzip.GzipFile(fileobj=stream, mode="rb").read
    elif magic.startswith(b"BZh") and magic[4:] in (b"1AY&SY", b"\x17rE8P\x90"):
        import bz2

        kind, read = "bzip2", bz2.BZ2File(stream).read
    elif magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
        import pyarrow as pa

        kind, read = "zstd", pa.CompressedInputStream(pa.PythonFile(stream, "r"), "zstd").read
    else:
        return stream

    def checked_read(size: int) -> bytes:
        try:
            return read(size)
        except Exception as error:  # Each library has its own kinds.
            raise InputError(f"{name}: the {kind} data is truncated or corrupt ({error})") from None

    return Stream(checked_read)


def as_utf8(stream: Stream, name: str) -> Stream:
    """Convert UTF-16 and UTF-32. Any other stream is returned as it is."""
    encoding = _wide_encoding(stream.peek(64))
    if not encoding:
        return stream
    decoder = codecs.getincrementaldecoder(encoding)()

    def read(size: int) -> bytes:
        try:
            data = stream.read(max(size, 8))  # Enough for a byte-order mark and a character.
            return decoder.decode(data, final=len(data) < max(size, 8)).encode()
        except UnicodeError:
            raise InputError(f"{name}: the {encoding} text is truncated or corrupt") from None

    return Stream(read)


def _wide_encoding(head: bytes) -> str | None:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Without a byte-order mark, Latin text in UTF-16 has a zero in every other byte.
    for encoding, low, high in (("le", head[::2], head[1::2]), ("be", head[1::2], head[::2])):
        if len(high) > 2 and high.count(0) > 0.8 * len(high) and 0 not in low:
            return f"utf-16-{encoding}"
    return None


def decode(data: Chunk) -> str:
    """Read UTF-8, and any byte that is not UTF-8 as Windows-1252."""
    return data.decode(errors="cardrank-windows-1252")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error("cardrank-windows-1252", _as_windows_1252)


def last_line_end(data: Chunk) -> int:
    """Where the last whole line ends. A final CR does not count: its LF may be on the way."""
    line_feed = data.rfind(b"\n")
    return max(line_feed, data.rfind(b"\r", line_feed + 1, -1)) + 1


def chunks(
    stream: Stream, size: int, late_size: int, find_end: Callable[[Chunk], int]
) -> Iterator[Chunk]:
    """Cut a stream where `find_end` says. A line past the limit is the last thing yielded."""
    rest = b""
    # A small first chunk lets the wrong kind of file fail at once. Late ones may be larger, which
    # costs less by the row, but would share a short file out unevenly among threads.
    for wanted in chain([min(size, 1 << 15)], repeat(size, 8), repeat(late_size)):
        if not (more := stream.read(wanted)):
            break
        data = bytearray().join([rest, more])
        end = find_end(data)
        rest = bytes(data[end:])
        del data[end:]  # Unlike a slice, this copies nothing.
        if data:
            yield data
        if len(rest) > LONGEST_LINE + len(b"\r"):
            break
    if rest:
        yield rest
