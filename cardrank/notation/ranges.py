"""Ranges of two-card hands, such as `QQ+,AKs,JJ:0.5`, as players type and solvers export them.

A range is parts with commas between them. A part names some hands, and may give their weight after
a colon. A *class* such as `AK` is two faces: `s` after it keeps the suited hands, `o` the others.
"""

import re
from functools import lru_cache
from itertools import combinations, product
from math import isfinite

from cardrank.errors import Unreadable, shortened
from cardrank.rules.cards import FACES, SUITS

Hand = tuple[int, int]
"""Two card codes, the lower first."""
WEIGHT_ABOVE_ONE = (
    "spots with a weight above 1, which counts as that many times a hand without one "
    "(for a percentage, write 50%)"
)
_CLASS = rf"([{FACES}])([{FACES}])([SO]?)"
_CLASSES = re.compile(rf"{_CLASS}(?:(\+)|-{_CLASS})?")
_CARDS = re.compile(rf"([{FACES}])([{SUITS.upper()}])" * 2)
_WEIGHT = re.compile(r" *((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(%?)")
# In `JJ:0,55` the comma starts a fraction far more likely than it leaves out jacks and adds fives.
_DECIMAL_COMMA = re.compile(r"[^,]*: *0,[0-9]+%?(?=$|[, ])")


def is_range(word: str) -> bool:
    """Whether a word is surely a range. Digits may be a number, and lower case a word."""
    with_upper_case_marks = word.replace("s", "S").replace("o", "O")
    return bool(_CLASSES.fullmatch(with_upper_case_marks)) and not word.isdigit()


@lru_cache(256)
def read_range(text: str) -> list[tuple[str, list[Hand], float]]:
    """Each part as it is written, its hands, and their weight.

    >>> [(len(hands), weight) for _, hands, weight in read_range("QQ+, A5s-A2s: 50%")]
    [(18, 1.0), (16, 0.5)]
    """
    if "0," in text and (found := _DECIMAL_COMMA.search(text)):
        raise Unreadable(
            f"{shortened(found[0].strip(), 20)} is ambiguous: write a fraction with a point, "
            "or put a space after a comma that separates two hands"
        )
    parts = []
    for part in filter(None, map(str.strip, text.split(","))):
        name, colon, weight_text = part.partition(":")
        hands = _hands(name.upper().replace("10", "T"))
        weight = _weight(weight_text) if colon else 1.0
        if not hands or weight is None:
            raise Unreadable(f"{shortened(part, 20)} is not a hand or a range{_advice(part)}")
        parts.append((part, hands, weight))
    return parts


def _advice(part: str) -> str:
    has_several_words = re.search(r"[^:\s]\s+[^:\s]", part)
    return ": put a comma between the parts of a range" if has_several_words else ""


@lru_cache(256)
def has_weight_above_one(ranges: str) -> bool:
    """Whether any of some ranges, which are joined by bars, has such a weight."""
    return any(weight > 1 for text in ranges.split("|") for _, _, weight in read_range(text))


def _weight(text: str) -> float | None:
    """The value of a decimal number or a percentage, or None if the text is neither."""
    found = _WEIGHT.fullmatch(text)
    if not found:
        return None
    number, percent_sign = found.groups()
    weight = float(number) / (100 if percent_sign else 1)
    return weight if isfinite(weight) else None


@lru_cache(1024)
def _hands(name: str) -> list[Hand]:
    """The hands that a part names, given in upper case. There are none if it makes no sense."""
    if name == "RANDOM":
        return list(combinations(range(4 * len(FACES)), 2))
    if cards := _CARDS.fullmatch(name):
        first, second = (
            4 * FACES.index(cards[at]) + SUITS.index(cards[at + 1].lower()) for at in (1, 3)
        )
        return [(min(first, second), max(first, second))] if first != second else []
    if not (classes := _CLASSES.fullmatch(name)):
        return []
    mark = classes[3]
    return [
        (4 * low + first, 4 * high + second)
        for low, high in _faces(classes)
        for first, second in _suits(mark, is_pair=low == high)
    ]


def _suits(mark: str, is_pair: bool) -> list[tuple[int, int]]:
    """The suits that the two cards of a class may have. A pair takes no mark."""
    if is_pair:
        return [] if mark else list(combinations(range(4), 2))
    unwanted = {"S": False, "O": True, "": None}[mark]
    return [(a, b) for a, b in product(range(4), repeat=2) if (a == b) != unwanted]


def _faces(classes: re.Match[str]) -> list[tuple[int, int]]:
    """The lower and the higher face of each class in a part such as `AK`, `QQ+` or `A5s-A2s`."""
    low, high = sorted(map(FACES.index, classes.group(1, 2)))
    mark, has_plus, is_span, last_mark = classes.group(3, 4, 5, 7)
    if has_plus and low == high:
        return [(face, face) for face in range(low, len(FACES))]
    if has_plus:
        return [(kicker, high) for kicker in range(low, high)]
    if not is_span:
        return [(low, high)]
    if last_mark != mark:
        return []
    last_low, last_high = sorted(map(FACES.index, classes.group(5, 6)))
    lows = range(min(low, last_low), max(low, last_low) + 1)
    if high - low == last_high - last_low:  # Both faces move together, as in `T9s-76s`.
        return [(face, face + high - low) for face in lows]
    keeps_its_high_card = high == last_high and high > lows[-1]
    return [(kicker, high) for kicker in lows] if keeps_its_high_card else []
