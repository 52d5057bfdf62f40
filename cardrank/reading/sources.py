"""Paths, folders and pipes, each opened by the reader that its content calls for."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from cardrank.errors import InputError, UsageError
from cardrank.layout.requests import Request
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.streams import Stream, as_utf8, decompressed
from cardrank.reading.text import TextReader

PathLike = str | os.PathLike[str]
Paths = PathLike | Sequence[PathLike]

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel file: save it as xlsx or CSV",
    b"\xfd7zXZ": "an xz archive: unpack it",
    b"ARROW1": "an Arrow file: save it as Parquet",
    b"%PDF": "a PDF file, which cardrank does not read",
}


class Source(NamedTuple):
    """One file of the input, as it was when the job began."""

    name: str
    path: Path | None
    """None for standard input."""
    stamp: tuple[int, int] | None
    """Size and time of last change; None for a pipe."""
    partition: tuple[tuple[str, str], ...] = ()

    @property
    def size(self) -> int:
        return self.stamp[0] if self.stamp else 0

    def require_unchanged(self) -> None:
        if self.path and self.stamp and _stamp(self.path) != self.stamp:
            raise InputError(f"{self.name}: the file changed while it was being read")


class Piece(NamedTuple):
    """A block that is yet to be parsed, and about how many bytes of its file it takes."""

    file: str | None
    read: Callable[[], Block]
    size: int = 0
    opens_file: bool = False


def find_sources(paths: Paths) -> list[Source]:
    names = [
        os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
    if not names or names.count("-") > 1:
        raise UsageError("give at least one input, and standard input at most once")
    sources = []
    for name in names:
        if name == "-":
            sources.append(Source("standard input", None, None))
        elif Path(name).is_dir():
            sources += _parts(Path(name))
        else:
            sources.append(Source(name, Path(name).absolute(), _stamp(Path(name))))
    return sources


def _stamp(path: Path) -> tuple[int, int] | None:
    status = path.stat()
    return (status.st_size, status.st_mtime_ns) if path.is_file() else None


def _parts(folder: Path) -> list[Source]:
    """The files of a folder in name order, 2 before 10, but for markers such as `_SUCCESS`."""
    from urllib.parse import unquote

    def natural(path: Path) -> list[tuple[str, int]]:
        return [(text, int(digits or 0)) for text, digits in re.findall(r"(\D*)(\d*)", str(path))]

    parts = []
    for path in sorted(folder.rglob("*"), key=natural):
        steps = path.relative_to(folder).parts
        if path.is_file() and not any(step.startswith((".", "_")) for step in steps):
            with path.open("rb") as file:
                is_part = file.read(4) == b"PAR1" or path.suffix.lower() == ".parquet"
            pairs = (step.split("=", 1) for step in steps[:-1] if "=" in step)
            partition = tuple((unquote(key), unquote(value)) for key, value in pairs)
            if is_part:
                parts.append(Source(str(path), path.absolute(), _stamp(path), partition))
    if not parts:
        raise InputError(f"{folder}: the folder has no Parquet parts; name other files one by one")
    return parts


@contextmanager
def open_source(source: Source, request: Request) -> Iterator[tuple[Reader, BinaryIO]]:
    """The reader for a source, and the file under it."""
    with ExitStack() as stack:
        if not source.path and not sys.stdin:
            raise InputError("standard input is closed")
        file = stack.enter_context(source.path.open("rb")) if source.path else sys.stdin.buffer
        yield open_stream(source, file, request, stack), file


def open_stream(source: Source, file: BinaryIO, request: Request, stack: ExitStack) -> Reader:
    # `read` would loop in C on a pipe, deaf to a Ctrl-C that came between two system calls.
    name, raw = (
        source.name,
        Stream(getattr(file, "read1", file.read), file if source.stamp else None),
    )
    stream = decompressed(raw, name)
    magic = stream.peek(8)

    def seekable() -> BinaryIO:
        if stream is raw and source.stamp:
            return file
        import shutil
        import tempfile

        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(stream, copy)
        return copy

    if magic.startswith(b"PAR1"):
        from cardrank.reading.parquet import ParquetReader

        return ParquetReader(name, seekable(), request, dict(source.partition))
    if magic.startswith(b"PK\x03\x04"):
        from cardrank.reading.xlsx import SheetReader, choose_sheet

        sheet, notes = choose_sheet(name, seekable(), request)
        lines = sheet.as_lines()
        reader = (
            SheetReader(name, sheet, request)
            if lines is None
            else TextReader(name, Stream(io.BytesIO(lines).read), None, request)
        )
        reader.notes |= notes
        return reader
    for start, kind in _OTHER_FORMATS.items():
        if magic.startswith(start):
            raise InputError(f"{name}: this is {kind}")
    if name.lower().endswith((".parquet", ".xlsx")) and not magic:
        raise InputError(f"{name}: the file is empty, so it is truncated or corrupt")
    text = as_utf8(stream, name)
    return TextReader(name, text, file if text is raw and source.stamp else None, request)


def read_pieces(
    source: Source, request: Request, extent: range | None = None, opens_file: bool = True
) -> Iterator[Piece]:
    """A source's blocks in order: all of them, or those in one of its reader's extents."""
    with open_source(source, request) as (reader, file):
        position = 0
        for piece in pieces_of(reader, source.name, extent, opens_file):
            previous, position = position, file.tell() if source.stamp else 0
            yield piece._replace(size=position - previous)
    source.require_unchanged()


def pieces_of(
    reader: Reader, name: str | None = None, extent: range | None = None, opens_file: bool = True
) -> Iterator[Piece]:
    for read in reader.blocks(extent):
        yield Piece(name, partial(_opening, read, reader) if opens_file else read, 0, opens_file)
        opens_file = False


def _opening(read: Callable[[], Block], reader: Reader) -> Block:
    block, above = read(), reader.header_lines
    notes = reader.notes | block.notes
    return block._replace(
        lines=block.lines_of(np.arange(block.batch.length)) + above,
        line_count=block.line_count + above,
        notes=notes,
    )
