"""The general parser for cards: it reads every way to write them, one text at a time.

The array parsers take the spellings that they know. They leave every other row, and also every
outline and every error message, to this one.

An *outline* shows how a text groups its cards: `AhKd ???? | 2c3c4c` is `cc ??|ccc`. It has `c` for
a known card, `?` for an unknown one, `rr` for a range, and marks for the *gaps* between cards.
"""

import re
from functools import cache, lru_cache
from itertools import product
from typing import Literal, NamedTuple

from cardrank.errors import Fault, Unreadable, option, shortened
from cardrank.notation.bids import MISSING, read_whole_number, tidied
from cardrank.rules.cards import (
    FACE_WORDS,
    FACES,
    JOKER,
    NO_CARD,
    RANDOM,
    RANGE,
    SUITS,
    UNKNOWN,
    card_names,
)

SEPARATORS = " \t,;|/_-'\"[](){}"
SUIT_SYMBOLS = ("♣♧", "♦♢", "♥♡", "♠♤")
MOST_CARDS = 100
FACE_NAMES = ("rank", "face", "value")
"""What a column or a field that holds only a card's face is called, the likeliest first."""
SUIT_NAME = "suit"
PADDING_ADVICE = f"; end a short row in cardrank.NO_CARD, which is {NO_CARD}"

# In both tables a spelling precedes its own prefixes, as a regex takes the first that matches.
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
_SUITED_FORMS = (
    "{suit}{face}",
    "{suit} {face}",
    "{face}{suit}",
    "{face} {suit}",
    "{face} of {suit}",
    "{face}_of_{suit}",
)
_RANGE_CARD = "\ufdd1"  # A Unicode noncharacter, which stands in for each card of a range.
_OUTLINE_LETTERS = {UNKNOWN: "?", RANGE: "r", RANDOM: "*"}
_ASCII_LOWER_CASE = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_SHOWN_CHARACTERS = 20

# Regular expressions for cards, in lower case.
_FACE = "|".join(_FACE_OF)
_SUIT = "|".join(_SUIT_OF)
_FACE_THEN_SUIT = rf"(?P<face>{_FACE})(?:[ _]of[ _]| ?)(?P<suit>{_SUIT})"
_SUIT_THEN_FACE = rf"(?P<leading_suit>{_SUIT}) ?(?P<trailing_face>{_FACE})"
_SUITED_CARD = f"joker|{_FACE_THEN_SUIT}|{_SUIT_THEN_FACE}"
_CARD_CODE = r"(?P<digits>[0-9]+)(?:\.0+)?"
_FACE_OF_SUIT = re.compile(r"(\w{1,20}) of (\w{1,20})")
_OBJECT = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_OBJECT_FIELD = r"""["'](\w++)["'] ?: ?["']?([^"',{}]++)"""

# Regular expressions for what surrounds cards.
_SEPARATOR = f"[{re.escape(SEPARATORS)}]"
_GAP = re.compile(f"{_SEPARATOR}*")
_END_OF_WORD = r'[ |,;"]'
_WEIGHT_BRACKETS = r"\[[0-9.]++%?][^[\]]*+\[/[^]]*+]|\[[0-9.]++%?](?=\w)|\[/[^]]*+]"
_TERM = rf"""(?:{_WEIGHT_BRACKETS}|[^\s"'[\],]++)++"""
_TERMS_WITH_COMMAS = rf"{_TERM}(?:(?: ?, ?|(?<=[:@]) ){_TERM})*"  # Such as `QQ+, AKs: 0.5`.
_TERMS_WITH_SPACES = rf"{_TERM}(?:[ ,]++{_TERM})*"
_OMAHA_RANGE = (
    r"(?![0-9]+$)[2-9TJQKA][2-9TJQKAx*]{1,5}(\$?[ds]s)?\+?"  # Such as `AAxx` or `AKQJds`.
)
_FLOAT = r"[0-9]+\.[0-9]+([eE]\+?[0-9]{1,2})?"

# Regular expressions for printed lists, such as `[['Ah', 'Kd'], None]`.
_NULL_ITEM = r"\b(None|null|nan)\b"
_START_OF_NESTED_LIST = r"\[[ ,]*\["
_INNER_LIST = r"\[[^]]*]"
_BETWEEN_QUOTED_LISTS = r"""(?>.*?['"]]).*\["""  # As in `['Ah'] ['Kd']`.
_BETWEEN_ITEMS = r",|' '|] ?\["  # numpy prints an array without commas.


class CardStyle(NamedTuple):
    """Which ways of writing cards a parser accepts."""

    suited: bool
    """Whether a card has a suit, as in `Ah`, or is a face alone."""
    ids: bool = False
    """Whether cards are written as their numeric codes."""
    unknowns: bool = False
    """Whether `??` and `xx` are cards that were not shown."""
    ranges: Literal["seat", "seats"] | None = None
    """If ranges are allowed, whether a text is one seat or may be several."""
    why_no_range: str = "which only equity takes"
    """If they are not, the end of the message that refuses one."""
    random: bool = False
    """Whether `random` stands for a seat of any cards. It is read as one card, RANDOM."""
    faces: tuple[str, ...] = ()
    """How the input writes the faces from deuce to ace, if it has words of its own."""
    suits: tuple[str, ...] = ()
    """The same for clubs, diamonds, hearts and spades."""

    @property
    def has_own_words(self) -> bool:
        return bool(self.faces or self.suits)


@cache
def face_spellings(style: CardStyle) -> dict[str, int]:
    """Each way to write a face, in the form of `folded`."""
    return _in_any_case(style.faces) if style.faces else _FACE_OF


@cache
def suit_spellings(style: CardStyle) -> dict[str, int]:
    return _in_any_case(style.suits) if style.suits else _SUIT_OF


def _in_any_case(words: tuple[str, ...]) -> dict[str, int]:
    cases = (str, str.lower, str.upper, str.title)
    return {folded(case(word)): code for code, word in enumerate(words) for case in cases}


def folded(text: str) -> str:
    """A text as it is looked up: tidied, and with its ASCII letters in lower case."""
    return tidied(text).translate(_ASCII_LOWER_CASE)


def unexplained_number(face: str, suit: str, style: CardStyle) -> Fault | None:
    """The fault of a face or a suit that is a number to which programs give different meanings."""
    if suit.isdigit() and not style.suits:
        what = f"the suit {shortened(suit, _SHOWN_CHARACTERS)}"
    elif face in ("0", "1", "11", "12", "13", "14") and not style.faces:
        what = f"the face {face}"
    else:
        return None
    return Fault(
        f"{what} is a number, and programs number cards differently: list the faces from deuce to "
        f"ace with {option('faces')}, and clubs, diamonds, hearts and spades "
        f"with {option('suits')}",
        "numbers",
    )


@cache
def card_pattern(style: CardStyle) -> re.Pattern[str]:
    """The pattern that matches one card in lower-case text."""
    if style.ids:
        known_card = _CARD_CODE
    elif style.has_own_words:
        known_card = "|".join(map(re.escape, sorted(every_spelling(style), key=len, reverse=True)))
    elif style.suited:
        known_card = _SUITED_CARD
    else:
        known_card = _FACE
    alternatives = [known_card, *map(re.escape, _unknown_spellings(style))]
    if style.random:
        alternatives.append("random")
    if style.ranges:
        alternatives.append(_RANGE_CARD)
    return re.compile("|".join(alternatives))


@cache
def every_spelling(style: CardStyle) -> dict[str, int]:
    """The lower-case spellings of single cards, each with its code. `card_pattern` matches all."""
    unknown = dict.fromkeys(_unknown_spellings(style), UNKNOWN)
    if style.random:
        unknown["random"] = RANDOM
    if style.ids:
        return {str(code): code for code in range(len(card_names(style.suited)))} | unknown
    if not style.suited:
        return face_spellings(style) | unknown
    faces, suits = face_spellings(style), suit_spellings(style)
    suited: dict[str, int] = {}
    ambiguous = set()  # The user's faces and suits may share letters.
    for form, face, suit in product(_SUITED_FORMS, faces, suits):
        if "of" in form or not (face + suit).isdigit():  # Two numbers do not show which is which.
            text, code = form.format(face=face, suit=suit), 4 * faces[face] + suits[suit]
            if suited.setdefault(text, code) != code:
                ambiguous.add(text)
    unambiguous = {text: code for text, code in suited.items() if text not in ambiguous}
    return {"joker": JOKER} | unknown | unambiguous


def _unknown_spellings(style: CardStyle) -> list[str]:
    if not style.unknowns:
        return []
    return ["??", "xx"] if style.suited else ["?"]


def read_cards(text: str, style: CardStyle) -> tuple[list[int], str, tuple[str, ...]]:
    """A text's card codes, its outline and its ranges. Raises `Unreadable` at anything else.

    >>> read_cards("Ace of Hearts, 10♦ | s2", CardStyle(suited=True))
    ([50, 33, 3], 'c;c|c', ())
    """
    text, ranges = _take_out_ranges(text, style) if style.ranges else (text, ())
    return *_parse(text, style), ranges


@lru_cache(1024)
def number_of_cards(text: str, style: CardStyle) -> int:
    """How many cards a text holds, or 0 if it holds anything else."""
    try:
        return _count(read_cards(text, style)[0])
    except Unreadable:
        return 0


def _count(codes: list[int]) -> int:
    """The number of cards. `random` counts as two, like any other range."""
    return len(codes) + codes.count(RANDOM)


@lru_cache(1024)
def _take_out_ranges(text: str, style: CardStyle) -> tuple[str, tuple[str, ...]]:
    """The text with two stand-in cards in place of each range, and the ranges as they are written.

    `AhKh,QsQd` is a range where one seat is expected, and otherwise two seats.
    """
    from cardrank.notation.ranges import read_range

    without_ranges = style._replace(ranges=None)

    def count_cards(some_text: str) -> int | None:
        """The number of cards, or None if the text is not just cards."""
        try:
            return _count(_parse(some_text, without_ranges)[0])
        except Unreadable:
            return None

    # A stand-in that the input itself holds becomes U+FFFD, so that it is refused.
    groups = tidied(text.replace(_RANGE_CARD, "\ufffd")).split("|")
    # A single bar may instead set off the board, unless two cards or a range follow it.
    bars_separate_seats = len(groups) > 2 or (
        len(groups) == 2 and count_cards(groups[1]) in (2, None)
    )
    ranges: list[str] = []

    def replace_if_range(match: re.Match[str]) -> str:
        word = match[0]
        if count_cards(word) is not None:
            # Plain cards are a range only if they list two-card hands in the place of one seat.
            is_whole_group = len(match.string) - len(word) <= 2 and word == match.string.strip()
            is_one_seat = style.ranges == "seat" or bars_separate_seats or not is_whole_group
            terms = word.split(",")
            if not (is_one_seat and len(terms) > 1 and set(map(count_cards, terms)) == {2}):
                return word
        read_range(word)  # This raises if the word is not a range either.
        ranges.append(word)
        return 2 * _RANGE_CARD

    def replace_ranges(group: str) -> str:
        cards = count_cards(group)
        if cards == 2 or (cards is not None and "," not in group):
            return group
        # A lone card is no part of a range, so beside one, a strange word is a mistyped card.
        is_one_range = style.ranges == "seat" and cards is None
        if is_one_range and " " in group and 1 not in map(count_cards, group.split()):
            return re.sub(_TERMS_WITH_SPACES, replace_if_range, group)
        return re.sub(_TERMS_WITH_COMMAS, replace_if_range, group)

    replaced = "|".join(map(replace_ranges, groups))
    return replaced, tuple(ranges)


def _parse(text: str, style: CardStyle) -> tuple[list[int], str]:
    """As `read_cards`, for a text whose ranges have been taken out."""
    text, list_depth = _normalized(text)
    if text.lower() in MISSING:
        return [], ""
    if not style.suited and re.fullmatch(_FLOAT, text):
        text = str(read_whole_number(text))  # A spreadsheet took the hand for a number.
    lower = text.translate(_ASCII_LOWER_CASE)  # Unlike `str.lower`, this keeps every position.
    pattern = card_pattern(style)

    codes: list[int] = []
    outline = ""
    position = 0
    while True:
        gap = _GAP.match(lower, position)
        assert gap
        outline += _gap_marks(gap[0], list_depth, is_first=position == 0)
        if gap.end() == len(lower):
            return codes, outline.strip()
        card = pattern.match(lower, gap.end())
        is_negative_code = style.ids and gap[0].endswith("-")
        if not card or is_negative_code:
            words = _FACE_OF_SUIT.match(lower, gap.end())
            if style.suited and words and (fault := unexplained_number(words[1], words[2], style)):
                raise Unreadable(*fault)
            raise Unreadable(_why_not_a_card(text, gap.end(), style))
        if len(codes) == MOST_CARDS:
            raise Unreadable(f"more than {MOST_CARDS} cards")
        code = _card_code(card, style)
        if code != NO_CARD:  # `cardrank.encode` pads short rows with this code, so it is skipped.
            codes.append(code)
            outline += _OUTLINE_LETTERS.get(code, "c")
        position = card.end()


def _normalized(text: str) -> tuple[str, int]:
    """The text tidied for parsing, and how many printed lists enclose its cards: 0, 1 or 2."""
    text = tidied(text).replace("np.str_", "")  # A printed list of numpy strings has these.
    if "{" in text:
        text = re.sub(_OBJECT, _card_object_in_words, text)
    if not text.startswith(("[", "(")):
        return text, 0
    text = re.sub(_NULL_ITEM, "", text).replace("(", "[").replace(")", "]")
    list_depth = 2 if re.match(_START_OF_NESTED_LIST, text) else 1
    return text, list_depth


def _card_object_in_words(found: re.Match[str]) -> str:
    """`"3 of spades"` for `{"suit": "spades", "rank": 3}`. Any other object stays as it is."""
    fields = {name.lower(): value.strip() for name, value in re.findall(_OBJECT_FIELD, found[0])}
    face = next((fields[name] for name in FACE_NAMES if name in fields), None)
    return f'"{face} of {fields[SUIT_NAME]}"' if face and SUIT_NAME in fields else found[0]


@lru_cache(1024)
def _gap_marks(gap: str, list_depth: int, is_first: bool) -> str:
    """What stands for a gap in an outline. An empty item within the gap repeats the mark.

    The marks are `|` for a bar, `/` between lists that are seats, `,` between the items of a list,
    `;` for a comma or semicolon in free text, and a space for any other gap.
    """
    if "|" in gap:
        return "|" * gap.count("|")
    if list_depth == 2 and (is_first or "]" in gap):
        # Only the outer list's commas count. The inner lists on either side of the gap are
        # completed with their missing brackets, so that they can be removed.
        completed = f"{gap[1:]}]" if is_first else f"[{gap}]"
        outer_commas = re.sub(_INNER_LIST, "", completed).count(",")
        return "/" * (outer_commas if is_first else max(outer_commas, 1))
    if list_depth:
        if re.match(_BETWEEN_QUOTED_LISTS, gap):
            return "/"
        if boundaries := re.findall(_BETWEEN_ITEMS, gap):
            return "," * len(boundaries)
    if commas := gap.count(",") + gap.count(";"):
        return ";" * commas
    return " " if gap else ""


def _card_code(card: re.Match[str], style: CardStyle) -> int:
    """The code of a card that `card_pattern` matched."""
    spelling = card[0]
    if spelling == _RANGE_CARD:
        return RANGE
    if spelling == "random":
        return RANDOM
    if style.has_own_words:
        return every_spelling(style)[spelling]
    if spelling[0] in "?x":
        return UNKNOWN
    if style.ids:
        return _numeric_code(card["digits"], style)
    if not style.suited:
        return _FACE_OF[spelling]
    if spelling == "joker":
        return JOKER
    face = card["face"] or card["trailing_face"]
    suit = card["suit"] or card["leading_suit"]
    return 4 * _FACE_OF[face] + _SUIT_OF[suit]


def _numeric_code(digits: str, style: CardStyle) -> int:
    """The number that some digits spell, which must be a card's code or NO_CARD."""
    if len(digits) <= 2:
        code = int(digits)
        if code < len(card_names(style.suited)) or code == NO_CARD:
            return code
    raise Unreadable(f"{shortened(digits, _SHOWN_CHARACTERS)} is not a card code")


def _why_not_a_card(text: str, start: int, style: CardStyle) -> str:
    """The error message for a text that should have a card at `start`, and does not."""
    from cardrank.notation.ranges import starts_as_a_range

    before, after = text[:start], text[start:]
    word = re.split(_END_OF_WORD, before)[-1] + re.split(_END_OF_WORD, after)[0]
    if word.lower() == "random":
        return "random is a seat of any cards, which only equity takes"
    if style.suited and not (style.ids or style.has_own_words):
        may_be_omaha = style.random and re.fullmatch(_OMAHA_RANGE, word)
        if starts_as_a_range(word) or may_be_omaha:
            return f"{shortened(word, _SHOWN_CHARACTERS)} is a range, {style.why_no_range}"
    token = re.split(_SEPARATOR, after[: _SHOWN_CHARACTERS + 1])[0]
    shown = shortened(token, _SHOWN_CHARACTERS)
    if style.ids:
        if before.endswith("-"):
            return f"-{shown} is not a card code{PADDING_ADVICE if shown == '1' else ''}"
        return f"{shown} is not a card code"
    if not style.suited:
        return f"{token[0]} is not a card"
    looks_like_codes = token.isdigit() and not re.search("[A-Za-z]", text)
    advice = (
        f" (for card codes, use {option('notation', 'ids')}; "
        f"for numbered faces and suits, {option('faces')} and {option('suits')})"
    )
    return f"{shown} is not a card{advice if looks_like_codes else ''}"
