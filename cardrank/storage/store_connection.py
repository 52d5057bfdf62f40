"""The connection to one bucket of an object store, which its readers and its writers share."""

import errno
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

from cardrank.errors import UsageError
from cardrank.storage.store_errors import CHANGED, reporting, texts_in

_REQUESTS_AT_ONCE = 16


class Connection:
    def __init__(self, root: str, login: str, query: str, options: Mapping[str, Any]) -> None:
        """`root` is such as `s3://bucket`. `login` and `query` are the secret parts of its URLs."""
        self._arguments = root, login, query, options
        self._token = os.urandom(8)
        self.root = root
        self._query = query
        self._secrets = list(texts_in([options, login.partition(":")[2][:-1], query]))
        self.protocol = root.partition(":")[0].lower()
        self.file_system = self._connect(root.replace("://", f"://{login}", 1), options)
        self.pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE)

    def __reduce__(self) -> tuple[Any, ...]:
        return _on_this_worker, (self._token, self._arguments)

    def _connect(self, root: str, options: Mapping[str, Any]) -> Any:
        try:
            import fsspec

            fsspec.get_filesystem_class(self.protocol)
        except (ImportError, ValueError) as error:
            needs = f"the fsspec package for that store ({' '.join(str(error).split())})"
            if self.protocol in ("s3", "s3a"):
                needs = "the extra cardrank[s3]"
            raise UsageError(f"a URL that starts with {self.protocol}:// needs {needs}") from None
        # fsspec would otherwise give a second job in this process the listings of the first.
        uncached = {"skip_instance_cache": True, "use_listings_cache": False}
        with self.reporting(self.root):
            return fsspec.core.url_to_fs(self.key(root), **{**options, **uncached})[0]

    def key(self, path: str) -> str:
        """What fsspec is to be given for a path."""
        return self.protocol + path[len(self.protocol) :] + self._query

    def reporting(self, path: str) -> AbstractContextManager[None]:
        return reporting(path, self._secrets)

    def read(self, path: str, span: range) -> bytes:
        """Some bytes of an object, in one request."""
        with self.reporting(path):
            data = (
                self.file_system.cat_file(self.key(path), start=span.start, end=span.stop)
                if span
                else b""
            )
        if len(data) != len(span):
            raise OSError(errno.EBUSY, CHANGED, path)
        return bytes(data)


_connections: dict[bytes, Connection] = {}  # The latest few that came to this process in a task.
_MOST_CONNECTIONS = 8


def _on_this_worker(token: bytes, arguments: tuple[Any, ...]) -> Connection:
    """A job's tasks share a connection on each worker, as making one takes a tenth of a second."""
    connection = _connections.get(token) or Connection(*arguments)
    connection._token = token
    _connections[token] = connection
    for old in list(_connections)[:-_MOST_CONNECTIONS]:
        _connections.pop(old, None)
    return connection
