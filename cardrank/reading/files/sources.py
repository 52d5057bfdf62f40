"""One file or pipe of the input, and how to get at its bytes."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from cardrank.columnar.stored import OutputKind, StoredOptions
from cardrank.errors import HandError, InputError, Refusal, naming, option, printable
from cardrank.reading.files.formats import Content, Format, recognised
from cardrank.reading.files.streams import Stream, read_some
from cardrank.storage.locations import Location, Status, current_statuses, will_read

if TYPE_CHECKING:
    from zipfile import ZipFile

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Source(NamedTuple):
    """One file or pipe of the input, as it was when the job began."""

    name: str
    """What messages call it: its path as the user gave it."""
    location: Location | None = None
    """Absolute. None for standard input, or a file that the caller has opened."""
    status: Status = Status("pipe")
    """Of the file at `location`. A file that the caller has opened counts as a pipe."""
    size: int = 0
    member: str | None = None
    """Its name within the zip file at `location`, if it lies in one."""
    file: Any = None
    """What to read, if it is open already."""
    is_listed: bool = False
    """Whether a folder, a zip file or a pattern led to it. Otherwise the user named it."""
    encoding: str | None = None
    """What the user says that text without a byte-order mark is in."""
    sheet: str | None = None
    """The sheet of a workbook that the user named."""
    format: Format | None = None
    """None for a pipe that cannot be opened until its turn comes."""
    label: str | None = None
    """What the caller's own `Labeller` calls this text, if it knows it."""
    is_verbatim: bool = False
    """Whether the file at `location` is known to need neither unpacking nor converting."""
    content: bytes | None = None
    """All of a small file's content, which the first look has read anyway."""
    output: OutputKind | None = None
    """Which of cardrank's own outputs it is, if any."""
    stored: StoredOptions | None = None
    """How it was made, if it is a Parquet result."""

    @property
    def is_pipe(self) -> bool:
        """A pipe can be read only once, from start to end, and by this process alone."""
        return self.status.kind == "pipe"

    @property
    def partition(self) -> dict[str, str | None]:
        """The columns that folders such as `day=2026-12-01` on its path stand for."""
        pairs = [step.split("=", 1) for step in self.name.split("/")[:-1] if "=" in step[1:]]
        if not pairs:
            return {}
        from urllib.parse import unquote

        return {
            unquote(key): None if value == _NULL_PARTITION else unquote(value)
            for key, value in pairs
        }

    def advising_to_exclude(self, error: Refusal) -> Refusal:
        """An error about this file, with the way to go on without it, if a listing led to it."""
        if not self.is_listed:
            return error
        name = printable(self.name.removesuffix(f"#{self.sheet}").rpartition("/")[2])
        advice = f"{option('exclude', name)} passes over this file"
        lists_rows = isinstance(error, HandError) and error.bad_rows
        return error.followed_by(f"\n{advice}" if lists_rows else f" ({advice})")


def require_unchanged(sources: Sequence[Source]) -> None:
    """Raise if any file is not as it was when the job began."""
    files = [source for source in sources if source.location and not source.is_pipe]
    statuses = current_statuses(source.location for source in files)
    for source in files:
        now = source.location and statuses[source.location]
        if not now or (now.size, now.version) != (source.status.size, source.status.version):
            raise InputError(f"{source.name}: the file changed while it was being read")


def announce(sources: Sequence[Source]) -> None:
    """Tell the storages which files are about to be read, so that slow ones can fetch ahead."""
    will_read(each.location for each in sources if each.content is None and not each.is_pipe)


class OpenSource(NamedTuple):
    """A source that is being read."""

    content: Content
    file: BinaryIO | None
    """The file from which the bytes come, unless that is a pipe or a member of a zip file."""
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
        self._archive: tuple[Location | None, ZipFile] | None = None
        self._closing = ExitStack()
        self.workbook: tuple[object, Any] | None = None
        """A cache of the last workbook, as `(key, workbook)`, as more of its sheets may follow."""

    def __enter__(self) -> "Opener":
        return self

    def __exit__(self, *_: object) -> None:
        self._archive = None
        self._closing.close()

    @contextmanager
    def open(self, source: Source) -> Iterator[OpenSource]:
        with ExitStack() as closing:
            if source.content is not None and source.format:
                copy = io.BytesIO(source.content)
                yield OpenSource(Content(source.format, Stream(copy.read)), copy, True, closing)
                return
            seekable = None
            if source.file is not None:
                raw = Stream(partial(read_some, source.file))
            elif source.member is not None:
                from cardrank.reading.files.archives import open_member

                member = open_member(self.archive(source), source.member, source.name)
                raw = closing.enter_context(member)
            else:
                assert source.location
                file = closing.enter_context(source.location.open())
                seekable = None if source.is_pipe else file
                raw = Stream(partial(read_some, file), seekable)
            content = recognised(raw, source.name, source.encoding)
            yield OpenSource(content, seekable, content.stream is raw, closing)

    def read(self, source: Source, most: int) -> bytes | None:
        """The whole of a source's content, or None if it has more than `most` bytes."""
        if source.content is not None:
            return source.content if len(source.content) <= most else None
        if source.is_verbatim and source.location:
            with source.location.open() as file:
                return file.read() if source.size <= most else None
        with self.open(source) as opened:
            content = opened.content.stream.read(most + 1)
        return content if len(content) <= most else None

    def archive(self, source: Source) -> "ZipFile":
        """The zip file at a source's location."""
        if not self._archive or self._archive[0] != source.location:
            from cardrank.reading.files.archives import open_archive

            self.__exit__()
            assert source.location
            file = self._closing.enter_context(source.location.open())
            self._archive = source.location, open_archive(file, source.name)
        return self._archive[1]
