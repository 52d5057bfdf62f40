"""The names of the files that a listing passes over.

Besides these, only a few kinds of text, such as lists of rejected rows, are passed over, by their
first line. Every other file is read, or stops the job.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatch

MARKER = "a marker"
"""Programs leave such files and folders for themselves. They hold no rows, and get no note."""
_MARKERS = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(started|committed)_\d+|\..*\.crc"  # From Spark and its kin.
    r"|\.DS_Store|__MACOSX|\._.*|Thumbs\.db|desktop\.ini|\.git(keep|ignore)?"  # From the system.
    r"|~\$.*|\.~lock\..*"  # From a spreadsheet, while it has a file open.
    r"|\..*\.tmp"  # From a job of ours that is yet to finish.
)
_READMES_AND_LICENCES = re.compile(r"(read_?me|licen[cs]es?|copying|notice)([-_ ][^.]*)?(\.txt)?")
_EXTENSIONS = {
    "an unfinished upload": "part tmp crdownload",
    "a document": "md markdown rst pdf doc docx odt rtf ppt pptx odp htm html tex",
    "a picture": "png jpg jpeg gif svg webp bmp tif tiff ico heic mp4 mov avi mkv webm",
    "source code": """py pyc ipynb r rmd jl js ts rs go java kt scala c h cc cpp hpp cs rb php pl
        lua hs swift sh bat ps1 sql css""",
}
_BY_EXTENSION = {each: kind for kind, listed in _EXTENSIONS.items() for each in listed.split()}


def reason_to_pass_over(name: str, is_folder: bool) -> str | None:
    """Why a listing passes over the file or folder of this name, if it does.

    >>> [reason_to_pass_over(name, False) for name in ("tue.csv.part", "LICENSE", "tue.csv")]
    ['an unfinished upload', 'a document', None]
    """
    if _MARKERS.fullmatch(name):
        return MARKER
    if name.startswith((".", "_")):
        return "hidden"
    if is_folder:
        return None
    lower = name.lower()
    if _READMES_AND_LICENCES.fullmatch(lower):
        return "a document"
    if lower in ("makefile", "dockerfile"):
        return "source code"
    return _BY_EXTENSION.get(lower.rpartition(".")[2]) if "." in name else None


def is_excluded(path: str, patterns: Sequence[str]) -> bool:
    """Whether the user's patterns match a path's last name or, if they have a `/`, its last names.

    >>> [is_excluded("in/old/a.csv", [each]) for each in ("a.*", "old/*", "in/old/a.csv", "ld/*")]
    [True, True, True, False]
    """
    name = path.rpartition("/")[2]
    for pattern in (each.removeprefix("./").rstrip("/") for each in patterns):
        if "/" not in pattern:
            if name == pattern or fnmatch(name, pattern):
                return True
        elif path == pattern or fnmatch(f"/{path}", f"*/{pattern.lstrip('/')}"):
            return True
    return False
