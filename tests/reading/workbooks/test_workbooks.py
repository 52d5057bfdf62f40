"""Workbooks as people and programs save them, and the limits on their size."""

import datetime
import io
import re
import warnings
import zipfile

import openpyxl
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from support import (
    EXAMPLE,
    EXAMPLE_TEXT,
    workbook,
)

import cardrank


def test_a_workbook_as_people_make_it(write, tmp_path):
    day = datetime.date(2026, 1, 2)
    table = [[None, "Friday"], [], [None, "Hand", "Bid", "Id", "Day", "Seat"]]
    table += [[None, 23456, 10, "007", day, 1], [], [None, 22222, "5", "x", None, 2]]
    path = write(workbook(notes=[["Read me"]], game=table), "game.xlsx")
    summary = cardrank.score_file(path, output=tmp_path / "out.parquet")
    assert summary.total_winnings == 20
    assert [note.split(": ")[-1] for note in summary.notes] == [
        '"Friday"',
        'read the sheet "game", and not "notes" (sheet=\'notes\' would)',
    ]
    found = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert list(found.items())[7:] == [("Id", ["007", "x"]), ("Day", [day, None]), ("Seat", [1, 2])]
    with pytest.raises(cardrank.HandError, match="line 7"):
        cardrank.score_file(write(workbook(game=[*table, [None, "2345", 1]]), "game.xlsx"))


def test_error_cells_and_uncomputed_formulas_are_not_blanks(write):
    rows = [["hand", "bid", "note"], ["23456", 1, "#N/A"], ["#REF!", "#REF!"], ["=A2", "=B2"]]
    with pytest.warns(UserWarning, match="formulas that were never computed"):
        frame = cardrank.read_hands(write(workbook(game=rows)), errors="coerce")
    assert frame["error"].notna().tolist() == [False, True, True]
    assert frame["note"][0] == "#N/A"


def test_the_longer_rows_of_a_sheet_keep_their_cards(write):
    flop = ["Ah", "Kh", "Qh", "Jh", "2c"]
    path = write(workbook(game=[flop] * 99 + [[*flop, "3d", "Th"]]))
    assert cardrank.score_file(path, "holdem").categories == {"high card": 99, "royal flush": 1}


@pytest.mark.parametrize(
    "rows", [EXAMPLE, [[None, *row] for row in EXAMPLE], [[x] for x in EXAMPLE_TEXT.split("\n")]]
)
def test_a_workbook_without_a_header(rows, write):
    assert cardrank.score_file(write(workbook(game=rows))).total_winnings == 6440


def test_a_workbook_that_unpacks_past_the_limit(cli, tmp_path):
    with (
        zipfile.ZipFile(
            tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as part,
    ):
        part.writelines([b" " * (1 << 20)] * 513)
    assert "unpacks to more than the limit of 512 MiB" in cli("score", tmp_path / "bomb.xlsx").err


def written(fill):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        fill(book, book.add_worksheet())
    return file.getvalue()


def test_a_formula_counts_only_if_it_was_computed(write):
    def fill(book, sheet):
        for row, values in enumerate([["hand", "bid"], ["23456"], ["32T3K"]]):
            sheet.write_row(row, 0, values)
        sheet.write_formula("B2", "=3+4", value=7)
        sheet.write_formula("B3", "=B2*2", book.add_format({"bold": True}))

    with pytest.warns(UserWarning, match="never computed"):
        frame = cardrank.read_hands(write(written(fill)), errors="coerce")
    assert frame["bid"][0] == 7
    assert "not =B2*2" in frame["error"][1]


@pytest.mark.parametrize("value", [" ", None])
@pytest.mark.parametrize("corner", ["S1048576", "XFD1048576"])
def test_a_stray_blank_far_out_in_a_sheet(value, corner, write):
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=EXAMPLE)))
    book.active[corner] = value
    book.active[corner].font = openpyxl.styles.Font(bold=True)
    book.save(file := io.BytesIO())
    assert cardrank.score_file(write(file.getvalue())).total_winnings == 6440


def test_a_shared_string_counts_each_time_that_it_is_used(write):
    data = written(lambda _, sheet: sheet.write_column(0, 0, ["x" * 32_000] * 9000))
    with pytest.raises(OSError, match="limit of 256 MiB of text"):
        cardrank.score_file(write(data))


def test_a_named_sheet(write):
    path = write(workbook(first=EXAMPLE[:1], Later=EXAMPLE))
    assert cardrank.score_file(path, sheet="later").total_winnings == 6440
    with pytest.raises(OSError, match="The sheets are: first, Later"):
        cardrank.score_file(path, sheet="third")


MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


@pytest.mark.parametrize(
    ("cell", "river"),
    [
        ('<c r="C2" t="str"><f>D1</f></c>', "=D1"),
        ("<c r='C2' t='str'>\n <f>D1</f>\n</c>", "=D1"),
        (f'<x:c xmlns:x="{MAIN}" r="C2"><x:f>D1</x:f></x:c>', "=D1"),
        (f'<x:c xmlns:x="{MAIN}" r="C2" t="str"><x:f>D1</x:f><x:v>3c</x:v></x:c>', "3c"),
        ('<c r="C2" t="str"><f>D1</f><v></v></c>', ""),
    ],
)
def test_formula_cells_as_other_writers_store_them(cell, river, write):
    book = zipfile.ZipFile(
        io.BytesIO(workbook(a=[["hand", "board", "river"], ["AhKh", "2s7s9dTc", 0]]))
    )
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as patched:
        for name in book.namelist():
            patched.writestr(name, re.sub('<c r="C2".*?</c>', cell, book.read(name).decode()))
    with warnings.catch_warnings(action="ignore"):
        found = cardrank.read_hands(
            write(copy.getvalue()), "holdem", board="board,river", errors="coerce"
        )
    if river.startswith("="):
        assert river in found["error"][0]
    else:
        assert found["board"][0] == f"2s 7s 9d Tc {river}".strip()


def test_several_sheets_are_one_input(write):
    path = write(
        workbook(
            jan=EXAMPLE[:2],
            notes=[["x"]],
            feb=[["bid", "hand"], *(row[::-1] for row in EXAMPLE[2:])],
        )
    )
    summary = cardrank.score_file(path, sheet=["jan", "FEB"])
    assert summary.total_winnings == 6440
    assert [(each["file"], each["rows"]) for each in summary.files] == [
        (f"{path}#jan", 2),
        (f"{path}#FEB", 3),
    ]
    with pytest.raises(cardrank.UsageError, match="twice"):
        cardrank.score_file(path, sheet=["jan", "Jan"])
