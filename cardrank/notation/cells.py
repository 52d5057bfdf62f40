"""Cards and bids from Arrow columns of any sensible type. Every table is read through here."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from cardrank.columnar import arrow
from cardrank.layout.names import unique_names
from cardrank.layout.roles import Roles
from cardrank.layout.samples import SAMPLE_ROWS
from cardrank.notation.card_arrays import FEW, CardReader
from cardrank.notation.number_arrays import tidied, trailing_number
from cardrank.notation.spans import MARGIN, Spans, with_margins
from cardrank.notation.spellings import UNMARKED, Style, Unreadable, not_a_seat, read_bid, straddles
from cardrank.reading.blocks import Block, Request, all_faults, split_board
from cardrank.rules.cards import FACES, SUITS, Cards, Ints, look_up
from cardrank.rules.deals import Deals, count_cards, side_by_side
from cardrank.rules.games import ACE_LOW, HIGHEST_BID
from cardrank.rules.legality import Faults

Columns = Mapping[int, pa.Array]
"""By position. Those without a role may be left out, unless the request keeps them."""

_UCI_SUITS = np.array([0, *map(SUITS.index, "hsdc")], np.uint8)
_UCI_FACES = np.array([0, *map(FACES.index, ACE_LOW)], np.uint8)


def table_block(
    columns: Columns,
    names: Sequence[str],
    roles: Roles,
    request: Request,
    decimal_comma: bool = False,
) -> Block:
    """Read a table whose rows are its lines. A reader that knows better replaces those fields."""
    deals, card_faults = read_deals(columns, roles, request)
    bids, bid_faults = None, Faults()
    if roles.bid is not None:
        bids, bid_faults = _whole_numbers(columns[roles.bid], decimal_comma)
    others = None
    if request.keeps_others and (kept := roles.others(len(names))):
        names = unique_names(names)
        others = pa.Table.from_arrays(
            [arrow.reorderable(columns[at]) for at in kept], [names[at] for at in kept]
        )

    def text(row: int) -> str:
        return ",".join(cell_texts(columns[at].slice(row, 1))[0] for at in sorted(columns))

    faults = all_faults(deals, request, card_faults, bid_faults)
    rows = len(deals.hands)
    return Block(deals, bids, faults, text, np.arange(1, rows + 1), rows, others)


def cell_texts(column: pa.Array, rows: int = SAMPLE_ROWS) -> list[str]:
    """The first cells of a column, as text."""
    column = column.slice(0, rows)
    if pa.types.is_temporal(column.type):
        column = arrow.as_strings(column)
    try:
        return [arrow.as_text(value) for value in column.to_pylist()]
    except (OverflowError, ValueError):  # Python has no such date or time.
        return [str(column.type)] * len(column)


def read_deals(columns: Columns, roles: Roles, request: Request) -> tuple[Deals, Faults]:
    faults: Faults = {}
    style = request.style(all_cards=len(roles.hand) == 1)
    if roles.board:
        style = style._replace(marks_board=False)
    if roles.uci:
        pairs = zip(roles.hand[::2], roles.hand[1::2], strict=True)
        parts = [_uci_cards(columns[suit], columns[rank], faults) for suit, rank in pairs]
        marks = np.full(len(parts[0]), UNMARKED, np.int8)
    else:
        readers = [_read_cards(columns[column], style, faults) for column in roles.hand]
        parts, marks = [reader.cards for reader in readers], readers[0].marks
    if request.seat_size and len(parts) > 1:
        faults = _straddling(parts, request.seat_size) | faults
    hands = side_by_side(parts)
    if not roles.board:
        return split_board(hands, marks, request), faults
    board = [_read_cards(columns[column], request.style(), faults).cards for column in roles.board]
    return Deals(hands, side_by_side(board)), faults


def _straddling(parts: list[Cards], seat_size: int) -> Faults:
    faults: Faults = {}
    counts = np.cumsum([0 * count_cards(parts[0]), *map(count_cards, parts)], axis=0)
    for start, end in pairwise(counts):
        for row in np.flatnonzero(straddles(start, end, seat_size)).tolist():
            faults.setdefault(row, not_a_seat(end[row] - start[row], seat_size))
    return faults


def _read_cards(column: pa.Array, style: Style, faults: Faults) -> CardReader:
    spans = _spans(column)
    reader = CardReader(spans, style)
    unread = np.flatnonzero(reader.unread).tolist()
    for row, reason in reader.read_singly((row, spans.text(row)) for row in unread).items():
        faults.setdefault(row, reason)
    return reader


def _uci_cards(suits: pa.Array, ranks: pa.Array, faults: Faults) -> Cards:
    cards = np.zeros(len(suits), np.uint8)
    for name, column, table in (("suit", suits, _UCI_SUITS), ("rank", ranks, 4 * _UCI_FACES)):
        numbers, unreadable = _whole_numbers(column)
        numbers[list(unreadable)] = 0
        for row in np.flatnonzero((numbers < 1) | (numbers >= len(table))).tolist():
            text = cell_texts(column.slice(row, 1))[0]
            faults.setdefault(row, f"a UCI {name} is 1 to {len(table) - 1}, not {text!r}")
        cards += table.take(numbers, mode="clip")
    return cards[:, None]


def _whole_numbers(column: pa.Array, decimal_comma: bool = False) -> tuple[Ints, Faults]:
    """Read a column of bids, or of other numbers that would do as bids."""
    text: Callable[[int], str]
    values: Ints
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        given = arrow.to_numpy(column)
        with np.errstate(invalid="ignore", over="ignore"):
            values = given.astype(np.int64)
            read = arrow.is_valid(column) & (values == given) & (values >= 0)

        def text(row: int) -> str:
            return cell_texts(column.slice(row, 1))[0]

    else:
        if pa.types.is_decimal(column.type):  # In text, a Decimal's 765.000 would be ambiguous.
            column = arrow.from_strings(cell_texts(column, len(column)))
        spans = _spans(arrow.as_strings(column))
        text = spans.text
        values, digits = trailing_number(spans)
        read = (digits == spans.lengths) & (digits > 0)
        if np.count_nonzero(~read) > FEW:
            spans = tidied(spans)
            values, digits = trailing_number(spans)
            padded = look_up(spans.data, spans.starts) == ord(" ")
            read = (digits + padded == spans.lengths) & (digits > 0)
    faults: Faults = {}
    for row in np.flatnonzero(~read | (values > HIGHEST_BID)).tolist():
        try:
            values[row] = read_bid(text(row), decimal_comma)
        except Unreadable as error:
            faults[row] = str(error)
    return values, faults


def _spans(column: pa.Array) -> Spans:
    """The text of each cell. A null is empty."""
    strings = _joined(column)
    _, offset_buffer, data = strings.buffers()
    if not len(strings):
        return Spans(with_margins(b""), np.empty(0, np.intp), np.empty(0, np.intp))
    offsets = np.frombuffer(
        offset_buffer,
        np.int64 if pa.types.is_large_string(strings.type) else np.int32,
        strings.offset + len(strings) + 1,
    )[strings.offset :].astype(np.intp)
    data = with_margins(np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]])
    offsets += MARGIN - offsets[0]
    starts, ends = offsets[:-1], offsets[1:]
    if strings.null_count:
        ends = np.where(arrow.is_valid(strings), ends, starts)
    return Spans(data, starts, ends)


def _joined(column: pa.Array) -> pa.Array:
    """A column as strings, with the items of a list joined by spaces, or by bars if lists too."""
    if pa.types.is_dictionary(column.type):
        return _joined(column.dictionary_decode())
    if not isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        return arrow.as_strings(column)
    import pyarrow.compute as pc

    lengths = pc.list_value_length(column)
    offsets = np.append(0, np.cumsum(arrow.to_numpy(lengths) * arrow.is_valid(lengths)))
    gap = "|" if pa.types.is_nested(column.type.value_type) else " "
    empty, space = arrow.from_strings(["", gap]).cast(pa.large_string())
    items = pc.coalesce(_joined(column.flatten()).cast(pa.large_string()), empty)
    return pc.binary_join(pa.LargeListArray.from_arrays(arrow.from_numpy(offsets), items), space)
