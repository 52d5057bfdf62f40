"""Whole numbers from many texts at once, one decimal place at a time."""

import numpy as np

from cardrank.notation.spans import Spans
from cardrank.rules.cards import Ints, look_up

_MOST_DIGITS = 16
_GROUP = 4  # So many digits add up in a uint16, where arithmetic is cheapest.


def trailing_number(spans: Spans) -> tuple[Ints, Ints]:
    """The value of the last digits of each text, up to 16, and how many of them there are."""
    rows = len(spans.ends)
    values, counts = np.zeros(rows, np.int64), np.zeros(rows, np.uint8)
    room = np.minimum(spans.lengths, _MOST_DIGITS).astype(np.uint8)
    in_number = room > 0
    starts = spans.ends - _MOST_DIGITS
    for first_place in range(0, _MOST_DIGITS, _GROUP):
        group = np.zeros(rows, np.uint16)
        for place in range(first_place, first_place + _GROUP):
            # A byte below "0" wraps round, so one comparison rules out all but digits.
            digit = look_up(spans.data[_MOST_DIGITS - 1 - place :], starts) - np.uint8(ord("0"))
            in_number &= (digit < 10) & (room > place)
            if not in_number.any():
                break
            counts += in_number.view(np.uint8)
            group += digit * in_number.view(np.uint8) * np.uint16(10 ** (place - first_place))
        if counts.max(initial=0) <= first_place:
            break
        values += group * np.int64(10**first_place) if first_place else group
    return values, counts


def tidied(spans: Spans) -> Spans:
    """Drop what may follow a whole number: the `.0` of a float, and spaces."""
    spans = spans.without_trailing(b" \t")
    point_zero = (look_up(spans.data, spans.ends - 2) == ord(".")) & (
        look_up(spans.data, spans.ends - 1) == ord("0")
    )
    return spans._replace(ends=spans.ends - 2 * (point_zero & (spans.lengths > 2)))
