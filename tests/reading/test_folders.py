"""A folder is read whole, or not at all. So are zip files and patterns."""

import gzip
import io
import os
import zipfile

import pandas as pd
import pytest
from support import CASES, EXAMPLE, EXAMPLE_TEXT, FRAME, workbook

import cardrank
from cardrank.reading.strays import has_cards

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture(params=["folder", "zip"])
def folder(request, tmp_path):
    def make(files):
        path = tmp_path / "days"
        if request.param == "zip":
            path.write_bytes(zipped(files))
            return path
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


def test_the_case_of_a_mixed_folder(cli):
    found = cli("score", CASES / "defaults" / "mixed_folder", "--json").json
    assert (found["total_winnings"], found["hands"]) == (6440, 5)
    assert "README.md" in found["notes"][0]


def test_every_format_is_read_in_name_order(folder):
    path = folder(
        {
            "10.json": FRAME[4:].to_json(orient="records"),
            "3/a.txt.gz": gzip.compress(b"KK677 28\n"),
            "4.xlsx": workbook(a=[EXAMPLE[3]]),
            "2.csv": FRAME[1:2].to_csv(index=False).encode("utf-16"),
            "1.parquet": FRAME[:1].to_parquet(),
            "5.txt": "",
        }
    )
    pd.testing.assert_frame_equal(cardrank.read_hands(path), FRAME, check_dtype=False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README.md", "Each line is a hand and a bid:\n32T3K 765\n"),
        ("notes.txt", "That data has a dash of cats and hats.\nCall 555 0100 at 9:30."),
        ("graph.png", PICTURE),
        ("film.mp4", b"\0\0\0\x20ftypisom" + bytes(range(256))),
        ("report.pdf", b"%PDF-1.7"),
        ("letter.docx", zipped({"[Content_Types].xml": "", "word/document.xml": ""})),
        ("budget.xlsx", workbook(a=[["item", "cost"], ["chips", 20]])),
        ("names.parquet", pd.DataFrame({"name": ["Ann"], "age": [31]}).to_parquet()),
        ("bad.csv", '"file","line","text","reason"\n"a.txt",1,"32T3K","no bid"\n'),
        ("_old.txt", EXAMPLE_TEXT),
        (".trash/old.txt", EXAMPLE_TEXT),
    ],
    ids=lambda value: value if len(value) < 16 else "",
)
def test_a_stray_is_passed_over_with_a_note(folder, name, content):
    summary = cardrank.score_file(folder({"hands.txt": EXAMPLE_TEXT, name: content}))
    assert summary.total_winnings == 6440
    assert name.split("/")[0] in summary.notes[0]


def test_a_marker_needs_no_note(folder):
    markers = ["_SUCCESS", ".DS_Store", ".a.crc", "__MACOSX/._hands.txt", "~$book.xlsx"]
    assert not cardrank.score_file(folder(dict.fromkeys(markers, "x") | {"a": EXAMPLE_TEXT})).notes


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.txt", "32X3K 765\n"),
        ("b.txt", "Ah Kd Qs Jc 9h\n"),
        ("b.csv", "hand,bid\nnone,1\n"),
        ("b.txt", bytes(500)),
        ("b.parquet", FRAME.to_parquet()[:-9]),
        ("b.gz", gzip.compress(EXAMPLE_TEXT.encode())[:-9]),
        ("b.xls", b"\xd0\xcf\x11\xe0"),
        ("b.ods", zipped({"mimetype": "", "content.xml": ""})),
        ("b.txt", "Spiel #123456\nPlatz 1: Ann (1500)\nPlatz 2: Bob (1500)\n"),
    ],
    ids=lambda value: value if len(value) < 16 else "",
)
def test_a_file_that_may_hold_cards_and_cannot_be_read_stops_the_job(cli, folder, name, content):
    outcome = cli("score", folder({"a.txt": EXAMPLE_TEXT, name: content}))
    assert (outcome.status, name in outcome.err) == (1, True)


@pytest.mark.parametrize(
    "text",
    ["23456 7", "t55j5,3", "3,2,T,3,K,765", "ah kd", "HA C10", "A♥ 10♣", "x,Ace of Hearts",
     "QQ+,AKs", "1,10,1,11,1,13,1,12,1,1,9", '{"mine": "AhKd"}', "Ann AhKd\nBob QsQc\nend"],
)  # fmt: skip
def test_every_spelling_is_like_cards(text):
    assert has_cards(text)


@pytest.mark.parametrize("name", ["out.parquet", "out.csv"])
def test_results_beside_other_input_stop_the_job(cli, folder, write, tmp_path, name):
    cardrank.score_file(write(EXAMPLE_TEXT), output=tmp_path / name)
    outcome = cli("score", folder({"a.txt": EXAMPLE_TEXT, name: (tmp_path / name).read_bytes()}))
    assert (outcome.status, "both results" in outcome.err) == (1, True)


def test_a_folder_of_only_strays_stops_the_job(cli, folder):
    assert "no file in it holds cards" in cli("score", folder({"a.png": PICTURE})).err


def test_one_file_reached_twice_is_a_usage_error(cli, write, tmp_path):
    path = write(EXAMPLE_TEXT)
    (tmp_path / "_link").symlink_to(path)
    os.link(path, tmp_path / "_hard")
    for again in (path, tmp_path, tmp_path / "_link", tmp_path / "_hard", tmp_path / "*.txt"):
        outcome = cli("score", path, again)
        assert (outcome.status, f"{path} is in the input twice" in outcome.err) == (2, True)
    with path.open() as file, pytest.raises(cardrank.UsageError, match="twice"):
        cardrank.score_file([path, file])


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_damaged_member_is_named(cli, write, method):
    data = bytearray(zipped({"a.txt": EXAMPLE_TEXT, "b.txt": EXAMPLE_TEXT * 5000}, method))
    data[data.index(b"PK\x01\x02") - 20] ^= 1
    outcome = cli("score", write(bytes(data), "days.zip"), "--errors", "coerce")
    assert (outcome.status, "days.zip/b.txt: the zip data" in outcome.err) == (1, True)


def test_a_zip_file_that_is_cut_or_nested(cli, write):
    whole = zipped({"a.txt": EXAMPLE_TEXT})
    assert "truncated" in cli("score", write(whole[:-30], "days.zip")).err
    assert "days.zip/in.zip" in cli("score", write(zipped({"in.zip": whole}), "days.zip")).err


def test_patterns(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["a/2.txt", "a/10.txt", "a/x/1.txt", "b.txt", "c[1].txt"]
    (tmp_path / "a" / "x").mkdir(parents=True)
    for name, (hand, bid) in zip(names, EXAMPLE, strict=True):
        (tmp_path / name).write_text(f"{hand} {bid}")

    def files(pattern):
        return [each["file"] for each in cardrank.score_file(pattern).files]

    assert files("**/*.txt") == files("**/*") == files("*") == names
    assert files("a/*.txt") == names[:2]
    assert files("c[1].txt") == names[4:]
    assert cli("score", "*.csv") == (1, "", "cardrank: *.csv: no file matches this pattern\n")


@pytest.mark.parametrize(
    "content",
    [
        EXAMPLE_TEXT,
        EXAMPLE_TEXT.encode("utf-16"),
        gzip.compress(EXAMPLE_TEXT.encode()),
        FRAME.to_parquet(),
        workbook(a=EXAMPLE),
        zipped({"a.txt": EXAMPLE_TEXT}),
    ],
    ids=["text", "utf-16", "gzip", "parquet", "xlsx", "zip"],
)
def test_open_files(content, write):
    is_text = isinstance(content, str)
    in_memory = [(io.StringIO if is_text else io.BytesIO)(content) for _ in range(2)]
    with write(content).open("r" if is_text else "rb") as file:
        assert cardrank.total_winnings(cardrank.read_hands(file)) == 6440
        assert not file.closed
    assert cardrank.score_file(iter(in_memory)).hands == 10


@pytest.mark.parametrize("text", ["hero,villain\nAA,KK\n", "AA | KK\n", "p1;p2\nAK;TT\n"])
def test_a_file_of_plain_ranges_is_no_stray(text):
    assert has_cards(text)


def test_a_readme_of_only_hands_is_read(folder):
    given = folder({"a.txt": b"32T3K 765\n", "README.txt": b"KK677 28\nAAAAA 1\n"})
    assert cardrank.score_file(given).hands == 3


def test_hands_in_markup_stop_the_job(folder):
    given = folder({"a.txt": b"32T3K 765\n", "b.xml": b"<a>\n<b>\n<hand>KK677</hand>\n</b>\n</a>"})
    with pytest.raises(cardrank.HandError, match=r"b\.xml"):
        cardrank.score_file(given)


def test_a_pattern_may_not_take_in_a_result_with_its_input(write, tmp_path):
    cardrank.score_file(write("32T3K 765\n"), output=tmp_path / "ranked.parquet")
    with pytest.raises(OSError, match="might count twice"):
        cardrank.score_file(str(tmp_path / "*"))
    with (tmp_path / "ranked.parquet").open() as text, pytest.raises(ValueError, match='"rb"'):
        cardrank.score_file(text)
