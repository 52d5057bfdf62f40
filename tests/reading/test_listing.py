"""A folder is read whole, or not at all. So are zip files and patterns."""

import gzip
import io
import os
import zipfile

import pandas as pd
import pytest
from support import CASES, EXAMPLE, EXAMPLE_TEXT, FRAME, workbook

import cardrank

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture(params=["folder", "zip", "pattern"])
def folder(request, tmp_path):
    def make(files):
        path = tmp_path / "days"
        if request.param == "zip":
            path.write_bytes(zipped(files))
            return path
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path / "**" / "*" if request.param == "pattern" else path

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
        ("LICENSE", "Permission is granted"),
        ("solve.py", "HANDS = ['32T3K 765']"),
        ("tue.csv.crdownload", EXAMPLE_TEXT),
        ("graph.png", PICTURE),
        ("film.mp4", b"\0\0\0\x20ftypisom" + bytes(range(256))),
        ("report.pdf", b"%PDF-1.7"),
        ("letter.docx", zipped({"[Content_Types].xml": "", "word/document.xml": ""})),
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
        ("notes.txt", "That data has a dash of cats and hats.\nCall 555 0100 at 9:30."),
        ("b.json", '{"error": "Bad gateway"}'),
        ("budget.xlsx", workbook(a=[["item", "cost"], ["chips", 20]])),
        ("names.parquet", pd.DataFrame({"name": ["Ann"], "age": [31]}).to_parquet()),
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
def test_any_other_file_is_read_or_stops_the_job(cli, folder, name, content):
    path = folder({"a.txt": EXAMPLE_TEXT, name: content})
    outcome = cli("score", path)
    assert (outcome.status, f"--exclude {name} " in outcome.err) == (1, True)
    assert cli("score", path, "--exclude", name, "--json").json["total_winnings"] == 6440


@pytest.mark.parametrize("name", ["out.parquet", "out.csv"])
def test_results_beside_other_input_stop_the_job(cli, folder, write, tmp_path, name):
    cardrank.score_file(write(EXAMPLE_TEXT), output=tmp_path / name)
    outcome = cli("score", folder({"a.txt": EXAMPLE_TEXT, name: (tmp_path / name).read_bytes()}))
    assert (outcome.status, "both results" in outcome.err) == (1, True)


def test_a_folder_of_only_strays_stops_the_job(cli, folder):
    assert "it holds no file to read" in cli("score", folder({"a.png": PICTURE})).err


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


@pytest.mark.parametrize(
    ("pattern", "left"), [("old", 2), ("old/*", 2), ("*.csv", 1), ("days/b.csv", 2), ("ld", 3)]
)
def test_excluding_by_name_or_by_path(folder, pattern, left):
    path = folder(dict.fromkeys(["a.txt", "b.csv", "old/c.csv"], "32T3K 765\n"))
    assert cardrank.score_file(path, exclude=[pattern, "other"]).hands == left


def test_what_is_named_outright_is_read(write, tmp_path):
    (tmp_path / "_new").mkdir()
    path = write(EXAMPLE_TEXT, "_new/_a.part")
    for name in (path, "_new/_*", "_n*/_a.part"):
        assert cardrank.score_file(tmp_path / name).total_winnings == 6440


@pytest.mark.parametrize("mark", ["_delta_log/0.json", ".hoodie/a", "metadata/v1.metadata.json"])
def test_a_table_with_a_log_is_refused_however_it_is_reached(cli, folder, mark):
    path = folder({f"t/{mark}": "{}", "t/day=1/a.parquet": FRAME.to_parquet()})
    root = str(path).partition("/**")[0]
    inner = [f"{root}/t/day=1", f"{root}/t/*/*.parquet"] if os.path.isdir(root) else []  # noqa: PTH112
    for name in (path, *inner):
        assert "also holds deleted rows" in cli("score", name).err


def test_a_backslash_parts_the_folders_of_a_zip_file(write):
    members = {"day=1\\a.txt": EXAMPLE_TEXT, "day=1\\_temporary\\a.txt": EXAMPLE_TEXT}
    with pytest.warns(UserWarning, match="_temporary"):
        assert cardrank.read_hands(write(zipped(members)))["day"].tolist() == ["1"] * 5


def test_a_column_of_the_files_own_wins_over_its_folder(folder):
    path = folder({"day=1/a.csv": "hand,bid,Day\n32T3K,1,own\n", "day=2/b.txt": "T55J5 2"})
    assert cardrank.read_hands(path)["Day"].tolist() == ["own", "2"]


def test_a_folder_may_give_a_role(folder):
    path = folder({f"board={board}/a.csv": "hand,id\nAhKh,1\n" for board in ("QhJhTh", "2c3d9s")})
    assert cardrank.score_file(path, "holdem").categories == {"high card": 1, "royal flush": 1}
