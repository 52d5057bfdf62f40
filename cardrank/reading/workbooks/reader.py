"""Reads one sheet of an xlsx workbook. Where a message names a line, that is the sheet's row."""

import datetime
import io
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cardrank.columnar import arrow
from cardrank.columnar.blocks import Block
from cardrank.errors import UNCOUNTED, HandError, InputError, Notes, option, printable
from cardrank.layout.headings import Heading, HeadRow, find_heading
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS
from cardrank.notation.bids import split_bid
from cardrank.notation.spans import Spans
from cardrank.reading.files.streams import Stream
from cardrank.reading.readers import Reader
from cardrank.reading.tables.parser import TableParser
from cardrank.reading.tables.second_headers import stop_at_second_header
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

    def holds_hands(self, request: Request) -> bool:
        """Whether the sheet has cards, in cells of their own or with a bid after them."""
        sample = self.heading.sample("", request)
        without_bids = [[split_bid(cell)[0] for cell in column] for column in sample.cells]
        return sample.holds_hands() or sample._replace(cells=without_bids).holds_hands()


def open_workbook(name: str, file: BinaryIO, request: Request) -> Reader:
    """Read the sheet that was named, or else the one visible sheet that holds hands."""
    try:
        file, has_uncomputed = mended(name, file)
        sheets = list(_sheets(name, CalamineWorkbook.from_filelike(file), request))
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        raise InputError(f"{name}: the xlsx file is truncated or corrupt ({error})") from None
    first_sheet = sheets[0] if sheets else Sheet("", {}, Heading([], None, []))
    chosen, *with_more = [sheet for sheet in sheets if sheet.holds_hands(request)] or [first_sheet]
    if with_more:
        listed = ", ".join(sheet.name for sheet in (chosen, *with_more))
        problem = f"several sheets hold cards: choose one with {option('sheet')}"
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


def _sheets(name: str, book: CalamineWorkbook, request: Request) -> Iterator[Sheet]:
    """The sheet that the user named, or else every visible one. Empty sheets are left out."""
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    wanted = request.column_options.sheet
    if wanted is None:
        titles = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    else:
        titles = [sheet.name for sheet in worksheets if sheet.name.lower() == wanted.lower()]
        if not titles:
            listed = ", ".join(sheet.name for sheet in worksheets)
            raise InputError(f"{name}: there is no sheet {wanted!r}. The sheets are: {listed}")

    for title in titles:
        rows = _filled_rows(book.get_sheet_by_name(title).to_python(skip_empty_area=False))
        first_rows: list[HeadRow] = []
        for line, values in rows.items():
            cells = [arrow.as_text(value) for value in values]
            if text := " ".join(cells).strip():
                first_rows.append(HeadRow(line, line, text, cells))
            if len(first_rows) == SAMPLE_ROWS:
                break
        if first_rows:
            yield Sheet(title, rows, find_heading(first_rows, request))


def _filled_rows(cells: list[list[Any]]) -> dict[int, list[Any]]:
    """The rows that have a value, by their numbers. A cell of only spaces counts as empty."""
    rows = (
        ["" if type(cell) is str and cell.isspace() else cell for cell in row]
        if row.count("") < len(row)
        else []
        for row in cells
    )
    return {line: row for line, row in enumerate(rows, 1) if row.count("") < len(row)}


class SheetReader(Reader):
    """The reader of a sheet that has columns. The whole sheet is one block."""

    def __init__(self, name: str, sheet: Sheet, request: Request) -> None:
        self._lines = np.array([line for line in sheet.rows if line > sheet.heading.lines], np.intp)
        self._rows = [sheet.rows[line] for line in self._lines]
        width = len(next(iter(sheet.rows.values())))
        sample = sheet.heading.sample(name, request, least_width=width)
        self._header = sample.names
        self._parser = TableParser(sample)
        # A column with neither a name nor a value is a margin beside the table, and is not kept.
        self._parser.carried = {
            name: columns
            for name, columns in self._parser.carried.items()
            if sample.names[columns[0]] or any(row[columns[0]] != "" for row in self._rows)
        }
        self.notes: Notes = sheet.heading.notes(name, request) | self._parser.notes

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        yield self._block

    def _block(self) -> Block:
        rows = self._rows
        block = self._parser.read(
            cells=lambda column: Spans.of(arrow.as_parser_text(row[column]) for row in rows),
            as_arrow=lambda column: arrow.from_values(_as_entered([row[column] for row in rows])),
            texts=Spans.of(",".join(map(arrow.as_text, row)) for row in rows),
            lines=self._lines,
            line_count=int(self._lines.max(initial=0)),
        )
        return stop_at_second_header(block, self._header, self._parser.request)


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
