"""An xlsx input: the first visible sheet that holds hands. Its lines are the sheet's rows."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cardrank.columnar import arrow
from cardrank.errors import InputError, Notes, printable
from cardrank.layout.headings import Heading, HeadRow, find_heading
from cardrank.layout.names import unique_names
from cardrank.layout.requests import Request
from cardrank.layout.samples import SAMPLE_ROWS
from cardrank.notation.numbers import split_bid
from cardrank.notation.spans import Spans
from cardrank.reading.blocks import Block, Reader
from cardrank.reading.grids import Grid

MOST_UNPACKED_BYTES = 512 << 20
MOST_CELLS = 20_000_000
_UNCOMPUTED = re.compile(rb'<c (r="\w+")(?: s="\d+")?><f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>')


class Sheet(NamedTuple):
    name: str
    rows: list[list[Any]]
    heading: Heading

    def as_lines(self) -> bytes | None:
        """The text of a sheet with one filled column, where whole lines may have been pasted."""
        width = max((row.width for row in self.heading.data), default=1)
        if any(cell != "" for row in self.rows for cell in (*row[: width - 1], *row[width:])):
            return None
        cells = (arrow.as_text(row[width - 1]) for row in self.rows)
        return "\n".join(re.sub(r"[\r\n]", " ", cell) for cell in cells).encode()


def choose_sheet(name: str, file: BinaryIO, request: Request) -> tuple[Sheet, Notes]:
    """The sheet to read, and a note for each other sheet that is not empty."""
    chosen, with_hands, filled = Sheet("", [], Heading([], None, [])), False, []
    for title, rows in _sheets(name, file):
        if head := list(islice(_filled_rows(rows), SAMPLE_ROWS)):
            filled.append(title)
            sheet = Sheet(title, rows, find_heading(head, request))
            if not with_hands:
                with_hands = _holds_hands(sheet, request)
                chosen = sheet if with_hands or not chosen.rows else chosen
    others = [title for title in filled if title != chosen.name]
    note = f'{name}: read the sheet "{chosen.name}", and not'
    return chosen, {printable(f'{note} "{title}"'): 0 for title in others}


class SheetReader(Reader):
    def __init__(self, name: str, sheet: Sheet, request: Request) -> None:
        self.header_lines, self.notes = sheet.heading.lines, sheet.heading.notes(name)
        self._rows, width = sheet.rows[self.header_lines :], len(sheet.rows[0])
        sample = sheet.heading.sample(name, request, least_width=width)
        self._grid = grid = Grid(sample)
        names = [*sample.names, *[""] * (width - len(sample.names))]
        grid.names = unique_names(names)
        # A margin beside the table has neither a name nor a value.
        others = grid.roles.others(width) if request.keeps_others else []
        grid.others = [at for at in others if names[at] or any(row[at] != "" for row in self._rows)]

    def blocks(self, extent: range | None) -> Iterator[Callable[[], Block]]:
        yield self._block

    def _block(self) -> Block:
        rows = self._rows
        batch, faults = self._grid.read(
            lambda at: Spans.of(arrow.as_text(row[at]) for row in rows),
            lambda at: arrow.from_values([_stored(row[at]) for row in rows]),
        )
        texts = Spans.of(",".join(map(arrow.as_text, row)) or "," for row in rows)
        return Block.of_lines(batch, faults, texts, np.arange(1, len(rows) + 1), len(rows))


def _stored(value: Any) -> Any:
    """A workbook has only floats, and calamine gives an empty cell as an empty string."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return None if value == "" else value


def _filled_rows(rows: list[list[Any]]) -> Iterator[HeadRow]:
    for line, values in enumerate(rows, 1):
        cells = [arrow.as_text(value) for value in values]
        if text := " ".join(cells).strip():
            yield HeadRow(line, line, text, cells)


def _holds_hands(sheet: Sheet, request: Request) -> bool:
    sample = sheet.heading.sample("", request)
    without_bids = [[split_bid(cell)[0] for cell in column] for column in sample.cells]
    return sample.holds_hands() or sample._replace(cells=without_bids).holds_hands()


def _sheets(name: str, file: BinaryIO) -> Iterator[tuple[str, list[list[Any]]]]:
    try:
        if _survey(name, file):
            file = _with_errors_as_text(file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                yield (
                    about.name,
                    book.get_sheet_by_name(about.name).to_python(skip_empty_area=False),
                )
    except (InputError, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        raise InputError(f"{name}: the xlsx file is truncated or corrupt ({error})") from None


def _survey(name: str, file: BinaryIO) -> bool:
    """Refuse a workbook past the limits, and tell whether it has errors or formulas.

    calamine holds a sheet as a full rectangle, however few of its cells are filled.
    """
    has_errors = False
    with zipfile.ZipFile(file) as archive:
        if not any(part.startswith("xl/") for part in archive.namelist()):
            raise InputError(f"{name}: this is a zip archive, not an xlsx workbook: unpack it")
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            limit = f"{MOST_UNPACKED_BYTES >> 20} MiB"
            raise InputError(f"{name}: the workbook unpacks to more than the limit of {limit}")
        for part in archive.infolist():
            rows, letters, overlap = 1, b"A", b""
            with archive.open(part) as xml:  # Reading it through also proves its stated size.
                while data := xml.read(1 << 20):
                    cells = re.findall(rb"""\sr=["']([A-Z]*)([0-9]{1,12})""", overlap + data)
                    rows = max(rows, *map(int, {row for _, row in cells}), 0)
                    letters = max(letters, *{at for at, _ in cells}, b"", key=_column_number)
                    has_errors |= any(mark in overlap + data for mark in (b't="e"', b"</f>"))
                    overlap = data[-32:]
            if rows * _column_number(letters) > MOST_CELLS:
                raise InputError(
                    f"{name}: a sheet spans more than the limit of {MOST_CELLS:,} cells"
                )
    return has_errors


def _with_errors_as_text(file: BinaryIO) -> BinaryIO:
    """calamine reads `#REF!`, and a formula with no stored value, as an empty cell."""
    copy = io.BytesIO()
    with zipfile.ZipFile(file) as archive, zipfile.ZipFile(copy, "w") as patched:
        for part in archive.namelist():
            xml = archive.read(part)
            if part.startswith("xl/worksheets/"):
                xml = _UNCOMPUTED.sub(
                    rb'<c \1 t="str"><v>=\2</v></c>', xml.replace(b't="e"', b't="str"')
                )
            patched.writestr(part, xml)
    return copy


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[:8])))
