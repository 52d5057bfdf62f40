"""Writes to streams, such as standard output, without losing a byte."""

import errno
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

STANDARD_OUTPUT = "/dev/stdout"


class WholeWrites(io.FileIO):
    """An open descriptor whose `write` takes all that it is given, or raises.

    One system call may take only a part: after a signal, on a full pipe that does not block, or in
    a file that cannot grow.
    """

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)

    def write(self, data: Any) -> int:
        whole = memoryview(data).cast("B")
        rest = whole
        while rest:
            try:
                written: int | None = super().write(rest)
            except OSError as error:
                if sys.platform == "win32" and error.errno == errno.EINVAL:  # Its word for EPIPE.
                    raise BrokenPipeError(errno.EPIPE, "the pipe was closed") from None
                raise
            if written is None:  # The pipe is full, so wait until it takes more.
                from select import select

                select([], [self], [])
            rest = rest[written or 0 :]
        return len(whole)


@contextmanager
def open_output(path: Path) -> Iterator[BinaryIO]:
    """Open a file to add to it. A path such as /dev/stdout is written through its descriptor.

    Opening that path again would give it a position of its own, and overwrite other output.
    """
    descriptor = descriptor_of(path)
    if descriptor == 1 and hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        if sys.platform == "win32" and sys.stdout.isatty():  # Only this writer gives it Unicode.
            yield sys.stdout.buffer
            return
        try:
            descriptor = sys.stdout.fileno()
        except io.UnsupportedOperation:  # The program that calls us holds its output in memory.
            yield sys.stdout.buffer
            return
    with path.open("ab") if descriptor is None else WholeWrites(descriptor) as file:
        yield file


def descriptor_of(path: Path) -> int | None:
    """The open file descriptor that a path stands for, if it stands for one."""
    if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", path.as_posix()):
        return int(numbered[1])
    return {"/dev/stdout": 1, "/dev/stderr": 2}.get(path.as_posix())
