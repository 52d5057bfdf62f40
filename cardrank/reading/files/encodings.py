"""Turns bytes into text. Plain ASCII needs nothing, and libraries tell the other encodings."""

import codecs
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cardrank.errors import InputError
from cardrank.notation.spans import Buffer
from cardrank.reading.files.streams import Stream

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_NOT_ASCII = bytes(range(128, 256))
_BYTES_AT_ONCE = 1 << 18


def decoded(data: Buffer) -> str:
    """Whole characters of UTF-8 or of Windows-1252, without a leading byte-order mark."""
    return data.decode() if data.isascii() else str(_best_match(data))


def as_utf8(data: Buffer) -> Buffer:
    """What `decoded` gives, as UTF-8. Bytes that need no change are returned themselves."""
    if data.isascii():
        return data
    match = _best_match(data)
    return data if match.encoding == "utf_8" and not match.bom else str(match).encode()


def _best_match(data: Buffer) -> "CharsetMatch":
    from charset_normalizer import from_bytes

    # Cards are no prose, so the library is to judge only by which encodings the bytes are valid in.
    matches = from_bytes(
        bytes(data),
        cp_isolation=["utf_8", "cp1252", "latin_1"],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        language_threshold=float("inf"),
        preemptive_behaviour=False,
    )
    best = matches.best()
    assert best is not None, "any bytes are valid Latin-1"
    return best


def decoded_pieces(stream: Stream) -> Iterator[str]:
    """A stream's text. Each piece ends at an ASCII character, so that it cuts no other in two."""
    while data := stream.read(_BYTES_AT_ONCE):
        whole = len(data) == _BYTES_AT_ONCE and data.rstrip(_NOT_ASCII)
        stream.unread(data[len(whole or data) :])
        yield decoded(whole or data)


def narrowed(stream: Stream, name: str) -> Stream:
    """A stream of UTF-16 or UTF-32 as UTF-8. Any other is returned as it is."""
    # This goes by the byte-order mark, or else by the zeros beside the first letter.
    # charset-normalizer takes one in seven files of cards without a mark for the wrong order.
    from json import detect_encoding

    encoding = detect_encoding(stream.peek(4))
    if encoding.startswith("utf-8"):
        return stream
    decoder = codecs.getincrementaldecoder(encoding)()

    def read(size: int) -> bytes:
        size = max(size, 8)  # Enough for a byte-order mark and a character.
        try:
            data = stream.read(size)
            return decoder.decode(data, final=len(data) < size).encode()
        except UnicodeError:
            raise InputError(f"{name}: the {encoding} text is truncated or corrupt") from None

    return Stream(read)
