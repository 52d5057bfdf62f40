"""Zip files: the archives that stand for folders, and the workbooks that are zip files too."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from cardrank.errors import InputError, is_about_access
from cardrank.reading.files.streams import Stream, checked

_MOST_DEPTH = 100


def open_archive(file: BinaryIO, name: str) -> ZipFile:
    try:
        return ZipFile(file)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        if error.__context__ and is_about_access(error.__context__):  # zipfile hides it.
            raise error.__context__ from None
        kind = "xlsx" if name.lower().endswith(".xlsx") else "zip"
        raise InputError(f"{name}: the {kind} file is truncated or corrupt ({error})") from None


@contextmanager
def open_member(archive: ZipFile, member: str, name: str) -> Iterator[Stream]:
    """A member's bytes. Damage, which its checksum may show only at the end, is an error."""
    if archive.getinfo(member).flag_bits & 1:
        raise InputError(f"{name}: this member of the zip file is encrypted: unpack it")
    try:
        file = archive.open(member)
    except Exception as error:  # Each method of packing raises exceptions of its own.
        if is_about_access(error):
            raise
        raise InputError(f"{name}: this member cannot be unpacked ({error})") from None
    with file:
        yield checked(file.read, "zip", name)


def is_plain_archive(archive: ZipFile) -> bool:
    """Office programs save their files as zip files too, each with a member of a fixed name."""
    marks = ("xl/workbook.", "xl/worksheets/", "[Content_Types].xml", "mimetype")
    return not any(name.startswith(marks) for name in archive.namelist())


class ArchiveTree:
    """The members of a zip file as folders. The top one is "", and a backslash parts them too."""

    def __init__(self, archive: ZipFile, name: str) -> None:
        self.members: dict[str, ZipInfo] = {}
        """By the path that a listing gives."""
        self._folders: dict[str, dict[str, bool]] = {"": {}}
        for member in archive.infolist():
            steps = [step for step in re.split(r"[/\\]", member.filename) if step.strip(".")]
            is_file = not member.filename.endswith(("/", "\\"))
            if len(steps) > _MOST_DEPTH:
                raise InputError(f"{name}: its folders are nested past the limit of {_MOST_DEPTH}")
            for depth, step in enumerate(steps):
                is_folder = depth + 1 < len(steps) or not is_file
                siblings = self._folders.setdefault("/".join(steps[:depth]), {})
                if step in siblings and not (is_folder and siblings[step]):
                    raise InputError(f"{name}: two of its members have the same name")
                siblings[step] = is_folder
            if is_file:
                self.members["/".join(steps)] = member

    def children(self, folder: str) -> dict[str, bool]:
        return self._folders.get(folder, {})

    def is_folder(self, path: str) -> bool:
        return path in self._folders

    def will_list(self, folders: Sequence[str]) -> None:
        """All the names are in memory already."""

    def real_path(self, path: str) -> str:
        return path
