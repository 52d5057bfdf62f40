"""Turns bytes into text. Plain ASCII needs nothing, and charset-normalizer knows the rest."""

import codecs
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cardrank.errors import InputError
from cardrank.notation.spans import Buffer
from cardrank.reading.streams import Stream

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_NARROW = ["utf_8", "cp1252", "latin_1"]
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_NOT_ASCII = bytes(range(128, 256))
_BYTES_AT_ONCE = 1 << 18


def _best_match(data: bytes, encodings: list[str], characters: int) -> "CharsetMatch | None":
    """The likeliest of the encodings in which the data is valid, judged by so many characters.

    Cards are no prose. Let loose on them, the library takes the € of UTF-8 for Windows-1252.
    """
    from charset_normalizer import from_bytes

    return from_bytes(
        data,
        steps=1,
        chunk_size=characters,
        threshold=float("inf"),
        cp_isolation=encodings,
        preemptive_behaviour=False,
        language_threshold=float("inf"),
    ).best()


def decoded(data: Buffer) -> str:
    """Whole characters of UTF-8 or of Windows-1252, without a leading byte-order mark."""
    return data.decode() if data.isascii() else str(_best_match(bytes(data), _NARROW, 1))


def decoded_pieces(stream: Stream) -> Iterator[str]:
    """A stream's text. Each piece ends at an ASCII character, so that it cuts no other in two."""
    while data := stream.read(_BYTES_AT_ONCE):
        whole = len(data) == _BYTES_AT_ONCE and data.rstrip(_NOT_ASCII)
        stream.unread(data[len(whole or data) :])
        yield decoded(whole or data)


def narrowed(stream: Stream, head: bytes, name: str) -> Stream | None:
    """As UTF-8, a stream with zero bytes in its `head`. None if it is neither UTF-16 nor UTF-32."""
    match = _best_match(head[: min(len(head), 64) // 4 * 4], _WIDE, 8)
    # Nearly any bytes pass for UTF-16, but real cards in it have a zero beside each letter.
    if not match or not (match.bom or 8 * head.count(0) > len(head)):
        return None
    decoder = codecs.getincrementaldecoder(match.encoding)()

    def read(size: int) -> bytes:
        size = max(size, 8)  # Enough for a byte-order mark and a character.
        try:
            data = stream.read(size)
            return decoder.decode(data, final=len(data) < size).encode()
        except UnicodeError:
            encoding = match.encoding.replace("_", "-")
            raise InputError(f"{name}: the {encoding} text is truncated or corrupt") from None

    return Stream(read)
