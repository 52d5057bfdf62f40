"""This machine's file system, as a `Storage`."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from cardrank.storage.disk_drafts import DiskDraft, DiskFolder, make_like_its_parent
from cardrank.storage.locations import Draft, Location, Status, WorkFolder, hidden_beside


class Disk:
    # These use `os` and not `Path`, which would double the time to list many thousands of files.

    can_swap_folders = True

    def __reduce__(self) -> str:
        return "DISK"  # On a worker, it is that process's one instance.

    def current_statuses(self, paths: Sequence[str]) -> list[Status | None]:
        return [Location(self, path).status_if_any() for path in paths]

    def will_read(self, paths: Sequence[str]) -> None:
        """The system reads ahead by itself."""

    def will_list(self, folders: Sequence[str]) -> None:
        """A disk lists a folder quickly."""

    def status(self, path: str) -> Status:
        return status_from(os.stat(path), path)  # noqa: PTH116

    def children(self, folder: str) -> dict[str, bool]:
        with os.scandir(folder or ".") as entries:
            return {entry.name: entry.is_dir() for entry in entries}

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)  # noqa: PTH112

    def real_path(self, path: str) -> str:
        return os.path.realpath(path).replace(os.sep, "/")

    def absolute_path(self, path: str) -> str:
        return Path(path).absolute().as_posix()

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")  # noqa: PTH123

    def draft(self, path: str, is_folder: bool) -> Draft:
        return DiskDraft(Path(path), is_folder)

    def work_folder(self, beside: str) -> WorkFolder:
        folder = Path(hidden_beside(self.real_path(beside)))
        make_like_its_parent(folder)
        return DiskFolder(folder)


DISK = Disk()


def status_from(found: os.stat_result, path: str | None = None) -> Status:
    # Some file systems do not number their files.
    identity = (found.st_dev, found.st_ino) if found.st_ino else path and os.path.realpath(path)
    if stat.S_ISREG(found.st_mode):
        return Status("file", found.st_size, found.st_mtime_ns, identity)
    return Status("folder" if stat.S_ISDIR(found.st_mode) else "pipe", identity=identity)
