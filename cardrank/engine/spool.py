"""A queue that holds its items in memory up to a limit, and the rest in a temporary file."""

import pickle
from collections.abc import Iterator
from typing import IO, Generic, TypeVar

from cardrank.errors import naming

T = TypeVar("T")


class Spool(Generic[T]):
    """Append all the items first. They can then be read, in the same order, any number of times."""

    def __init__(self, most_bytes: float) -> None:
        self._room = most_bytes
        self._in_memory: list[T] = []
        self._file: IO[bytes] | None = None
        self._in_file = 0

    def append(self, item: T, nbytes: int) -> None:
        self._room -= nbytes
        if self._room >= 0:
            self._in_memory.append(item)
            return
        from tempfile import TemporaryFile, gettempdir  # It is slow to load, and seldom needed.

        with naming(gettempdir()):
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        self._in_file += 1

    def __iter__(self) -> Iterator[T]:
        yield from self._in_memory
        if self._file:
            self._file.seek(0)
            for _ in range(self._in_file):
                yield pickle.load(self._file)

    def close(self) -> None:
        self._in_memory = []
        if self._file:
            self._file.close()
