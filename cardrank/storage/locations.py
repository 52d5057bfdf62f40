"""What cardrank needs from any place that keeps files."""

import os
import posixpath
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, Protocol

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


class Draft(Protocol):
    """An output that is being written. Nobody sees it until it is committed."""

    path: Path
    """Where to write the file, or the folder of parts."""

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

    def real_path(self, path: str) -> str:
        """The absolute path, with any links followed. It need not exist."""


class Storage(Tree, Protocol):
    """A place that keeps files. It can be pickled. Its paths have `/` between their parts."""

    def status(self, path: str) -> Status:
        """Raises FileNotFoundError if there is nothing at the path."""

    def absolute_path(self, path: str) -> str:
        """A path that means the same in any working directory, and so on any worker."""

    def open(self, path: str) -> BinaryIO:
        """Open a file to read it."""

    def draft(self, path: str, is_folder: bool) -> Draft:
        """Start an output that is to have this path."""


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
