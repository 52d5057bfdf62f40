"""The one place that touches a file system: to list a folder, open a file, or commit an output.

`locations` has the interface, and `disk` implements it. Code above this package works with a
`Location`, and so does not know where a file is kept.
"""

import os
import re

from cardrank.errors import UsageError
from cardrank.storage.disk import DISK
from cardrank.storage.locations import Location, PathLike


def locate(name: PathLike) -> Location:
    """The location that a user's path stands for. A URL is never taken for a local path."""
    path = os.fsdecode(name)
    if url := re.match(r"([A-Za-z][A-Za-z0-9+.-]+)://", path):
        raise UsageError(f"cardrank takes local paths, and not URLs such as {url[0]}")
    return Location(DISK, path.replace(os.sep, "/"))
