"""Every way to write cards, one text at a time.

This is the general parser. The array parsers take the spellings that they know, and leave
every other row, and so every outline and every error message, to this one.
"""

import re
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from typing import Literal, NamedTuple

from cardrank.errors import option, shortened
from cardrank.notation.bids import MISSING, read_whole_number, tidied
from cardrank.rules.cards import (
    FACE_WORDS,
    FACES,
    JOKER,
    NO_CARD,
    RANGE,
    SUITS,
    UNKNOWN,
    card_names,
)
from cardrank.rules.seating import Unreadable

SEPARATORS = " \t,;|/_-'\"[](){}"
SUIT_SYMBOLS = ("♣♧", "♦♢", "♥♡", "♠♤")
MOST_CARDS = 80

_FACE_OF = {
    **{word: face for face, word in enumerate(FACE_WORDS)},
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
_STAND_IN = "\ufdd1"  # A noncharacter, for a card of a range.
_WORD = r"""[^\s"'[\],]+(?: ?, ?[^\s"'[\],]+)*"""
_GAP = re.compile(f"[{re.escape(SEPARATORS)}]*")
_LOWER_CASE = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


class CardStyle(NamedTuple):
    suited: bool
    ids: bool = False
    unknowns: bool = False
    """Whether `??` and `xx` are cards that were not shown."""
    ranges: Literal["seat", "seats"] | None = None
    """If ranges are allowed, whether a text is one seat or may be several."""


@cache
def card_pattern(style: CardStyle) -> re.Pattern[str]:
    """What one card looks like in lower-case text."""
    stand_ins = [_STAND_IN] if style.ranges else []
    known = r"([0-9]+)(?:\.0+)?" if style.ids else _SUITED_CARD if style.suited else _FACE
    return re.compile("|".join([known, *map(re.escape, _unknown_spellings(style)), *stand_ins]))


def every_spelling(style: CardStyle) -> dict[str, int]:
    """What `card_pattern` matches, as a table of codes."""
    unknown = dict.fromkeys(_unknown_spellings(style), UNKNOWN)
    if style.ids:
        return {str(code): code for code in range(len(card_names(style.suited)))} | unknown
    if not style.suited:
        return _FACE_OF | unknown
    return {"joker": JOKER, **unknown} | {
        form.format(face, suit): 4 * _FACE_OF[face] + _SUIT_OF[suit]
        for form in ("{1}{0}", "{1} {0}", "{0}{1}", "{0} {1}", "{0} of {1}", "{0}_of_{1}")
        for face, suit in product(_FACE_OF, _SUIT_OF)
    }


def _unknown_spellings(style: CardStyle) -> list[str]:
    return (["??", "xx"] if style.suited else ["?"]) if style.unknowns else []


def read_cards(text: str, style: CardStyle) -> tuple[list[int], str]:
    """The card codes in a text, and its outline.

    >>> read_cards("Ace of Hearts, 10♦ | s2", CardStyle(suited=True))
    ([50, 33, 3], 'c;c|c')
    """
    return _read(take_out_ranges(text, style)[0] if style.ranges else text, style)


@lru_cache(1024)
def number_of_cards(text: str, style: CardStyle) -> int:
    """0, if any of the text is something else."""
    try:
        return len(read_cards(text, style)[0])
    except Unreadable:
        return 0


@lru_cache(1024)
def take_out_ranges(text: str, style: CardStyle) -> tuple[str, list[str]]:
    """The text with two stand-ins for each range, and the ranges as they are written.

    `AhKh,QsQd` is a range where one seat is expected, and otherwise two seats.
    """

    from cardrank.notation.ranges import read_range

    def count(part: str) -> int | None:
        with suppress(Unreadable):
            return len(_read(part, style._replace(ranges=None))[0])
        return None

    def replace(word: re.Match[str]) -> str:
        cards, parts = count(word[0]), word[0].split(",")
        is_alone = style.ranges == "seat" or is_barred or word[0] != word.string.strip()
        if cards is not None and not (is_alone and len(parts) > 1 and {*map(count, parts)} == {2}):
            return word[0]
        read_range(word[0])
        ranges.append(word[0])
        return 2 * _STAND_IN

    ranges: list[str] = []
    groups = tidied(text.replace(_STAND_IN, "\ufffd")).split("|")
    is_barred = len(groups) > 2 or (len(groups) == 2 and count(groups[1]) in (2, None))
    plain = [count(group) is not None and "," not in group for group in groups]
    groups = [
        group if is_plain or count(group) == 2 else re.sub(_WORD, replace, group)
        for group, is_plain in zip(groups, plain, strict=True)
    ]
    return "|".join(groups), ranges


def _read(text: str, style: CardStyle) -> tuple[list[int], str]:
    text = tidied(text).replace("np.str_", "")  # As in a printed list of numpy's strings.
    if in_list := text.startswith(("[", "(")):
        text = re.sub(r"\b(None|null|nan)\b", "", text).replace("(", "[").replace(")", "]")
    depth = 0 if not in_list else 2 if re.match(r"\[[ ,]*\[", text) else 1
    if text.lower() in MISSING:
        return [], ""
    if not style.suited and re.fullmatch(r"[0-9]+\.[0-9]+([eE]\+?[0-9]{1,2})?", text):
        text = str(read_whole_number(text))  # A spreadsheet took the hand for a number.
    lower, pattern = text.translate(_LOWER_CASE), card_pattern(style)
    codes: list[int] = []
    outline, position = "", 0
    while True:
        gap = _GAP.match(lower, position)
        assert gap
        outline += _mark(gap[0], depth, is_first=not position)
        if gap.end() == len(lower):
            return codes, outline.strip()
        card = pattern.match(lower, gap.end())
        if not card or (style.ids and gap[0].endswith("-")):
            raise Unreadable(_not_a_card(text, gap.end(), style))
        if len(codes) == MOST_CARDS:
            raise Unreadable(f"more than {MOST_CARDS} cards")
        if (code := _code(card, style)) != NO_CARD:  # As `encode` pads a short row.
            codes.append(code)
            outline += {UNKNOWN: "?", RANGE: "r"}.get(code, "c")
        position = card.end()


@lru_cache(1024)
def _mark(gap: str, depth: int, is_first: bool) -> str:
    """What stands for a gap between cards that lie `depth` lists deep. Empty items repeat it."""
    if "|" in gap:
        return "|" * gap.count("|")
    if depth == 2 and (is_first or "]" in gap):
        outer = re.sub(r"\[[^]]*]", "", f"{gap[1:] if is_first else '[' + gap}]")
        return "/" * max(outer.count(","), 0 if is_first else 1)
    if depth and re.search(r"['\"]].*\[", gap):
        return "/"
    if depth and (items := len(re.findall(r",|' '|] ?\[", gap))):
        return "," * items
    return ";" * (gap.count(",") + gap.count(";")) or (" " if gap else "")


def _code(card: re.Match[str], style: CardStyle) -> int:
    if card[0][0] in "?x" + _STAND_IN:
        return RANGE if card[0] == _STAND_IN else UNKNOWN
    if style.ids:
        if len(card[1]) > 2 or len(card_names(style.suited)) <= int(card[1]) != NO_CARD:
            raise Unreadable(f"{shortened(card[1], 20)} is not a card code")
        return int(card[1])
    if not style.suited:
        return _FACE_OF[card[0]]
    if card[0] == "joker":
        return JOKER
    return 4 * _FACE_OF[card[1] or card[4]] + _SUIT_OF[card[2] or card[3]]


def _not_a_card(text: str, start: int, style: CardStyle) -> str:
    from cardrank.notation.ranges import is_range

    word = re.split(r"[ |,;\"]", text[:start])[-1] + re.split(r"[ |,;\"]", text[start:])[0]
    if style.suited and not style.ids and is_range(word):
        return f"{word} is a range, which only equity takes, as a whole seat of two cards"
    token = re.split(f"[{re.escape(SEPARATORS)}]", text[start : start + 21])[0]
    if style.ids:
        return f"{'-' * text[:start].endswith('-')}{shortened(token, 20)} is not a card code"
    if not style.suited:
        return f"{token[0]} is not a card"
    are_codes = token.isdigit() and not re.search("[A-z]", text)
    advice = f" (for card codes, use {option('notation', 'ids')})" if are_codes else ""
    return f"{shortened(token, 20)} is not a card{advice}"
