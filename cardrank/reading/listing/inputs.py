"""Finds the files and pipes that the user's arguments stand for, and tells the format of each.

A file that the user names is always read. A folder, a zip file or a pattern is listed by `walk`,
which passes over some files by their names. This all comes before any row is read, so that a job
knows its game and its kind of input, and so that a file in no known format stops it at once.
"""

import errno
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple

from cardrank.errors import (
    HandError,
    InputError,
    NotATable,
    Refusal,
    UsageError,
    counted,
    option,
    printable,
)
from cardrank.reading.files.encodings import require_encoding
from cardrank.reading.files.sources import Opener, Source, require_unchanged
from cardrank.reading.listing.first_look import FirstLook, Labeller
from cardrank.storage import Locator
from cardrank.storage.disk import status_from
from cardrank.storage.locations import Location, PathLike, Status, will_read

Paths = PathLike | IO[Any] | Iterable[PathLike | IO[Any]]
_NAMES_IN_A_NOTE = 20


class FileOptions(NamedTuple):
    """The user's options about which files to read, and how to open them."""

    exclude: tuple[str, ...] = ()
    encoding: str | None = None
    sheets: tuple[str, ...] = ()
    storage_options: Mapping[str, Any] | None = None

    @classmethod
    def of(
        cls,
        exclude: str | Iterable[str] | None = None,
        encoding: str | None = None,
        sheet: str | Iterable[str] | None = None,
        storage_options: Mapping[str, Any] | None = None,
    ) -> "FileOptions":
        require_encoding(encoding)
        sheets = _one_or_several(sheet)
        if len(set(map(str.lower, sheets))) < len(sheets):
            raise UsageError(f"{option('sheet')} names one sheet twice")
        return cls(_one_or_several(exclude), encoding, sheets, storage_options)


def _one_or_several(given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return tuple(map(str, [given] if is_one else given))


@contextmanager
def found_input(
    paths: Paths, options: FileOptions | None = None, labeller: Labeller | None = None
) -> Iterator["Input"]:
    """The input that some paths, patterns and open files stand for. `-` is standard input."""
    if hasattr(paths, "columns"):  # Its column names would be taken for paths.
        raise NotATable(
            f"this function takes the names of files, and not a {type(paths).__name__}: for a "
            "table in memory, use cardrank.rank, showdown, equity or odds"
        )
    is_one = isinstance(paths, str | bytes | os.PathLike) or hasattr(paths, "read")
    given: list[Any] = [paths] if is_one else list(paths)  # type: ignore[arg-type]
    if not given or given.count("-") > 1:
        raise UsageError("give at least one input, and standard input at most once")
    options = options or FileOptions()
    locate = Locator(options.storage_options)
    locations = [None if each == "-" or hasattr(each, "read") else locate(each) for each in given]
    with ExitStack() as closing:
        found = Input(options, closing, labeller)
        will_read(locations)
        for position, (each, location) in enumerate(zip(given, locations, strict=True), 1):
            if hasattr(each, "read"):
                name = getattr(each, "name", None)
                found.add_open_file(name if isinstance(name, str) else f"input {position}", each)
            elif location:
                found.add_path(location)
            elif sys.stdin:
                found.add_open_file("standard input", sys.stdin.buffer)
            else:
                raise InputError("standard input is closed")
        _require_top_rows_alone(found.sources)
        yield found


class Input:
    """All that a job is to read. It is collected an argument at a time."""

    def __init__(self, options: FileOptions, closing: ExitStack, labeller: Labeller | None) -> None:
        self.sources: list[Source] = []
        self._options = options
        self._opener = closing.enter_context(Opener())
        self._first_look = FirstLook(self._opener, closing, labeller)
        self._walkers: list[Any] = []
        self._passed_over: dict[str, str] = {}  # The reason, by the name.
        self._names_by_identity: dict[object, str] = {}

    @property
    def notes(self) -> list[str]:
        """One note for all the files that were passed over, if any were."""
        names = [f"{name} ({reason})" for name, reason in self._passed_over.items()]
        if not names:
            return []
        more = f", and {len(names) - _NAMES_IN_A_NOTE:,} more" * (len(names) > _NAMES_IN_A_NOTE)
        listed = ", ".join(names[:_NAMES_IN_A_NOTE]) + more
        return [printable(f"passed over {counted(len(names), 'file')}: {listed}")]

    def pass_over(self, label: str) -> None:
        """Leave out the files of this label that a listing led to. Some file must be left."""
        unwanted = {each.name for each in self.sources if each.is_listed and each.label == label}
        self._passed_over |= {each.name: label for each in self.sources if each.name in unwanted}
        self.sources = [source for source in self.sources if source.name not in unwanted]
        if not self.sources:
            raise InputError("; ".join(["there is no file to read", *self.notes]))

    @contextmanager
    def staying_unchanged(self) -> Iterator[None]:
        """Fail if a file changes meanwhile. That is then also the cause of any bad rows."""
        try:
            yield
        except (HandError, OSError) as error:
            if getattr(error, "errno", None) != errno.ENOTCONN:  # A second try would only wait.
                require_unchanged(self.sources)
            raise
        require_unchanged(self.sources)

    def source_of(self, error: Refusal) -> Source | None:
        """The file that an error is about, if any. Such a message starts with the file's name."""
        named = [s for s in self.sources if error.message.startswith((s.name, printable(s.name)))]
        return max(named, key=lambda source: len(source.name), default=None)

    @contextmanager
    def advising_to_exclude(self) -> Iterator[None]:
        """Add to an error about a whole file, and not about its rows, how to pass over the file."""
        try:
            yield
        except (HandError, InputError) as error:
            source = self.source_of(error)
            is_about_rows = isinstance(error, HandError) and error.bad_rows
            if source and not is_about_rows:
                raise source.advising_to_exclude(error) from None
            raise

    def overlaps(self, location: Location) -> bool:
        """Whether an existing file is one of the inputs, or an existing folder holds one."""
        status = location.status()
        if status.kind != "folder":
            return status.identity in self._names_by_identity
        inside = location.real_path().rstrip("/") + "/"
        locations = {source.location for source in self.sources}
        return any(each and each.real_path().startswith(inside) for each in locations)

    def would_list(self, location: Location) -> bool:
        """Whether the same arguments would lead to a file at this location, if there were one."""
        return any(walker.would_list(location.real_path()) for walker in self._walkers)

    def add_path(self, location: Location) -> None:
        """Add a file, a folder or, if nothing has that very name, the files that match it."""
        first = len(self.sources)
        status = self._status_unless_pattern(location)
        if status and status.kind != "folder":
            self._add(Source(location.path, location.absolute(), status, status.size))
        else:
            self._add_listed(location, is_pattern=not status)
        self._check_argument(location.path, self.sources[first:])

    def add_open_file(self, name: str, file: Any) -> None:
        first = len(self.sources)
        try:
            identity = status_from(os.fstat(file.fileno())).identity
        except (AttributeError, io.UnsupportedOperation):
            identity = None
        self._add(Source(name, status=Status("pipe", identity=identity or id(file)), file=file))
        self._check_argument(name, self.sources[first:])

    def _status_unless_pattern(self, location: Location) -> Status | None:
        try:
            return location.status()
        except OSError:  # Windows calls a name with a wildcard invalid, and not absent.
            if re.search(r"[*?[]", location.path):
                return None
            raise

    def _add_listed(self, location: Location, is_pattern: bool) -> None:
        from cardrank.reading.listing.walk import EVERYTHING, Walker, split_pattern

        storage = location.storage
        root, pattern = split_pattern(location.path) if is_pattern else (location.path, EVERYTHING)
        walker = Walker(storage, self._options.exclude, self._passed_over)
        self._walkers.append(walker)
        folder = storage.absolute_path(root)
        before = len(self.sources), len(self._passed_over)
        files = list(walker.files(folder, root, pattern)) if storage.is_folder(folder) else []
        storage.will_read([path for path, _ in files])
        for path, name in files:
            status = storage.status(path)
            source = Source(name, Location(storage, path), status, status.size, is_listed=True)
            if source.is_pipe:
                problem = f"{name}: a pipe or a device is read only if it is named"
                raise source.advising_to_exclude(InputError(problem))
            self._add(source)
        if is_pattern and before == (len(self.sources), len(self._passed_over)):
            raise FileNotFoundError(errno.ENOENT, "no file matches this pattern", location.path)

    def _add_members(self, archive: Source) -> None:
        from cardrank.reading.files.archives import ArchiveTree
        from cardrank.reading.listing.walk import EVERYTHING, Walker

        tree = ArchiveTree(self._opener.archive(archive), archive.name)
        walker = Walker(tree, self._options.exclude, self._passed_over)
        for path, name in walker.files("", archive.name, EVERYTHING):
            member = tree.members[path]
            place = archive.location, archive.status
            self._add(Source(name, *place, member.file_size, member.filename, is_listed=True))

    def _add(self, source: Source) -> None:
        """Add a file, or each member of a zip file, or each sheet that was named of a workbook."""
        identity = source.status.identity
        try:
            source, kind = self._first_look(source._replace(encoding=self._options.encoding))
        except Refusal as error:
            raise source.advising_to_exclude(error) from None
        if source.is_listed and kind == "list of rejected rows":
            self._passed_over[source.name] = f"a {kind}"
            return
        if source.member is None:
            self._claim(source.name, identity)
        sheets = self._options.sheets
        if kind == "archive":
            self._add_members(source)
        elif len(sheets) > 1 and source.format == "zip":
            self.sources += [
                source._replace(name=f"{source.name}#{sheet}", sheet=sheet) for sheet in sheets
            ]
        elif len(sheets) > 1 and not source.format:
            raise UsageError("several sheets can be read from only the first pipe of a job")
        else:
            self.sources.append(source._replace(sheet=sheets[0] if sheets else None))

    def _claim(self, name: str, identity: object) -> None:
        """Refuse a file that has been reached before, as its rows would count twice."""
        if identity in self._names_by_identity:
            earlier = self._names_by_identity[identity]
            again = "" if earlier == name else f", the second time as {name}"
            raise UsageError(f"{earlier} is in the input twice{again}: give each file once")
        self._names_by_identity[identity] = name

    def _check_argument(self, name: str, added: Sequence[Source]) -> None:
        if not added:
            raise InputError("; ".join([f"{name}: it holds no file to read", *self.notes]))
        results = [source.name for source in added if source.output == "result"]
        others = [source.name for source in added if source.size and source.output != "result"]
        if results and others:
            raise InputError(
                f"{name} holds both results of cardrank, such as {results[0]}, and other input, "
                f"such as {others[0]}, so rows might count twice: name the files to read, "
                f"or use {option('exclude')}"
            )


def _require_top_rows_alone(sources: Sequence[Source]) -> None:
    """A result of only the top rows lacks the others, so nothing can be ranked together with it."""
    # A cluster writes one result as several parts.
    wholes = {re.sub(r"/part-\d+\.parquet$", "", source.name) for source in sources}
    for source in sources if len(wholes) > 1 else ():
        if source.stored and source.stored.top:
            raise InputError(
                f"{source.name}: this result was made with {option('top', source.stored.top)}, "
                "and lacks the weaker rows, so ranks and totals beside other input would be wrong: "
                "give the files that it was made from"
            )
