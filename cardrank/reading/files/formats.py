"""Knows a file's format by its content, whatever the file is named."""

from typing import Literal, NamedTuple

from cardrank.errors import InputError
from cardrank.reading.files.encodings import narrowed
from cardrank.reading.files.streams import Stream, decompressed

Format = Literal["text", "Parquet", "zip", "PHH", "PokerStars", "binary"]
"""An xlsx workbook is a zip file. "binary" is any other that is not text, such as a picture."""
HISTORY_FORMATS = ("PHH", "PokerStars")
HEAD_BYTES = 1 << 13
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r\f\x1a\x1b"))
_IN_EVERY_HISTORY = b"#=:(<"  # A history has one of these, and most tables of hands have none.
_UNREAD_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel file: save it as xlsx or CSV",
    b"\xfd7zXZ": "an xz archive: unpack it",
    b"7z\xbc\xaf": "a 7z archive: unpack it",
    b"Rar!\x1a": "a RAR archive: unpack it",
    b"ARROW1": "an Arrow file: save it as Parquet",
    b"SQLite f": "an SQLite database: save its table as Parquet or CSV",
}
"""What to tell the user about a file that starts with these bytes, and may well hold hands."""


class Content(NamedTuple):
    format: Format
    stream: Stream
    """The file's bytes from its start, unpacked. Text is in UTF-8 or in Windows-1252."""


def recognised(raw: Stream, name: str) -> Content:
    """Look at the start of a file. This takes nothing off the stream."""
    stream = decompressed(raw, name)
    magic = stream.peek(8)
    if magic.startswith(b"PAR1"):
        return Content("Parquet", stream)
    if magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return Content("zip", stream)
    if magic.startswith(tuple(_UNREAD_FORMATS)):
        start = next(filter(magic.startswith, _UNREAD_FORMATS))
        raise InputError(f"{name}: this is {_UNREAD_FORMATS[start]}")
    if not magic and name.lower().endswith((".parquet", ".xlsx", ".zip")):
        raise InputError(f"{name}: the file is empty, so it is truncated or corrupt")

    text, head = stream, stream.peek(HEAD_BYTES)
    if b"\0" in head:
        try:
            text = narrowed(stream, name)
            head = text.peek(HEAD_BYTES)
        except InputError:  # Other files, such as films, also start as UTF-32 does.
            if name.lower().endswith((".txt", ".csv", ".tsv")):
                raise
            return Content("binary", stream)
    control_bytes = len(head) - len(head.translate(None, _CONTROL_BYTES))
    if control_bytes > max(2, len(head) // 20) or magic.startswith(b"%PDF"):
        return Content("binary", text)
    if any(sign in head for sign in _IN_EVERY_HISTORY) or name.lower().endswith((".phh", ".phhs")):
        from cardrank.reading.files.history_formats import history_format

        return Content(history_format(head, name) or "text", text)
    return Content("text", text)
