"""Splits delimited text, such as CSV, into records and fields, for a whole buffer at once.

No text is copied. A record or a field is a span, a start and an end in the buffer, and the parsers
read it there. A record is usually one line, but a quoted field may hold line breaks.
"""

from typing import NamedTuple

import numpy as np

from cardrank.notation.spans import MARGIN, Lines, Spans, byte_set
from cardrank.rules.cards import Bytes, Ints, Mask, look_up

QUOTE = ord('"')


class Records(NamedTuple):
    """The rows of a delimited text. They need not all have the same number of fields."""

    spans: Spans
    """The whole text of each record."""
    lines: Ints | range
    """The line on which each record starts."""
    fields: Spans
    """The fields of all records, one after another. Quotes are not removed."""
    offsets: Ints
    """Record `i` has the fields from `offsets[i]` up to `offsets[i + 1]`."""
    width: int = 0
    """The number of fields in every record, if it is known that all have the same."""

    @property
    def field_counts(self) -> Ints:
        return np.diff(self.offsets)

    def column(self, index: int) -> Spans:
        """One field of every record. It is empty where a record has too few."""
        if index < self.width:
            data, starts, ends, _ = self.fields.take(slice(index, None, self.width))
            return Spans(data, np.ascontiguousarray(starts), np.ascontiguousarray(ends))
        counts = self.field_counts
        cells = self.fields.take(self.offsets[:-1] + np.minimum(index, counts - 1))
        return cells._replace(starts=np.where(index < counts, cells.starts, cells.ends))

    def texts(self, row: int) -> list[str]:
        """The values of one record's fields, with their quoting undone."""
        fields = self.fields.take(slice(self.offsets[row], self.offsets[row + 1]))
        cells, was_quoted = unquoted(fields)
        return [
            cells.text(index).replace('""', '"') if quoted else cells.text(index)
            for index, quoted in enumerate(was_quoted)
        ]


def unquoted(cells: Spans) -> tuple[Spans, Mask]:
    """The cells without the quotes around them, and which of them had quotes."""
    is_quoted = look_up(cells.data, cells.starts) == QUOTE
    if not is_quoted.any():
        return cells, is_quoted
    ends = cells.ends
    is_closed = look_up(cells.data, ends - 1) == QUOTE
    if (is_quoted & ~is_closed).any():  # Spaces may follow the closing quote.
        ends = cells.without_trailing(b" ").ends
        is_closed = look_up(cells.data, ends - 1) == QUOTE
    is_quoted &= is_closed & (ends - cells.starts > 1)
    if is_quoted.all():
        return Spans(cells.data, cells.starts + 1, ends - 1), is_quoted
    inner_ends = np.where(is_quoted, ends - 1, cells.ends)
    return Spans(cells.data, cells.starts + is_quoted, inner_ends), is_quoted


def split_records(lines: Lines, separator: str, padded: bool, quotes: Ints) -> Records:
    """Split lines at each separator that is not between a pair of `quotes`.

    A space as the separator stands for any run of white space. If `padded`, the spaces after a
    separator are no part of the field. A quote that is never closed runs to the end of the text.
    """
    if separator == " ":
        return _split_at_white_space(lines)
    data = lines.spans.data
    records = lines.spans
    line_numbers = lines.numbers
    is_field_end = data == ord(separator)
    is_field_end[records.ends] = True
    field_ends = np.flatnonzero(is_field_end)

    if len(quotes):  # Inside quotes, neither a separator nor a line end ends anything.
        is_outside = outside_quotes(quotes, len(data))
        is_outside[records.ends[-1]] = True
        field_ends = field_ends[look_up(is_outside, field_ends)]
        ends_record = look_up(is_outside, records.ends)
        starts_record = np.roll(ends_record, 1)
        records = Spans(data, records.starts[starts_record], records.ends[ends_record])
        line_numbers = lines.numbers_where(starts_record)

    width = len(field_ends) // max(len(records.ends), 1)
    if width and np.array_equal(field_ends[width - 1 :: width], records.ends):
        offsets = np.arange(0, len(field_ends) + 1, width)
    else:
        is_last_field = look_up(data, field_ends) != ord(separator)
        offsets, width = np.append(0, np.flatnonzero(is_last_field) + 1), 0
    # A field starts just after the end of the one before, unless it is the first of its record.
    field_starts = np.empty_like(field_ends)
    np.add(field_ends[:-1], 1, out=field_starts[1:])
    field_starts[slice(None, None, width) if width else offsets[:-1]] = records.starts
    fields = Spans(data, field_starts, field_ends)
    if padded:
        fields = fields.without_leading(b" ")
    return Records(records, line_numbers, fields, offsets, width)


def _split_at_white_space(lines: Lines) -> Records:
    """Make a field of each word. Lines without a word are left out."""
    data = lines.spans.data
    edges = np.flatnonzero(np.diff(data > ord(" "))) + 1  # Starts and ends of words, in turn.
    words = Spans(data, edges[::2], edges[1::2])
    offsets = np.append(np.searchsorted(words.starts, lines.spans.starts), len(edges) // 2)
    has_words = np.diff(offsets) > 0
    return Records(
        spans=lines.spans.take(has_words),
        lines=lines.numbers_where(has_words),
        fields=words,
        offsets=offsets[np.append(has_words, True)],
    )


def outside_quotes(quotes: Ints, size: int) -> Mask:
    """For each of `size` bytes, whether an even number of `quotes` comes before it."""
    flips = np.zeros(size, np.bool_)
    flips[quotes] = True
    flips[0] = True  # The text starts outside quotes. Byte 0 is in the margin, so it is no quote.
    return np.logical_xor.accumulate(flips)


def field_quotes(data: Bytes, separator: str, padded: bool) -> Ints:
    """The positions of the quotes that open and close fields, and not of the one in `5" disk`."""
    if separator == " ":
        return np.arange(0)
    quotes = np.flatnonzero(data == QUOTE)
    padding = " " if padded else ""
    may_precede_field = byte_set(f"{separator}\r\n{padding}".encode())

    # Nearly always, every other quote starts a field or is the second of a doubled quote.
    opening = quotes[::2]
    may_precede_opening = may_precede_field | byte_set(b'"')
    if (look_up(may_precede_opening, look_up(data, opening - 1)) | (opening == MARGIN)).all():
        return quotes

    # Some quote is mere text, so the quotes must be followed one at a time.
    starts_field = look_up(may_precede_field, look_up(data, quotes - 1)) | (quotes == MARGIN)
    kept: list[int] = []
    for position, opens in zip(quotes.tolist(), starts_field.tolist(), strict=True):
        closes = len(kept) % 2 == 1
        is_doubled = kept[-1:] == [position - 1]
        if closes or opens or is_doubled:
            kept.append(position)
    return np.array(kept, np.intp)
