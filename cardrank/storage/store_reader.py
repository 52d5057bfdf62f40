"""Reads a large object as a file, by requests for ranges of its bytes.

Text is read from start to end. Parquet is read as several such streams, one for each column that is
needed. So a read that goes on where a window ended gets a larger window, and any other read gets
little more than it asks for.
"""

import io
from concurrent.futures import Future
from typing import Any

from cardrank.storage.store_connection import Connection

_SMALLEST_WINDOW = 1 << 16
_LARGEST_WINDOW = 32 << 20
_MOST_HELD = 96 << 20
_GROWTH = 3


class RangeReader(io.RawIOBase):
    def __init__(self, connection: Connection, path: str, size: int) -> None:
        self._connection = connection
        self._path = path
        self._size = size
        self._position = 0
        self._windows: dict[range, Future[bytes]] = {}  # The oldest first.

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        if origin + offset < 0:
            raise OSError("a position before the start of the file")
        self._position = origin + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        span = self._window_at(self._position, len(buffer))
        data = memoryview(self._windows[span].result())[self._position - span.start :]
        count = min(len(buffer), len(data))
        buffer[:count] = data[:count]
        self._position += count
        return count

    def close(self) -> None:
        self._windows.clear()
        super().close()

    def _window_at(self, position: int, wanted: int) -> range:
        span = next((each for each in self._windows if position in each), None)
        before = next((each for each in self._windows if each.stop == position), None)
        if before:
            del self._windows[before]
        if span is None:
            grown = min(_GROWTH * len(before or ()), _LARGEST_WINDOW)
            span = self._request(position, max(wanted, grown, _SMALLEST_WINDOW))
        is_long_stream = before and len(span) == _LARGEST_WINDOW
        if is_long_stream and not any(span.stop in each for each in self._windows):
            self._request(span.stop, _LARGEST_WINDOW)  # It arrives while this one is parsed.
        return span

    def _request(self, start: int, length: int) -> range:
        span = range(start, min(start + length, self._size))
        while len(self._windows) > 1 and sum(map(len, self._windows)) + len(span) > _MOST_HELD:
            del self._windows[next(iter(self._windows))]
        if span:
            self._windows[span] = self._connection.pool.submit(
                self._connection.read, self._path, span
            )
        return span
