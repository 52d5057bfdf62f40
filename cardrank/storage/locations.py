"""What cardrank needs from any place that keeps files."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, BinaryIO, Literal, NamedTuple, Protocol

PathLike = str | os.PathLike[str]


class Status(NamedTuple):
    """What is at a path."""

    kind: Literal["file", "folder", "pipe"]
    """A device counts as a pipe: it can be read only once, and cannot be replaced."""
    size: int = 0
    version: object = None
    """Changes whenever the content does."""
    identity: object = None
    """Is the same for one file under any of its names."""


class WorkFolder(Protocol):
    """A hidden folder for a job's spill files, or for its parts. It can be pickled for workers."""

    piece_bytes: float
    """How much of a file is worth reading on its own. A disk maps files, so it needs no pieces."""

    def create(self, name: str) -> AbstractContextManager[BinaryIO]:
        """Write a file, which appears only when it is whole. A task may do this twice."""

    def read(self, name: str, span: range) -> Any:
        """Some bytes of a file, as an object that has the buffer protocol."""

    def exists(self) -> bool: ...

    def remove(self) -> None:
        """Remove the folder and all that is in it, as far as that is possible."""


class Draft(Protocol):
    """An output that is being written. Nobody sees it until it is committed."""

    def open(self) -> AbstractContextManager[BinaryIO]:
        """Write the output, if it is one file. This is called once."""

    def parts(self) -> WorkFolder:
        """Where to write the output, if it is a folder of parts."""

    def sync(self) -> None:
        """Make sure that all that was written is stored, so that `commit` is unlikely to fail."""

    def commit(self) -> None:
        """Put the output in the place of whatever was there."""

    def clean_up(self) -> None:
        """Remove what is left of the draft, whether or not it was committed."""


class Tree(Protocol):
    """Folders that can be listed: those of a storage, or those inside a zip file."""

    def children(self, folder: str) -> dict[str, bool]:
        """The name of each thing in a folder, and whether that is a folder too."""

    def is_folder(self, path: str) -> bool: ...

    def will_list(self, folders: Sequence[str]) -> None:
        """A hint that `children` will be called for these. A slow storage lists them at once."""

    def real_path(self, path: str) -> str:
        """The absolute path, with any links followed. It need not exist."""


class Storage(Tree, Protocol):
    """A place that keeps files. It can be pickled. Its paths have `/` between their parts."""

    can_swap_folders: bool
    """Whether a folder can be replaced by another output in one step."""

    def status(self, path: str) -> Status:
        """Raises FileNotFoundError if there is nothing at the path. The answer may be cached."""

    def current_statuses(self, paths: Sequence[str]) -> list[Status | None]:
        """The status of each file as it is now, or None if it is gone."""

    def will_read(self, paths: Sequence[str]) -> None:
        """A hint that these files will be opened in this order. A slow storage fetches ahead."""

    def absolute_path(self, path: str) -> str:
        """A path that means the same in any working directory, and so on any worker."""

    def open(self, path: str) -> BinaryIO:
        """Open a file to read it."""

    def draft(self, path: str, is_folder: bool) -> Draft:
        """Start an output that is to have this path."""

    def work_folder(self, beside: str) -> WorkFolder:
        """Make a hidden folder beside an output, which a cluster's workers can use."""


class Location(NamedTuple):
    """A path in a storage."""

    storage: Storage
    path: str

    def __str__(self) -> str:
        return self.path

    @property
    def suffix(self) -> str:
        """The extension of its name in lower case, such as `.csv`."""
        return posixpath.splitext(self.path.rstrip("/"))[1].lower()

    def child(self, name: str) -> "Location":
        return Location(self.storage, posixpath.join(self.path, name))

    def absolute(self) -> "Location":
        return Location(self.storage, self.storage.absolute_path(self.path))

    def real_path(self) -> str:
        return self.storage.real_path(self.path)

    def status(self) -> Status:
        return self.storage.status(self.path)

    def status_if_any(self) -> Status | None:
        try:
            return self.status()
        except FileNotFoundError:
            return None

    def open(self) -> BinaryIO:
        return self.storage.open(self.path)


def hidden_beside(path: str) -> str:
    """A new path beside another. A listing of input knows such names, and ignores them."""
    folder, name = posixpath.split(path.rstrip("/"))
    return posixpath.join(folder, f".{name[:40]}.{os.urandom(6).hex()}.tmp")


def will_read(locations: Iterable[Location | None]) -> None:
    """Tell each storage which of its files are about to be opened."""
    for storage, paths in _by_storage(locations).items():
        storage.will_read(paths)


def current_statuses(locations: Iterable[Location | None]) -> dict[Location, Status | None]:
    return {
        Location(storage, path): status
        for storage, paths in _by_storage(locations).items()
        for path, status in zip(paths, storage.current_statuses(paths), strict=True)
    }


def _by_storage(locations: Iterable[Location | None]) -> dict[Storage, list[str]]:
    paths: dict[Storage, list[str]] = {}
    for location in filter(None, dict.fromkeys(locations)):
        paths.setdefault(location.storage, []).append(location.path)
    return paths
