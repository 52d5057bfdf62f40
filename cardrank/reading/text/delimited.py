"""CSV and its kin."""

from typing import Any

import numpy as np

from cardrank.errors import Faults, printable
from cardrank.layout.dialects import Delimited
from cardrank.layout.records import Records, field_quotes, outside_quotes, split_records, unquoted
from cardrank.notation.bid_arrays import trailing_number
from cardrank.notation.card_arrays import read_column
from cardrank.notation.spans import MARGIN, Buffer, Lines, byte_set
from cardrank.reading.blocks import Block
from cardrank.reading.streams import LONGEST_LINE, last_line_end
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.cards import Bytes, Ints, look_up
from cardrank.rules.deals import count_cards
from cardrank.rules.legality import shared_faults


class DelimitedText:
    def __init__(self, dialect: Delimited) -> None:
        self._dialect = dialect
        self.grid = TableParser(dialect.sample, "either" if dialect.separator == ";" else None)

    def block(self, lines: Lines) -> Block:
        quotes = self._quotes(lines.spans.data)
        records = split_records(lines, self._dialect.separator, self._dialect.padded, quotes)
        if (opening := self._unclosed(lines, quotes)) is not None:
            at = int(np.searchsorted(records.spans.ends, opening))
            reason = "a quote is opened and never closed"
            return Block.stopping_at(records.lines[at], records.spans.text(at), reason)
        swallowed, doubts = self._swallowed_rows(lines, records)
        if len(doubts):
            reason = "a quote swallows lines that are rows"
            return Block.stopping_at(
                records.lines[doubts[0]], records.spans.text(doubts[0]), reason
            )
        block = self.grid.read(
            lambda at: unquoted(records.column(at))[0],
            lambda at: _as_arrow(records, at),
            records.spans,
            records.lines,
            lines.physical_count,
            self._long_rows(records),
        )
        note = f"{self._dialect.sample.file}: lines like rows, read as part of a quoted field"
        return block._replace(
            notes=block.notes | ({printable(note): swallowed} if swallowed else {})
        )

    def last_record_end(self, data: Buffer, stop: int) -> int:
        """A quote that is left open past the line limit is ignored."""
        end = last_line_end(data, stop)
        if not self.ends_in_quotes(data, end):
            return end
        text = np.frombuffer(data, np.uint8, end)
        outside = outside_quotes(self._quotes(text), len(text))
        line_ends = np.flatnonzero(outside & ((text == ord("\n")) | (text == ord("\r"))))
        cut = int(line_ends[-1]) + 1 if len(line_ends) else MARGIN
        return cut if stop - cut <= LONGEST_LINE else end

    def ends_in_quotes(self, data: Buffer, end: int) -> bool:
        """A last quote that follows text closes a field, or is text itself: that saves a count."""
        last = data.rfind(b'"', 0, end)
        if last < 0 or data[last - 1 : last].isalnum():
            return False
        return len(self._quotes(np.frombuffer(data, np.uint8, end))) % 2 == 1

    def _quotes(self, data: Bytes) -> Ints:
        return field_quotes(data, self._dialect.separator, self._dialect.padded)

    def _unclosed(self, lines: Lines, quotes: Ints) -> int | None:
        """The first quote that runs past its line, and does not close at the end of a field."""
        opening, closing = quotes[::2], quotes[1::2]
        may_follow = byte_set(f'"\r\n{self._dialect.separator}'.encode())
        stray = np.flatnonzero(~look_up(may_follow, look_up(lines.spans.data[1:], closing)))
        first, last = (
            np.searchsorted(lines.spans.ends, each[stray]) for each in (opening, closing)
        )
        unclosed = [*opening[stray[first < last][:1]], *opening[len(closing) :]]
        return int(unclosed[0]) if unclosed else None

    def _swallowed_rows(self, lines: Lines, records: Records) -> tuple[int, Ints]:
        """How many lines inside quoted fields look like rows, and the records that are in doubt.

        A field may well quote a row. If it also starts or ends as one, its quotes are strays.
        """
        dialect, roles, request = self._dialect, self.grid.roles, self.grid.request
        if len(records.lines) == len(lines.numbers) or dialect.separator == " ":
            return 0, np.arange(0)
        bare, starts = (
            split_records(lines, dialect.separator, dialect.padded, np.arange(0)),
            lines.spans.starts,
        )
        record, field = (
            np.searchsorted(each.starts, starts, "right") - 1
            for each in (records.spans, records.fields)
        )
        is_first, is_last = np.diff(record, prepend=-1) > 0, np.diff(record, append=-1) != 0
        is_quoted = is_first | ~np.isin(field - records.offsets[record], roles.hand)
        # The line with a record's own cards is the first, unless a quoted break comes before them.
        own = np.minimum(records.offsets[:-1] + min(roles.hand, default=0), records.offsets[1:] - 1)
        is_quoted[np.searchsorted(starts, records.fields.starts[own], "right") - 1] = False
        is_quoted &= ~(is_first & is_last)
        is_wide = np.diff(bare.offsets) > max(roles.used)
        rows = np.flatnonzero(is_quoted & is_wide)
        for columns, fewest in (
            (roles.hand, request.fewest_cards),
            (roles.board, min(request.shape.board_sizes)),
        ):
            cells = (bare.column(at).take(rows) for at in columns)
            counts = [count_cards(read_column(each, request.style).cards) for each in cells]
            rows = rows[np.sum(counts, axis=0) >= fewest] if counts and not roles.uci else rows
        is_whole = np.diff(bare.offsets) >= min(len(self.grid.names), dialect.usual_fields)
        ends_as_row = (is_first | is_last) & is_whole & is_quoted
        return len(rows), np.intersect1d(record[rows], record[ends_as_row])

    def _long_rows(self, records: Records) -> Faults:
        """A long row may end in empty fields, but no more."""
        dialect, width, counts = self._dialect, len(self.grid.names), np.diff(records.offsets)
        long = counts > max(width, dialect.usual_fields)
        for at in range(width, dialect.usual_fields):
            long |= records.column(at).lengths > 0
        if not len(rows := np.flatnonzero(long)):
            return {}
        fields, firsts, lasts = (
            records.fields.without_leading(b' \t"'),
            records.offsets[rows],
            records.offsets[rows + 1],
        )
        filled = np.append(0, np.cumsum(fields.lengths > 0))
        digits = np.where(trailing_number(fields)[1] == fields.lengths, fields.lengths, 0)
        splits = np.append(0, np.cumsum((digits[:-1] > 0) & (digits[:-1] <= 3) & (digits[1:] == 3)))
        has_more = filled[lasts] > filled[firsts + width]
        splits_a_number = (splits[lasts - 1] > splits[firsts]) & (dialect.separator == ",")

        def fault(at: int) -> str | None:
            count = counts[rows[at]]
            expected = "under a header of" if dialect.heading.header else "where other rows have"
            advice = " (a number with a comma in it needs quotes)" if splits_a_number[at] else ""
            is_bad = has_more[at] or (advice and count > dialect.usual_fields)
            return f"{count} fields {expected} {width}{advice}" if is_bad else None

        return shared_faults(
            rows, [counts[rows], has_more.view(np.uint8), splits_a_number.view(np.uint8)], fault
        )


def _as_arrow(records: Records, at: int) -> Any:
    cells, quoted = unquoted(records.column(at))
    texts = cells.as_arrow()
    if not quoted.any():
        return texts
    import pyarrow.compute as pc

    from cardrank.columnar.arrow import from_numpy

    return pc.if_else(from_numpy(quoted), pc.replace_substring(texts, '""', '"'), texts)
