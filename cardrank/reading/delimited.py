"""CSV and its kin. Arrow reads a chunk of regular rows; the csv module reads any other."""

import io
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.csv

from cardrank.columnar import arrow
from cardrank.layout.dialects import Delimited, read_fields
from cardrank.notation.cells import Columns, table_block
from cardrank.notation.spans import Lines, byte_set
from cardrank.reading.blocks import Block, Request
from cardrank.reading.streams import LONGEST_LINE, Chunk, decode, last_line_end
from cardrank.rules.cards import Ints, look_up
from cardrank.rules.legality import Faults


def delimited_block(chunk: Chunk, lines: Lines, layout: Delimited, request: Request) -> Block:
    if not chunk.isascii():
        chunk = decode(chunk).encode()
    names, roles = layout.names, layout.roles
    wanted = list(range(len(names))) if request.keeps_others else sorted(set(roles.used))
    decimal_comma = layout.separator == ";"
    if columns := _regular_columns(chunk, len(lines.numbers), layout, wanted):
        block = table_block(columns, names, roles, request, decimal_comma)
        return replace(
            block, text=lines.spans.text, lines=lines.numbers, line_count=lines.physical_count
        )

    texts = io.StringIO(chunk.decode(), newline="").readlines()
    records = list(read_fields(texts, layout.separator, layout.padded))
    edges = np.array([0, *(last for last, _ in records)])
    faults: Faults = {
        row: reason for row, (_, fields) in enumerate(records) if (reason := _fault(fields, layout))
    }
    columns = {
        at: arrow.from_strings(fields[at] if at < len(fields) else "" for _, fields in records)
        for at in wanted
    }
    block = table_block(columns, names, roles, request, decimal_comma)
    return replace(
        block,
        faults=block.faults | faults,
        text=lambda row: "".join(texts[edges[row] : edges[row + 1]]).rstrip("\r\n"),
        lines=edges[:-1] + 1,
        line_count=len(texts),
    )


def _regular_columns(
    chunk: Chunk, line_count: int, layout: Delimited, wanted: list[int]
) -> Columns | None:
    """The wanted columns, if every line is one row with the usual number of fields."""
    quoted = b'"' in chunk
    if layout.separator == " " or (quoted and (layout.padded or ends_in_quotes(chunk, layout))):
        return None
    spare = range(len(layout.names), layout.usual_fields)
    names = [str(at) for at in (*wanted, *spare)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(chunk),
            pyarrow.csv.ReadOptions(
                column_names=[str(at) for at in range(layout.usual_fields)],
                use_threads=False,
                block_size=len(chunk) + 1,
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.separator),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=names,
                include_missing_columns=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns = {int(name): arrow.in_one_piece(table[name]) for name in names}
    empty = (
        arrow.from_strings([""] * line_count) if layout.usual_fields != len(layout.names) else None
    )
    if len(table) != line_count or not all(columns.pop(at).equals(empty) for at in spare):
        return None
    if layout.padded:
        import pyarrow.compute as pc

        columns = {at: pc.ascii_ltrim(column, " ") for at, column in columns.items()}
    return {at: empty if column.null_count else column for at, column in columns.items()}


def _fault(fields: list[str], layout: Delimited) -> str | None:
    """A short row has empty cells, and a long one may end in empty fields, but no more."""
    width = len(layout.names)
    if not fields:
        return "a quote is opened and never closed"
    if len(fields) <= width:
        return None
    split_number = layout.separator == "," and any(
        re.fullmatch(r"\d{1,3},\d{3}", f"{left.strip()},{right}")
        for left, right in pairwise(fields)
    )
    if "".join(fields[width:]).strip() or (split_number and len(fields) > layout.usual_fields):
        expected = "under a header of" if layout.has_header else "where other rows have"
        advice = " (a number with a comma in it needs quotes)" * split_number
        return f"{len(fields)} fields {expected} {width}{advice}"
    return None


def last_record_end(data: Chunk, layout: Delimited) -> int:
    """Where the last whole record ends. A quote left open past the line limit is ignored."""
    end = cut = last_line_end(data)
    if b'"' in data and layout.separator != " ":
        quotes = _field_quotes(data, layout)
        while (before := int(np.searchsorted(quotes, cut))) % 2:
            cut = last_line_end(data[: quotes[before - 1] + 1])
    return cut if len(data) - cut <= LONGEST_LINE else end


def ends_in_quotes(chunk: Chunk, layout: Delimited) -> bool:
    return b'"' in chunk and len(_field_quotes(chunk, layout)) % 2 == 1


def _field_quotes(data: Chunk, layout: Delimited) -> Ints:
    """The positions of the quotes that open and close fields: not the one in `5" disk`."""
    text = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(text == ord('"'))
    starts_field = byte_set(f"{layout.separator}\r\n{' ' * layout.padded}".encode())
    may_open = look_up(starts_field, look_up(text, quotes - 1)) | (quotes == 0)
    doubled = np.diff(quotes, prepend=-2) == 1
    if (may_open | doubled)[::2].all():
        return quotes
    kept: list[int] = []
    for position, opens in zip(quotes.tolist(), may_open.tolist(), strict=True):
        if len(kept) % 2 or opens or kept[-1:] == [position - 1]:
            kept.append(position)
    return np.array(kept, np.intp)
