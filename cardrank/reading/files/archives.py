"""Zip files: the archives that stand for folders, and the workbooks that are zip files too."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, Literal
from zipfile import BadZipFile, ZipFile

from cardrank.errors import InputError
from cardrank.reading.files.streams import Stream, checked

_SEARCHED_BYTES = 1 << 20


def open_archive(file: str | BinaryIO, name: str) -> ZipFile:
    try:
        return ZipFile(file)
    except (BadZipFile, NotImplementedError, ValueError) as error:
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
        raise InputError(f"{name}: this member cannot be unpacked ({error})") from None
    with file:
        yield checked(file.read, "zip", name)


def kind_of_zip(archive: ZipFile) -> Literal["workbook", "document", "archive"]:
    """Office programs save their files as zip files, each with a member of a fixed name."""
    names = archive.namelist()
    if any(name.startswith(("xl/workbook.", "xl/worksheets/")) for name in names):
        return "workbook"
    return "document" if {"[Content_Types].xml", "mimetype"} & set(names) else "archive"


def words_in_workbook(archive: ZipFile, name: str) -> str:
    """The first text cells of a workbook's sheets, each on a line."""
    cells: list[bytes] = []
    for member in archive.namelist():
        if member.startswith(("xl/worksheets/", "xl/sharedStrings")):
            with open_member(archive, member, name) as xml:
                cells += re.findall(
                    rb"[<:]t(?: [^<>:]*+:?[^<>:]*+)?>([^<]*+)", xml.read(_SEARCHED_BYTES)
                )
    return b"\n".join(cells).decode(errors="replace")
