"""A workbook's XML, checked against the limits and mended where calamine would misread it."""

import io
import re
import zipfile
from typing import BinaryIO

import numpy as np

from cardrank.errors import InputError

MOST_UNPACKED_BYTES = 512 << 20
MOST_SHARED_TEXT = 256 << 20
MOST_CELLS = 20_000_000
_SPARSE_CELLS = 1_000_000
_CELL, _VALUE, _END = rb"<(?:\w+:)?c\b", rb"<(?:\w+:)?v>", rb"</(?:\w+:)?c>"
_FILLED = re.compile(_CELL + rb"""[^>]*?\sr=["']([A-Z]+)([0-9]{1,12})[^>]*(?<!/)>(?!</)""")
_SHARED = rb"""\st=["']s["'][^>]*>\s*""" + _VALUE
_FORMULA_CELL = re.compile(
    _CELL
    + rb"(?P<attributes>[^>]*)>\s*"
    + rb"<(?:\w+:)?f\b[^>]*?(?:/>|>(?P<formula>[^<]*)</(?:\w+:)?f>)\s*"
    + rb"(?P<stored><(?:\w+:)?v\b[^>]*?(?:/>|>(?P<value>[^<]*)</(?:\w+:)?v>))?\s*"
    + _END
)
_INLINE_BLANK = _CELL + rb"[^>]*><is><t[^>]*>\s*</t></is>" + _END


def mended(name: str, file: BinaryIO) -> tuple[BinaryIO, bool]:
    """The workbook, and whether it has formulas that were never computed. They become text."""
    with zipfile.ZipFile(file) as archive:
        if not any(part.startswith("xl/") for part in archive.namelist()):
            raise InputError(f"{name}: this is a zip archive, not an xlsx workbook: unpack it")
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            limit = f"{MOST_UNPACKED_BYTES >> 20} MiB"
            raise InputError(f"{name}: the workbook unpacks to more than the limit of {limit}")
        parts = {part: archive.read(part) for part in archive.namelist()}
    table = b"".join(
        xml for part, xml in parts.items() if part.lower().endswith("sharedstrings.xml")
    )
    strings = [
        re.sub(rb"<[^>]*>", b"", each) for each in re.split(rb"<(?:\w+:)?si\b[^>]*>", table)[1:]
    ]
    # A writer that cannot compute asks for it on loading, and may store 0 in the meantime.
    is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', parts.get("xl/workbook.xml", b""))
    uncomputed = 0

    def as_text_if_uncomputed(cell: re.Match[bytes]) -> bytes:
        nonlocal uncomputed
        if re.search(rb"""\st=["']str["']""", cell["attributes"]):
            is_computed = bool(cell["stored"])  # Empty text is a value like any other.
        else:
            is_computed = bool(cell["value"]) and not (is_stale and cell["value"] == b"0")
        if is_computed:
            return cell[0]
        uncomputed += 1
        place = b"".join(re.findall(rb"""\sr=["']\w+["']""", cell["attributes"]))
        return b'<c%b t="str"><v>=%b</v></c>' % (place, cell["formula"] or b"")

    with zipfile.ZipFile(copy := io.BytesIO(), "w") as patched:
        for part, xml in parts.items():
            if b"sheetData" in xml:
                if b"<f" in xml or b":f" in xml:
                    xml = _FORMULA_CELL.sub(as_text_if_uncomputed, xml)
                xml = _within_limits(name, xml.replace(b' t="e"', b' t="str"'), strings)  # As #REF!
            patched.writestr(part, xml)
    copy.seek(0)
    return copy, bool(uncomputed)


def _within_limits(name: str, xml: bytes, strings: list[bytes]) -> bytes:
    """calamine holds a sheet as a full rectangle, with a copy of a shared string in each cell."""
    used = np.array(
        [int(found[1]) for found in re.finditer(_SHARED + rb"([0-9]{1,9})<", xml)], np.intp
    )
    if np.array([*map(len, strings), 0]).take(used, mode="clip").sum() > MOST_SHARED_TEXT:
        raise InputError(
            f"{name}: a sheet holds more than the limit of {MOST_SHARED_TEXT >> 20} MiB of text"
        )
    area, filled = _area(xml)
    if area > max(_SPARSE_CELLS, 10 * filled):  # It may be only a stray space that lies far out.
        blanks = {b"%d" % at for at, text in enumerate(strings) if not text.strip()}
        shared = _CELL + rb"[^>]*" + _SHARED + rb"([0-9]+)</[^>]*>" + _END
        xml = re.sub(
            shared,
            lambda cell: b"" if cell[1] in blanks else cell[0],
            re.sub(_INLINE_BLANK, b"", xml),
        )
        area, _ = _area(xml)
    if area > MOST_CELLS:
        raise InputError(f"{name}: a sheet spans more than the limit of {MOST_CELLS:,} cells")
    return re.sub(rb"<(?:\w+:)?dimension [^>]*/>", b"", xml, count=1)


def _area(xml: bytes) -> tuple[int, int]:
    """From A1 to the last cell that has a value, and how many have one."""
    columns, rows, filled = set(), 0, 0
    for cell in _FILLED.finditer(xml):
        columns.add(cell[1])
        rows, filled = max(rows, int(cell[2])), filled + 1
    return rows * max(map(_column_number, columns), default=0), filled


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[:8])))
