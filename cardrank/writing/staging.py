"""The outputs of one job: what each may replace, and the commit that makes them all appear."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import BinaryIO, Protocol

from cardrank.columnar.stored import OutputKind, has_rows, kind_of_file
from cardrank.errors import HandError, UsageError, naming, option, printable
from cardrank.storage.disk_drafts import DiskFolder
from cardrank.storage.locations import Draft, Location, Status, WorkFolder
from cardrank.writing.descriptors import descriptor_of, open_output
from cardrank.writing.signals import uninterrupted

PART_NAME = "part-{:06}.parquet"
_SUFFIXES_OF_OTHER_FORMATS = """7z arrow br bz2 db feather gz json jsonl lz4 lzma ndjson ods orc pq
    tar tgz tsv xls xlsx xz zip zst"""
_LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")


class Inputs(Protocol):
    """What an output must know of its job's input."""

    def overlaps(self, location: Location) -> bool:
        """Whether an existing file is one of the inputs, or an existing folder holds one."""

    def would_list(self, location: Location) -> bool:
        """Whether the same job would read a file at this location, if it ran again."""


class Staging:
    """Leaving the context commits the outputs or, after an error, discards them."""

    def __init__(self, inputs: Inputs | None = None, force: bool = False) -> None:
        """With `force`, an output may replace any file that is not one of the `inputs`."""
        self._inputs = inputs
        self._force = force
        self._drafts: dict[str, Draft] = {}  # By the real path of the output.
        self._cleaning_up = ExitStack()

    def __enter__(self) -> "Staging":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with uninterrupted(), self._cleaning_up:
            drafts = list(reversed(self._drafts.items())) if error is None else []
            for path, draft in drafts:
                with naming(path):
                    draft.sync()
            # The main result was staged last, and so goes first. If it fails, nothing has changed.
            for path, draft in drafts:
                with naming(path):
                    draft.commit()

    def output(
        self,
        location: Location,
        kind: OutputKind,
        is_folder: bool = False,
        header: Sequence[str] = (),
    ) -> Draft:
        """Start the file, or the folder of parts, that is to appear at `location`.

        A CSV file that starts with the names in `header` counts as an earlier output too.
        """
        if descriptor_of(Path(location.path)) is not None:
            return _Stream(location)
        status = location.status_if_any()
        if status and status.kind == "pipe":
            return _Stream(location)
        real_path = location.real_path()
        if real_path in self._drafts:
            raise UsageError(f"{location} is given for two outputs")
        self._require_apart_from_input(location, status, kind)
        if status and not (header and _starts_with(location, status, header)):
            self._require_replaceable(location, status, kind)
        with naming(location):
            draft = self._drafts[real_path] = location.storage.draft(location.path, is_folder)
        self._cleaning_up.callback(draft.clean_up)
        return draft

    def discard(self, *staged: Draft | None) -> None:
        """Give up some outputs, so that their earlier files stay."""
        self._drafts = {key: each for key, each in self._drafts.items() if each not in staged}

    def require_no_rows_lost(self, result: Location) -> None:
        """Refuse to put a result without rows in the place of one that has some."""
        is_replaced = result.real_path() in self._drafts and result.status_if_any()
        if is_replaced and not self._force and any(map(_has_rows, _files_of(result))):
            raise HandError(
                f"the input has no rows, so the result in {printable(result.path)} was kept: "
                f"{option('force', True)} replaces it with an empty one"
            )

    def work_folder(self, beside: Location | None = None) -> WorkFolder:
        """Make a hidden folder that is removed at the end.

        It is private and in the system's temporary folder, unless it is to be `beside` an output,
        where a cluster's workers can use it.
        """
        with naming(beside) if beside else nullcontext():
            folder = beside.storage.work_folder(beside.path) if beside else DiskFolder.temporary()
        self._cleaning_up.callback(folder.remove)
        return folder

    def _require_apart_from_input(
        self, location: Location, status: Status | None, kind: OutputKind
    ) -> None:
        if not self._inputs:
            return
        if status and self._inputs.overlaps(location):
            raise UsageError(f"{location} is an input, and cardrank never overwrites one")
        if kind == "result" and self._inputs.would_list(location):
            raise UsageError(
                f"{location} is inside an input folder or matches an input pattern, so the next "
                "run would read it: write it elsewhere, or start its name with _"
            )

    def _require_replaceable(self, location: Location, status: Status, kind: OutputKind) -> None:
        """An output replaces only an empty file, or an earlier output of its own kind."""
        if status.kind == "folder":
            may_be_parts = kind == "result" and location.suffix == ".parquet"
            if not (may_be_parts and (self._force or all(map(_is_a_part, _files_of(location))))):
                raise UsageError(
                    f"{location} is a folder, and not one that holds only an earlier result"
                    + (f": {option('force', True)} replaces it" if may_be_parts else "")
                )
            if not (location.storage.can_swap_folders or self._force):
                raise UsageError(
                    f"{location} is a folder of parts, which this store cannot replace in one "
                    f"step: choose another name, or let {option('force', True)} remove it first"
                )
        elif status.size and not (self._force or kind == "plot" or _kind(location) == kind):
            foreign = (
                "" if kind == "dealt input" else f", and is not an earlier {kind} of cardrank's"
            )
            raise UsageError(
                f"{location} exists{foreign}: "
                f"choose another name, or replace it with {option('force', True)}"
            )


class _Stream:
    """The `Draft` of a pipe or a device, which cannot be replaced but only added to."""

    def __init__(self, location: Location) -> None:
        self._location = location

    def open(self) -> AbstractContextManager[BinaryIO]:
        return open_output(Path(self._location.path))

    def parts(self) -> WorkFolder:
        raise UsageError(f"a cluster writes a folder of parts, and {self._location} is a stream")

    def sync(self) -> None:
        """What was written is out already, so this step and the next two have nothing to do."""

    commit = clean_up = sync


def _files_of(result: Location) -> list[Location]:
    """A result's one file, or the files in its folder."""
    if result.status().kind != "folder":
        return [result]
    names = result.storage.children(result.path)
    return [result.child(name) for name in names if name not in _LEFT_BY_FILE_BROWSERS]


def _is_a_part(file: Location) -> bool:
    is_named_so = re.search(r"/part-\d+\.parquet$", file.path)
    return bool(is_named_so) and file.status().kind == "file" and _kind(file) == "result"


def _starts_with(location: Location, status: Status, header: Sequence[str]) -> bool:
    if status.kind != "file":
        return False
    start = ",".join(f'"{name}"' for name in header).encode()
    with location.open() as file:
        return file.read(len(start)) == start


def _kind(location: Location) -> OutputKind | None:
    with location.open() as file:
        return kind_of_file(file)


def _has_rows(location: Location) -> bool:
    with location.open() as file:
        return has_rows(file)


def misnamed(location: Location | None, kind: str) -> tuple[str, ...]:
    """A note, if a file's name promises a format that it does not get."""
    if location and location.suffix[1:] in _SUFFIXES_OF_OTHER_FORMATS.split():
        return (printable(f"{location} is written as plain {kind}, whatever its name says"),)
    return ()
