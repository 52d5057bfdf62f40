"""Paths, folders and pipes, each opened by the reader that its content calls for."""

import codecs
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from stat import S_ISREG
from typing import TYPE_CHECKING, BinaryIO, Literal, NamedTuple

import numpy as np

from cardrank.errors import InputError, UsageError, counted, naming, printable, shortened
from cardrank.layout.requests import Request
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.histories.detection import HistoryFormat, UnknownLayout, history_format
from cardrank.reading.streams import Stream, as_utf8, decompressed, read_some
from cardrank.reading.text.reader import TextReader

if TYPE_CHECKING:
    from cardrank.reading.histories.entries import Entry

PathLike = str | os.PathLike[str]
Paths = PathLike | Sequence[PathLike]
Partition = tuple[tuple[str, str | None], ...]
"""The columns that folder names such as `year=2026` stand for, each with its value."""

FileKind = HistoryFormat | Literal["Parquet", "unknown history"] | None
_FEW_FILES = 8
_BLANK_FILE_BYTES = 1 << 16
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
    history: HistoryFormat | None = None
    """Its format, if it is known to be a hand history. Among few files, none is looked into."""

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
            sources.append(_named_file(name, is_one_of_many=len(names) > _FEW_FILES))
    return sources


def _named_file(name: str, is_one_of_many: bool) -> Source:
    path = Path(name).absolute()
    stamp = _stamp(path)
    kind = _kind_of_file(path) if stamp and is_one_of_many else None
    return Source(name, path, stamp, history=_history_format_of(kind))


def _stamp(path: Path) -> tuple[int, int] | None:
    status = path.stat()
    return (status.st_size, status.st_mtime_ns) if S_ISREG(status.st_mode) else None


def _parts(folder: Path) -> list[Source]:
    """Its Parquet files or, if it has none, its hand histories."""
    from cardrank.reading.folders import files_in, partition_of

    visited: set[Path] = set()
    stamps = {path: _stamp(path) for path in files_in(folder, visited)}
    kinds = {path: _kind_of_file(path) if stamp else None for path, stamp in stamps.items()}
    wanted = ["Parquet"] if "Parquet" in kinds.values() else ["PHH", "PokerStars"]
    folders, here = frozenset(visited), Path.cwd()
    parts = [
        Source(
            str(path),
            here / path,
            stamps[path],
            partition_of(path, folder) if kind == "Parquet" else (),
            folders,
            history=_history_format_of(kind),
        )
        for path, kind in kinds.items()
        if kind in wanted
    ]
    if not parts and "unknown history" in kinds.values():
        raise UnknownLayout(str(next(path for path in kinds if kinds[path] == "unknown history")))
    if not parts:
        raise InputError(
            f"{folder}: the folder has no Parquet parts or hand histories; name its files"
        )
    if skipped := [
        str(path.relative_to(folder)) for path, kind in kinds.items() if kind not in wanted
    ]:
        listed = shortened(", ".join(skipped))
        note = f"{folder}: {counted(len(skipped), 'file')} of another kind, not read: {listed}"
        parts[0] = parts[0]._replace(note=printable(note))
    return parts


def _kind_of_file(path: Path) -> FileKind:
    """Whether a file is Parquet or a hand history, the two kinds that a folder may stand for."""
    with path.open("rb") as file:
        stream = decompressed(Stream(file.read), str(path))
        if stream.peek(4) == b"PAR1" or ".parquet" in map(str.lower, path.suffixes[-2:]):
            return "Parquet"
        try:
            return history_format(as_utf8(stream, ""), str(path))
        except InputError as error:
            return "unknown history" if isinstance(error, UnknownLayout) else None


def _history_format_of(kind: FileKind) -> HistoryFormat | None:
    return kind if kind in ("PHH", "PokerStars") else None


def is_history(source: Source) -> bool:
    """Whether a file is a hand history. A pipe cannot be looked into, and is taken for none."""
    if source.history or not (source.path and source.stamp):
        return bool(source.history)
    return bool(_history_format_of(_kind_of_file(source.path)))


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

    if request.shape.reads_money and (
        reader := _history_reader(name, as_utf8(stream, name), request)
    ):
        return reader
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
    if reader := _history_reader(name, text, request):
        return reader
    if b"[" in (head := text.peek(4096)):
        from cardrank.reading.text.json_arrays import OPENING, as_json_lines

        text = as_json_lines(text, name) if OPENING.match(head) else text
    return TextReader(name, text, file if text is raw and source.stamp else None, request)


def _history_reader(name: str, text: Stream, request: Request) -> Reader | None:
    """The reader for a hand history, or None if the text is of another kind."""
    layout = history_format(text, name)
    if not layout and request.shape.reads_money:
        if text.peek(_BLANK_FILE_BYTES).strip(b" \t\r\n" + codecs.BOM_UTF8):
            raise InputError(f"{name}: this is not a hand history, and players reads nothing else")
        layout = "PokerStars"  # An empty file has no hands, in any format.
    if not layout:
        return None
    from cardrank.reading.histories.reader import HistoryReader, entries_in

    return HistoryReader(name, entries_in(text, name, layout), request)


def sharing_blocks(sources: Sequence[Source], request: Request) -> Iterator[list[Source]]:
    """The sources in order, with small hand histories together in lists of about a block each.

    The public sets of hands come as a file for each, and a block has a cost however small it is.
    """
    together: list[Source] = []
    size = 0
    for source in sources:
        is_small_history = source.history and source.size < request.block_bytes
        if together and not (is_small_history and size + source.size <= request.block_bytes):
            yield together
            together, size = [], 0
        if is_small_history:
            together.append(source)
            size += source.size
        else:
            yield [source]
    if together:
        yield together


def read_all_blocks(sources: Sequence[Source], request: Request) -> Iterator[PendingBlock]:
    for some in sharing_blocks(sources, request):
        yield from (
            read_blocks(some[0], request) if len(some) == 1 else _read_histories(some, request)
        )


def _read_histories(sources: Sequence[Source], request: Request) -> Iterator[PendingBlock]:
    """The blocks of several small hand histories, read as if they were one."""
    from cardrank.reading.histories.reader import HistoryReader, entries_in

    def entries() -> Iterator["Entry"]:
        for source in sources:
            assert source.path and source.history
            with source.path.open("rb") as file:
                text = as_utf8(decompressed(Stream(file.read), source.name), source.name)
                yield from entries_in(text, source.name, source.history)

    reader = HistoryReader(sources[0].name, entries(), request)
    reader.notes |= {source.note: 0 for source in sources if source.note}
    blocks = list(blocks_of_reader(reader, sources[0].name))
    size = sum(source.size for source in sources) // len(blocks)
    yield from (block._replace(size=size) for block in blocks)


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
