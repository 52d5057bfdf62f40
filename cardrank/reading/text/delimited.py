"""Parses blocks of CSV, or of a table with another separator.

A stray quote can swallow the rows after it into one field, so that they are lost without a word.
Much of this file is there to notice that.
"""

from typing import Any

import numpy as np

from cardrank.columnar.blocks import Block
from cardrank.errors import Fault, Faults, printable
from cardrank.notation.bid_arrays import trailing_number
from cardrank.notation.card_arrays import read_column
from cardrank.notation.spans import MARGIN, Buffer, Lines, Spans, byte_set
from cardrank.reading.files.streams import LONGEST_LINE, last_line_end
from cardrank.reading.tables.parser import TableParser
from cardrank.reading.text.dialects import Delimited
from cardrank.reading.text.records import (
    Records,
    field_quotes,
    outside_quotes,
    split_records,
    unquoted,
)
from cardrank.rules.cards import Bytes, Ints, Mask, look_up
from cardrank.rules.deals import count_cards
from cardrank.rules.legality import shared_faults


class DelimitedText:
    """The parser of one delimited text, once its dialect is known."""

    def __init__(self, dialect: Delimited) -> None:
        self._dialect = dialect
        # Files with semicolons often have decimal commas, so `1,000` is ambiguous in them.
        self.parser = TableParser(dialect.sample, "either" if dialect.separator == ";" else None)

    def block(self, lines: Lines) -> Block:
        quotes = self._quotes(lines.spans.data)
        records = split_records(lines, self._dialect.separator, self._dialect.padded, quotes)

        def stopping_at(record: int, reason: str) -> Block:
            return Block.stopping_at(records.lines[record], records.spans.text(record), reason)

        unclosed = self._first_unclosed_quote(lines, quotes)
        if unclosed is not None:
            record = int(np.searchsorted(records.spans.ends, unclosed))
            return stopping_at(record, "a quote is opened and never closed")
        quoted_rows, with_stray_quotes = self._quoted_rows(lines, records)
        if len(with_stray_quotes):
            return stopping_at(with_stray_quotes[0], "a quote swallows lines that are rows")

        def cells(column: int) -> tuple[Spans, Mask | None]:
            """A column's cells without their quotes, and which had any, if some may have."""
            may_have_quotes = len(quotes) or self._dialect.separator == " "
            these = records.column(column)
            return unquoted(these) if may_have_quotes else (these, None)

        block = self.parser.read(
            cells=lambda column: cells(column)[0],
            as_arrow=lambda column: _as_arrow(*cells(column)),
            texts=records.spans,
            lines=records.lines,
            line_count=lines.physical_count,
            faults=self._long_rows(records),
        )
        if quoted_rows:
            note = f"{self._dialect.sample.file}: lines like rows, read as part of a quoted field"
            block = block._replace(notes=block.notes | {printable(note): quoted_rows})
        return block

    def last_record_end(self, data: Buffer, stop: int) -> int:
        """The position after the last line end before `stop` that is not inside quotes.

        A quote that has stayed open for longer than a line may be is ignored.
        """
        line_end = last_line_end(data, stop)
        if not self.ends_in_quotes(data, line_end):
            return line_end
        text = np.frombuffer(data, np.uint8, line_end)
        is_outside = outside_quotes(self._quotes(text), len(text))
        is_line_end = (text == ord("\n")) | (text == ord("\r"))
        record_ends = np.flatnonzero(is_outside & is_line_end)
        record_end = int(record_ends[-1]) + 1 if len(record_ends) else MARGIN
        return record_end if stop - record_end <= LONGEST_LINE else line_end

    def ends_in_quotes(self, data: Buffer, end: int) -> bool:
        """Whether a quoted field is still open at `end`."""
        last_quote = data.rfind(b'"', 0, end)
        # A quote after a letter or a digit cannot open a field, so there is no need to count.
        if last_quote < 0 or data[last_quote - 1 : last_quote].isalnum():
            return False
        return len(self._quotes(np.frombuffer(data, np.uint8, end))) % 2 == 1

    def _quotes(self, data: Bytes) -> Ints:
        return field_quotes(data, self._dialect.separator, self._dialect.padded)

    def _first_unclosed_quote(self, lines: Lines, quotes: Ints) -> int | None:
        """The position of the first opening quote that has no partner, or only a false one.

        A false partner is on a later line, and is not at the end of a field.
        """
        opening, closing = quotes[::2], quotes[1::2]
        may_follow_field = byte_set(f'"\r\n{self._dialect.separator}'.encode())
        after_closing = look_up(lines.spans.data[1:], closing)
        suspects = np.flatnonzero(~look_up(may_follow_field, after_closing))
        opening_lines = np.searchsorted(lines.spans.ends, opening[suspects])
        closing_lines = np.searchsorted(lines.spans.ends, closing[suspects])
        with_false_partner = opening[suspects[opening_lines < closing_lines]]
        if len(with_false_partner):
            return int(with_false_partner[0])
        return int(opening[-1]) if len(opening) > len(closing) else None

    def _quoted_rows(self, lines: Lines, records: Records) -> tuple[int, Ints]:
        """Look for lines inside quoted fields that would be good rows if they stood alone.

        Returns how many there are, and the records whose quotes must be strays. A comment may well
        quote a row, but then its first and last lines are not like rows too.
        """
        dialect = self._dialect
        if len(records.lines) == len(lines.numbers) or dialect.separator == " ":
            return 0, np.arange(0)  # No record has more than one line.

        # Each of these arrays has an entry for each line.
        line_starts = lines.spans.starts
        record = np.searchsorted(records.spans.starts, line_starts, "right") - 1
        field = np.searchsorted(records.fields.starts, line_starts, "right") - 1
        starts_record = np.diff(record, prepend=-1) > 0
        ends_record = np.diff(record, append=-1) != 0

        # A line is a suspect if it shares its record, unless it holds that record's own cards.
        hand_columns = self.parser.roles.hand
        continues_hand = ~starts_record & np.isin(field - records.offsets[record], hand_columns)
        is_suspect = ~continues_hand & ~(starts_record & ends_record)
        first_hand_fields = records.offsets[:-1] + min(hand_columns, default=0)
        first_hand_fields = np.minimum(first_hand_fields, records.offsets[1:] - 1)
        hand_starts = records.fields.starts[first_hand_fields]
        is_suspect[np.searchsorted(line_starts, hand_starts, "right") - 1] = False

        line_by_line = split_records(lines, dialect.separator, dialect.padded, quotes=np.arange(0))
        is_whole = line_by_line.field_counts >= min(self.parser.width, dialect.usual_fields)
        # The line that ends a quoted field holds the record's later fields, which may be anything.
        like_rows = self._lines_like_rows(line_by_line, is_suspect & (is_whole | ~ends_record))
        is_whole[like_rows] = True
        is_row_at_edge = is_suspect & is_whole & (starts_record | ends_record)
        return len(like_rows), np.intersect1d(record[like_rows], record[is_row_at_edge])

    def _lines_like_rows(self, line_by_line: Records, is_suspect: Mask) -> Ints:
        """Those of the suspect lines that have cards in the columns where the table has them."""
        roles = self.parser.roles
        request = self.parser.request
        lines = np.flatnonzero(is_suspect & (line_by_line.field_counts > max(roles.hand)))
        if roles.suit_of:
            return lines
        fewest_on_board = min(request.shape.board_sizes)
        for columns, fewest in ((roles.hand, request.fewest_cards), (roles.board, fewest_on_board)):
            if columns:
                cells = [line_by_line.column(column).take(lines) for column in columns]
                counts = [count_cards(read_column(texts, request.style).cards) for texts in cells]
                lines = lines[np.sum(counts, axis=0) >= fewest]
        return lines

    def _long_rows(self, records: Records) -> Faults:
        """The faults of rows with more fields than the table has columns. Empty ones may follow."""
        dialect = self._dialect
        width = self.parser.width
        if 0 < records.width <= width:
            return {}
        field_counts = records.field_counts
        is_long = field_counts > max(width, dialect.usual_fields)
        for column in range(width, dialect.usual_fields):  # All rows may end in empty fields.
            is_long |= records.column(column).lengths > 0
        rows = np.flatnonzero(is_long)
        if not len(rows):
            return {}

        fields = records.fields.without_leading(b' \t"')
        starts, stops = records.offsets[rows], records.offsets[rows + 1]
        has_extra_value = _any_between(fields.lengths > 0, starts + width, stops)
        has_split_number = _any_between(_starts_split_number(fields), starts, stops - 1)
        has_split_number &= dialect.separator == ","

        def fault(index: int) -> Fault | None:
            count = field_counts[rows[index]]
            expected = "under a header of" if dialect.heading.header else "where other rows have"
            reason = f"{count} fields {expected} {width}"
            if has_split_number[index] and (has_extra_value[index] or count > dialect.usual_fields):
                return Fault(f"{reason} (a number with a comma in it needs quotes)")
            return Fault(reason) if has_extra_value[index] else None

        keys = [field_counts[rows], has_extra_value.view(np.uint8), has_split_number.view(np.uint8)]
        return shared_faults(rows, keys, fault)


def _starts_split_number(fields: Spans) -> Mask:
    """Which fields have up to three digits and come before one of three, as in `1,000`."""
    _, trailing_digits = trailing_number(fields)
    digits = np.where(trailing_digits == fields.lengths, fields.lengths, 0)
    is_split: Mask = (digits[:-1] > 0) & (digits[:-1] <= 3) & (digits[1:] == 3)
    return is_split


def _any_between(flags: Mask, starts: Ints, stops: Ints) -> Mask:
    """`flags[start:stop].any()` for each start and stop."""
    true_before = np.append(0, np.cumsum(flags))
    found: Mask = true_before[stops] > true_before[starts]
    return found


def _as_arrow(cells: Spans, was_quoted: Mask | None) -> Any:
    """One column as an Arrow array of text, with its quoting undone."""
    texts = cells.as_arrow(strictly=True)
    if was_quoted is None or b'"' not in bytes(texts.buffers()[2] or b""):
        return texts
    import pyarrow.compute as pc

    from cardrank.columnar.arrow import from_numpy

    return pc.if_else(from_numpy(was_quoted), pc.replace_substring(texts, '""', '"'), texts)
