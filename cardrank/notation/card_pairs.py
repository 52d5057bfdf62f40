"""Reads a card from each row of two columns: one of faces, and one of suits."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from cardrank.errors import Fault, shortened
from cardrank.notation.bids import MISSING
from cardrank.notation.seating import ParsedCards
from cardrank.notation.spans import Spans
from cardrank.notation.spellings import (
    CardStyle,
    face_spellings,
    folded,
    suit_spellings,
    unexplained_number,
)
from cardrank.rules.cards import JOKER, NO_CARD, UNKNOWN, Ints, look_up

UCI = CardStyle(True, faces=(*map(str, range(2, 14)), "1"), suits=("4", "3", "1", "2"))
"""How the UCI Poker Hand data set writes cards: 1 is the ace, and suit 1 is hearts."""
_NOT_READ = 255


class PairWords(NamedTuple):
    """What the cells of such columns mean, by their `cell_key`."""

    faces: Mapping[str, int]
    suits: Mapping[str, int]
    style: CardStyle
    is_uci: bool = False

    @classmethod
    def of(cls, style: CardStyle, is_uci: bool = False) -> "PairWords":
        faces, suits = face_spellings(style), suit_spellings(style)
        if is_uci:  # Its numbers mean nothing else, so the usual words may stand beside them.
            faces, suits = faces | face_spellings(UCI), suits | suit_spellings(UCI)
        return cls(faces, suits, style, is_uci)


def cell_key(text: str) -> str:
    """A cell as it is looked up. It is empty if the value is missing."""
    key = folded(text).removesuffix(".0")  # pandas writes integers so, if some are missing.
    return "" if key in MISSING or key == "-" else key


def read_pairs(faces: Any, suits: Any, words: PairWords) -> ParsedCards:
    """The card of each row, from Spans or Arrow arrays. Two empty cells are no card."""
    face_keys, face_of = _distinct(faces)
    suit_keys, suit_of = _distinct(suits)
    by_face = [4 * words.faces[key] if key in words.faces else _NOT_READ for key in face_keys]
    by_suit = [words.suits.get(key, _NOT_READ) for key in suit_keys]
    codes = look_up(np.array(by_face, np.uint16), face_of)
    codes += look_up(np.array(by_suit, np.uint16), suit_of)
    cards = codes.astype(np.uint8)
    unread = np.flatnonzero(codes >= _NOT_READ)
    if not len(unread):
        return ParsedCards(cards[:, None], ["c"])

    # Each distinct pair of the other cells is worked out once.
    pairs, pair_of = np.unique(face_of[unread] * len(suit_keys) + suit_of[unread], False, True)
    found = [
        _other_pair(face_keys[pair // len(suit_keys)], suit_keys[pair % len(suit_keys)], words)
        for pair in pairs.tolist()
    ]
    cards[unread] = np.array([card for card, _ in found], np.uint8)[pair_of]
    outline_of = np.zeros(len(cards), np.intp)
    outline_of[unread] = pair_of + 1
    outlines = ["c", *(outline for _, outline in found)]
    return ParsedCards(cards[:, None], outlines, outline_of, [()] * len(outlines))


def _distinct(cells: Any) -> tuple[list[str], Ints]:
    """The key of each distinct cell, and for each row the index of its key."""
    if isinstance(cells, Spans):
        representatives, codes = cells.factorize()
    else:
        from cardrank.notation.arrow_cells import distinct_texts_in

        cells, representatives, codes = distinct_texts_in(cells)
    return [cell_key(cells.text(row)) for row in representatives.tolist()], codes


def _other_pair(face: str, suit: str, words: PairWords) -> tuple[int, str | Fault]:
    """The code and the outline of two cells that are not simply a face and a suit."""
    if not face and not suit:
        return NO_CARD, ""
    if "joker" in (face, suit) and face not in words.faces:
        return JOKER, "c"
    if words.style.unknowns and face in ("?", "x") and suit in ("?", "x"):
        return UNKNOWN, "?"
    part, text = ("suit", suit) if face in words.faces else ("face", face)
    if not text:
        return NO_CARD, Fault(f"a card has no {part}")
    if words.is_uci:
        rule = "suit is 1 to 4" if part == "suit" else "rank is 1 to 13"
        return NO_CARD, Fault(f"a UCI {rule}, not {shortened(text, 20)!r}")
    fault = unexplained_number(face, suit, words.style)
    return NO_CARD, fault or Fault(f"{shortened(text, 20)} is not a {part}")
