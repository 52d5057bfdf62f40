"""Ranges of two-card hands, such as `QQ+,AKs,JJ:0.5`."""

import re
from functools import lru_cache
from itertools import combinations, product

from cardrank.errors import shortened
from cardrank.rules.cards import FACES, SUITS
from cardrank.rules.seating import Unreadable

Hand = tuple[int, int]
"""Card codes, the lower first."""
_CLASS = rf"([{FACES}])([{FACES}])([SO]?)"
_CLASSES = re.compile(rf"{_CLASS}(?:(\+)|-{_CLASS})?")
_CARDS = re.compile(rf"([{FACES}])([{SUITS.upper()}])" * 2)
_WEIGHT = re.compile(r"[0-9]{1,6}(\.[0-9]{0,12})?|\.[0-9]{1,12}")


def is_range(word: str) -> bool:
    """Whether a word is surely a range. Digits may be a number, and lower case a word."""
    return bool(_CLASSES.fullmatch(word.translate({115: "S", 111: "O"}))) and not word.isdigit()


@lru_cache(256)
def read_range(text: str) -> list[tuple[str, list[Hand], float]]:
    """Each part as it is written, its hands, and their weight.

    >>> [(len(hands), weight) for _, hands, weight in read_range("QQ+, A5s-A2s:0.5")]
    [(18, 1.0), (16, 0.5)]
    """
    parts = []
    for part in filter(None, map(str.strip, text.split(","))):
        name, colon, weight = (
            part.upper().replace("10", "T", part.split(":")[0].count("10")).partition(":")
        )
        hands = _hands(name)
        if not hands or (colon and not _WEIGHT.fullmatch(weight)):
            raise Unreadable(f"{shortened(part, 20)} is not a hand or a range")
        parts.append((part, hands, float(weight or 1)))
    return parts


@lru_cache(1024)
def _hands(name: str) -> list[Hand]:
    if name == "RANDOM":
        return list(combinations(range(4 * len(FACES)), 2))
    if cards := _CARDS.fullmatch(name):
        first, second = (
            4 * FACES.index(cards[at]) + SUITS.index(cards[at + 1].lower()) for at in (1, 3)
        )
        return [(min(first, second), max(first, second))] if first != second else []
    if not (classes := _CLASSES.fullmatch(name)):
        return []
    kind = classes[3]
    return [
        (4 * low + first, 4 * high + second)
        for low, high in _faces(classes)
        for first, second in product(range(4), repeat=2)
        if (
            first < second and not kind
            if low == high
            else kind != ("O" if first == second else "S")
        )
    ]


def _faces(classes: re.Match[str]) -> list[tuple[int, int]]:
    """The lower and the higher face of each class in a span."""
    low, high = sorted(map(FACES.index, classes.group(1, 2)))
    if classes[4]:
        pairs = [(face, face) for face in range(low, len(FACES))]
        return pairs if low == high else [(kicker, high) for kicker in range(low, high)]
    if not classes[5]:
        return [(low, high)]
    last_low, last_high = sorted(map(FACES.index, classes.group(5, 6)))
    lows = range(min(low, last_low), max(low, last_low) + 1)
    if classes[7] != classes[3]:
        return []
    if high - low == last_high - last_low:
        return [(face, face + high - low) for face in lows]
    return [(kicker, high) for kicker in lows] if high == last_high > lows[-1] else []
