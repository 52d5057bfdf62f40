"""An object store such as S3, as a `Storage`, through fsspec. Its paths are whole URLs.

Each request to a store takes tens of milliseconds, however little it asks for. So this keeps what a
listing tells of each object, and fetches small objects many at a time, ahead of their use.
"""

import io
import posixpath
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from datetime import datetime
from typing import Any, BinaryIO

from cardrank.errors import InputError, printable
from cardrank.storage.locations import Draft, Status, WorkFolder, hidden_beside
from cardrank.storage.store_connection import Connection
from cardrank.storage.store_drafts import StoreDraft, StoreFolder
from cardrank.storage.store_reader import RangeReader

_FILES_AHEAD = 32
_SMALL_OBJECT = 1 << 20
_MOST_KEPT = 64 << 20  # In bytes. A job opens each file twice: for its format, and for its rows.
_FEWEST_FOR_A_LISTING = 20
_VERSION_KEYS = ("ETag", "etag", "generation", "mtime", "LastModified", "created")


class ObjectStore:
    can_swap_folders = False

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._statuses: dict[str, Status] = {}
        self._listings: dict[str, Future[dict[str, bool]]] = {}
        self._plan: list[str] = []  # The files that will be read, in order.
        self._place_in_plan: dict[str, int] = {}
        self._fetched: dict[str, Future[bytes | None]] = {}
        self._kept: dict[str, bytes] = {}
        self._room = _MOST_KEPT

    def __reduce__(self) -> tuple[Any, ...]:
        return ObjectStore, (self._connection,)  # A worker gets none of the caches.

    # Paths and folders.

    def real_path(self, path: str) -> str:
        return path.rstrip("/")

    def absolute_path(self, path: str) -> str:
        return path

    def is_folder(self, path: str) -> bool:
        if not path.startswith(
            self._connection.root
        ):  # A search of parents has gone above the bucket.
            return False
        with suppress(FileNotFoundError):
            return self.status(path).kind == "folder"
        return False

    def children(self, folder: str) -> dict[str, bool]:
        listing = self._listings.pop(self.real_path(folder), None)
        return listing.result() if listing else self._list(folder)

    def will_list(self, folders: Sequence[str]) -> None:
        for folder in folders:
            self._listings[self.real_path(folder)] = self._connection.pool.submit(
                self._list, folder
            )

    def _list(self, folder: str) -> dict[str, bool]:
        statuses = self._statuses_in(folder)
        self._statuses |= statuses
        return {posixpath.basename(path): each.kind == "folder" for path, each in statuses.items()}

    def _statuses_in(self, folder: str) -> dict[str, Status]:
        """What is in a folder now, by its path."""
        folder = self.real_path(folder)
        with self._connection.reporting(folder):
            entries = self._connection.file_system.ls(self._connection.key(folder), detail=True)
        own_name = self._connection.file_system._strip_protocol(
            self._connection.key(folder)
        ).rstrip("/")
        statuses: dict[str, Status] = {}
        # A folder comes last, to take the place of an empty object that only marks it.
        for entry in sorted(entries, key=lambda entry: entry["type"] == "directory"):
            name = entry["name"].removeprefix(own_name).strip("/")
            path = f"{folder}/{name}"
            status, marker = _status_from(entry, path), statuses.get(path)
            is_hidden_by_slashes = (
                not name and entry["name"].endswith("/") and status.kind == "folder"
            )
            if (marker and marker.size) or is_hidden_by_slashes or (not name and status.size):
                raise InputError(
                    printable(f"{path}: these keys make no tree of folders: name each object")
                )
            if name:
                statuses[path] = status
        return statuses

    # Files.

    def status(self, path: str) -> Status:
        if path not in self._statuses and path in self._place_in_plan:
            self._fetch_from(path).result()
        return self._cached_status(path)

    def _cached_status(self, path: str) -> Status:
        if path not in self._statuses:
            self._statuses[path] = self._current_status(path)
        return self._statuses[path]

    def _current_status(self, path: str) -> Status:
        with self._connection.reporting(path):
            status = _status_from(
                self._connection.file_system.info(self._connection.key(path)), self.real_path(path)
            )
        if status.kind == "file" and path.endswith("/"):  # It may mark a folder of that name.
            return Status("folder", identity=status.identity)
        return status

    def current_statuses(self, paths: Sequence[str]) -> list[Status | None]:
        by_folder: dict[str, list[str]] = {}
        for path in paths:
            by_folder.setdefault(posixpath.dirname(path), []).append(path)

        def in_folder(folder: str) -> dict[str, Status]:
            with suppress(FileNotFoundError, PermissionError, InputError):
                return self._statuses_in(folder)
            return {}

        def alone(path: str) -> Status | None:
            with suppress(FileNotFoundError):
                return self._current_status(path)
            return None

        crowded = [each for each, files in by_folder.items() if len(files) >= _FEWEST_FOR_A_LISTING]
        found: dict[str, Status | None] = {}
        for listed in self._connection.pool.map(in_folder, crowded):
            found |= listed
        rest = [path for path in paths if path not in found]
        found |= zip(rest, self._connection.pool.map(alone, rest), strict=True)
        return [found[path] for path in paths]

    def will_read(self, paths: Sequence[str]) -> None:
        self._plan = [path for path in paths if path not in self._kept]
        self._place_in_plan = {path: place for place, path in enumerate(self._plan)}

    def open(self, path: str) -> BinaryIO:
        content = self._kept.get(path)
        if content is None:
            content = self._fetch_from(path).result()
            del self._fetched[path]
        if content is None:
            return io.BufferedReader(
                RangeReader(self._connection, path, self._cached_status(path).size)
            )
        if path not in self._kept and len(content) <= self._room:
            self._kept[path] = content
            self._room -= len(content)
        return io.BytesIO(content)

    def _fetch_from(self, path: str) -> Future[bytes | None]:
        """Start to fetch a file, and the next few of the plan."""
        place = self._place_in_plan.get(path, len(self._plan))
        for each in [path, *self._plan[place : place + _FILES_AHEAD]]:
            if each not in self._fetched and (each == path or each not in self._kept):
                self._fetched[each] = self._connection.pool.submit(self._content_if_small, each)
        return self._fetched[path]

    def _content_if_small(self, path: str) -> bytes | None:
        status = self._cached_status(path)
        if status.kind != "file" or status.size > _SMALL_OBJECT:
            return None
        return self._connection.read(path, range(status.size))

    # Outputs.

    def draft(self, path: str, is_folder: bool) -> Draft:
        return StoreDraft(self._connection, self.real_path(path), is_folder)

    def work_folder(self, beside: str) -> WorkFolder:
        return StoreFolder.make(self._connection, hidden_beside(beside))


def _status_from(entry: Mapping[str, Any], path: str) -> Status:
    if entry["type"] == "directory":
        return Status("folder", identity=path)
    if entry["size"] is None:
        raise ValueError("the store does not tell the size of this object")
    version = next((entry[key] for key in _VERSION_KEYS if entry.get(key)), None)
    # One store may give a time as a number in a listing, and as a datetime for a single object.
    version = version.timestamp() if isinstance(version, datetime) else version
    return Status("file", entry["size"], version, identity=path)
