"""Reads cards from many texts at once, each by the quickest of three parsers that can read it.

1. A *template*: the texts are laid out like a sample one, so each card is at a known offset.
2. A *walk* through a trie of every spelling, which reads one byte of all the texts at each step.
3. The general parser, `spellings.read_cards`, called once for each distinct text that is left.

Each text also gets an *outline*, which shows how it groups its cards: `AhKd | 2c3c4c` is `cc|ccc`.
Texts with the same gaps between their cards have the same outline, so the first two parsers ask
the general parser for the outline of one representative.
"""

import re
from functools import cache
from itertools import chain, repeat

import numpy as np

from cardrank.columnar.batches import padded
from cardrank.errors import Fault, Unreadable
from cardrank.factorize import factorize_rows
from cardrank.notation.seating import ParsedCards
from cardrank.notation.spans import FEW, MARGIN, Spans, byte_set
from cardrank.notation.spellings import MOST_CARDS, SEPARATORS, CardStyle, read_cards
from cardrank.rules.cards import FACES, JOKER, NO_CARD, SUITS, Bytes, Cards, Ints, Mask, look_up
from cardrank.rules.deals import no_cards

_Outline = str | Fault
"""A text's outline or, if the text cannot be read, the reason."""

_FEW_FOR_A_TEMPLATE = 3
_UINT64_BYTES = 8
_VISIBLE_ASCII = range(ord("!"), ord("~") + 1)
_STARTS_OF_NULLS_AND_FRACTIONS = b"nN#<."  # As in null, NaN, #N/A, <NA> and the .0 of 22222.0.


class _ColumnBuilder:
    """Collects the cards and outlines of a column, as each parser reads some of its rows."""

    def __init__(self, cards: Cards, outline: str) -> None:
        """Every row starts with this outline, and keeps it unless the row is `put` later."""
        self._cards = cards
        self._entries: list[tuple[_Outline, tuple[str, ...]]] = [(outline, ())]
        self._entry_of = np.zeros(len(cards), np.intp)

    def put(self, rows: Ints, parsed: ParsedCards) -> None:
        """Overwrite some rows with what a parser made of them."""
        assert parsed.outline_of is not None
        width = max(self._cards.shape[1], parsed.cards.shape[1])
        self._cards = padded(self._cards, [width])
        for column, values in zip(self._cards.T, padded(parsed.cards, [width]).T, strict=True):
            column[rows] = values
        self._entry_of[rows] = len(self._entries) + parsed.outline_of
        self._entries += zip(parsed.outlines, chain(parsed.ranges, repeat(())), strict=False)

    def finish(self) -> ParsedCards:
        """The column. Rows with equal outlines get one index, so that each is seated only once."""
        distinct = {entry: index for index, entry in enumerate(dict.fromkeys(self._entries))}
        outline_of = np.array([distinct[entry] for entry in self._entries]).take(self._entry_of)
        outlines, ranges = zip(*distinct, strict=True)
        return ParsedCards(self._cards, outlines, outline_of, ranges)


def read_column(spans: Spans, style: CardStyle) -> ParsedCards:
    """The cards and outline of each text."""
    lengths = spans.lengths
    may_use_template = len(lengths) > _FEW_FOR_A_TEMPLATE and not (style.ids or style.has_own_words)
    if may_use_template and (templated := _read_by_template(spans, lengths, style)):
        cards, outline, fits = templated
        if fits.all():
            return ParsedCards(cards, [outline])
        column = _ColumnBuilder(cards, outline)
        unread = np.flatnonzero(~fits)
    else:
        column = _ColumnBuilder(no_cards(len(lengths), 0), outline="")
        unread = np.flatnonzero(lengths)

    short_rows = _worth_walking(unread, lengths)
    if len(short_rows) > FEW:
        is_settled = _read_by_trie(spans, short_rows, lengths[short_rows], style, into=column)
        unread = np.setdiff1d(unread, short_rows[is_settled], assume_unique=True)
    if style.ranges and len(unread) > FEW and not style.has_own_words:
        unread = unread[~_read_around_ranges(spans, unread, style, into=column)]
    if len(unread):
        column.put(unread, _parse_distinct(spans.take(unread), style))
    return column.finish()


# The template.


def _read_by_template(
    spans: Spans, lengths: Ints, style: CardStyle
) -> tuple[Cards, str, Mask] | None:
    """Read every text as if it were laid out like the middle one.

    Gives the cards, the middle text's outline, and which rows do fit that layout. Gives None if
    the middle text is anything but separators and cards in their shortest spelling.
    """
    middle = len(lengths) // 2
    sample = spans.data[spans.starts[middle] : spans.ends[middle]].tobytes()
    card_regex = f"[{FACES}][{SUITS}]" if style.suited else f"[{FACES}]"
    card_width = 2 if style.suited else 1
    offsets = [card.start() for card in re.finditer(card_regex.encode(), sample, re.IGNORECASE)]
    in_cards = {offset + byte for offset in offsets for byte in range(card_width)}
    gaps = set(range(len(sample))) - in_cards
    if not (
        0 < len(offsets) <= MOST_CARDS
        and len(sample) < MARGIN
        and all(chr(sample[gap]) in SEPARATORS for gap in gaps)
    ):
        return None

    # A row's bytes need to be side by side only if several are read as one integer.
    reads_single_bytes = card_width == 1 and len(sample) < _UINT64_BYTES
    text = spans.windows(len(sample), by_column=reads_single_bytes)
    columns = np.empty((len(offsets), len(lengths)), np.uint8)
    for column, offset in zip(columns, offsets, strict=True):
        _decode_cards(_as_integers(text, offset, card_width), style.suited, out=column)
    all_are_cards = columns.max(axis=0) < NO_CARD
    fits = (lengths == len(sample)) & all_are_cards & _matches_sample(text, sample, gaps)
    outline = _outline(sample.decode(), style)
    if isinstance(outline, Fault) or _has_range(outline):
        return None
    return columns.T, outline, fits


def _matches_sample(text: Bytes, sample: bytes, offsets: set[int]) -> Mask:
    """Whether each row has the sample's bytes at these offsets.

    Eight bytes are compared at a time, as a uint64 in which the other offsets are masked out.
    """
    matches = np.ones(len(text), np.bool_)
    width = _UINT64_BYTES if len(sample) >= _UINT64_BYTES else 1
    while offsets:
        start = min(min(offsets), len(sample) - width)
        end = start + width
        mask = int.from_bytes([0xFF if at in offsets else 0 for at in range(start, end)], "little")
        expected = int.from_bytes(sample[start:end], "little") & mask
        matches &= (_as_integers(text, start, width) & mask) == expected
        offsets = {offset for offset in offsets if offset >= end}
    return matches


def _as_integers(text: Bytes, start: int, width: int) -> Ints:
    """A view of `width` bytes of each row as one little-endian unsigned integer."""
    return text[:, start : start + width].view(f"<u{width}")[:, 0]


def _decode_cards(spellings: Ints, suited: bool, out: Cards) -> None:
    """Look each spelling up in `_card_table`. Single bytes go in pairs, which is twice as fast."""
    in_pairs = 0
    if not suited and spellings.flags.c_contiguous:
        in_pairs = len(spellings) // 2 * 2
        pairs = spellings[:in_pairs].view(np.uint16)
        out[:in_pairs] = look_up(_face_pair_table(), pairs).view(np.uint8)
    out[in_pairs:] = look_up(_card_table(suited), spellings[in_pairs:])


@cache
def _face_pair_table() -> Ints:
    """For any two bytes as a uint16, their two entries in the `_card_table` without suits."""
    every_pair = np.arange(1 << 16, dtype=np.uint16).view(np.uint8)
    return look_up(_card_table(False), every_pair).view(np.uint16)


@cache
def _card_table(suited: bool) -> Cards:
    """A card's code by its one byte, or by its two bytes read as a little-endian uint16.

    Every other entry is NO_CARD, so the look-up that decodes a card also validates it.
    """
    faces, suits = np.full((2, 256), NO_CARD, np.uint8)
    for case in (str.lower, str.upper):
        faces[list(case(FACES).encode())] = range(len(FACES))
        suits[list(case(SUITS).encode())] = range(len(SUITS))
    if not suited:
        return faces
    is_card = np.maximum.outer(suits, faces) < NO_CARD
    return np.where(is_card, np.add.outer(suits, 4 * faces), np.uint8(NO_CARD)).ravel()


# The walk through the trie.


def _worth_walking(rows: Ints, lengths: Ints) -> Ints:
    """Those of the rows that are not unusually long: a walk pads every text to the longest."""
    if not len(rows):
        return rows
    well_above_average = 4 * int(lengths[rows].mean()) + 16
    return rows[lengths[rows] <= min(MARGIN - 1, well_above_average)]


def _read_by_trie(
    spans: Spans, rows: Ints, row_lengths: Ints, style: CardStyle, into: _ColumnBuilder
) -> Mask:
    """Read some rows, and say which are settled: either read in full, or known to be bad."""
    from cardrank.notation.trie import walk

    walked = walk(spans.take(rows), style._replace(ranges=None))
    reached_end = walked.bytes_read == row_lengths
    keys = [*walked.outline_keys, reached_end.view(np.uint8)]
    representatives, outline_of = factorize_rows(keys, len(rows))
    outlines = [_outline(spans.text(row), style) for row in rows[representatives]]
    into.put(rows, ParsedCards(walked.cards, outlines, outline_of))
    is_only_cards = [isinstance(each, str) and not _has_range(each) for each in outlines]
    is_settled: Mask = np.array(is_only_cards, np.bool_)[outline_of] & reached_end

    # Where ranges are allowed, a word that is not a card may still be valid.
    if np.count_nonzero(~reached_end) > FEW and not style.ranges:
        stuck = np.flatnonzero(~reached_end)
        bad, faults, fault_of = _faults_by_word(
            spans.take(rows[stuck]), walked.bytes_read[stuck], walked.bytes_tried[stuck], style
        )
        into.put(rows[stuck[bad]], ParsedCards(no_cards(len(bad), 0), faults, fault_of))
        is_settled[stuck[bad]] = True
    return is_settled


def _faults_by_word(
    spans: Spans, bytes_read: Ints, bytes_tried: Ints, style: CardStyle
) -> tuple[Ints, list[_Outline], Ints]:
    """Find the texts that are bad because of the word at which their walk stopped.

    Many distinct texts may share a bad word, so the general parser is asked once for each word.
    Gives the indexes of the bad texts, a list of faults, and each bad text's index into that list.
    """
    stops = spans.starts + bytes_read
    cards_are_letters = not (style.suited or style.ids)

    # Leave out the texts that the general parser might yet accept. It tidies white space and wide
    # characters, and it reads numbers and the words for null.
    mismatches = stops + bytes_tried
    byte = look_up(spans.data, mismatches)
    # A lower byte wraps round in the subtraction, so one comparison checks both ends of the range.
    is_visible = byte - np.uint8(_VISIBLE_ASCII.start) < len(_VISIBLE_ASCII)
    is_real_mismatch = (mismatches == spans.ends) | (is_visible & (byte != ord("_")))
    doubtful_starts = byte_set(_STARTS_OF_NULLS_AND_FRACTIONS if cards_are_letters else b"")
    suspects = np.flatnonzero(is_real_mismatch & ~doubtful_starts[look_up(spans.data, stops)])

    if cards_are_letters:
        words = Spans(spans.data, stops, stops + 1)
    else:
        words = spans.word_at(stops, ends_of_words=b' |,;"')
    representatives, word_of = words.take(suspects).factorize()
    word_outlines = [_outline(words.text(row), style) for row in suspects[representatives]]
    text_outlines = [_outline(spans.text(row), style) for row in suspects[representatives]]
    is_bad_word = [
        isinstance(word, Fault) and isinstance(text, Fault)
        for word, text in zip(word_outlines, text_outlines, strict=True)
    ]
    is_bad = np.array(is_bad_word, np.bool_)[word_of]
    return suspects[is_bad], text_outlines, word_of[is_bad]


# The general parser.


def _read_around_ranges(spans: Spans, rows: Ints, style: CardStyle, into: _ColumnBuilder) -> Mask:
    """Read some rows, parsing once those that differ only in known cards. Say which were read."""
    from cardrank.notation.range_texts import blank_known_cards

    blanked = blank_known_cards(spans.take(rows))
    if not len(blanked.cards):
        return np.zeros(len(rows), np.bool_)
    parsed = _parse_distinct(blanked.texts, style)
    is_known = parsed.cards <= JOKER
    is_read: Mask = (np.count_nonzero(is_known, axis=1) == blanked.counts) & (blanked.counts > 0)
    parsed.cards[is_known & is_read[:, None]] = blanked.cards[is_read.repeat(blanked.counts)]
    into.put(rows[is_read], parsed.take(np.flatnonzero(is_read)))
    return is_read


def _parse_distinct(spans: Spans, style: CardStyle) -> ParsedCards:
    """Read some texts, parsing each distinct one once."""
    representatives, text_of = spans.factorize()
    parsed = [_parse(spans.text(row), style) for row in representatives]
    hands, outlines, ranges = zip(*parsed, strict=True)
    width = max(map(len, hands))
    cards = np.array([hand + [NO_CARD] * (width - len(hand)) for hand in hands], np.uint8)
    return ParsedCards(cards[text_of], outlines, text_of, ranges)


def _parse(text: str, style: CardStyle) -> tuple[list[int], _Outline, tuple[str, ...]]:
    """As `read_cards`, but a text that cannot be read has its fault in place of an outline."""
    try:
        return read_cards(text, style)
    except Unreadable as error:
        return [], error.fault, ()


def _outline(text: str, style: CardStyle) -> _Outline:
    return _parse(text, style)[1]


def _has_range(outline: str) -> bool:
    return "r" in outline
