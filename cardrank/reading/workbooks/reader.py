"""An xlsx input: one sheet. Its lines are the sheet's rows."""

import datetime
import io
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cardrank.columnar import arrow
from cardrank.errors import InputError, Notes, option, printable
from cardrank.layout.headings import Heading, HeadRow, find_heading
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS
from cardrank.notation.bids import split_bid
from cardrank.notation.spans import Spans
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.streams import Stream
from cardrank.reading.tables.parser import TableParser
from cardrank.reading.tables.second_headers import stop_at_second_header
from cardrank.reading.text.reader import TextReader
from cardrank.reading.workbooks.sheet_xml import mended


class Sheet(NamedTuple):
    name: str
    rows: dict[int, list[Any]]
    """By line, those that are not empty."""
    heading: Heading

    def as_lines(self) -> bytes | None:
        """The text of a sheet with one filled column, where whole lines may have been pasted."""
        width = max((row.width for row in self.heading.data), default=1)
        if any(
            cell != "" for row in self.rows.values() for cell in (*row[: width - 1], *row[width:])
        ):
            return None
        cells = {
            line: re.sub(r"[\r\n]", " ", arrow.as_text(row[width - 1]))
            for line, row in self.rows.items()
        }
        return "\n".join(cells.get(line + 1, "") for line in range(max(cells, default=0))).encode()

    def holds_hands(self, request: Request) -> bool:
        sample = self.heading.sample("", request)
        without_bids = [[split_bid(cell)[0] for cell in column] for column in sample.cells]
        return sample.holds_hands() or sample._replace(cells=without_bids).holds_hands()


def open_workbook(name: str, file: BinaryIO, request: Request) -> Reader:
    """Read the sheet that was named, or else the first visible one that holds hands."""
    try:
        file, has_uncomputed = mended(name, file)
        sheets = list(_sheets(name, CalamineWorkbook.from_filelike(file), request))
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        raise InputError(f"{name}: the xlsx file is truncated or corrupt ({error})") from None
    with_hands = (sheet for sheet in sheets if sheet.holds_hands(request))
    chosen = next(with_hands, sheets[0] if sheets else Sheet("", {}, Heading([], None, [])))
    lines = chosen.as_lines()
    reader = (
        SheetReader(name, chosen, request)
        if lines is None
        else TextReader(name, Stream(io.BytesIO(lines).read), None, request)
    )
    for other in (sheet.name for sheet in sheets if sheet is not chosen):
        note = f'{name}: read the sheet "{chosen.name}", and not "{other}"'
        reader.notes[printable(f"{note} ({option('sheet', other)} would)")] = 0
    if has_uncomputed:
        note = "it has formulas that were never computed, read as text: save it from a spreadsheet"
        reader.notes[printable(f"{name}: {note}")] = 0
    return reader


def _sheets(name: str, book: CalamineWorkbook, request: Request) -> Iterator[Sheet]:
    known = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    titles = [about.name for about in known if about.visible == SheetVisibleEnum.Visible]
    if (wanted := request.column_options.sheet) is not None:
        titles = [about.name for about in known if about.name.lower() == wanted.lower()]
        if not titles:
            listed = ", ".join(about.name for about in known)
            raise InputError(f"{name}: there is no sheet {wanted!r}. The sheets are: {listed}")
    for title in titles:
        grid = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
        rows = {line: row for line, row in enumerate(grid, 1) if row.count("") < len(row)}
        head: list[HeadRow] = []
        for line, values in rows.items():
            cells = [arrow.as_text(value) for value in values]
            if text := " ".join(cells).strip():
                head.append(HeadRow(line, line, text, cells))
            if len(head) == SAMPLE_ROWS:
                break
        if head:
            yield Sheet(title, rows, find_heading(head, request))


class SheetReader(Reader):
    def __init__(self, name: str, sheet: Sheet, request: Request) -> None:
        self._lines = np.array([line for line in sheet.rows if line > sheet.heading.lines], np.intp)
        self._rows = [sheet.rows[line] for line in self._lines]
        width = len(next(iter(sheet.rows.values())))
        sample = sheet.heading.sample(name, request, least_width=width)
        self._grid = grid = TableParser(sample)
        self._header = sample.names
        # A margin beside the table has neither a name nor a value.
        grid.others = [
            at for at in grid.others if sample.names[at] or any(row[at] != "" for row in self._rows)
        ]
        self.notes: Notes = sheet.heading.notes(name, request) | grid.notes

    def blocks(self, shard_range: range | None) -> Iterator[Callable[[], Block]]:
        yield lambda: stop_at_second_header(self._block(), self._header, self._grid.request)

    def _block(self) -> Block:
        return self._grid.read(
            lambda at: Spans.of(arrow.as_typed(row[at]) for row in self._rows),
            lambda at: arrow.from_values(_stored([row[at] for row in self._rows])),
            Spans.of(",".join(map(arrow.as_text, row)) for row in self._rows),
            self._lines,
            int(self._lines.max(initial=0)),
        )


def _stored(values: list[Any]) -> list[Any]:
    """calamine gives whole numbers as floats, an empty cell as text, and a midnight as a date."""
    has_times = any(isinstance(value, datetime.datetime) for value in values)

    def stored(value: Any) -> Any:
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
            return int(value)
        if has_times and type(value) is datetime.date:
            return datetime.datetime.combine(value, datetime.time())
        return None if value == "" else value

    return list(map(stored, values))
