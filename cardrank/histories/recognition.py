"""How a hand history is known by its content: by its layout, whichever room wrote it."""

import codecs
import re
from itertools import pairwise

from cardrank.errors import InputError

FORMATS = ("PokerStars", "PHH")
TOURNAMENT_SUMMARY = "a tournament summary"
"""Poker clients save these beside their histories. They hold no hands."""

_SUMMARY_TITLE = rb"\s*+(PokerStars )?Tournament #\d++, "
_PHH_FIELD = (
    rb"""(^|[{,.])[ \t]*+['"]?(variant['"]?[ \t]*=[ \t]*['"]|starting_stacks['"]?[ \t]*=[ \t]*\[)"""
)
_TITLE = rb"(?i)^[ \t]*+[\w .!'-]{0,40}(hand|game) #[\w-]++ ?:"
_ENGLISH_SEAT = rb"^[ \t]*+Seat \d++: "
_ACTION_AFTER_A_COLON = rb": (posts|folds|checks|calls|raises)\b"
# In any language, such as `Platz 2: Ann (1500 Chips)`. A row of a table has more cells after that.
_SEAT_WITH_A_STACK = re.compile(
    rb"[ \t]*+[^\s\d,;]++ \d++ ?[:-] [^(]*+\([^)\d]*+\d[^)]*+\)[^,;\t|]*"
)
_OTHER_LAYOUTS = (
    rb"<game gamecode=",  # iPoker
    rb"-- (starting|ending) hand #\d|\Aentry,at,order\b",  # PokerNow
    rb'"ohh"\s*+:\s*+\{',  # Open Hand History
)


def label_of(head: bytes, name: str) -> str | None:
    """What a text that starts with `head` is: one of the `FORMATS`, a summary, or neither."""
    head = head.removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")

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
    if _has_title_and_seats(head) or any(map(has, _OTHER_LAYOUTS)):
        raise InputError(
            f"{name}: this is a hand history from another site, or in another language: cardrank "
            "reads PHH, and English text in the layout of PokerStars, as of GGPoker too"
        )
    return TOURNAMENT_SUMMARY if re.match(_SUMMARY_TITLE, head) else None


def _has_title_and_seats(head: bytes) -> bool:
    """Whether a text starts as the history of any room does, in any language."""
    title, *lines = [line for line in head.split(b"\n") if line.strip()] or [b""]
    _, has_room, after_room = title.partition(b"PokerStars")
    if has_room and b":" in after_room and re.search(rb"\d{7}", title):
        return True
    are_seats = (_SEAT_WITH_A_STACK.fullmatch(line) for line in lines)
    return bool(re.search(rb"#|\d{4}", title)) and any(map(all, pairwise(are_seats)))
