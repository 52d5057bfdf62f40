"""The values in a workbook's sheets, within limits that keep a small file from filling memory."""

import re
import warnings
from collections.abc import Iterator
from typing import Any, BinaryIO
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL

from cardrank.errors import InputError

MOST_UNPACKED_BYTES = 512 << 20
MOST_TEXT = 256 << 20
MOST_CELLS = 20_000_000
_FORMULA_WITHOUT_VALUE = rb"</(\w+:)?f>\s*+</"
Rows = dict[int, list[Any]]
"""The rows that are not empty, by their numbers, each as long as the longest. No value is ""."""


class Workbook:
    def __init__(self, name: str, file: BinaryIO) -> None:
        self._name = name
        self._file = file
        with ZipFile(file) as archive:
            parts = archive.infolist()
            if not any(part.filename.startswith("xl/") for part in parts):
                raise InputError(
                    f"{name}: this is no workbook, but a document or a nested zip file"
                )
            if sum(part.file_size for part in parts) > MOST_UNPACKED_BYTES:
                limit = f"{MOST_UNPACKED_BYTES >> 20} MiB"
                raise InputError(f"{name}: the workbook unpacks to more than the limit of {limit}")
            # A program that cannot compute formulas stores 0, and asks for this on loading.
            self._is_stale = re.search(rb'fullCalcOnLoad="[1t]', archive.read("xl/workbook.xml"))
        self._book = self._loaded(data_only=False)
        self.is_visible = {
            each.title: each.sheet_state == "visible" for each in self._book.worksheets
        }
        self.has_uncomputed_formulas = False

    def rows(self, title: str) -> Rows:
        """A formula gives its value or, if it was never computed, its text. It is never empty."""
        rows: Rows = {}
        formulas: dict[tuple[int, int], str] = {}
        width = text = 0
        for cell in self._filled_cells(self._book, title):
            if cell.data_type == "f":
                formulas[cell.row, cell.column] = str(getattr(cell.value, "text", cell.value))
            row = rows.setdefault(cell.row, [])
            row += [""] * (cell.column - 1 - len(row))
            row.append(cell.value)
            width = max(width, cell.column)
            text += len(cell.value) if isinstance(cell.value, str) else 0
            if text > MOST_TEXT or width * cell.row > MOST_CELLS:
                limit = (
                    f"{MOST_TEXT >> 20} MiB of text"
                    if text > MOST_TEXT
                    else f"{MOST_CELLS:,} cells"
                )
                raise InputError(f"{self._name}: a sheet spans more than the limit of {limit}")
        if formulas:
            self._fill_in(formulas, rows, title)
        return {number: row + [""] * (width - len(row)) for number, row in rows.items()}

    def _fill_in(self, formulas: dict[tuple[int, int], str], rows: Rows, title: str) -> None:
        for (row, column), formula in formulas.items():
            rows[row][column - 1] = formula
        # openpyxl gives None for a formula whose value is empty text, as for one with no value.
        with ZipFile(self._file) as archive:
            sheets = (archive.read(part) for part in archive.namelist() if "worksheets/" in part)
            stores_all_texts = not any(re.search(_FORMULA_WITHOUT_VALUE, xml) for xml in sheets)
        for cell in self._cells(self._loaded(data_only=True), title):
            is_stored = cell.value is not None or (cell.data_type == "str" and stores_all_texts)
            if (
                is_stored
                and (cell.row, cell.column) in formulas
                and not (self._is_stale and cell.value == 0)
            ):
                rows[cell.row][cell.column - 1] = "" if cell.value is None else cell.value
                del formulas[cell.row, cell.column]
        self.has_uncomputed_formulas |= bool(formulas)

    def _loaded(self, data_only: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
            return openpyxl.load_workbook(self._file, read_only=True, data_only=data_only)

    def _filled_cells(self, book: Any, title: str) -> Iterator[Any]:
        """A stray space in a far cell is no value, and does not make the sheet large."""
        cells = self._cells(book, title)
        return (cell for cell in cells if cell.value is not None and str(cell.value).strip())

    def _cells(self, book: Any, title: str) -> Iterator[Any]:
        sheet = book[title]
        sheet.reset_dimensions()  # The size that a sheet states for itself may be wrong.
        return (cell for row in sheet.iter_rows() for cell in row if cell is not EMPTY_CELL)
