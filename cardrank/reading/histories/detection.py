"""How a hand history is known by its content."""

import codecs
import re
from typing import Literal

from cardrank.errors import InputError
from cardrank.reading.streams import Stream

_HEAD = 1 << 13
_POKERSTARS = rb"\nPokerStars [\w ]{,10}(Hand|Game) #\d"
_PHH = rb"""\n[ \t]*(variant *= *['"]|starting_stacks *= *\[)"""
_NUMBERED_TITLE = rb"\s*([^\n]*(#|\d{4})|<)"
_SEATS = rb"\n(Seat \d+ ?[:-] [^\n]*\([^\n]*\n+){2}|\nPokerStars |<game gamecode="


def history_format(text: Stream, name: str) -> Literal["PokerStars", "PHH"] | None:
    head = b"\n" + text.peek(_HEAD).removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")
    if b"PokerStars" in head and re.search(_POKERSTARS, head):
        return "PokerStars"
    if name.lower().endswith((".phh", ".phhs")) or (b"=" in head and re.search(_PHH, head)):
        return "PHH"
    may_have_seats = any(word in head for word in (b"Seat", b"PokerStars", b"<game"))
    if may_have_seats and re.match(_NUMBERED_TITLE, head) and re.search(_SEATS, head):
        known = "cardrank reads PHH, and the English text of PokerStars"
        raise InputError(f"{name}: this is a hand history from another site: {known}")
    return None
