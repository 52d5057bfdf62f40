"""Makes an output in an object store appear whole or not at all.

A store has no rename. S3 takes a file as an upload in parts, which nobody sees until it is
completed. Any other store gets it under a hidden name, from which it is copied in one step.
"""

import io
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from cardrank.storage.locations import hidden_beside
from cardrank.storage.store_connection import Connection

_COMMIT_ON_REQUEST = ("s3", "s3a")  # Others may publish what they have when a file is closed.
_UPLOAD_BYTES = 32 << 20  # S3 takes 10,000 of these in one object.
_MARKER = "_ready"


class StoreFolder:
    """A `WorkFolder`. Each file is sent in one request, and so is whole when it appears."""

    piece_bytes: float = 1 << 18

    def __init__(self, connection: Connection, path: str) -> None:
        self._connection = connection
        self.path = path

    def __str__(self) -> str:
        return self.path

    @classmethod
    def make(cls, connection: Connection, path: str) -> "StoreFolder":
        """A store has no empty folders, so this one gets a marker that workers can look for."""
        folder = cls(connection, path)
        with folder.create(_MARKER):
            return folder

    @contextmanager
    def create(self, name: str) -> Iterator[BinaryIO]:
        yield (file := _Unclosable())
        connection, path = self._connection, f"{self.path}/{name}"
        with connection.reporting(path):
            connection.file_system.pipe_file(connection.key(path), file.getvalue())

    def read(self, name: str, span: range) -> bytes:
        return self._connection.read(f"{self.path}/{name}", span)

    def exists(self) -> bool:
        return _MARKER in self.names()

    def names(self) -> list[str]:
        connection = self._connection
        with suppress(FileNotFoundError), connection.reporting(self.path):
            keys = connection.file_system.ls(connection.key(f"{self.path}/"), detail=False)
            return [
                posixpath.basename(key)
                for key in keys
                if not key.endswith(posixpath.basename(self.path))
            ]
        return []

    def remove(self) -> None:
        with suppress(OSError):
            _remove(self._connection, [f"{self.path}/{name}" for name in self.names()])


class _Unclosable(io.BytesIO):
    def close(self) -> None:
        """A writer closes its file when it is done, and the bytes are still to be sent."""


class StoreDraft:
    def __init__(self, connection: Connection, path: str, is_folder: bool) -> None:
        self._connection = connection
        self._path = path
        self._hidden = StoreFolder(connection, hidden_beside(path))
        self._is_folder = is_folder
        self._commits_on_request = connection.protocol in _COMMIT_ON_REQUEST and not is_folder
        self._upload: Any = None

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        connection, is_deferred = self._connection, self._commits_on_request
        key = connection.key(self._path if is_deferred else f"{self._hidden}/new")
        with connection.reporting(self._path):
            self._upload = connection.file_system.open(
                key, "wb", block_size=_UPLOAD_BYTES, autocommit=not is_deferred
            )
        with io.BufferedWriter(_Upload(connection, self._path, self._upload)) as file:
            yield file

    def parts(self) -> StoreFolder:
        return self._hidden

    def sync(self) -> None:
        if self._upload:
            with self._connection.reporting(self._path):
                self._upload.close()  # This sends the last of it.

    def commit(self) -> None:
        connection = self._connection
        old_parts = [f"{self._path}/{name}" for name in StoreFolder(connection, self._path).names()]
        if self._is_folder:
            _remove(connection, old_parts)  # No reader may see old and new parts together.
            self._publish_parts()
            return
        with connection.reporting(self._path):
            if self._commits_on_request:
                self._upload.commit()
            else:
                connection.file_system.cp_file(
                    connection.key(f"{self._hidden}/new"), connection.key(self._path)
                )
        self._upload = None
        _remove(connection, old_parts)

    def _publish_parts(self) -> None:
        """Copy the parts to their place within the store, and then remove any single object."""
        connection, names = self._connection, self._hidden.names()

        def publish(name: str) -> None:
            with connection.reporting(self._path):
                paths = (f"{folder}/{name}" for folder in (self._hidden, self._path))
                connection.file_system.cp_file(*map(connection.key, paths))

        with connection.reporting(self._path):
            was_one_object = connection.file_system.isfile(connection.key(self._path))
        if was_one_object and connection.protocol not in _COMMIT_ON_REQUEST:
            _remove(connection, [self._path])  # Only S3 is known to allow both at once.
            was_one_object = False
        copies = [connection.pool.submit(publish, name) for name in names]
        if failures := [error for copy in copies if (error := copy.exception())]:
            StoreFolder(connection, self._path).remove()
            raise failures[0]
        _remove(connection, [self._path] * was_one_object)

    def clean_up(self) -> None:
        upload, self._upload = self._upload, None
        with suppress(OSError), self._connection.reporting(self._path):
            if upload and self._commits_on_request:
                upload.closed = True  # Or it would send the rest when it is dropped.
                upload.discard()
            elif upload:
                upload.close()
        if not self._commits_on_request:
            self._hidden.remove()


class _Upload(io.RawIOBase):
    """Writes to a store's file. Closing this does not close that, which would send it."""

    def __init__(self, connection: Connection, path: str, file: Any) -> None:
        self._connection = connection
        self._path = path
        self._file = file
        self._has_failed = False

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return int(self._file.tell())

    def write(self, data: Any) -> int:
        # After a failure the draft is discarded, but a writer still closes, and adds its footer.
        if not self._has_failed:
            self._has_failed = True
            with self._connection.reporting(self._path):
                self._file.write(data)
            self._has_failed = False
        return len(data)


def _remove(connection: Connection, paths: list[str]) -> None:
    """Remove objects one by one, as fsspec's `rm` would take a `*` in a key for a wildcard."""

    def remove(path: str) -> None:
        with connection.reporting(path):
            connection.file_system.rm_file(connection.key(path))

    list(connection.pool.map(remove, paths))
