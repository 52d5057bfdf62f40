"""Every way to write a bid, one text at a time."""

import re
import unicodedata
from typing import Literal

from cardrank.errors import option, shortened
from cardrank.rules.games import HIGHEST_BID
from cardrank.rules.seating import Unreadable

DecimalMark = Literal[".", ",", "either"] | None
"""What starts a fraction. With None a comma does not, but a point may yet group thousands."""
MISSING = {"na", "n/a", "#n/a", "nan", "<na>", "null", "none"}
# Emoji selectors, a byte-order mark and a zero-width space.
_INVISIBLES = dict.fromkeys(map(ord, "\ufe0e\ufe0f\ufeff\u200b"), " ")


def tidied(text: str) -> str:
    """Full-width characters made plain, and every run of white space made one space."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_INVISIBLES)
    return " ".join(text.split())


def split_bid(line: str) -> tuple[str, str]:
    """Cut a plain line into its cards and its last word.

    >>> split_bid("32T3K 1,000"), split_bid('"32T3K","1,000",'), split_bid("32T3K,765")
    (('32T3K', '1,000'), ('"32T3K"', '1,000'), ('32T3K', '765'))
    """
    line = tidied(line).rstrip(" ,;")
    if re.fullmatch('"[^"]*"', line):
        line = line[1:-1].strip()
    if line.endswith('"') and line.count('"') >= 2:
        hand, _, bid = line[:-1].rpartition('"')
    else:
        hand, _, bid = line.replace(";", " ").rpartition(" ")
        if "," in bid and not (hand and looks_numeric(bid)):
            hand, _, bid = line.rpartition(",")
    return (hand.rstrip(" ,;"), bid) if hand else (line, "")


def looks_numeric(text: str) -> bool:
    """Whether a text is meant as a number, even one that is no good as a bid."""
    return bool(re.fullmatch(r"[-+$€£]?\.?\d[\d.,'\s]*([eE][-+]?\d+)?", text.strip()))


def read_bid(text: str, decimal: DecimalMark = None) -> int:
    """Read a bid.

    >>> [read_bid(text) for text in ("765.0", "1,000", "1.000.000", "1 000", "7.65e2")]
    [765, 1000, 1000000, 1000, 765]
    >>> read_bid("1.000", "."), read_bid("1.000", ",")
    (1, 1000)
    """
    number = text = tidied(text)
    if not text or text.lower() in MISSING:
        raise Unreadable("no bid")
    if lone := re.fullmatch(r"(\+?[1-9][0-9]{0,2})([.,])([0-9]{3})", text):
        if decimal == "either" or (not decimal and lone[2] == "."):
            raise Unreadable(
                f"the bid {text} is ambiguous: the mark may group thousands or start a fraction. "
                f"Name the decimal mark: {option('decimal', '.')} or {option('decimal', ',')}"
            )
        number = f"{lone[1]}.{lone[3]}0" if lone[2] == decimal else lone[1] + lone[3]
    try:
        bid = read_whole_number(number)
    except Unreadable:
        bid = -1
    if not 0 <= bid <= HIGHEST_BID:
        raise Unreadable(f"a bid is a whole number from 0 to 10^12, not {shortened(text, 30)}")
    return bid


def read_whole_number(text: str) -> int:
    text = text.strip().removeprefix("+")
    if len(text) <= 40:
        if grouped := re.fullmatch(
            r"([1-9][0-9]{0,2}([,.' \u2019])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]0+)?", text
        ):
            return int(grouped[1].replace(grouped[2], ""))
        if plain := re.fullmatch(r"([0-9]+)(?:\.([0-9]*)|,0{1,2})?(?:[eE]\+?([0-9]{1,2}))?", text):
            decimals = plain[2] or ""
            scaled = int(plain[1] + decimals) * 10 ** int(plain[3] or 0)
            whole, fraction = divmod(scaled, 10 ** len(decimals))
            if not fraction:
                return int(whole)
    raise Unreadable(f"{shortened(text, 30)} is not a whole number")
