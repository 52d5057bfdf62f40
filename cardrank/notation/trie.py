"""Reads cards in any spelling from many texts at once, by walking a trie of all the spellings.

The trie is stored as the transition table of a state machine, so one look-up advances every text
by a byte. The longest spelling that matches wins. A *gap* is the separators between two cards.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from cardrank.notation.spans import Spans
from cardrank.notation.spellings import MOST_CARDS, SEPARATORS, CardStyle, every_spelling
from cardrank.rules.cards import NO_CARD, RANDOM, Bytes, Cards, Ints, look_up

# To keep the table small, bytes are mapped to *classes*. Class 0 ends a text. The bytes of gaps
# come next, from the space on, and then the bytes of spellings. The last class is all other bytes.
_END_CLASS = 0
_SPACE_CLASS = 1
_GAP_BYTES = (SEPARATORS + "\xa0\ufe0f").encode()  # With the no-break space and emoji selector.
_GAP_BYTES_IN_A_KEY = 7  # The classes of this many gap bytes fit in a uint32.

# A *final* state packs a match as `length << _CODE_BITS | card code`, and leads only to itself.
# The trie's nodes are numbered after the final states, starting with the root.
_CODE_BITS = 6
_CODE_MASK = (1 << _CODE_BITS) - 1
_NO_MATCH = NO_CARD  # The final state with a length of 0 and no card.


class _Trie(NamedTuple):
    class_of_byte: Bytes
    transitions: Ints
    """Flat, and of *scaled* states, multiplied by `classes`, so that a step needs no product.

    The next scaled state is `transitions[scaled_state + byte_class]`.
    """
    classes: int
    length_limit: int
    """Every spelling has fewer bytes than this."""


class Walk(NamedTuple):
    """What a walk found in each text, up to the first thing that is neither a card nor a gap."""

    cards: Cards
    outline_keys: list[Ints]
    """Columns of keys. Texts that agree in all have the same gaps, and unknown cards alike."""
    bytes_read: Ints
    """How many bytes at the start of each text are cards and gaps."""
    bytes_tried: Ints
    """How many bytes after those matched the start of some spelling."""


def walk(spans: Spans, style: CardStyle) -> Walk:
    """Read a gap and then a card from every text, again and again until none has another card."""
    trie = _trie(style)

    # The texts are padded to one width and laid end to end, as byte classes.
    lengths = spans.lengths
    width = int(lengths.max()) + 1
    matrix = look_up(trie.class_of_byte, spans.windows(width))
    # Row n of this triangle has n ones, so it turns the bytes past such a text into class 0.
    matrix *= look_up(np.tri(width, k=-1, dtype=np.uint8), lengths)
    classes = np.append(matrix, np.full(trie.length_limit, _END_CLASS, np.uint8))
    starts = np.arange(len(lengths)) * width
    cursors = starts.copy()

    card_columns: list[Cards] = []
    outline_keys: list[Ints] = []
    while len(card_columns) <= MOST_CARDS:
        outline_keys += _skip_gap(classes, cursors)
        final_states, bytes_tried = _match_card(classes, cursors, trie)
        codes = final_states.astype(np.uint8) & np.uint8(_CODE_MASK)
        if codes.min() == NO_CARD:
            break
        cursors += final_states >> _CODE_BITS
        card_columns.append(codes)
        # An outline tells the codes from RANDOM up apart, but not one known card from another.
        outline_keys.append(np.maximum(codes, RANDOM - 1))
    cards = np.array(card_columns, np.uint8).reshape(-1, len(starts)).T
    return Walk(cards, outline_keys, bytes_read=cursors - starts, bytes_tried=bytes_tried)


def _match_card(classes: Bytes, cursors: Ints, trie: _Trie) -> tuple[Ints, Ints]:
    """Follow the trie from each cursor. Gives the final states, and the depths reached."""
    scaled_root = (trie.length_limit << _CODE_BITS) * trie.classes
    scaled_states = np.full(len(cursors), scaled_root)
    depths = np.zeros(len(cursors), np.uint8)
    for offset in range(trie.length_limit):
        scaled_states += look_up(classes[offset:], cursors)
        scaled_states = look_up(trie.transitions, scaled_states)
        in_trie = scaled_states >= scaled_root
        if not in_trie.any():
            break
        depths += in_trie.view(np.uint8)
    scaled_states //= trie.classes
    return scaled_states, depths


def _skip_gap(classes: Bytes, cursors: Ints) -> list[Ints]:
    """Move the cursors past a gap, in place, and give keys that identify each text's gap.

    A key is a number whose digits are the classes of the gap's bytes. A long gap takes several.
    """
    base = np.uint32(len(_GAP_BYTES) + 1)
    keys: list[Ints] = [np.zeros(len(cursors), np.uint32)]
    previous = np.zeros(len(cursors), np.uint8)
    steps = 0
    while True:
        current = look_up(classes, cursors)
        # Class 0 wraps round in the subtraction, so one comparison finds the classes of gaps.
        in_gap = current - np.uint8(_SPACE_CLASS) < len(_GAP_BYTES)
        if not in_gap.any():
            return keys
        steps += 1
        if steps % _GAP_BYTES_IN_A_KEY == 0:
            keys.append(np.zeros_like(keys[0]))
        # Consecutive spaces count as one.
        adds_digit = in_gap & ((current != _SPACE_CLASS) | (previous != _SPACE_CLASS))
        np.copyto(keys[-1], keys[-1] * base + current, where=adds_digit)
        cursors += in_gap
        previous = current


@cache
def _trie(style: CardStyle) -> _Trie:
    code_of = _spellings(style)
    class_of_byte = _byte_classes(b"".join(code_of))
    classes = int(class_of_byte.max()) + 1
    length_limit = max(map(len, code_of)) + 1
    root = length_limit << _CODE_BITS

    prefixes = sorted({text[:length] for text in code_of for length in range(len(text))})
    node_of = {prefix: node for node, prefix in enumerate(prefixes, root)}
    longest_match = {b"": _NO_MATCH}  # For a text, the final state of the card it starts with.
    edges = []
    for text in sorted({*prefixes[1:], *code_of}):  # In this order, a parent precedes its children.
        parent = text[:-1]
        if text not in code_of:
            longest_match[text] = longest_match[parent]
        elif code_of[text] == NO_CARD:
            longest_match[text] = _NO_MATCH
        else:
            longest_match[text] = len(text) << _CODE_BITS | code_of[text]
        target = node_of.get(text, longest_match[text])  # A leaf is a final state, not a node.
        edges.append((node_of[parent], text[-1], target))

    # Where no edge fits, a final state stays as it is, and a node goes to its longest match.
    fallbacks = np.array([*range(root), *(longest_match[prefix] for prefix in prefixes)])
    transitions = np.repeat(fallbacks * classes, classes)
    sources, edge_bytes, targets = np.array(edges).T
    transitions[sources * classes + class_of_byte[edge_bytes]] = targets * classes
    return _Trie(class_of_byte, transitions, classes, length_limit)


def _spellings(style: CardStyle) -> dict[bytes, int]:
    """The card code of each spelling in UTF-8. NO_CARD marks a text that must match nothing."""
    code_of = {text.encode(): code for text, code in every_spelling(style).items()}
    if style.ids:
        # A number that is too large, such as 99, must not be read as the two cards 9 and 9.
        for text, digit in product(list(code_of), range(10)):
            code_of.setdefault(text + b"%d" % digit, NO_CARD)
    return code_of


def _byte_classes(spelling_bytes: bytes) -> Bytes:
    """The class of each of the 256 bytes. A capital letter has the class of its small letter."""
    distinct = bytes(dict.fromkeys(_GAP_BYTES + spelling_bytes))
    class_of_byte = np.full(256, len(distinct) + 1, np.uint8)
    for cased in (distinct.upper(), distinct):
        class_of_byte[list(cased)] = range(1, len(distinct) + 1)
    return class_of_byte
