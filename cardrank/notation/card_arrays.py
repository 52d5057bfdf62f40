"""Cards from many texts at once, by the quickest of three parsers that can read each.

1. A *template*: the texts are laid out like a sample one, so each card is at a known offset.
2. A *walk* through a tree of every spelling, a byte of all texts at a time.
3. `spellings.read_cards`, once for each distinct text, or for each word that is no card.

The look-up that decodes a card also validates it. Texts with the same gaps have the same
outline, so the general parser gives that from one example.
"""

import re
from functools import cache

import numpy as np

from cardrank.columnar.batches import padded
from cardrank.factorize import factorize_rows
from cardrank.notation.spans import FEW, MARGIN, Spans, byte_set
from cardrank.notation.spellings import MOST_CARDS, SEPARATORS, CardStyle, read_cards
from cardrank.rules.cards import FACES, NO_CARD, SUITS, Bytes, Cards, Ints, Mask, look_up
from cardrank.rules.deals import no_cards
from cardrank.rules.seating import ParsedCards, Unreadable


def read_column(spans: Spans, style: CardStyle, by_array: bool = True) -> ParsedCards:
    rows, lengths = len(spans.starts), spans.lengths
    cards = no_cards(rows, 0)
    outlines: list[str | Unreadable] = [""]
    if by_array and rows > FEW and not style.ids and (found := _by_template(spans, lengths, style)):
        cards, outlines[0], fits = found
        if fits.all():
            return ParsedCards(cards, outlines)
        unread = np.flatnonzero(~fits)
    else:
        unread = np.flatnonzero(lengths)
    outline_of = np.zeros(rows, np.intp)

    def store(these: Ints, read: Cards, kinds: Ints, new: list[str | Unreadable]) -> None:
        nonlocal cards
        cards = padded(cards, [max(cards.shape[1], read.shape[1])])
        for column, values in zip(cards.T, padded(read, cards.shape[1:]).T, strict=True):
            column[these] = values
        outline_of[these] = len(outlines) + kinds
        outlines.extend(new)

    short = _worth_walking(unread, lengths)
    if by_array and len(short) > FEW:
        from cardrank.notation.trie import walk

        walked = walk(spans.take(short), style._replace(ranges=None))
        whole = walked.read == lengths[short]
        examples, kinds = factorize_rows([*walked.gaps, whole.view(np.uint8)], len(short))
        new = [_general(spans.text(row), style)[1] for row in short[examples]]
        store(short, walked.cards, kinds, new)
        is_read = (
            np.array([isinstance(each, str) and "r" not in each for each in new], np.bool_)[kinds]
            & whole
        )
        if np.count_nonzero(~whole) > FEW and not style.ranges:
            stuck = np.flatnonzero(~whole)
            plain, fault_kinds, faults = _plain_faults(
                spans.take(short[stuck]), walked.read[stuck], walked.tried[stuck], style
            )
            store(short[stuck[plain]], no_cards(len(plain), 0), fault_kinds, faults)
            is_read[stuck[plain]] = True
        unread = np.setdiff1d(unread, short[is_read], assume_unique=True)
    if len(unread):
        examples, texts = spans.take(unread).kinds()
        codes, found_outlines = zip(
            *(_general(spans.text(row), style) for row in unread[examples]), strict=True
        )
        width = max(map(len, codes))
        read = np.array([each + [NO_CARD] * (width - len(each)) for each in codes], np.uint8)
        store(unread, read[texts], texts, list(found_outlines))

    numbers: dict[object, int] = {}  # Equal outlines become one, so that each is seated once.
    firsts = [
        numbers.setdefault(getattr(each, "args", each), at) for at, each in enumerate(outlines)
    ]
    return ParsedCards(cards, outlines, np.array(firsts).take(outline_of))


def _worth_walking(rows: Ints, lengths: Ints) -> Ints:
    """Those of the rows that are not unusually long: a walk pads every text to the longest."""
    if not len(rows):
        return rows
    widest = min(MARGIN - 1, 4 * int(lengths[rows].mean()) + 16)
    return rows[lengths[rows] <= widest]


def _general(text: str, style: CardStyle) -> tuple[list[int], str | Unreadable]:
    try:
        return read_cards(text, style)
    except Unreadable as error:
        return [], error.with_traceback(None)


def _plain_faults(
    spans: Spans, read: Ints, tried: Ints, style: CardStyle
) -> tuple[Ints, Ints, list[str | Unreadable]]:
    """The texts that are bad for one word alone, the kind of that word, and each kind's fault.

    The general parser might yet mend white space, a wide character, a number or a word for null.
    """
    places, is_letters = spans.starts + read, not (style.suited or style.ids)
    stop, first = look_up(spans.data, places + tried), look_up(spans.data, places)
    is_plain = (places + tried == spans.ends) | ((stop - np.uint8(33) < 94) & (stop != ord("_")))
    rows = np.flatnonzero(is_plain & ~(byte_set(b"nN#<." if is_letters else b"")[first]))
    words = Spans(spans.data, places, places + 1) if is_letters else spans.word_at(places, b' |,;"')
    examples, kinds = words.take(rows).kinds()
    alone, faults = (
        [_general(each.text(row), style)[1] for row in rows[examples]] for each in (words, spans)
    )
    is_fault = np.array(
        [
            not isinstance(a, str) and not isinstance(b, str)
            for a, b in zip(alone, faults, strict=True)
        ],
        np.bool_,
    )
    return rows[is_fault[kinds]], kinds[is_fault[kinds]], faults


def _by_template(spans: Spans, lengths: Ints, style: CardStyle) -> tuple[Cards, str, Mask] | None:
    """The cards, their outline, and which rows are like the middle one."""
    middle = len(lengths) // 2
    sample = spans.data[spans.starts[middle] : spans.ends[middle]].tobytes()
    card, width = (f"[{FACES}][{SUITS}]", 2) if style.suited else (f"[{FACES}]", 1)
    offsets = [found.start() for found in re.finditer(card.encode(), sample, re.IGNORECASE)]
    gaps = set(range(len(sample))) - {start + i for start in offsets for i in range(width)}
    if not (
        0 < len(offsets) <= MOST_CARDS
        and len(sample) < MARGIN
        and all(chr(sample[gap]) in SEPARATORS for gap in gaps)
    ):
        return None

    text = spans.windows(len(sample), by_column=width == 1 and len(sample) < 8)
    columns = np.empty((len(offsets), len(lengths)), np.uint8)
    for column, offset in zip(columns, offsets, strict=True):
        spelled = text[:, offset : offset + width].view(f"<u{width}")[:, 0]
        column[:] = look_up(_card_table(style.suited), spelled)
    fits = (
        (lengths == len(sample)) & (columns.max(axis=0) < NO_CARD) & _has_gaps(text, sample, gaps)
    )
    outline = _general(sample.decode(), style)[1]
    return (columns.T, outline, fits) if isinstance(outline, str) and "r" not in outline else None


def _has_gaps(text: Bytes, sample: bytes, gaps: set[int]) -> Mask:
    """Whether each row has the sample's bytes at these offsets. Eight are compared at a time."""
    same = np.ones(len(text), np.bool_)
    while gaps:
        width = 8 if len(sample) >= 8 else 1
        start = min(min(gaps), len(sample) - width)
        mask = int.from_bytes(
            [255 if at in gaps else 0 for at in range(start, start + width)], "little"
        )
        words = text[:, start : start + width].view(f"<u{width}")[:, 0]
        same &= words & mask == int.from_bytes(sample[start : start + width], "little") & mask
        gaps = {gap for gap in gaps if gap >= start + width}
    return same


@cache
def _card_table(suited: bool) -> Cards:
    """A card's code by its one byte, or by its two bytes read as a little-endian uint16."""
    faces, suits = np.full((2, 256), NO_CARD, np.uint8)
    for case in (str.lower, str.upper):
        faces[list(case(FACES).encode())] = range(len(FACES))
        suits[list(case(SUITS).encode())] = range(len(SUITS))
    if not suited:
        return faces
    valid = np.maximum.outer(suits, faces) < NO_CARD
    return np.where(valid, np.add.outer(suits, 4 * faces), np.uint8(NO_CARD)).ravel()
