"""Cards in any spelling, from many texts at once: each text walks a tree of all spellings."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from cardrank.notation.spans import Spans
from cardrank.notation.spellings import MOST_CARDS, SEPARATORS, CardStyle, every_spelling
from cardrank.rules.cards import NO_CARD, UNKNOWN, Cards, Ints, look_up

# A byte's kind is its place here: 0 ends a text, and those that may make a gap come next.
_GAP_BYTES = (SEPARATORS + "\xa0\ufe0f").encode()
_KINDS = 72
_DIGITS_A_KEY = 7
_LONGEST = 32
"""Longer than any spelling."""
_ENDED = _LONGEST * (NO_CARD + 1)
"""States below this are a finished card, as length * 64 + code, and lead only to themselves."""


class Walk(NamedTuple):
    cards: Cards
    gaps: list[Ints]
    """Keys that are equal where the gaps are."""
    read: Ints
    """How many bytes of each text are cards and gaps."""
    tried: Ints
    """How many more could still have begun a card."""


def walk(spans: Spans, style: CardStyle) -> Walk:
    kind_of, next_state = _tree(style)
    lengths = spans.lengths
    width = int(lengths.max()) + 1
    inside = np.arange(width, dtype=np.int16) < lengths.astype(np.int16)[:, None]
    kinds = np.where(inside, look_up(kind_of, spans.windows(width)), np.uint8(0))
    text = np.append(kinds, np.zeros(_LONGEST, np.uint8))
    cursors = np.arange(len(lengths)) * width
    starts = cursors.copy()

    cards: list[Cards] = []
    keys: list[Ints] = []
    while len(cards) <= MOST_CARDS:
        keys += _skip_gap(text, cursors)
        states = np.full(len(cursors), _ENDED * _KINDS)
        tried = np.zeros(len(cursors), np.uint8)
        for offset in range(_LONGEST):
            states += look_up(text[offset:], cursors)
            states = look_up(next_state, states)
            if not (goes_on := states >= _ENDED * _KINDS).any():
                break
            tried += goes_on.view(np.uint8)
        states //= _KINDS
        codes = states.astype(np.uint8) & np.uint8(NO_CARD)
        if codes.min() == NO_CARD:
            break
        cursors += states >> 6
        cards.append(codes)
        keys.append(np.maximum(codes, UNKNOWN - 1))
    return Walk(np.array(cards, np.uint8).reshape(-1, len(starts)).T, keys, cursors - starts, tried)


def _skip_gap(text: Cards, cursors: Ints) -> list[Ints]:
    """Move past separators, and give their kinds as the digits of one or more numbers."""
    base, keys = len(_GAP_BYTES) + 1, [np.zeros(len(cursors), np.uint32)]
    previous, digits = np.zeros(len(cursors), np.uint8), 0
    while True:
        kind = look_up(text, cursors)
        in_gap = kind - np.uint8(1) < base - 1
        if not in_gap.any():
            return [*keys]
        if (digits := digits + 1) % _DIGITS_A_KEY == 0:
            keys.append(np.zeros_like(keys[0]))
        is_new = in_gap & ((kind > 1) | (previous != 1))  # A run of spaces is as one.
        np.copyto(keys[-1], keys[-1] * np.uint32(base) + kind, where=is_new)
        cursors += in_gap
        previous = kind


@cache
def _tree(style: CardStyle) -> tuple[Cards, Ints]:
    """Each byte's kind, and the next state by state + kind. States are kept times `_KINDS`."""
    codes = {text.encode(): code for text, code in every_spelling(style).items()}
    if style.ids:  # Digits that run on, or follow a minus, are for the general parser to refuse.
        codes |= {
            text + b"%d" % digit: NO_CARD
            for text, digit in product(list(codes), range(10))
            if text + b"%d" % digit not in codes
        }
    known = bytes(dict.fromkeys(_GAP_BYTES + b"".join(codes)))
    assert len(known) < _KINDS - 1
    kind_of = np.full(256, _KINDS - 1, np.uint8)
    kind_of[list(known.upper())] = kind_of[list(known)] = range(1, len(known) + 1)

    prefixes = sorted({text[:length] for text in codes for length in range(len(text))})
    states = {prefix: state for state, prefix in enumerate(prefixes, _ENDED)}
    longest = {b"": NO_CARD}  # By prefix, the state of the longest card that it starts with.
    steps = []
    for text in sorted({*prefixes[1:], *codes}):
        code = codes.get(text)
        found = NO_CARD if code == NO_CARD else None if code is None else len(text) * 64 + code
        longest[text] = longest[text[:-1]] if found is None else found
        steps.append((states[text[:-1]], text[-1], states.get(text, longest[text])))
    stops = np.array([*range(_ENDED), *(longest[prefix] for prefix in prefixes)])
    table = np.repeat(stops * _KINDS, _KINDS)
    state, byte, following = np.array(steps).T
    table[state * _KINDS + kind_of[byte]] = following * _KINDS
    return kind_of, table
