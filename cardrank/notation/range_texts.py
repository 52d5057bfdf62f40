"""Finds the texts that differ only in their known cards, such as `AhKh QQ+,AK | 2c7d9h`.

Only the general parser reads ranges, and it is slow. A table has few distinct ranges, but on a line
they stand among cards that differ in every row. With those blanked, one text stands for many.
"""

from typing import NamedTuple

import numpy as np

from cardrank.notation.spans import MARGIN, Spans, byte_set, with_margins
from cardrank.rules.cards import FACES, SUITS, Cards, Ints, look_up

_BETWEEN_TEXTS = b"||"
_BLANK = b"2c"


class Blanked(NamedTuple):
    texts: Spans
    """The texts, with one and the same card in place of each that was taken out."""
    cards: Cards
    """The cards that were taken out, of all the texts in order."""
    counts: Ints
    """How many of them each text had."""


def blank_known_cards(spans: Spans) -> Blanked:
    """Take out each word of only cards in their short spelling, unless it is a part of a range."""
    buffer = spans.data.data
    pieces = map(buffer.__getitem__, map(slice, spans.starts.tolist(), spans.ends.tolist()))
    data = with_margins(_BETWEEN_TEXTS.join([b"", *pieces, b""])).copy()
    ends = MARGIN + np.cumsum(spans.lengths + len(_BETWEEN_TEXTS))

    faces, suits = (data.tobytes().translate(_places(names)) for names in (FACES, SUITS))
    face, suit = np.frombuffer(faces, np.int8)[:-1], np.frombuffer(suits, np.int8)[1:]
    places = np.flatnonzero((face | suit) >= 0)  # Where a card starts. Some are in a range's `A2s`.
    starts_run = np.diff(places, prepend=0) != len(_BLANK)
    ends_run = np.diff(places, append=0) != len(_BLANK)

    def is_set_off(next_to: Ints, away: int) -> Ints:
        """Whether a bar is there, or a space that no comma or colon of a range lies beyond."""
        near, far = look_up(data, next_to), look_up(data, next_to + away)
        is_plain = byte_set(f"{FACES}{SUITS}0123456789o+%|[]".encode())
        set_off: Ints = (near == ord("|")) | ((near == ord(" ")) & look_up(is_plain, far))
        return set_off

    is_word = is_set_off(places[starts_run] - 1, -1) & is_set_off(
        places[ends_run] + len(_BLANK), +1
    )
    places = places[is_word[np.cumsum(starts_run) - 1]]
    cards = (4 * face[places] + suit[places]).astype(np.uint8)
    data[places], data[places + 1] = _BLANK
    counts = np.diff(np.searchsorted(places, ends), prepend=0)
    return Blanked(Spans(data, ends - spans.lengths, ends), cards, counts)


def _places(names: str) -> bytes:
    """A table that turns a byte into its place among some names, or into -1 as an int8."""
    return bytes(names.find(chr(byte)) & 0xFF for byte in range(256))
