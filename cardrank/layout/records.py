"""Delimited text as records and fields. They stay in their buffer, where the parsers read them."""

from typing import NamedTuple

import numpy as np

from cardrank.notation.spans import MARGIN, Lines, Spans, byte_set
from cardrank.rules.cards import Bytes, Ints, Mask, look_up

QUOTE = ord('"')


class Records(NamedTuple):
    spans: Spans
    lines: Ints | range
    """The first physical line of each record."""
    fields: Spans
    """Those of every record, one after another, as written."""
    firsts: Ints
    """Each record's first field, and then the number of fields."""

    def column(self, at: int) -> Spans:
        """A short record has empty cells."""
        counts = np.diff(self.firsts)
        if len(counts) and at < counts.min() == counts.max():
            return self.fields.take(slice(at, None, counts[0]))
        cells = self.fields.take(self.firsts[:-1] + np.minimum(at, counts - 1))
        return cells._replace(starts=np.where(at < counts, cells.starts, cells.ends))

    def texts(self, row: int) -> list[str]:
        cells, quoted = unquoted(self.fields.take(slice(*self.firsts[row : row + 2])))
        texts = map(cells.text, range(len(quoted)))
        return [
            text.replace('""', '"') if each else text
            for text, each in zip(texts, quoted, strict=True)
        ]


def unquoted(cells: Spans) -> tuple[Spans, Mask]:
    """The cells without the quotes around them, and which had any."""
    quoted = look_up(cells.data, cells.starts) == QUOTE
    if not quoted.any():
        return cells, quoted
    ends, closed = cells.ends, look_up(cells.data, cells.ends - 1) == QUOTE
    if (quoted & ~closed).any():
        ends = cells.without_trailing(b" ").ends
        closed = look_up(cells.data, ends - 1) == QUOTE
    quoted &= closed & (ends - cells.starts > 1)
    if quoted.all():
        return Spans(cells.data, cells.starts + 1, ends - 1), quoted
    return Spans(cells.data, cells.starts + quoted, np.where(quoted, ends - 1, cells.ends)), quoted


def split_records(lines: Lines, separator: str, padded: bool, quotes: Ints) -> Records:
    """A space stands for any run of white space. A quote left open runs to the end."""
    spans, numbers, data = lines.spans, lines.numbers, lines.spans.data
    if separator == " ":
        edges = np.flatnonzero(np.diff(data > ord(" "))) + 1
        firsts = np.append(np.searchsorted(edges[::2], spans.starts), len(edges) // 2)
        filled = np.diff(firsts) > 0
        words = Spans(data, edges[::2], edges[1::2])
        return Records(
            spans.take(filled), lines.numbers_where(filled), words, firsts[np.append(filled, True)]
        )

    ends_field = data == ord(separator)
    ends_field[spans.ends] = True
    ends = np.flatnonzero(ends_field)
    if len(quotes):
        outside = outside_quotes(quotes, len(data))
        outside[spans.ends[-1]] = True
        ends, lasts = ends[look_up(outside, ends)], look_up(outside, spans.ends)
        opens = np.roll(lasts, 1)
        spans, numbers = (
            Spans(data, spans.starts[opens], spans.ends[lasts]),
            lines.numbers_where(opens),
        )
    firsts = np.append(0, np.flatnonzero(look_up(data, ends) != ord(separator)) + 1)
    starts = np.roll(ends, 1) + 1
    starts[firsts[:-1]] = spans.starts
    fields = Spans(data, starts, ends)
    return Records(spans, numbers, fields.without_leading(b" ") if padded else fields, firsts)


def outside_quotes(quotes: Ints, size: int) -> Mask:
    """By byte. An even number of quotes stands before those that are outside."""
    flips = np.zeros(size, np.bool_)
    flips[quotes], flips[0] = True, True
    return np.logical_xor.accumulate(flips)


def field_quotes(data: Bytes, separator: str, padded: bool) -> Ints:
    """The positions of the quotes that open and close fields: not the one in `5" disk`."""
    quotes = np.flatnonzero(data == QUOTE) if separator != " " else np.arange(0)
    starts_field = byte_set(f"{separator}\r\n{' ' if padded else ''}".encode())
    opening = quotes[::2]
    if (
        look_up(starts_field | byte_set(b'"'), look_up(data, opening - 1)) | (opening == MARGIN)
    ).all():
        return quotes
    may_open = look_up(starts_field, look_up(data, quotes - 1)) | (quotes == MARGIN)
    kept: list[int] = []
    for position, opens in zip(quotes.tolist(), may_open.tolist(), strict=True):
        if len(kept) % 2 or opens or kept[-1:] == [position - 1]:
            kept.append(position)
    return np.array(kept, np.intp)
