"""How a hand history is known by its content: by its layout, whichever room wrote it."""

import codecs
import re
from typing import Literal

from cardrank.errors import InputError
from cardrank.reading.streams import Stream

HistoryFormat = Literal["PokerStars", "PHH"]
_HEAD_BYTES = 1 << 13
_PHH_FIELD = (
    rb"""(^|[{,.])[ \t]*['"]?(variant['"]?[ \t]*=[ \t]*['"]|starting_stacks['"]?[ \t]*=[ \t]*\[)"""
)
_TITLE = rb"(?i)^[ \t]*[\w .!'-]{0,40}(hand|game) #[\w-]+ ?:"
_ENGLISH_SEAT = rb"^[ \t]*Seat \d+: "
_ACTION_AFTER_A_COLON = rb": (posts|folds|checks|calls|raises)\b"
_OTHER_LAYOUTS = (
    # A first line with a number or a date, and later two lines in a row that give seats and stacks.
    rb"\A\s*[^\n]*(#|\d{4})(?s:.*)\n([ \t]*[^\s\d,;]+ \d+ ?[:-] [^\n]*\([^\n]*\n+){2}",
    rb"\A\s*(?=[^\n]*\d{7})[^\n]*PokerStars[^\n]*:",  # Its title, in any language.
    rb"<game gamecode=",  # iPoker
    rb"-- (starting|ending) hand #\d|\Aentry,at,order\b",  # PokerNow
    rb'"ohh"\s*:\s*\{',  # Open Hand History
)
_SIGNS_OF_OTHER_LAYOUTS = (b"(", b"PokerStars", b"<game", b" hand #", b"entry,at", b'"ohh"')


class UnknownLayout(InputError):
    """A file is a hand history, but not in a layout that cardrank reads."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name}: this is a hand history from another site, or in another language: cardrank "
            "reads PHH, and English text in the layout of PokerStars, as of GGPoker too"
        )

    def __reduce__(self) -> tuple[type[InputError], tuple[str]]:
        """From a Dask worker, it comes back as any other error in the input."""
        return InputError, (self.message,)


def history_format(text: Stream, name: str) -> HistoryFormat | None:
    """None, if the text is no hand history. Plain searches come first, as most texts are not."""
    head = text.peek(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")

    def has(pattern: bytes) -> bool:
        return bool(re.search(pattern, head, re.MULTILINE))

    if name.lower().endswith((".phh", ".phhs")) and b"variant" in head:
        return "PHH"
    if b" #" in head and has(_TITLE):
        is_cut_short = b"PokerStars" in head and head.strip().count(b"\n") < 4
        if is_cut_short or (
            has(_ENGLISH_SEAT) and (b"PokerStars" in head or has(_ACTION_AFTER_A_COLON))
        ):
            return "PokerStars"
    if name.lower().endswith((".phh", ".phhs")) or (b"=" in head and has(_PHH_FIELD)):
        return "PHH"
    if any(sign in head for sign in _SIGNS_OF_OTHER_LAYOUTS) and any(map(has, _OTHER_LAYOUTS)):
        raise UnknownLayout(name)
    return None
