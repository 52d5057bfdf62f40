"""Makes an output on a disk appear whole or not at all.

It is written in a hidden folder beside its place. When the job is done, it is synced and renamed.
"""

import errno
import io
import os
import stat
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from cardrank.errors import naming
from cardrank.storage.locations import hidden_beside

_BYTES_WORTH_A_SYNC = 1 << 20
_UNSUPPORTED = (errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)


class DiskDraft:
    def __init__(self, name: Path, is_folder: bool) -> None:
        self._target = target = name.resolve()
        self._new_folders = [folder for folder in target.parents if not folder.exists()]
        self._hidden_folder = Path(hidden_beside(target.as_posix()))
        self._path = self._hidden_folder / "new"
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            make_like_its_parent(self._hidden_folder)
            if is_folder:
                self._path.mkdir()
        except BaseException:
            self.clean_up()
            raise

    def open(self) -> BinaryIO:
        return io.BufferedWriter(_SyncedAsWritten(self._path))

    def parts(self) -> "DiskFolder":
        return DiskFolder(self._path, unfinished_in=self._hidden_folder)

    def sync(self) -> None:
        """Flush the file, or the folder of files, so that a power cut cannot leave it empty."""
        for part in self._path.iterdir() if self._path.is_dir() else [self._path]:
            with part.open("ab") as file:
                sync_file(file)
        if self._path.is_dir():
            _sync_folder(self._path)

    def commit(self) -> None:
        target, new = self._target, self._path
        if target.exists():
            _inherit_access(target, new)
        if target.exists() and (target.is_dir() or new.is_dir()):
            # One rename cannot replace a folder or put one in a file's place, so this takes two.
            previous = target.rename(new.with_name("old"))
            try:
                new.rename(target)
            except OSError:
                previous.rename(target)
                raise
        else:
            new.replace(target)
        _sync_folder(target.parent)

    def clean_up(self) -> None:
        remove_folder(self._hidden_folder)
        for folder in self._new_folders:
            with suppress(OSError):  # It stays if it holds the output, or anything else.
                folder.rmdir()


class _SyncedAsWritten(io.FileIO):
    """A new file that keeps the disk busy as it grows, or the last sync would have it all to do."""

    def __init__(self, path: Path) -> None:
        self._syncer = ThreadPoolExecutor(1)
        self._sync: Future[None] | None = None
        self._unsynced = 0
        super().__init__(path, "x")

    def write(self, data: Any) -> int:
        written = super().write(data)
        self._unsynced += written
        if self._unsynced > _BYTES_WORTH_A_SYNC and (not self._sync or self._sync.done()):
            self._finish_sync()
            self._sync, self._unsynced = self._syncer.submit(sync_file, self), 0
        return written

    def close(self) -> None:
        try:
            self._finish_sync()
        finally:
            self._syncer.shutdown()
            super().close()

    def _finish_sync(self) -> None:
        sync, self._sync = self._sync, None
        if sync:
            sync.result()  # A disk reports a failure only once, so it must not be dropped.


class DiskFolder:
    """A `WorkFolder`. Readers of a folder of parts would pick up an unfinished file inside it."""

    piece_bytes = float("inf")

    def __init__(self, path: Path, unfinished_in: Path | None = None) -> None:
        self._path = path
        self._unfinished_in = unfinished_in or path

    def __str__(self) -> str:
        return str(self._path)

    @classmethod
    def temporary(cls) -> "DiskFolder":
        """Make a private folder in the system's temporary one."""
        from tempfile import gettempdir

        path = Path(hidden_beside(Path(gettempdir(), "cardrank").as_posix()))
        with naming(path.parent):
            path.mkdir(0o700)
        return cls(path)

    @contextmanager
    def create(self, name: str) -> Iterator[BinaryIO]:
        unfinished = self._unfinished_in / f"{os.urandom(12).hex()}.tmp"
        with unfinished.open("xb") as file:
            yield file
        unfinished.replace(self._path / name)

    def read(self, name: str, span: range) -> Any:
        """The file is mapped, so only the pages that are used are read."""
        import pyarrow as pa

        with pa.memory_map(str(self._path / name)) as file:
            return file.read_buffer().slice(span.start, len(span))

    def exists(self) -> bool:
        return self._path.is_dir()

    def remove(self) -> None:
        remove_folder(self._path)


def make_like_its_parent(folder: Path) -> None:
    """Make a folder that has the permissions of the one that holds it.

    A cluster's workers must be able to use it. And on Windows, a file that is renamed keeps the
    permissions of the folder in which it was made.
    """
    folder.mkdir()
    with _where_supported(errno.EPERM):
        folder.chmod(stat.S_IMODE(folder.parent.stat().st_mode) | stat.S_IRWXU)


def remove_folder(folder: Path) -> None:
    """Remove a scratch folder. It is usually empty by now, which spares a job an import."""
    try:
        folder.rmdir()
    except OSError:
        from shutil import rmtree

        rmtree(folder, ignore_errors=True)


def _inherit_access(old: Path, new: Path) -> None:
    """Give a new output the group, the owner and the permissions of the one that it replaces."""
    status = old.stat()
    paths = [*new.iterdir(), new] if new.is_dir() else [new]
    for path in paths if hasattr(os, "chown") else ():
        # Any member of a group may give a file to that group, but only root may change its owner.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with _where_supported(errno.EPERM, errno.EACCES):
                os.chown(path, owner, group)
    if old.is_dir() == new.is_dir():
        with _where_supported(errno.EPERM):
            new.chmod(stat.S_IMODE(status.st_mode))


def sync_file(file: io.IOBase) -> None:
    with _where_supported():
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    """Make the names in a folder last through a power cut, where the system lets us open one."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # As on Windows, or in a folder that may only be written to.
        return
    try:
        with _where_supported():
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _where_supported(*more_errors: int) -> Iterator[None]:
    """Do without a step that some network and container file systems do not offer."""
    try:
        yield
    except OSError as error:
        if error.errno not in (*_UNSUPPORTED, *more_errors):
            raise
