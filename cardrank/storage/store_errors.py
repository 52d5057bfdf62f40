"""Turns whatever a store's library raises into one line that names the URL and the cause."""

import errno
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from cardrank.errors import printable, shortened

CHANGED = "the object changed while it was being read"
# fsspec has no exceptions of its own for these, so they are known by the words in the name of an
# exception's class, or in its message.
_CAUSES = [
    (("nosuchbucket", "bucket does not exist"), errno.ENXIO, "no such bucket"),
    (("credentials",), errno.EACCES, "no credentials for this store were found"),
    (("fileexpired",), errno.EBUSY, CHANGED),
    (
        ("connect", "timeout", "payload", "incompleteread"),
        errno.ENOTCONN,
        "no connection to the store",
    ),
]
_SHORTEST_SECRET = 4


@contextmanager
def reporting(url: str, secrets: Iterable[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each store's library raises exceptions of its own.
        raise OSError(*_cause_of(error, secrets), url) from None


def _cause_of(error: Exception, secrets: Iterable[str]) -> tuple[int, str]:
    classes = " ".join(kind.__name__ for kind in type(error).__mro__).lower()
    message = " ".join(str(error).split())
    for words, number, cause in _CAUSES:
        # A message may quote a key, which can hold any word. So only phrases are sought there.
        if any(word in (message.lower() if " " in word else classes) for word in words):
            return number, cause
    if isinstance(error, FileNotFoundError):
        return errno.ENOENT, "no such object"
    if isinstance(error, PermissionError):
        return errno.EACCES, "access denied"
    for secret in secrets:
        message = message.replace(secret, "***")
    return errno.EIO, printable(shortened(message or type(error).__name__, 300))


def texts_in(options: Any) -> Iterator[str]:
    """Each text among some options, at any depth. Any of them may be a secret."""
    if isinstance(options, str) and len(options) >= _SHORTEST_SECRET:
        yield options
    elif isinstance(options, Mapping | list | tuple):
        for each in options.values() if isinstance(options, Mapping) else options:
            yield from texts_in(each)
