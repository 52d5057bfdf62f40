"""The general parser for bids: it reads every way to write one, one text at a time."""

import re
import unicodedata
from typing import Literal

from cardrank.errors import Unreadable, option, shortened
from cardrank.rules.games import HIGHEST_BID

DecimalMark = Literal[".", ",", "either"] | None
"""The mark that starts a fraction, which decides how to read `1,000` and `1.000`.

With "either", both are refused as ambiguous. With None, `1,000` is a thousand and only `1.000`
is refused.
"""
MISSING = {"na", "n/a", "#n/a", "nan", "<na>", "null", "none", "—", "–", "−"}
"""The words, in lower case, and the dashes that people and programs write for a missing value."""

# The two emoji variation selectors, the byte-order mark and the zero-width space.
_INVISIBLES_TO_SPACES = dict.fromkeys(map(ord, "\ufe0e\ufe0f\ufeff\u200b"), " ")
_LONGEST_NUMBER = 40
_SHOWN_CHARACTERS = 30

_NUMBER_LIKE = (
    r"[-+$€£]?"  # A sign or a currency.
    r"\.?\d[\d.,'\s]*"  # Digits, with any marks among them.
    r"(?:[eE][-+]?\d+)?"  # An exponent.
)
# Such as 1,000 or 1.000, where the one mark may group thousands or start a fraction.
_NUMBER_WITH_ONE_MARK = r"(?P<before>\+?[1-9][0-9]{0,2})(?P<mark>[.,])(?P<after>[0-9]{3})"
_GROUPED_NUMBER = (
    r"(?P<whole>[1-9][0-9]{0,2}"  # The leftmost group.
    r"(?P<mark>[,.' \u2019])[0-9]{3}"  # The second group, which settles the mark.
    r"(?:(?P=mark)[0-9]{3})*)"  # Further groups, with the same mark.
    r"(?:(?!(?P=mark))[.,]0+)?"  # A fraction of zero, after a different mark.
)
_UNGROUPED_NUMBER = (
    r"(?P<whole>[0-9]+)"
    r"(?:\.(?P<decimals>[0-9]*)|,0{1,2})?"  # A decimal comma may be followed only by 0 or 00.
    r"(?:[eE]\+?(?P<exponent>[0-9]{1,2}))?"
)


def tidied(text: str) -> str:
    """The text with full-width characters made plain, and white space trimmed and collapsed."""
    if not text.isascii():
        # Normalising sorts each run of accents, in quadratic time, so it is given short pieces.
        pieces = (text[start : start + 256] for start in range(0, len(text), 256))
        text = "".join(unicodedata.normalize("NFKC", piece) for piece in pieces)
        text = text.translate(_INVISIBLES_TO_SPACES)
    return " ".join(text.split())


def split_bid(line: str) -> tuple[str, str]:
    """Cut a plain line into its cards and its last word. A line of one word has no bid.

    >>> split_bid("32T3K 1,000"), split_bid('"32T3K","1,000",'), split_bid("32T3K,765")
    (('32T3K', '1,000'), ('"32T3K"', '1,000'), ('32T3K', '765'))
    """
    line = tidied(line).rstrip(" ,;")
    if re.fullmatch('"[^"]*"', line):  # The whole line is quoted.
        line = line[1:-1].strip()
    if line.endswith('"') and line.count('"') >= 2:  # The last word is quoted.
        hand, _, bid = line[:-1].rpartition('"')
    else:
        hand, _, bid = line.replace(";", " ").rpartition(" ")
        # A comma in the last word separates the hand from the bid, unless it is within a number.
        if "," in bid and not (hand and looks_numeric(bid)):
            hand, _, bid = line.rpartition(",")
    if not hand:
        return line, ""
    return hand.rstrip(" ,;"), bid


def looks_numeric(text: str) -> bool:
    """Whether a text is meant as a number, even one that is not a valid bid."""
    return bool(re.fullmatch(_NUMBER_LIKE, text.strip()))


def read_bid(text: str, decimal: DecimalMark = None) -> int:
    """Read a bid, or raise `Unreadable` with the reason to show the user.

    >>> [read_bid(text) for text in ("765.0", "1,000", "1.000.000", "1 000", "7.65e2")]
    [765, 1000, 1000000, 1000, 765]
    >>> read_bid("1.000", "."), read_bid("1.000", ",")
    (1, 1000)
    """
    text = tidied(text)
    if not text or text.lower() in MISSING:
        raise Unreadable("no bid")
    number = _disambiguated(text, decimal)
    try:
        bid = read_whole_number(number)
    except Unreadable:
        bid = None
    if bid is None or bid > HIGHEST_BID:
        shown = shortened(text, _SHOWN_CHARACTERS)
        raise Unreadable(f"a bid is a whole number from 0 to 10^12, not {shown}")
    return bid


def _disambiguated(text: str, decimal: DecimalMark) -> str:
    """Rewrite a number such as `1.000` so that it has one reading. Other texts are unchanged."""
    number = re.fullmatch(_NUMBER_WITH_ONE_MARK, text)
    if not number:
        return text
    before, mark, after = number.groups()
    if decimal == "either" or (not decimal and mark == "."):
        raise Unreadable(
            f"the bid {text} is ambiguous: the mark may group thousands or start a fraction. "
            f"Name the decimal mark: {option('decimal', '.')} or {option('decimal', ',')}"
        )
    if mark == decimal:
        return f"{before}.{after}0"  # Four decimals cannot be taken for a group of thousands.
    return before + after


def read_whole_number(text: str) -> int:
    """Read a whole number from 0 up, such as `1,000`, `765.0` or `7.65e2`, without rounding."""
    text = text.strip().removeprefix("+")
    if len(text) <= _LONGEST_NUMBER:
        if grouped := re.fullmatch(_GROUPED_NUMBER, text):
            return int(grouped["whole"].replace(grouped["mark"], ""))
        if ungrouped := re.fullmatch(_UNGROUPED_NUMBER, text):
            decimals = ungrouped["decimals"] or ""
            exponent = int(ungrouped["exponent"] or 0)
            scaled = int(ungrouped["whole"] + decimals) * 10**exponent
            whole, fraction = divmod(scaled, 10 ** len(decimals))
            if not fraction:
                return int(whole)
    raise Unreadable(f"{shortened(text, _SHOWN_CHARACTERS)} is not a whole number")
