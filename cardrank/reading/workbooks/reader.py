"""Reads one sheet of an xlsx workbook. Where a message names a line, that is the sheet's row."""

import datetime
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from cardrank.columnar import arrow
from cardrank.columnar.blocks import Block
from cardrank.errors import (
    UNCOUNTED,
    HandError,
    InputError,
    Notes,
    is_about_access,
    option,
    printable,
)
from cardrank.layout.guesses import holds_hands
from cardrank.layout.headings import Heading, HeadRow, find_heading
from cardrank.layout.names import names_a_hand
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS
from cardrank.notation.bids import split_bid
from cardrank.notation.spans import Spans
from cardrank.reading.files.sources import Opener, OpenSource, Source
from cardrank.reading.files.streams import Stream
from cardrank.reading.readers import Reader
from cardrank.reading.tables.parser import TableParser
from cardrank.reading.tables.second_headers import without_second_headers
from cardrank.reading.text.reader import TextReader
from cardrank.reading.workbooks.sheet_xml import mended


class Sheet(NamedTuple):
    """The values of one sheet, in memory."""

    name: str
    rows: dict[int, list[Any]]
    """The rows that are not empty, by their numbers in the sheet."""
    heading: Heading

    def as_lines(self) -> bytes | None:
        """The sheet as a text, if it has just one filled column, or else None.

        People paste whole lines into such a column, so it is read as a text file would be.
        """
        column = max((row.width for row in self.heading.data), default=1) - 1
        for row in self.rows.values():
            if any(cell != "" for cell in (*row[:column], *row[column + 1 :])):
                return None
        lines = [""] * max(self.rows, default=0)
        for number, row in self.rows.items():
            lines[number - 1] = re.sub(r"[\r\n]", " ", arrow.as_text(row[column]))
        return "\n".join(lines).encode()

    def holds_cards(self, request: Request) -> bool:
        """Whether the sheet has cards, in cells of their own or with a bid after them."""
        sample = self.heading.sample("", request)
        without_bids = [[split_bid(cell)[0] for cell in column] for column in sample.cells]
        return holds_hands(sample) or holds_hands(sample._replace(cells=without_bids))

    def is_named_for_cards(self, request: Request) -> bool:
        header = self.heading.header
        return bool(header and self.heading.data and names_a_hand(header.cells, request))


def open_workbook(source: Source, opened: OpenSource, opener: Opener, request: Request) -> Reader:
    """Read the sheet that was named, or else the one visible sheet that holds hands."""
    name = source.name
    try:
        key = source.location, source.status, source.member
        if not opener.workbook or opener.workbook[0] != key:
            file, has_uncomputed = mended(name, opened.seekable())
            opener.workbook = key, (CalamineWorkbook.from_filelike(file), has_uncomputed)
        book, has_uncomputed = opener.workbook[1]
        sheets = list(_sheets(source, book, request))
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        if is_about_access(error):
            raise
        raise InputError(f"{name}: the xlsx file is truncated or corrupt ({error})") from None
    chosen, *with_more = (
        [sheet for sheet in sheets if sheet.holds_cards(request)]
        or [sheet for sheet in sheets if sheet.is_named_for_cards(request)]
        or sheets[:1]
        or [Sheet("", {}, Heading([], None, []))]
    )
    if with_more:
        listed = ", ".join(sheet.name for sheet in (chosen, *with_more))
        problem = f"several sheets hold cards: name each one to read with {option('sheet')}"
        raise HandError(printable(f"{name}: {problem}. They are: {listed}"))
    chosen.heading.require_no_doubt(name)
    lines = chosen.as_lines()
    reader: Reader
    if lines is None:
        reader = SheetReader(name, chosen, request)
    else:
        reader = TextReader(name, Stream(io.BytesIO(lines).read), None, request)

    for other in (sheet.name for sheet in sheets if sheet is not chosen):
        note = f'{name}: read the sheet "{chosen.name}", and not "{other}"'
        reader.notes[printable(f"{note} ({option('sheet', other)} would)")] = UNCOUNTED
    if has_uncomputed:
        note = "it has formulas that were never computed, read as text: save it from a spreadsheet"
        reader.notes[printable(f"{name}: {note}")] = UNCOUNTED
    return reader


def _sheets(source: Source, book: CalamineWorkbook, request: Request) -> Iterator[Sheet]:
    """The sheet that the user named, or else every visible one. Empty sheets are left out."""
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if source.sheet is None:
        titles = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    else:
        titles = [sheet.name for sheet in worksheets if sheet.name.lower() == source.sheet.lower()]
        if not titles:
            listed = ", ".join(sheet.name for sheet in worksheets)
            problem = f"there is no sheet {source.sheet!r}. The sheets are: {listed}"
            raise InputError(f"{source.name}: {problem}")

    for title in titles:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        rows = _filled_rows(sheet.to_python(skip_empty_area=False, preserve_errors=True))
        first_rows: list[HeadRow] = []
        for line, values in islice(rows.items(), SAMPLE_ROWS):
            cells = [arrow.as_text(value) for value in values]
            first_rows.append(HeadRow(line, line, " ".join(cells).strip(), cells))
        if first_rows:
            yield Sheet(title, rows, find_heading(first_rows, request))


def _filled_rows(cells: list[list[Any]]) -> dict[int, list[Any]]:
    """The rows that have a value, by their numbers."""
    numbered = ((line, row) for line, row in enumerate(cells, 1) if row.count("") < len(row))
    rows = ((line, list(map(_plain_value, row))) for line, row in numbered)
    return {line: row for line, row in rows if row.count("") < len(row)}


def _plain_value(cell: Any) -> Any:
    """A cell of only spaces is empty, and an error such as `#REF!` is its text."""
    if type(cell) is str:
        return "" if cell.isspace() else cell
    return cell.value if type(cell) is CellError else cell


class SheetReader(Reader):
    """The reader of a sheet that has columns. The whole sheet is one block."""

    def __init__(self, name: str, sheet: Sheet, request: Request) -> None:
        self._lines = np.array([line for line in sheet.rows if line > sheet.heading.lines], np.intp)
        self._rows = [sheet.rows[line] for line in self._lines]
        width = len(next(iter(sheet.rows.values())))
        sample = sheet.heading.sample(name, request, least_width=width)
        self._header = sample.names
        self.parser = TableParser(sample)
        # A column with neither a name nor a value is a margin beside the table, and is not kept.
        others = self.parser.carried.others
        for key, (column,) in list(others.items()):
            is_nameless = column < len(sample.names) and not sample.names[column]
            if is_nameless and all(row[column] == "" for row in self._rows):
                del others[key]
        self.notes: Notes = sheet.heading.notes(name, request) | self.parser.notes

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        yield self._block

    def _block(self) -> Block:
        rows = self._rows
        block = self.parser.read(
            cells=lambda column: Spans.of(arrow.as_parser_text(row[column]) for row in rows),
            as_arrow=lambda column: arrow.from_values(_as_entered([row[column] for row in rows])),
            texts=Spans.of(",".join(map(arrow.as_text, row)) for row in rows),
            lines=self._lines,
            line_count=int(self._lines.max(initial=0)),
        )
        return without_second_headers(block, self._header, self.parser.request)


def _as_entered(values: list[Any]) -> list[Any]:
    """A column's values in the types that the user would expect.

    calamine gives a whole number as a float, an empty cell as "", and a midnight as a date.
    """
    has_times = any(isinstance(value, datetime.datetime) for value in values)

    def restored(value: Any) -> Any:
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
            return int(value)
        if has_times and type(value) is datetime.date:
            return datetime.datetime.combine(value, datetime.time())
        return None if value == "" else value

    return list(map(restored, values))
