"""Whole numbers from many texts at once, one decimal place at a time."""

import numpy as np

from cardrank.errors import Faults
from cardrank.notation.bids import DecimalMark, read_bid
from cardrank.notation.spans import FEW, Spans, byte_set
from cardrank.rules.cards import Ints, Mask, look_up
from cardrank.rules.games import HIGHEST_BID
from cardrank.rules.seating import Unreadable

_MOST_DIGITS = 16
_GROUP = 4  # So many digits add up in a uint16, where arithmetic is cheapest.


def read_bids(spans: Spans, decimal: DecimalMark, by_array: bool) -> tuple[Ints, Faults]:
    values, digits = trailing_number(spans)
    read = (digits == spans.lengths) & (digits > 0)
    if np.count_nonzero(~read) > FEW:
        values, read = _grouped_numbers(trimmed(spans.without_leading(b" ")), decimal)
    odd = np.flatnonzero(~(read & by_array) | (values > HIGHEST_BID))
    return mend_bids(values, odd, spans.take(odd), decimal)


def mend_bids(
    values: Ints, rows: Ints, texts: Spans, decimal: DecimalMark = None
) -> tuple[Ints, Faults]:
    """Read the texts of some rows with the general parser, each distinct one once."""
    examples, kinds = texts.kinds()
    bids, reasons = np.zeros(len(examples), np.int64), np.full(len(examples), "", object)
    for kind, example in enumerate(examples.tolist()):
        try:
            bids[kind] = read_bid(texts.text(example), decimal)
        except Unreadable as error:
            reasons[kind] = str(error)
    values[rows], bad = bids[kinds], reasons.astype(np.bool_)[kinds]
    return values, dict(zip(rows[bad].tolist(), reasons[kinds[bad]].tolist(), strict=True))


def _grouped_numbers(spans: Spans, decimal: DecimalMark) -> tuple[Ints, Mask]:
    """The value of each text that is digits, perhaps in threes with one mark between them."""
    values, digits = trailing_number(spans)
    read = (digits == spans.lengths) & (digits > 0)
    mark = look_up(spans.data, spans.ends - 4)
    # With only one mark, a point or a comma may start a fraction.
    lone = byte_set(b"' " + {None: b",", ".": b",", ",": b".", "either": b""}[decimal])
    goes_on = np.where(spans.lengths > 7, byte_set(b"' ,.")[mark], lone[mark]) & ~read
    for place in range(3, _MOST_DIGITS - 3, 3):
        goes_on &= (
            (digits == 3) & (look_up(spans.data, spans.ends - 4) == mark) & (spans.lengths > 4)
        )
        if not goes_on.any():
            break
        spans = spans._replace(ends=np.where(goes_on, spans.ends - 4, spans.ends))
        group, digits = trailing_number(spans)
        values += np.where(goes_on, group, 0) * 10**place
        is_first = (
            (digits == spans.lengths)
            & (digits <= 3)
            & (look_up(spans.data, spans.starts) != ord("0"))
        )
        read |= goes_on & is_first
    return values, read


def trailing_number(spans: Spans, are_lines: bool = False) -> tuple[Ints, Ints]:
    """The value of the last digits of each text, up to 16, and how many of them there are."""
    rows = len(spans.ends)
    counts = np.zeros(rows, np.uint8)
    # A line's digits stop at the line end before them. A cell's may run into its neighbour's.
    room = None if are_lines else np.minimum(spans.lengths, _MOST_DIGITS).astype(np.uint8)
    in_number = np.ones(rows, np.bool_)
    starts = spans.ends - _MOST_DIGITS
    for first_place in range(0, _MOST_DIGITS, _GROUP):
        group = np.zeros(rows, np.uint16)
        for place in range(first_place, first_place + _GROUP):
            # A byte below "0" wraps round, so one comparison rules out all but digits.
            digit = look_up(spans.data[_MOST_DIGITS - 1 - place :], starts) - np.uint8(ord("0"))
            in_number &= digit < 10 if room is None else (digit < 10) & (room > place)
            if not in_number.any():
                break
            counts += in_number.view(np.uint8)
            group += digit * in_number.view(np.uint8) * np.uint16(10 ** (place - first_place))
        if not first_place:
            values = group.astype(np.int64)
        elif counts.max(initial=0) > first_place:
            values += group * np.int64(10**first_place)
        if not in_number.any():
            break
    return values, counts


def trimmed(spans: Spans) -> Spans:
    """Drop what may follow a whole number: the `.0` of a float, and spaces."""
    spans = spans.without_trailing(b" \t")
    point_zero = (look_up(spans.data, spans.ends - 2) == ord(".")) & (
        look_up(spans.data, spans.ends - 1) == ord("0")
    )
    return spans._replace(
        ends=np.where(point_zero & (spans.lengths > 2), spans.ends - 2, spans.ends)
    )
