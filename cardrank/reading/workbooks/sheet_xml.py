"""Checks a workbook's XML against the limits, and mends what calamine would misread.

calamine, the library that reads the cells, gives "" for a formula that was never computed. That
would pass for an empty cell, so such a formula is turned into text first.
"""

import io
import re
import zipfile
from typing import BinaryIO

import numpy as np

from cardrank.errors import InputError

MOST_UNPACKED_BYTES = 512 << 20
MOST_SHARED_TEXT = 256 << 20
MOST_CELLS = 20_000_000
_SMALL_SHEET_CELLS = 1_000_000

# A cell is `<c r="B2" t="s"><v>7</v></c>`: its place, its type and its value. The type `s` makes
# the value an index into the workbook's shared strings. Any tag may have a prefix, as in `<x:c>`.
_CELL = rb"<(?:\w+:)?c\b"
_CELL_END = rb"</(?:\w+:)?c>"
_UP_TO_SHARED_INDEX = rb"""\st=["']s["'][^<>]*>\s*<(?:\w+:)?v>"""
_FILLED_CELL = re.compile(
    _CELL + rb"""[^<>]*?\sr=["'](?P<column>[A-Z]+)(?P<row>[0-9]{1,12})[^<>]*(?<!/)>(?!</)"""
)
_FORMULA_CELL = re.compile(
    _CELL
    + rb"(?P<attributes>[^<>]*)>\s*"
    + rb"<(?:\w+:)?f\b[^<>]*?(?:/>|>(?P<formula>[^<]*)</(?:\w+:)?f>)\s*"
    + rb"(?P<stored><(?:\w+:)?v\b[^<>]*?(?:/>|>(?P<value>[^<]*)</(?:\w+:)?v>))?\s*"
    + _CELL_END
)
_SHARED_CELL = _CELL + rb"[^<>]*" + _UP_TO_SHARED_INDEX + rb"(?P<index>[0-9]+)</[^<>]*>" + _CELL_END
_BLANK_INLINE_CELL = _CELL + rb"[^<>]*><is><t[^<>]*>\s*</t></is>" + _CELL_END


def mended(name: str, file: BinaryIO) -> tuple[BinaryIO, bool]:
    """A mended copy of the workbook, and whether it has formulas that were never computed."""
    parts = _unpacked(name, file)
    strings = _shared_strings(parts)
    # A program that cannot compute formulas asks for that on loading, and may store 0 until then.
    is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', parts.get("xl/workbook.xml", b""))
    has_uncomputed = False

    def as_text_if_uncomputed(cell: re.Match[bytes]) -> bytes:
        nonlocal has_uncomputed
        if re.search(rb"""\st=["']str["']""", cell["attributes"]):
            is_computed = bool(cell["stored"])  # Empty text is a value like any other.
        else:
            is_computed = bool(cell["value"]) and not (is_stale and cell["value"] == b"0")
        if is_computed:
            return cell[0]
        has_uncomputed = True
        place = b"".join(re.findall(rb"""\sr=["']\w+["']""", cell["attributes"]))
        return b'<c%b t="str"><v>=%b</v></c>' % (place, cell["formula"] or b"")

    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for part, xml in parts.items():
            if b"sheetData" in xml:
                if b"<f" in xml or b":f" in xml:
                    xml = _FORMULA_CELL.sub(as_text_if_uncomputed, xml)
                xml = _within_limits(name, xml, strings)
            archive.writestr(part, xml)
    copy.seek(0)
    return copy, has_uncomputed


def _unpacked(name: str, file: BinaryIO) -> dict[str, bytes]:
    """The content of each file in the workbook's zip archive, by its path."""
    with zipfile.ZipFile(file) as archive:
        if not any(part.startswith("xl/") for part in archive.namelist()):
            raise InputError(f"{name}: this is no workbook, but a document or a nested zip file")
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            limit = f"{MOST_UNPACKED_BYTES >> 20} MiB"
            raise InputError(f"{name}: the workbook unpacks to more than the limit of {limit}")
        return {part: archive.read(part) for part in archive.namelist()}


def _shared_strings(parts: dict[str, bytes]) -> list[bytes]:
    """The texts that cells refer to by index, without their markup."""
    xml = b"".join(xml for part, xml in parts.items() if part.lower().endswith("sharedstrings.xml"))
    items = re.split(rb"<(?:\w+:)?si\b[^<>]*>", xml)[1:]
    return [re.sub(rb"<[^<>]*>", b"", item) for item in items]


def _within_limits(name: str, xml: bytes, strings: list[bytes]) -> bytes:
    """Refuse a sheet that would take too much memory, or else return its XML, perhaps trimmed.

    calamine holds a sheet as a full rectangle, with a copy of a shared string in each cell.
    """
    references = re.finditer(_UP_TO_SHARED_INDEX + rb"([0-9]{1,9})<", xml)
    indexes = np.array([int(reference[1]) for reference in references], np.intp)
    lengths = np.array([*map(len, strings), 0])  # The 0 is for indexes that are out of range.
    if lengths.take(indexes, mode="clip").sum() > MOST_SHARED_TEXT:
        raise InputError(
            f"{name}: a sheet holds more than the limit of {MOST_SHARED_TEXT >> 20} MiB of text"
        )

    area, filled_cells = _extent(xml)
    if area > max(_SMALL_SHEET_CELLS, 10 * filled_cells):
        # A sheet this sparse may be large only because of a stray space in a far cell.
        blanks = {b"%d" % index for index, text in enumerate(strings) if not text.strip()}
        xml = re.sub(_BLANK_INLINE_CELL, b"", xml)
        xml = re.sub(_SHARED_CELL, lambda cell: b"" if cell["index"] in blanks else cell[0], xml)
        area, _ = _extent(xml)
    if area > MOST_CELLS:
        raise InputError(f"{name}: a sheet spans more than the limit of {MOST_CELLS:,} cells")
    # The size that a sheet states for itself may be far too large, so calamine must not see it.
    return re.sub(rb"<(?:\w+:)?dimension [^<>]*/>", b"", xml, count=1)


def _extent(xml: bytes) -> tuple[int, int]:
    """The cells in the rectangle from A1 that covers every value, and how many have a value."""
    columns = set()
    last_row = 0
    filled_cells = 0
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell["column"])
        last_row = max(last_row, int(cell["row"]))
        filled_cells += 1
    last_column = max(map(_column_number, columns), default=0)
    return last_row * last_column, filled_cells


def _column_number(letters: bytes) -> int:
    """The number of a column from its letters: A is 1, and AA is 27."""
    number = 0
    for letter in letters[:8]:
        number = 26 * number + letter - ord("A") + 1
    return number
