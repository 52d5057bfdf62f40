"""Knows a file's format by its content, whatever the file is named."""

from typing import Literal, NamedTuple

from cardrank.errors import InputError
from cardrank.reading.files.encodings import as_utf8
from cardrank.reading.files.streams import Stream, decompressed

Format = Literal["text", "Parquet", "Arrow", "npy", "zip", "binary"]
"""An xlsx workbook is a zip file. "binary" is any other that is not text, such as a picture."""
HEAD_BYTES = 1 << 13
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r\f\x1a\x1b"))
_MAGIC_NUMBERS: dict[bytes, Format] = {
    b"PAR1": "Parquet",
    b"ARROW1": "Arrow",
    b"\xff\xff\xff\xff": "Arrow",  # A stream.
    b"\x93NUMPY": "npy",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",  # An empty one.
}
_NEVER_EMPTY = (".parquet", ".xlsx", ".zip", ".feather", ".arrow", ".arrows", ".npy")
_UNREAD_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel file: save it as xlsx or CSV",
    b"\xfd7zXZ": "an xz archive: unpack it",
    b"7z\xbc\xaf": "a 7z archive: unpack it",
    b"Rar!\x1a": "a RAR archive: unpack it",
    b"FEA1": "a Feather file of version 1: save it again, as version 2",
    b"SQLite f": "an SQLite database: save its table as Parquet or CSV",
}
"""What to tell the user about a file that starts with these bytes, and may well hold hands."""


class Content(NamedTuple):
    format: Format
    stream: Stream
    """The file's bytes from its start, unpacked. Text is in UTF-8."""


def recognised(raw: Stream, name: str, encoding: str | None) -> Content:
    """Look at the start of a file. This takes nothing off the stream."""
    stream = decompressed(raw, name)
    magic = stream.peek(8)
    if magic.startswith(tuple(_MAGIC_NUMBERS)):
        return Content(_MAGIC_NUMBERS[next(filter(magic.startswith, _MAGIC_NUMBERS))], stream)
    if magic.startswith(tuple(_UNREAD_FORMATS)):
        start = next(filter(magic.startswith, _UNREAD_FORMATS))
        raise InputError(f"{name}: this is {_UNREAD_FORMATS[start]}")
    if not magic and name.lower().endswith(_NEVER_EMPTY):
        raise InputError(f"{name}: the file is empty, so it is truncated or corrupt")

    try:
        text = as_utf8(stream, name, encoding)
        head = text.peek(HEAD_BYTES)
    except InputError:  # Other files, such as films, also start as UTF-32 does.
        if name.lower().endswith((".txt", ".csv", ".tsv")):
            raise
        return Content("binary", stream)
    control_bytes = len(head) - len(head.translate(None, _CONTROL_BYTES))
    if control_bytes > max(2, len(head) // 20) or magic.startswith(b"%PDF"):
        return Content("binary", text)
    return Content("text", text)
