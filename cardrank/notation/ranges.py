"""Ranges of two-card hands, such as `QQ+,AKs,JJ:0.5`, as players type and solvers export them.

A range is parts with commas or spaces between them. A part names some hands, and may give their
weight, as `JJ:0.5`, `JJ@50` or `[50]JJ,TT[/50]`. A *class* such as `AK` is two faces: `s` after it
keeps the suited hands, `o` the others. A part such as `15%` names the best classes.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, pairwise, product
from math import isfinite
from typing import NamedTuple

from cardrank.errors import Unreadable, shortened
from cardrank.notation.starting_hands import best_classes
from cardrank.rules.cards import FACES, SUITS

Hand = tuple[int, int]
"""Two card codes, the lower first."""
_CLASS = rf"([{FACES}])([{FACES}])([SO]?)"
_CLASSES = re.compile(rf"{_CLASS}(?:(\+)|-{_CLASS})?")
_CARDS = re.compile(rf"([{FACES}])([{SUITS.upper()}])" * 2)
_NUMBER = r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)"
_PERCENTAGE = re.compile(rf"({_NUMBER})%")
_WEIGHT = re.compile(rf" *({_NUMBER}(?:[eE][-+]?[0-9]+)?)(%?)")
_BRACKET = re.compile(rf"\[(/?)({_NUMBER})%?]")
_TOKEN = re.compile(rf"{_BRACKET.pattern}|[^\s,[:@]++(?: ?[:@] ?[^\s,[]*+)*+|[^\s,]++")
# In `JJ:0,55` the comma starts a fraction far more likely than it leaves out jacks and adds fives.
_DECIMAL_COMMA = re.compile(
    r"[^,]{0,12}[:@] *+0,[0-9]++%?(?=$|[, ])|(?<![^\s,])[0-9]{1,2},[0-9]{1,2}%"
)


class Part(NamedTuple):
    text: str
    """As it is written."""
    weight: float

    @property
    def is_percentage(self) -> bool:
        return bool(_PERCENTAGE.match(self.text))


def is_range(word: str) -> bool:
    """Whether a word is surely a range. Digits may be a number, and lower case a word."""
    with_upper_case_marks = word.replace("s", "S").replace("o", "O")
    return bool(_CLASSES.fullmatch(with_upper_case_marks)) and not word.isdigit()


def without_weights(text: str) -> str:
    return re.sub(rf"[:@] ?[\d.]+%?|{_BRACKET.pattern}", "", text)


def starts_as_a_range(text: str) -> bool:
    """Whether the first word is a part of a range, of any sort. It serves only to word errors."""
    first, *_ = re.split("[ ,]", without_weights(text).strip())
    return is_range(first) or bool(_PERCENTAGE.fullmatch(first))


@lru_cache(256)
def read_range(text: str) -> dict[str, Part]:
    """The parts of a range, by their names for `hands_named`. Of repeats, the last is given.

    >>> {name: part.weight for name, part in read_range("QQ+, A5s-A2s: 50%").items()}
    {'QQ+': 1.0, 'A5S-A2S': 0.5}
    """
    if ("0," in text or "%" in text) and (found := _DECIMAL_COMMA.search(text)):
        raise Unreadable(
            f"{shortened(found[0].strip(), 20)} is ambiguous: write a fraction with a point, "
            "or put a space after a comma that separates two hands"
        )
    parts: dict[str, Part] = {}
    for written, shared_weight in _written_parts(text):
        name, part = _read_part(written, shared_weight)
        parts.pop(name, None)
        parts[name] = part
    _require_one_meaning(parts)
    if "%" in text:
        _require_no_detached_weight(text)
    return parts


def _written_parts(text: str) -> Iterator[tuple[str, str | None]]:
    """Each part's text, with the percentage of any brackets that it stands between."""
    opened = None
    for token in _TOKEN.finditer(text):
        closes, percent = token.groups()
        if percent is None:
            yield token[0], opened
        elif not (opened or closes):
            opened = percent
        elif opened and closes and float(percent) == float(opened):
            opened = None
        else:
            raise _unmatched(token[0])
    if opened:
        raise _unmatched(f"[{opened}]")


def _unmatched(bracket: str) -> Unreadable:
    return Unreadable(f"{shortened(bracket, 20)} is unmatched: a weight is as in [50]AKs,JJ[/50]")


def _read_part(part: str, shared_weight: str | None) -> tuple[str, Part]:
    """A part's name for `hands_named`, and the part."""
    name, *own_weight = re.split(" ?([:@])", part, maxsplit=1)
    name = name.upper() if "%" in name else name.upper().replace("10", "T")
    shown = shortened(part, 20)
    if own_weight and shared_weight:
        raise Unreadable(f"{shown} has two weights: its own, and that of its brackets")
    mark, number = own_weight or ("@", shared_weight or "100")
    weight = _weight(number, is_percent=mark == "@")
    if not hands_named(name) or weight is None:
        raise Unreadable(f"{shown} is not a hand or a range")
    if weight > 1 and mark == "@":
        raise Unreadable(f"{shown} has a weight above 100 percent")
    if weight > 1:
        percentage = "" if "%" in number else f"write {shown}% for a percentage, or "
        raise Unreadable(
            f"{shown} has a weight above 1: {percentage}for a multiple, "
            "divide all the weights by the largest, as in AA:0.5,KK:1"
        )
    return name, Part(part, weight)


def _require_no_detached_weight(text: str) -> None:
    """Refuse `JJ 50%`. As two parts, the first would add nothing, so a weight may be meant."""
    for before, percentage in pairwise(text.split()):
        part = before.rpartition(",")[2]
        percentage = percentage.partition(",")[0]
        hands = set(hands_named(part.upper())) if _PERCENTAGE.fullmatch(percentage) else None
        if hands and hands <= set(hands_named(percentage)):
            raise Unreadable(
                f"{part} {percentage} is ambiguous: write {part}:{percentage} for a weight, "
                "or put a comma between two parts"
            )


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


def _weight(text: str, is_percent: bool) -> float | None:
    """The value of a decimal number or a percentage, or None if the text is neither."""
    found = _WEIGHT.fullmatch(text)
    if not found:
        return None
    number, percent_sign = found.groups()
    weight = float(number) / (100 if percent_sign or is_percent else 1)
    return weight if isfinite(weight) else None


@lru_cache(4096)
def hands_named(name: str) -> list[Hand]:
    """The hands that a part names, given in upper case. There are none if it makes no sense."""
    if name == "RANDOM":
        return list(combinations(range(4 * len(FACES)), 2))
    if percentage := _PERCENTAGE.fullmatch(name):
        best = best_classes(percent) if 0 < (percent := float(percentage[1])) <= 100 else []
        return [hand for each in best for hand in hands_named(each.upper())]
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
