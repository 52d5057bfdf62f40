"""Paths, folders and pipes, each opened by the reader that its content calls for."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from cardrank.errors import InputError, UsageError, counted, naming, printable, shortened
from cardrank.layout.requests import Request
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.histories.detection import history_format
from cardrank.reading.streams import Stream, as_utf8, decompressed, read_some
from cardrank.reading.text.reader import TextReader

PathLike = str | os.PathLike[str]
Paths = PathLike | Sequence[PathLike]
Partition = tuple[tuple[str, str | None], ...]
"""The columns that folder names such as `year=2026` stand for, each with its value."""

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
    partition: Partition = ()
    folders: frozenset[Path] = frozenset()
    """If it was found in a folder, the real paths of that one and of all those within it."""
    note: str = ""

    @property
    def size(self) -> int:
        return self.stamp[0] if self.stamp else 0

    def require_unchanged(self) -> None:
        if self.path and self.stamp and _stamp(self.path) != self.stamp:
            raise InputError(f"{self.name}: the file changed while it was being read")


class PendingBlock(NamedTuple):
    """A block that is yet to be parsed, and about how many bytes of its file it takes."""

    file: str | None
    read: Callable[[], Block]
    size: int = 0
    opens_file: bool = False
    is_history: bool = False

    def with_block(self, block: Block) -> "PendingBlock":
        """The same, for a block that has been read already."""
        return self._replace(read=partial(_already_read, block))


def _already_read(block: Block) -> Block:
    return block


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
    """Its Parquet files or, if it has none, its hand histories."""
    from cardrank.reading.folders import files_in, partition_of

    visited: set[Path] = set()
    kinds = {path: _stamp(path) and _kind_of_part(path) for path in files_in(folder, visited)}
    wanted = "Parquet" if "Parquet" in kinds.values() else "history"
    folders = frozenset(visited)
    parts = [
        Source(str(path), path.absolute(), _stamp(path), partition_of(path, folder), folders)
        for path, kind in kinds.items()
        if kind == wanted
    ]
    if not parts:
        raise InputError(
            f"{folder}: the folder has no Parquet parts or hand histories; name its files"
        )
    if skipped := [str(path.relative_to(folder)) for path, kind in kinds.items() if kind != wanted]:
        listed = shortened(", ".join(skipped))
        note = f"{folder}: {counted(len(skipped), 'file')} of another kind, not read: {listed}"
        parts[0] = parts[0]._replace(note=printable(note))
    return parts


def _kind_of_part(path: Path) -> str | None:
    with path.open("rb") as file:
        stream = decompressed(Stream(file.read), str(path))
        if stream.peek(4) == b"PAR1" or ".parquet" in map(str.lower, path.suffixes[-2:]):
            return "Parquet"
        with suppress(InputError):
            return "history" if history_format(as_utf8(stream, ""), str(path)) else None
    return None


def is_history(source: Source) -> bool:
    return bool(source.path and source.stamp) and _kind_of_part(source.path or Path()) == "history"


@contextmanager
def open_source(source: Source, request: Request) -> Iterator[tuple[Reader, BinaryIO]]:
    """The reader for a source, and the file under it."""
    with ExitStack() as stack:
        if not source.path and not sys.stdin:
            raise InputError("standard input is closed")
        file = stack.enter_context(source.path.open("rb")) if source.path else sys.stdin.buffer
        yield open_stream(source, file, request, stack), file


def open_stream(source: Source, file: BinaryIO, request: Request, stack: ExitStack) -> Reader:
    name, raw = source.name, Stream(partial(read_some, file), file if source.stamp else None)
    stream = decompressed(raw, name)
    magic = stream.peek(8)

    def seekable() -> BinaryIO:
        if stream is raw and source.stamp:
            return file
        import shutil
        import tempfile

        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with naming(tempfile.gettempdir()):
            shutil.copyfileobj(stream, copy)
            copy.flush()
        return copy

    if magic.startswith(b"PAR1"):
        from cardrank.reading.tables.parquet import ParquetReader

        return ParquetReader(name, seekable(), request, source.partition)
    if magic.startswith(b"PK\x03\x04"):
        from cardrank.reading.workbooks.reader import open_workbook

        return open_workbook(name, seekable(), request)
    for start, kind in _OTHER_FORMATS.items():
        if magic.startswith(start):
            raise InputError(f"{name}: this is {kind}")
    if name.lower().endswith((".parquet", ".xlsx")) and not magic:
        raise InputError(f"{name}: the file is empty, so it is truncated or corrupt")
    text = as_utf8(stream, name)
    if (history := history_format(text, name)) == "PokerStars":
        from cardrank.reading.histories.pokerstars import StarsReader

        return StarsReader(name, text, request)
    if history:
        from cardrank.reading.histories.phh import PhhReader

        return PhhReader(name, text, request)
    if b"[" in (head := text.peek(4096)):
        from cardrank.reading.text.json_arrays import OPENING, as_json_lines

        text = as_json_lines(text, name) if OPENING.match(head) else text
    return TextReader(name, text, file if text is raw and source.stamp else None, request)


def read_all_blocks(sources: Sequence[Source], request: Request) -> Iterator[PendingBlock]:
    for source in sources:
        yield from read_blocks(source, request)


def read_blocks(
    source: Source, request: Request, shard_range: range | None = None, opens_file: bool = True
) -> Iterator[PendingBlock]:
    """A source's blocks in order: all of them, or those in one of its reader's shard_ranges."""
    with open_source(source, request) as (reader, file):
        position = 0
        reader.notes |= {source.note: 0} if source.note else {}
        for piece in blocks_of_reader(reader, source.name, shard_range, opens_file):
            previous, position = position, file.tell() if source.stamp else 0
            yield piece._replace(size=position - previous)
    source.require_unchanged()


def blocks_of_reader(
    reader: Reader,
    name: str | None = None,
    shard_range: range | None = None,
    opens_file: bool = True,
) -> Iterator[PendingBlock]:
    for read in reader.blocks(shard_range):
        if opens_file:
            read = partial(_opening, read, reader)
        yield PendingBlock(name, read, opens_file=opens_file, is_history=reader.is_history)
        opens_file = False


def _opening(read: Callable[[], Block], reader: Reader) -> Block:
    block, above = read(), reader.header_lines
    notes = reader.notes | block.notes
    return block._replace(
        lines=block.lines_of(np.arange(block.batch.length)) + above,
        line_count=block.line_count + above,
        notes=notes,
    )
