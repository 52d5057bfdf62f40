"""Every way to write cards and bids, one text at a time.

This is the general parser. The array parsers take the spellings that they know, and leave
every other row, and so every error message, to this one.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from cardrank.errors import shortened
from cardrank.rules.cards import FACES, JOKER, SUITS, card_names
from cardrank.rules.games import HIGHEST_BID

SEPARATORS = " \t,;|/_-'\"[](){}"
SUIT_SYMBOLS = ("♣♧", "♦♢", "♥♡", "♠♤")
INVISIBLES = "\ufe0e\ufe0f\ufeff\u200b"  # Emoji selectors, a byte-order mark, a zero-width space.
MOST_CARDS = 80
UNMARKED = -1

_FACE_WORDS = "two three four five six seven eight nine ten jack queen king ace"
_FACE_OF = {
    **{word: face for face, word in enumerate(_FACE_WORDS.split())},
    **{"deuce": 0, "trey": 1, "10": FACES.index("T")},
    **{letter: face for face, letter in enumerate(FACES.lower())},
}
_SUIT_OF = {
    spelling: suit
    for suit, word in enumerate(["club", "diamond", "heart", "spade"])
    for spelling in (word + "s", word, SUITS[suit], *SUIT_SYMBOLS[suit])
}
_FACE, _SUIT = "|".join(_FACE_OF), "|".join(_SUIT_OF)
_SUITED_CARD = rf"joker|({_FACE})(?:[ _]of[ _]| ?)({_SUIT})|({_SUIT}) ?({_FACE})"
_GAP = re.compile(f"[{re.escape(SEPARATORS)}]*")
_LOWER_CASE = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_MISSING = {"na", "n/a", "#n/a", "nan", "<na>", "null", "none"}


class Unreadable(Exception):
    """The argument says why."""


class Style(NamedTuple):
    suited: bool
    ids: bool = False
    marks_board: bool = False
    """Whether a bar marks the board. Otherwise it is just a separator."""
    seat_size: int | None = None
    """Set where one text holds all the seats of a showdown."""


def card_pattern(style: Style) -> re.Pattern[str]:
    """What one card looks like in lower-case text."""
    return _compiled(r"([0-9]+)(?:\.0+)?" if style.ids else _SUITED_CARD if style.suited else _FACE)


_compiled = lru_cache(re.compile)


def read_cards(text: str, style: Style) -> tuple[list[int], int]:
    """The card codes in a text, and how many of them come before the board.

    >>> read_cards("Ace of Hearts, 10♦ | s2", Style(suited=True, marks_board=True))
    ([50, 33, 3], 2)
    """
    text = _tidied(text).replace("np.str_", "")  # As in a printed list of numpy's strings.
    if text.lower() in _MISSING:
        return [], UNMARKED
    if not style.suited and re.fullmatch(r"[0-9]+\.[0-9]+([eE]\+?[0-9]{1,2})?", text):
        text = str(read_whole_number(text))  # A spreadsheet took the hand for a number.
    lower, pattern = text.translate(_LOWER_CASE), card_pattern(style)
    codes: list[int] = []
    gaps: list[int] = []  # Each of these lists says how many cards come before its items.
    bars: list[int] = []
    position = 0
    while True:
        gap = _GAP.match(lower, position)
        assert gap
        gaps += [len(codes)] * bool(gap[0])
        bars += [len(codes)] * ("|" in gap[0])
        if gap.end() == len(lower):
            break
        card = pattern.match(lower, gap.end())
        if not card or (style.ids and gap[0].endswith("-")):
            raise Unreadable(_not_a_card(text, gap.end(), style))
        if len(codes) == MOST_CARDS:
            raise Unreadable(f"more than {MOST_CARDS} cards")
        codes.append(_code(card, style))
        position = card.end()

    mark = _board_mark(bars, len(codes), style)
    if style.seat_size:
        in_hands = len(codes) if mark == UNMARKED else mark
        for cuts in (gaps, bars):
            for start, end in pairwise([0, *(cut for cut in cuts if cut < in_hands), in_hands]):
                if straddles(start, end, style.seat_size):
                    raise Unreadable(not_a_seat(end - start, style.seat_size))
    return codes, mark


def _board_mark(bars: list[int], count: int, style: Style) -> int:
    """A hand's board follows its first bar; a showdown's, its last but for a turn's or river's."""
    if not (style.marks_board and bars):
        return UNMARKED
    if not style.seat_size:
        return bars[0]
    sizes = [end - start for start, end in pairwise([*bars, count])]
    return next(
        (bar for bar, size in zip(bars[::-1], sizes[::-1], strict=True) if size != 1), bars[0]
    )


def straddles(start: Any, end: Any, seat_size: int) -> Any:
    """Whether a group of cards is parts of two seats: six and then four are not five and five.

    It takes numbers, or arrays of them.
    """
    crosses = start // seat_size < (end - 1) // seat_size
    return crosses & ((start % seat_size > 0) | (end % seat_size > 0))


def not_a_seat(count: int, seat_size: int) -> str:
    return f"{count} cards together, but a seat has {seat_size} (see --seat-size)"


def _tidied(text: str) -> str:
    """Full-width characters made plain, and every run of white space made one space."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(
            dict.fromkeys(map(ord, INVISIBLES), 32)
        )
    return " ".join(text.split())


def _code(card: re.Match[str], style: Style) -> int:
    if style.ids:
        if len(card[1]) > 2 or int(card[1]) >= len(card_names(style.suited)):
            raise Unreadable(f"{shortened(card[1], 20)} is not a card code")
        return int(card[1])
    if not style.suited:
        return _FACE_OF[card[0]]
    if card[0] == "joker":
        return JOKER
    return 4 * _FACE_OF[card[1] or card[4]] + _SUIT_OF[card[2] or card[3]]


def _not_a_card(text: str, start: int, style: Style) -> str:
    token = re.split(f"[{re.escape(SEPARATORS)}]", text[start : start + 21])[0]
    if style.ids:
        return f"{'-' * text[:start].endswith('-')}{shortened(token, 20)} is not a card code"
    if not style.suited:
        return f"{token[0]} is not a card"
    advice = " (for card codes, see --notation)" * (
        token.isdigit() and not re.search("[A-z]", text)
    )
    return f"{shortened(token, 20)} is not a card{advice}"


def split_bid(line: str) -> tuple[str, str]:
    """Cut a plain line into its cards and its last word.

    >>> split_bid("32T3K 1,000"), split_bid('"32T3K","1,000",'), split_bid("32T3K,765")
    (('32T3K', '1,000'), ('"32T3K"', '1,000'), ('32T3K', '765'))
    """
    line = _tidied(line).rstrip(" ,;")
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


def read_bid(text: str, decimal_comma: bool = False) -> int:
    """Read a bid. `decimal_comma` says that the file may be from where 1,5 is one and a half.

    >>> [read_bid(text) for text in ("765.0", "1,000", "1.000.000", "1 000", "7.65e2")]
    [765, 1000, 1000000, 1000, 765]
    """
    text = _tidied(text)
    if not text or text.lower() in _MISSING:
        raise Unreadable("no bid")
    if re.fullmatch(r"\+?[1-9][0-9]{0,2}[.,][0-9]{3}", text) and (decimal_comma or "." in text):
        raise Unreadable(
            f"the bid {text} is ambiguous: the mark may group thousands or start a fraction. "
            "A bid is a whole number, written in plain digits"
        )
    try:
        bid = read_whole_number(text)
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
