"""The one place that touches a file system: to list a folder, open a file, or commit an output.

`locations` has the interface. `disk` implements it for this machine, and `object_store` for URLs.
Code above this package works with a `Location`, and so does not know where a file is kept.
"""

import os
import re
from collections.abc import Mapping
from typing import Any

from cardrank.errors import UsageError
from cardrank.storage.disk import DISK
from cardrank.storage.locations import Location, PathLike, Storage

_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]+"  # One letter would be a drive on Windows.


class Locator:
    """Finds the locations that a user's paths stand for. A URL is never taken for a local path.

    A job has a locator of its own, so that it never sees what an earlier job has listed.
    """

    def __init__(self, storage_options: Mapping[str, Any] | None = None) -> None:
        self._options = dict(storage_options or {})
        self._stores: dict[tuple[str, str], Storage] = {}

    def __call__(self, name: PathLike) -> Location:
        path = os.fsdecode(name)
        if re.match(rf"{_SCHEME}::.*://", path):
            raise UsageError("cardrank takes one URL for a file, and not a chain of them with ::")
        if not isinstance(name, str) and (url := re.match(rf"({_SCHEME}):/(?!/)", path)):
            raise UsageError(f"pathlib drops a slash from {url[1]}://, so give a URL as a str")
        root = re.match(rf"({_SCHEME})://[^/]*", without_secrets(path))
        if not root or root[1].lower() == "file":
            return Location(DISK, re.sub("(?i)^file://", "", path).replace(os.sep, "/"))
        from cardrank.storage.object_store import ObjectStore
        from cardrank.storage.store_connection import Connection

        login, query = _secrets_in(path)
        key = root[0] + login, query
        if key not in self._stores:
            self._stores[key] = ObjectStore(Connection(root[0], login, query, self._options))
        return Location(self._stores[key], without_secrets(path))


def _secrets_in(url: str) -> tuple[str, str]:
    """A URL's `user:password@`, and the query of a web address, which may sign it. Or else "".

    The key of an object may hold `?` and `@`, so this does not parse the rest as a URL.
    """
    login = re.match(rf"(?:--\w+=)?{_SCHEME}://([^/:@]*:[^@]*@)", url)
    has_only_a_port = login and re.match(r"[^:]*:\d+/", login[1])
    query = re.match(r"(?i)(?:--\w+=)?https?://[^?]*(\?.*)", url)
    return login[1] if login and not has_only_a_port else "", query[1] if query else ""


def without_secrets(path: str) -> str:
    """A path as it may be shown or stored.

    >>> without_secrets("sftp://ann:pw@host/a?b"), without_secrets("https://host/a.csv?sig=x")
    ('sftp://host/a?b', 'https://host/a.csv')
    """
    login, query = _secrets_in(path)
    return path.replace(login, "", 1).removesuffix(query)
