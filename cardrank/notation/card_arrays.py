"""Cards from many texts at once, by the quickest of three parsers that can read each.

1. A *template*: the texts are laid out like a sample one, so each card is at a known offset.
2. A *scan*: cards in short spellings, wherever they stand.
3. `spellings.read_cards`, one text at a time.

The look-up that decodes a card also validates it.
"""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np

from cardrank.notation import spellings
from cardrank.notation.spans import MARGIN, Spans, byte_set
from cardrank.notation.spellings import MOST_CARDS, SEPARATORS, UNMARKED, Style, Unreadable
from cardrank.rules.cards import FACES, JOKER, NO_CARD, SUITS, Bytes, Cards, Ints, Mask, look_up
from cardrank.rules.deals import no_cards, widened
from cardrank.rules.legality import Faults

FEW = 16
"""So few texts are read sooner one at a time."""

# The kind of a byte is a face or a digit (its value), a suit (_SUIT + its value) or one of these.
_SUIT, _JOKER, _GAP, _BAR, _UNKNOWN = 16, 32, 33, 34, 255


class CardReader:
    """Fills `cards` with a row for each text, and `marks` with where each row's board begins."""

    def __init__(self, spans: Spans, style: Style) -> None:
        """Read all that the array parsers can. `unread` tells what they left."""
        self._style = style
        self.cards = no_cards(len(spans.starts), 0)
        self.marks = np.full(len(spans.starts), UNMARKED, np.int8)
        lengths = spans.lengths
        self.unread: Mask = lengths > 0
        if np.count_nonzero(self.unread) > FEW and not style.ids:
            self._read_by_template(spans, lengths)
        if np.count_nonzero(self.unread) > FEW:
            widest = min(MARGIN - 1, 4 * int(lengths[self.unread].mean()) + 16)
            self._read_by_scan(spans, np.flatnonzero(self.unread & (lengths <= widest)))

    def read_singly(self, texts: Iterable[tuple[int, str]]) -> Faults:
        """Read the texts of some rows with the general parser."""
        faults: Faults = {}
        read: dict[int, tuple[list[int], int]] = {}
        read_cards = cache(spellings.read_cards)
        for row, text in texts:
            try:
                read[row] = read_cards(text, self._style)
            except Unreadable as error:
                read[row], faults[row] = ([], UNMARKED), str(error)
        if read:
            width = max(len(codes) for codes, _ in read.values())
            padded = [codes + [NO_CARD] * (width - len(codes)) for codes, _ in read.values()]
            marks = [mark for _, mark in read.values()]
            self._store(np.array(list(read)), np.array(padded, np.uint8), np.array(marks))
        return faults

    def _store(self, rows: Ints, cards: Cards, marks: Ints | int) -> None:
        if len(rows) == len(self.cards):
            self.cards = np.asfortranarray(cards)
        else:
            self.cards = widened(self.cards, cards.shape[1])
            for column, values in enumerate(widened(cards, self.cards.shape[1]).T):
                self.cards[:, column][rows] = values
        self.marks[rows if len(rows) < len(self.marks) else slice(None)] = marks

    def _read_by_template(self, spans: Spans, lengths: Ints) -> None:
        middle = len(lengths) // 2
        sample = spans.data[spans.starts[middle] : spans.ends[middle]].tobytes()
        card = f"[{FACES}][{SUITS}]" if self._style.suited else f"[{FACES}]"
        offsets = [found.start() for found in re.finditer(card.encode(), sample, re.IGNORECASE)]
        width = 1 + self._style.suited
        gaps = set(range(len(sample))) - {start + i for start in offsets for i in range(width)}
        if not (
            0 < len(offsets) <= MOST_CARDS
            and len(sample) < MARGIN
            and all(chr(sample[gap]) in SEPARATORS for gap in gaps)
        ):
            return
        try:
            self.marks[:] = spellings.read_cards(sample.decode(), self._style)[1]
        except Unreadable:
            return

        text = spans.windows(len(sample), by_column=width == 1 and len(sample) < 8)
        columns = np.empty((len(offsets), len(lengths)), np.uint8)
        for column, offset in zip(columns, offsets, strict=True):
            spelled = text[:, offset : offset + width].view(f"<u{width}")[:, 0]
            _card_table(self._style.suited).take(spelled, out=column, mode="wrap")
        fits = (lengths == len(sample)) & (columns.max(axis=0) < NO_CARD)
        fits &= _has_gaps(text, sample, gaps)

        self.cards = columns.T
        self.unread &= ~fits
        if not fits.all():
            np.copyto(columns, NO_CARD, where=~fits)
            self.marks[~fits] = UNMARKED

    def _read_by_scan(self, spans: Spans, rows: Ints) -> None:
        spans = spans.take(rows)
        width = int(spans.lengths.max()) + 1  # The extra byte keeps neighbours apart.
        text = spans.windows(width)
        inside = np.arange(width, dtype=np.int16) < spans.lengths.astype(np.int16)[:, None]
        text = np.where(inside, text, np.uint8(ord(" "))).ravel()
        kinds = _kinds(text, self._style)
        positions, codes, flaws = _find_cards(kinds, self._style)

        counts = np.bincount(positions // width, minlength=len(rows))
        good = counts <= MOST_CARDS
        good[np.flatnonzero(flaws) // width] = False
        present = np.arange(counts.max()) < counts[:, None]
        cards = np.full(present.shape, NO_CARD, np.uint8)
        cards[present] = codes

        firsts, bars = counts.cumsum() - counts, np.flatnonzero(kinds == _BAR)
        bar_rows = bars // width
        before_bar = np.searchsorted(positions, bars) - firsts[bar_rows]
        marks, seat_size = np.full(len(rows), UNMARKED), self._style.seat_size
        if self._style.marks_board:
            # A hand's first bar, or a showdown's last.
            chosen = np.flatnonzero(
                np.diff(bar_rows, append=-1) if seat_size else np.diff(bar_rows, prepend=-1)
            )
            marks[bar_rows[chosen]] = before_bar[chosen]
        if seat_size:
            # Where the cards are not plainly grouped by seat, the general parser decides.
            in_hands = np.where(marks == UNMARKED, counts, marks)
            good[counts - in_hands == 1] = False
            good[bar_rows[(before_bar % seat_size > 0) & (before_bar < in_hands[bar_rows])]] = False
            for seat_start in range(seat_size, 0 if self._style.ids else in_hands.max(), seat_size):
                seated = np.flatnonzero(in_hands > seat_start)
                at = positions[firsts[seated] + seat_start]
                before = text[at - 1 - (text[at] == ord("0"))]
                good[seated[~byte_set(SEPARATORS.encode())[before]]] = False
        if not good.all():
            rows, marks = rows[good], marks[good]
            cards = cards[good, : counts[good].max(initial=0)]
        self._store(rows, cards, marks)
        self.unread[rows] = False


def _has_gaps(text: Bytes, sample: bytes, gaps: set[int]) -> Mask:
    """Whether each row has the sample's bytes at these offsets. Eight are compared at a time."""
    same = np.ones(len(text), np.bool_)
    while gaps:
        width = 8 if len(sample) >= 8 else 1
        start = min(min(gaps), len(sample) - width)
        mask = int.from_bytes([255 * (at in gaps) for at in range(start, start + width)], "little")
        words = text[:, start : start + width].view(f"<u{width}")[:, 0]
        same &= words & mask == int.from_bytes(sample[start : start + width], "little") & mask
        gaps = {gap for gap in gaps if gap >= start + width}
    return same


def _kinds(text: Bytes, style: Style) -> Bytes:
    """The kind of each byte. A longer spelling gets one kind, and gaps for its other bytes."""
    kinds: Bytes = look_up(_kind_table(style), text)
    if kinds.max() < _UNKNOWN:
        return kinds
    for spelling, replacement in [] if style.ids else _long_spellings(style.suited):
        starts = np.flatnonzero(text[: -len(spelling)] == spelling[0])
        for offset, byte in enumerate(spelling[1:], 1):
            starts = starts[look_up(text, starts + offset) == byte]
        for offset, kind in enumerate(replacement):
            kinds[starts + offset] = kind
    return kinds


def _find_cards(kinds: Bytes, style: Style) -> tuple[Ints, Cards, Mask]:
    """The position and code of each card, and the bytes that are neither card nor gap."""
    flaws, is_value = kinds == _UNKNOWN, kinds < _SUIT
    if style.ids:
        positions = np.flatnonzero(is_value[:-1] & ~is_value[1:])  # The last digit of each code.
        codes = kinds[positions] + 10 * kinds[positions - 1] * is_value[positions - 1]
        flaws[:-2] |= is_value[:-2] & is_value[1:-1] & is_value[2:]
        flaws[positions[codes > (JOKER if style.suited else len(FACES) - 1)]] = True
        return positions, codes, flaws
    positions = np.flatnonzero(is_value | (kinds == _JOKER))
    faces = look_up(kinds, positions)
    if not style.suited:
        return positions, faces, flaws
    is_suit = kinds & _SUIT != 0
    flaws[1:] |= is_value[:-1] != is_suit[1:]
    flaws[0] |= is_suit[0]
    codes = np.where(faces == _JOKER, JOKER, faces * 4 + (look_up(kinds, positions + 1) & 3))
    return positions, codes, flaws


@cache
def _kind_table(style: Style) -> Bytes:
    kinds = np.full(256, _UNKNOWN, np.uint8)
    kinds[list(SEPARATORS.encode())] = _GAP
    kinds[ord("|")] = _BAR
    if style.ids:
        kinds[list(b"0123456789-")] = *range(10), _UNKNOWN
        return kinds
    for case in (str.lower, str.upper):
        kinds[list(case(FACES).encode())] = range(len(FACES))
        if style.suited:
            kinds[list(case(SUITS).encode())] = range(_SUIT, _SUIT + 4)
    return kinds


@cache
def _long_spellings(suited: bool) -> list[tuple[bytes, list[int]]]:
    first_kinds = dict.fromkeys("\xa0\ufe0f", _GAP)
    if suited:
        first_kinds |= dict.fromkeys(["joker", "Joker", "JOKER"], _JOKER)
        first_kinds |= {pair[0]: _SUIT + suit for suit, pair in enumerate(spellings.SUIT_SYMBOLS)}
    return [(b"10", [_GAP, FACES.index("T")])] + [
        (text.encode(), [kind] + [_GAP] * (len(text.encode()) - 1))
        for text, kind in first_kinds.items()
    ]


@cache
def _card_table(suited: bool) -> Cards:
    """A card's code by its one byte, or by its two bytes read as a little-endian uint16."""
    kinds = _kind_table(Style(suited))
    faces, suits = kinds[None, :], kinds[:, None] - np.uint8(_SUIT)
    if not suited:
        return np.where(kinds < _SUIT, kinds, np.uint8(NO_CARD))
    return np.where((faces < _SUIT) & (suits < 4), faces * 4 + suits, np.uint8(NO_CARD)).ravel()
