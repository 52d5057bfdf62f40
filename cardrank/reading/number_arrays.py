"""Whole numbers from many texts at once, eight digits at a time in a uint64."""

import numpy as np

from cardrank.cards import Ints, look_up
from cardrank.reading.spans import Spans

_EACH_BYTE = 0x0101010101010101


def trailing_number(spans: Spans) -> tuple[Ints, Ints]:
    """The value of the last digits of each text, up to 16, and how many of them there are."""
    lengths = spans.lengths
    values, counts = _eight_digits(spans, spans.ends, lengths)
    longer = np.flatnonzero(counts == 8)
    if len(longer):
        high, more = _eight_digits(spans, spans.ends[longer] - 8, lengths[longer] - 8)
        values[longer] += high * 10**8
        counts[longer] += more
    return values, counts


def tidied(spans: Spans) -> Spans:
    """Drop what may follow a whole number: the `.0` of a float, and spaces."""
    spans = spans.without_trailing(b" \t")
    point_zero = spans.words(spans.ends - 2, "<u2") == int.from_bytes(b".0", "little")
    return spans._replace(ends=spans.ends - 2 * (point_zero & (spans.lengths > 2)))


def _eight_digits(spans: Spans, ends: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    # Big-endian, so that the last digit is the lowest byte. XOR turns "0".."9" into 0..9.
    digits = spans.words(ends - 8, "<u8").byteswap(inplace=True)
    digits ^= ord("0") * _EACH_BYTE
    # Adding 118 sets the top bit of any byte above 9.
    not_digit = digits + 118 * _EACH_BYTE
    not_digit |= digits
    not_digit &= 0x80 * _EACH_BYTE
    # x & -x keeps the lowest set bit, so this masks the bytes below the first non-digit.
    run = not_digit & -not_digit
    run >>= 7
    run -= 1
    if lengths.min(initial=8) < 8:
        run &= look_up(_LOW_BYTES, np.minimum(lengths, 8))
    digits &= run
    # Fold neighbouring lanes: a high lane of value h counts as h * 2**bits, not h * 10**n.
    for bits, lanes in ((8, 0x00FF00FF00FF00FF), (16, 0x0000FFFF0000FFFF), (32, 0xFFFFFFFF)):
        high = digits >> bits
        high &= lanes
        high *= 2**bits - 10 ** (bits // 8)
        digits -= high
    return digits.view(np.int64), np.bitwise_count(run) >> 3


_LOW_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
