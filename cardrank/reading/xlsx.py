"""An xlsx input: the first visible sheet that holds hands. Its lines are the sheet's rows."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cardrank.columnar import arrow
from cardrank.errors import InputError, printable
from cardrank.layout.headings import Heading, Row, find_heading
from cardrank.layout.roles import find_roles
from cardrank.layout.samples import SAMPLE_ROWS, holds_hands
from cardrank.notation.cells import table_block
from cardrank.notation.spellings import split_bid
from cardrank.reading.blocks import Block, Request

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


def choose_sheet(name: str, file: BinaryIO, request: Request) -> tuple[Sheet, tuple[str, ...]]:
    """The sheet to read, and a note for each other sheet that is not empty."""
    chosen, with_hands, filled = Sheet("", [], Heading([], None, [])), False, []
    for title, rows in _sheets(name, file):
        if head := list(islice(_filled_rows(rows), SAMPLE_ROWS)):
            filled.append(title)
            sheet = Sheet(title, rows, find_heading(head, request))
            if not with_hands:
                with_hands = _holds_hands(sheet, request)
                chosen = sheet if with_hands or not chosen.rows else chosen
    return chosen, tuple(
        printable(f'{name}: read the sheet "{chosen.name}", and not "{title}"')
        for title in filled
        if title != chosen.name
    )


class SheetInput:
    def __init__(self, name: str, sheet: Sheet, request: Request) -> None:
        self.header_lines, self.notes = sheet.heading.lines, sheet.heading.notes(name)
        self._rows, self._request = sheet.rows[self.header_lines :], request
        sample = sheet.heading.sample(name, least_width=len(sheet.rows[0]))
        self._roles = find_roles(sample, request)
        self._names = [*sample.names, *[""] * (len(sheet.rows[0]) - len(sample.names))]

    def readers(self, span: range | None) -> Iterator[Callable[[], Block]]:
        yield self._block

    def spans(self, size: int) -> list[range]:
        return []

    def _block(self) -> Block:
        rows, roles = self._rows, self._roles
        cells = {at: [row[at] for row in rows] for at in range(len(self._names))}
        columns = {
            at: arrow.from_strings(map(arrow.as_text, values))
            if at in roles.used
            else arrow.from_values([_stored(value) for value in values])
            for at, values in cells.items()
            if at in roles.used or self._request.keeps_others
        }
        block = table_block(columns, self._names, roles, self._request)
        others = block.others
        if others is not None:  # A margin beside the table has neither a name nor a value.
            positions = enumerate(roles.others(len(self._names)))
            kept = [
                i for i, at in positions if self._names[at] or columns[at].null_count < len(rows)
            ]
            others = others.select(kept) if kept else None
        return replace(
            block, others=others, text=lambda row: ",".join(map(arrow.as_text, rows[row]))
        ).without_blank_rows()


def _stored(value: Any) -> Any:
    """A workbook has only floats, and calamine gives an empty cell as an empty string."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return None if value == "" else value


def _filled_rows(rows: list[list[Any]]) -> Iterator[Row]:
    for line, values in enumerate(rows, 1):
        cells = [arrow.as_text(value) for value in values]
        if text := " ".join(cells).strip():
            yield Row(line, line, text, cells)


def _holds_hands(sheet: Sheet, request: Request) -> bool:
    sample = sheet.heading.sample("")
    without_bids = [[split_bid(cell)[0] for cell in column] for column in sample.cells]
    return holds_hands(sample, request) or holds_hands(sample._replace(cells=without_bids), request)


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
