"""Finds the files and pipes that the user's arguments stand for, and looks into each of them.

This comes before any row is read, so that a job knows its game and its kind of input, and so that
a folder which cannot be read whole stops it at once.
"""

import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from stat import S_ISDIR
from typing import IO, Any, NamedTuple

from cardrank.columnar.stored import kind_of_text
from cardrank.errors import InputError, UsageError, counted, printable, shortened
from cardrank.reading.files.formats import HEAD_BYTES
from cardrank.reading.files.sources import Opener, OpenSource, Source, copy_to_temporary, stamp_of
from cardrank.reading.files.streams import LONGEST_LINE, Stream

PathLike = str | os.PathLike[str]
Paths = PathLike | IO[Any] | Iterable[PathLike | IO[Any]]
_SMALL_CONTENT = 1 << 15
_MOST_CONTENT = 16 << 20  # In bytes, for all the small files whose content is kept.
_NO_CARDS = "with no cards"
_HIDDEN = "whose name starts with _ or ."
_REJECTS = "of rejected rows"


class Input(NamedTuple):
    """All that a job is to read."""

    sources: list[Source]
    notes: list[str]
    """These name the files that were passed over."""
    files: list[str | int]
    """The path or the descriptor of each file that is read, which no output may replace."""
    folders: set[Path]
    """The real path of each folder that is read."""

    @property
    def comes_in_groups(self) -> bool:
        """Whether its readers say which rows belong together, as those of hand histories do."""
        return any(source.is_history for source in self.sources)


@contextmanager
def found_input(paths: Paths) -> Iterator[Input]:
    """The input that some paths, patterns and open files stand for. `-` is standard input."""
    is_one = isinstance(paths, str | bytes | os.PathLike) or hasattr(paths, "read")
    given: list[Any] = [paths] if is_one else list(paths)  # type: ignore[arg-type]
    if not given or given.count("-") > 1:
        raise UsageError("give at least one input, and standard input at most once")
    with ExitStack() as closing:
        search = _Search(closing)
        for position, each in enumerate(given, 1):
            if hasattr(each, "read"):
                name = getattr(each, "name", None)
                search.add_open_file(name if isinstance(name, str) else f"input {position}", each)
            elif each != "-":
                search.add_name(os.fsdecode(each))
            elif sys.stdin:
                search.add_open_file("standard input", sys.stdin.buffer)
            else:
                raise InputError("standard input is closed")
        yield search.input


class _Search:
    """Collects an `Input`, an argument at a time."""

    def __init__(self, closing: ExitStack) -> None:
        self.input = Input([], [], [], set())
        self._closing = closing
        self._opener = closing.enter_context(Opener())
        self._names_by_identity: dict[object, str] = {}
        self._has_met_a_pipe = False
        self._room_for_content = _MOST_CONTENT
        self._passed_over: dict[str, list[str]] = {}  # In the current folder, by the reason.

    def add_name(self, name: str) -> None:
        """Add a file, a folder or, if nothing has that very name, the files that match it."""
        if not os.path.lexists(name) and any(mark in name for mark in "*?["):
            first = len(self.input.sources)
            for match in _matches(name):
                self.add_name(match)
            _require_no_results_among_input(name, self.input.sources[first:])
            return
        status = Path(name).stat()
        with self._checking_argument(name):
            if S_ISDIR(status.st_mode):
                self._add_folder(name)
            else:
                self._add(self._on_disk(name, str(Path(name).absolute()), status))

    def add_open_file(self, name: str, file: Any) -> None:
        try:
            descriptor = file.fileno()
        except (AttributeError, io.UnsupportedOperation):
            self._claim(name, id(file))
        else:
            self._claim(name, _identity(os.fstat(descriptor)) or id(file))
            self.input.files.append(descriptor)
        with self._checking_argument(name):
            self._add(Source(name, file=file))

    def _on_disk(self, name: str, path: str, status: os.stat_result) -> Source:
        self._claim(name, _identity(status) or os.path.realpath(path))
        self.input.files.append(path)
        stamp = stamp_of(status)
        return Source(name, path, stamp, size=status.st_size if stamp else 0)

    def _claim(self, name: str, identity: object) -> None:
        """Refuse a file that has been reached before, as its rows would count twice."""
        if identity in self._names_by_identity:
            earlier = self._names_by_identity[identity]
            again = "" if earlier == name else f", the second time as {name}"
            raise UsageError(f"{earlier} is in the input twice{again}: give each file once")
        self._names_by_identity[identity] = name

    @contextmanager
    def _checking_argument(self, name: str) -> Iterator[None]:
        """Check the sources that one argument adds, and note the files that it passes over."""
        first = len(self.input.sources)
        self._passed_over = {}
        yield
        for reason, names in self._passed_over.items():
            inside = (each.removeprefix(Path(name).as_posix()).lstrip("/") for each in names)
            listed = shortened(", ".join(inside), 400)
            note = f"{name}: passed over {counted(len(names), 'file')} {reason}: {listed}"
            self.input.notes.append(printable(note))
        added = self.input.sources[first:]
        if not added:
            raise InputError(f"{name}: no file in it holds cards")
        _require_no_results_among_input(name, added)

    def _add_folder(self, name: str) -> None:
        from cardrank.reading.listing.folders import files_in, is_hidden, partition_of

        folder = Path(name)
        shown, absolute = f"{folder.as_posix().rstrip('/')}/", f"{folder.absolute()}/"
        for path in files_in(folder, self.input.folders):
            if is_hidden(path.rpartition("/")[2]):
                self._pass_over(shown + path, _HIDDEN)
                continue
            status = os.stat(absolute + path)  # noqa: PTH116
            if not stamp_of(status):
                raise InputError(f"{shown + path}: a pipe or a device is read only if it is named")
            source = self._on_disk(shown + path, absolute + path, status)
            self._add(source._replace(partition=partition_of(path)), is_named=False)

    def _add_archive(self, archive: Source) -> None:
        from cardrank.reading.listing.folders import (
            in_name_order,
            is_hidden,
            is_marker,
            partition_of,
        )

        members = self._opener.archive(archive).infolist()
        sizes = {each.filename: each.file_size for each in members if not each.is_dir()}
        if len(sizes) < sum(not each.is_dir() for each in members):
            raise InputError(f"{archive.name}: two of its members have the same name")
        for member in in_name_order(sizes):
            name = f"{archive.name}/{member}"
            steps = [step for step in member.split("/") if step.strip(".")]
            if any(map(is_marker, steps)):
                continue
            if any(map(is_hidden, steps)):
                self._pass_over(name, _HIDDEN)
                continue
            partition = archive.partition + partition_of(member)
            source = Source(
                name, archive.path, archive.stamp, sizes[member], member, None, partition
            )
            self._add(source, is_named=False)

    def _pass_over(self, name: str, reason: str) -> None:
        self._passed_over.setdefault(reason, []).append(name)

    def _add(self, source: Source, is_named: bool = True) -> None:
        """Look into a source, and add it. One that the user did not name may be passed over."""
        if not source.stamp:
            source = self._peeked(source)  # This may copy the pipe to a file, which has a stamp.
        if not source.stamp:
            self.input.sources.append(source)
            return
        with self._opener.open(source) as opened:
            is_verbatim = opened.is_verbatim and opened.file is not None
            source = source._replace(format=opened.content.format, is_verbatim=is_verbatim)
            if source.format == "zip":
                self._add_zip(source, opened, is_named)
                return
            if source.format == "Parquet":
                from cardrank.reading.tables.parquet import looked_into

                source, first_rows = looked_into(source, opened.seekable())
                is_wanted = is_named or _has_cards(first_rows())
            else:
                head = opened.content.stream.peek(HEAD_BYTES)
                source = source._replace(output=kind_of_text(head))
                is_slow_to_open = source.is_history or not is_verbatim
                if is_slow_to_open and self._room_for_content > 0:
                    content = opened.content.stream.peek(_SMALL_CONTENT)
                    if len(content) < _SMALL_CONTENT:
                        source = source._replace(content=content)
                        self._room_for_content -= len(content)
                is_wanted = is_named or _may_hold_cards(source, opened.content.stream)
        if not is_named and source.output == "list of rejected rows":
            self._pass_over(source.name, _REJECTS)
        elif is_wanted:
            self.input.sources.append(source)
        else:
            self._pass_over(source.name, _NO_CARDS)

    def _add_zip(self, source: Source, opened: OpenSource, is_named: bool) -> None:
        from cardrank.reading.files.archives import kind_of_zip, open_archive, words_in_workbook
        from cardrank.reading.strays import is_named_as_data

        with open_archive(opened.seekable(), source.name) as archive:
            kind = kind_of_zip(archive)
            is_wanted = is_named or is_named_as_data(source.name)
            if kind == "workbook" and not is_named:
                is_wanted = _has_cards(words_in_workbook(archive, source.name))
        if kind == "archive" and source.is_verbatim:
            self._add_archive(source)
        elif is_wanted or kind == "archive":
            self.input.sources.append(source)
        else:
            self._pass_over(source.name, _NO_CARDS)

    def _peeked(self, pipe: Source) -> Source:
        """A pipe with its format, or else a file that it was copied to, if it is read from the end.

        Only the first pipe is looked into. Whoever fills it may not get to the next until then.
        """
        is_in_memory = isinstance(pipe.file, io.BytesIO | io.StringIO)
        if self._has_met_a_pipe and not is_in_memory:
            return pipe
        content = self._closing.enter_context(self._opener.open(pipe)).content
        self._has_met_a_pipe |= not is_in_memory and bool(content.stream.peek(1))
        if content.format not in ("Parquet", "zip"):
            return pipe._replace(file=content.stream, format=content.format)
        from tempfile import TemporaryDirectory

        path = Path(self._closing.enter_context(TemporaryDirectory(prefix="cardrank-")), "input")
        self._closing.callback(self._opener.__exit__)  # Windows cannot remove a file that is open.
        with path.open("wb") as copy:
            copy_to_temporary(content.stream, copy)
        status = path.stat()
        return Source(pipe.name, str(path), stamp_of(status), status.st_size)


def _require_no_results_among_input(name: str, sources: list[Source]) -> None:
    results = [source.name for source in sources if source.output == "result"]
    others = [source.name for source in sources if source.size and source.output != "result"]
    if results and others:
        raise InputError(
            f"{name} holds both results of cardrank, such as {results[0]}, and other input, "
            f"such as {others[0]}, so rows might count twice: name the files to read"
        )


def _identity(status: os.stat_result) -> tuple[int, int] | None:
    """What is the same for a file by any name. Some file systems do not number their files."""
    return (status.st_dev, status.st_ino) if status.st_ino else None


def _matches(pattern: str) -> list[str]:
    """The paths that match a pattern, but for those that lie in a folder which matches too."""
    from glob import glob

    from cardrank.reading.listing.folders import in_name_order, is_marker

    found = {Path(path) for path in glob(pattern, recursive=True)}  # noqa: PTH207
    outermost = [path for path in found if found.isdisjoint(path.parents)]
    names = [str(path) for path in outermost if not is_marker(path.name)]
    if not names:
        raise FileNotFoundError(errno.ENOENT, "no file matches this pattern", pattern)
    return in_name_order(names)


def _may_hold_cards(source: Source, stream: Stream) -> bool:
    from cardrank.reading.strays import is_a_known_stray, is_named_as_data

    if source.format == "binary":
        return is_named_as_data(source.name)
    if source.is_history:
        return True

    def start(size: int) -> str:
        return stream.peek(size).decode("utf-8-sig", "replace")

    first_lines = start(1 << 8)  # These nearly always settle it.
    if is_a_known_stray(source.name, first_lines.rpartition("\n")[0] or first_lines):
        return False
    return _has_cards(first_lines) or _has_cards(start(LONGEST_LINE))


def _has_cards(text: str) -> bool:
    """An empty text passes too: it adds no rows, and needs no note."""
    from cardrank.reading.strays import has_cards

    return not text.strip() or has_cards(text)
