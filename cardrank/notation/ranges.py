"""Ranges of two-card hands, such as `QQ+,AKs,JJ:0.5`, as players type and solvers export them.

A range is parts with commas between them. A part names some hands, and may give their weight after
a colon. A *class* such as `AK` is two faces: `s` after it keeps the suited hands, `o` the others.
"""

import re
from functools import lru_cache
from itertools import combinations, product
from math import isfinite
from typing import NamedTuple

from cardrank.errors import Unreadable, shortened
from cardrank.rules.cards import FACES, SUITS

Hand = tuple[int, int]
"""Two card codes, the lower first."""
_CLASS = rf"([{FACES}])([{FACES}])([SO]?)"
_CLASSES = re.compile(rf"{_CLASS}(?:(\+)|-{_CLASS})?")
_CARDS = re.compile(rf"([{FACES}])([{SUITS.upper()}])" * 2)
_WEIGHT = re.compile(r" *((?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]+)?)(%?)")
# In `JJ:0,55` the comma starts a fraction far more likely than it leaves out jacks and adds fives.
_DECIMAL_COMMA = re.compile(r"[^,]{0,12}: *+0,[0-9]++%?(?=$|[, ])")


class Part(NamedTuple):
    text: str
    """As it is written."""
    weight: float


def is_range(word: str) -> bool:
    """Whether a word is surely a range. Digits may be a number, and lower case a word."""
    with_upper_case_marks = word.replace("s", "S").replace("o", "O")
    return bool(_CLASSES.fullmatch(with_upper_case_marks)) and not word.isdigit()


@lru_cache(256)
def read_range(text: str) -> dict[str, Part]:
    """The parts of a range, by their names for `hands_named`. Of repeats, the last is given.

    >>> {name: part.weight for name, part in read_range("QQ+, A5s-A2s: 50%").items()}
    {'QQ+': 1.0, 'A5S-A2S': 0.5}
    """
    if "0," in text and (found := _DECIMAL_COMMA.search(text)):
        raise Unreadable(
            f"{shortened(found[0].strip(), 20)} is ambiguous: write a fraction with a point, "
            "or put a space after a comma that separates two hands"
        )
    parts: dict[str, Part] = {}
    for part in filter(None, map(str.strip, text.split(","))):
        name, colon, weight_text = part.partition(":")
        name = name.upper().replace("10", "T")
        weight = _weight(weight_text) if colon else 1.0
        if not hands_named(name) or weight is None:
            raise Unreadable(f"{shortened(part, 20)} is not a hand or a range{_advice(part)}")
        if weight > 1:
            percentage = (
                "" if "%" in part else f"write {shortened(part, 20)}% for a percentage, or "
            )
            raise Unreadable(
                f"{shortened(part, 20)} has a weight above 1: {percentage}for a multiple, "
                "divide all the weights by the largest, as in AA:0.5,KK:1"
            )
        parts.pop(name, None)
        parts[name] = Part(part, weight)
    _require_one_meaning(parts)
    return parts


def _require_one_meaning(parts: dict[str, Part]) -> None:
    """Refuse a part such as `76s+`, unless the range is the same whichever way that is read.

    Some programs raise only its kicker, which leaves 76s alone. Others raise both of its cards.
    """
    climbs = {name: span for name in parts if (span := _with_higher_connectors(name))}

    def weights(climbing: str | None) -> dict[Hand, float]:
        by_hand = {
            hand: part.weight
            for name, part in parts.items()
            for hand in hands_named(climbs[name].upper() if name == climbing else name)
        }
        return {hand: weight for hand, weight in by_hand.items() if weight}

    for name, span in climbs.items():
        if weights(name) != weights(None):
            alone = span.partition("-")[2]
            raise Unreadable(
                f"{alone}+ has two meanings: write {alone} for that hand alone, "
                f"or {span} for it and the higher connectors"
            )


def _with_higher_connectors(name: str) -> str | None:
    """`AKs-76s` for `76S+`, and None for a part that is not connectors with a plus."""
    classes = _CLASSES.fullmatch(name)
    if not classes or not classes[4]:
        return None
    low, high = sorted(map(FACES.index, classes.group(1, 2)))
    mark = classes[3].lower()
    return f"AK{mark}-{FACES[high]}{FACES[low]}{mark}" if high - low == 1 else None


def _advice(part: str) -> str:
    has_several_words = re.search(r"[^:\s]\s+[^:\s]", part)
    return ": put a comma between the parts of a range" if has_several_words else ""


def _weight(text: str) -> float | None:
    """The value of a decimal number or a percentage, or None if the text is neither."""
    found = _WEIGHT.fullmatch(text)
    if not found:
        return None
    number, percent_sign = found.groups()
    weight = float(number) / (100 if percent_sign else 1)
    return weight if isfinite(weight) else None


@lru_cache(4096)
def hands_named(name: str) -> list[Hand]:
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
