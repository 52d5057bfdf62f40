"""One file or pipe of the input, and how to get at its bytes."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from stat import S_ISREG
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from cardrank.columnar.stored import OutputKind
from cardrank.errors import InputError, naming
from cardrank.reading.files.formats import HISTORY_FORMATS, Content, Format, recognised
from cardrank.reading.files.streams import Stream, read_some
from cardrank.rules.games import Game

if TYPE_CHECKING:
    from zipfile import ZipFile

    from cardrank.reading.listing.folders import Partition

Stamp = tuple[int, int]
"""A file's size, and the time of its last change."""


class Source(NamedTuple):
    """One file or pipe of the input, as it was when the job began."""

    name: str
    """What messages call it."""
    path: str | None = None
    """An absolute path. None for standard input, or a file that the caller has opened."""
    stamp: Stamp | None = None
    """None for a pipe."""
    size: int = 0
    member: str | None = None
    """Its name within the zip file at `path`, if it lies in one."""
    file: Any = None
    """What to read, if it is open already."""
    partition: "Partition" = ()
    format: Format | None = None
    """None for a pipe that cannot be looked into until its turn comes."""
    is_verbatim: bool = False
    """Whether the file at `path` is known to need neither unpacking nor converting."""
    content: bytes | None = None
    """All of a small file's content, if it is slow to open and a first look has read it anyway."""
    output: OutputKind | None = None
    """Which of cardrank's own outputs it is, if any."""
    game: Game | None = None
    """The game that a Parquet result has stored."""

    @property
    def is_history(self) -> bool:
        return self.format in HISTORY_FORMATS

    def require_unchanged(self) -> None:
        if self.path and self.stamp and stamp_of(os.stat(self.path)) != self.stamp:  # noqa: PTH116
            raise InputError(f"{self.name}: the file changed while it was being read")


def stamp_of(status: os.stat_result) -> Stamp | None:
    return (status.st_size, status.st_mtime_ns) if S_ISREG(status.st_mode) else None


class OpenSource(NamedTuple):
    """A source that is being read."""

    content: Content
    file: BinaryIO | None
    """The file on disk from which the bytes come, if they are all of one."""
    is_verbatim: bool
    """Whether the content is the bytes of `file`, neither unpacked nor converted."""
    closing: ExitStack

    def seekable(self) -> BinaryIO:
        """Parquet and zip files are read from the end, so a pipe or a packed one is copied."""
        if self.file and self.is_verbatim:
            return self.file
        from tempfile import TemporaryFile

        copy = self.closing.enter_context(TemporaryFile())  # noqa: SIM115
        copy_to_temporary(self.content.stream, copy)
        return copy


def copy_to_temporary(stream: Stream, copy: BinaryIO) -> None:
    from shutil import copyfileobj
    from tempfile import gettempdir

    with naming(gettempdir()):
        copyfileobj(stream, copy)
        copy.flush()


class Opener:
    """Opens sources in turn. It keeps a zip file open from one member to the next."""

    def __init__(self) -> None:
        self._archive: ZipFile | None = None

    def __enter__(self) -> "Opener":
        return self

    def __exit__(self, *_: object) -> None:
        if self._archive:
            self._archive.close()

    @contextmanager
    def open(self, source: Source) -> Iterator[OpenSource]:
        with ExitStack() as closing:
            if source.content is not None and source.format:
                content = Content(source.format, Stream(io.BytesIO(source.content).read))
                yield OpenSource(content, None, is_verbatim=False, closing=closing)
                return
            on_disk = None
            if source.file is not None:
                raw = Stream(partial(read_some, source.file))
            elif source.member is not None:
                from cardrank.reading.files.archives import open_member

                member = open_member(self.archive(source), source.member, source.name)
                raw = closing.enter_context(member)
            else:
                file = closing.enter_context(open(source.path or "", "rb"))  # noqa: PTH123
                on_disk = file if source.stamp else None
                raw = Stream(partial(read_some, file), on_disk)
            content = recognised(raw, source.name)
            yield OpenSource(content, on_disk, content.stream is raw, closing)

    def read(self, source: Source, most: int) -> bytes | None:
        """The whole of a source's content, or None if it has more than `most` bytes."""
        if source.is_verbatim:
            with open(source.path or "", "rb", buffering=0) as file:  # noqa: PTH123
                return file.read() if source.size <= most else None
        with self.open(source) as opened:
            content = opened.content.stream.read(most + 1)
        return content if len(content) <= most else None

    def archive(self, source: Source) -> "ZipFile":
        """The zip file at a source's path."""
        if not self._archive or self._archive.filename != source.path:
            from cardrank.reading.files.archives import open_archive

            self.__exit__()
            self._archive = open_archive(source.path or "", source.name)
        return self._archive
