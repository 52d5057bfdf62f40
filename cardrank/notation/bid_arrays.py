"""The array parser for bids: it reads many texts at once, one decimal place at a time."""

import numpy as np

from cardrank.errors import Faults, Unreadable
from cardrank.notation.bids import DecimalMark, read_bid
from cardrank.notation.spans import FEW, Spans, byte_set
from cardrank.rules.cards import Ints, Mask, look_up
from cardrank.rules.games import HIGHEST_BID

_MOST_DIGITS = 16
_DIGITS_IN_UINT16 = 4
_GROUP_BYTES = len(",000")
_THOUSANDS_MARKS = b"' ,."
_UNAMBIGUOUS_MARKS = {None: b"' ,", ".": b"' ,", ",": b"' .", "either": b"' "}
"""For each `DecimalMark`, the marks that surely group thousands even if a number has only one."""


def read_bids(spans: Spans, decimal: DecimalMark) -> tuple[Ints, Faults]:
    """The bid in each text, and the reason for each text that is no valid bid."""
    bids, digits = trailing_number(spans)
    is_read = (digits == spans.lengths) & (digits > 0)
    if np.count_nonzero(~is_read) > FEW:
        bids, is_read = _grouped_numbers(_trimmed(spans), decimal)
    unread = np.flatnonzero(~is_read | (bids > HIGHEST_BID))
    return reread_bids(bids, unread, spans.take(unread), decimal)


def reread_bids(
    bids: Ints, rows: Ints, texts: Spans, decimal: DecimalMark = None
) -> tuple[Ints, Faults]:
    """Overwrite `bids[rows]` with what the general parser reads in `texts`, and give its faults.

    Each distinct text is parsed once.
    """
    representatives, codes = texts.factorize()
    bid_by_code = np.zeros(len(representatives), np.int64)
    reason_by_code = np.full(len(representatives), None, object)
    for code, representative in enumerate(representatives.tolist()):
        try:
            bid_by_code[code] = read_bid(texts.text(representative), decimal)
        except Unreadable as error:
            reason_by_code[code] = error.fault
    bids[rows] = bid_by_code[codes]
    is_bad = reason_by_code.astype(np.bool_)[codes]
    reasons = reason_by_code[codes[is_bad]].tolist()
    return bids, dict(zip(rows[is_bad].tolist(), reasons, strict=True))


def _grouped_numbers(spans: Spans, decimal: DecimalMark) -> tuple[Ints, Mask]:
    """The value of each text such as `1000000` or `1,000,000`, and which texts are of that form.

    Groups of three digits are taken off the right-hand end, and all must follow the same mark.
    """
    values, digits = trailing_number(spans)
    is_read = (digits == spans.lengths) & (digits > 0)
    mark = look_up(spans.data, spans.ends - _GROUP_BYTES)
    # In a text with room for only one mark, a point or a comma may start a fraction instead.
    groups_thousands = np.where(
        spans.lengths > len("999,999"),
        byte_set(_THOUSANDS_MARKS)[mark],
        byte_set(_UNAMBIGUOUS_MARKS[decimal])[mark],
    )
    has_more = groups_thousands & ~is_read
    for place in range(3, _MOST_DIGITS - 3, 3):
        follows_mark = look_up(spans.data, spans.ends - _GROUP_BYTES) == mark
        has_more &= (digits == 3) & follows_mark & (spans.lengths > _GROUP_BYTES)
        if not has_more.any():
            break
        spans = spans._replace(ends=np.where(has_more, spans.ends - _GROUP_BYTES, spans.ends))
        group, digits = trailing_number(spans)
        values += np.where(has_more, group, 0) * 10**place
        no_leading_zero = look_up(spans.data, spans.starts) != ord("0")
        is_leftmost_group = (digits == spans.lengths) & (digits <= 3) & no_leading_zero
        is_read |= has_more & is_leftmost_group
    return values, is_read


def trailing_number(spans: Spans, are_lines: bool = False) -> tuple[Ints, Ints]:
    """The value of the digits that end each text, up to 16 of them, and how many there are.

    A cell's digits may touch those of the cell before it, so its length must be checked. With
    `are_lines` that check is spared, as the previous line end stops the number.
    """
    rows = len(spans.ends)
    digit_counts = np.zeros(rows, np.uint8)
    lengths = None if are_lines else np.minimum(spans.lengths, _MOST_DIGITS).astype(np.uint8)
    in_number = np.ones(rows, np.bool_)
    window_starts = spans.ends - _MOST_DIGITS
    # Digits are added up a few at a time in a uint16, where arithmetic is cheapest.
    for first_place in range(0, _MOST_DIGITS, _DIGITS_IN_UINT16):
        subtotal = np.zeros(rows, np.uint16)
        for place in range(first_place, first_place + _DIGITS_IN_UINT16):
            # Slicing the buffer spares adding an offset to every index.
            shifted_data = spans.data[_MOST_DIGITS - 1 - place :]
            # A byte below "0" wraps round, so one comparison rules out all but digits.
            digit = look_up(shifted_data, window_starts) - np.uint8(ord("0"))
            in_number &= digit < 10 if lengths is None else (digit < 10) & (lengths > place)
            if not in_number.any():
                break
            digit_counts += in_number.view(np.uint8)
            subtotal += digit * in_number.view(np.uint8) * np.uint16(10 ** (place - first_place))
        if first_place == 0:
            values = subtotal.astype(np.int64)
        elif digit_counts.max(initial=0) > first_place:
            values += subtotal * np.int64(10**first_place)
        if not in_number.any():
            break
    return values, digit_counts


def _trimmed(spans: Spans) -> Spans:
    """Drop what may surround a whole number: spaces, and the `.0` of a float."""
    spans = spans.without_leading(b" ").without_trailing(b" \t")
    has_point = look_up(spans.data, spans.ends - 2) == ord(".")
    has_zero = look_up(spans.data, spans.ends - 1) == ord("0")
    is_float = has_point & has_zero & (spans.lengths > 2)
    return spans._replace(ends=np.where(is_float, spans.ends - 2, spans.ends))
