"""Turns bytes into text. Nothing is detected: a file's first bytes or the user name its encoding.

Readers work on UTF-8, so UTF-8 needs no decoding at all. Bytes that are not valid in their encoding
are passed on as they are. They stop the job only if it uses them.
"""

import codecs
from collections.abc import Iterator

from cardrank.errors import InputError, UsageError, option
from cardrank.reading.files.streams import Stream

NOT_VALID = (
    "this text is not valid in its encoding, which is UTF-8 unless you name another, "
    f"as with {option('encoding', 'windows-1252')}"
)
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_BYTES_AT_ONCE = 1 << 18


def require_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        problem = f"is the name of an encoding, such as windows-1252, and not {encoding!r}"
        raise UsageError(f"{option('encoding')} {problem}") from None


def as_utf8(stream: Stream, name: str, encoding: str | None) -> Stream:
    """A stream's text in UTF-8. `encoding` is the user's, for text without a byte-order mark."""
    start = stream.peek(4)
    if start.startswith(_MARKS) or (b"\0" in start and not encoding):
        from json import detect_encoding

        encoding = detect_encoding(start)
    if not encoding or codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        return stream
    is_wide = codecs.lookup(encoding).name.startswith(("utf-16", "utf-32"))
    decoder = codecs.getincrementaldecoder(encoding)("strict" if is_wide else "surrogateescape")

    def read(size: int) -> bytes:
        size = max(size, 8)  # Enough for a byte-order mark and a character.
        try:
            data = stream.read(size)
            return decoder.decode(data, final=len(data) < size).encode(errors="surrogateescape")
        except UnicodeError:
            raise InputError(f"{name}: the {encoding} text is truncated or corrupt") from None

    return Stream(read)


def decoded_pieces(stream: Stream) -> Iterator[str]:
    """A stream of UTF-8 as text. A byte that is not valid becomes a lone surrogate."""
    pieces = iter(lambda: stream.read(_BYTES_AT_ONCE), b"")
    return codecs.iterdecode(pieces, "utf-8", "surrogateescape")


def has_invalid_bytes(text: str) -> bool:
    """Whether some text from `decoded_pieces` had bytes that are not UTF-8."""
    return not text.isascii() and any("\udc80" <= character <= "\udcff" for character in text)
