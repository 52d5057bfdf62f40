"""The worked cases of `cases/input.csv`: small deliveries, each with its right result."""

import csv
import io

import pytest
from support import CASES, read_csv

CASE_FILES = {case["file"]: case["command"].split() for case in read_csv(CASES / "input.csv")}
NUMBERED = ["--faces", "2,3,4,5,6,7,8,9,10,11,12,13,14", "--suits", "0,1,2,3"]
SUMMARIES = [
    ("strict.xlsx", [], {"total_winnings": 6440}),
    ("empty_fill.xlsx", [], {"total_winnings": 6440}),
    ("card_a_cell", [], {"hands": 2}),
    ("failed_download", ["--exclude", "tue.csv"], {"total_winnings": 765}),
    ("upload_under_way", [], {"total_winnings": 765}),
    ("arrow_beside_csv", [], {"total_winnings": 2133}),
    ("spark/**/*.csv", [], {"total_winnings": 765}),
    ("only_a_bad_hand", ["--rejects", "/dev/null"], {"hands": 1, "rejected": 1}),
    ("json_keys", [], {"total_winnings": 2133}),
    ("stake_and_bid.csv", [], {"total_winnings": 765}),
    ("table_like_a_hand.csv", [], {"total_winnings": 765}),
    ("initials.csv", [], {"categories": {"one pair": 1, "royal flush": 1}}),
    ("seats_by_letter.csv", [], {"wins": [0, 1]}),
    ("joined_by_cat.csv", [], {"total_winnings": 2133, "rejected": 0}),
    ("quoted_break.csv", [], {"total_winnings": 56369}),
    ("suits_then_ranks.csv", [], {"categories": {"one pair": 1, "flush": 1}}),
    ("faces_as_numbers.csv", NUMBERED, {"categories": {"one pair": 1, "royal flush": 1}}),
    ("card_objects.jsonl", [], {"categories": {"flush": 1}}),
    ("codes.npy", [], {"categories": {"royal flush": 1}}),
]
STOPS = [
    ("sheet_missing.xlsx", ["corrupt"]),
    ("failed_download", ["tue.csv, line 1", "--exclude tue.csv"]),
    ("lent_guess", ["b.csv: the bid could be column 2 or column 3"]),
    ("unreadable_villain.csv", ["line 2", "14s is not a card"]),
    ("stray_byte.csv", ["line 3", "--encoding windows-1252"]),
    ("cyrillic.csv", ["line 2", "--encoding"]),
    ("faces_as_numbers.csv", ["--faces", "--suits"]),
]
COLUMNS = [
    ("line_break.xlsx", [], {"note": ["one\r\ntwo"]}),
    ("by_day/*/*.csv", [], {"day": ["2026-12-01", "2026-12-02"]}),
    ("two_producers", [], {"day": ["2026-12-01"] * 2, "winnings": ["765", "1368"]}),
    ("dash_for_no_board.csv", ["-o", "-"], {"board": ["", "Jd 8c 3h"]}),
    ("flop_without_bar.txt", ["-o", "-"], {"board": ["2s 7s 9d"], "hand_2": ["Qs Qd"]}),
    ("cyrillic.csv", ["--encoding", "windows-1251"], {"name": ["Иван"]}),
    ("german.txt", ["-o", "-"], {"hand": ["Qh Qs 9c 4d Ah"], "category": ["one pair"]}),
]


@pytest.fixture
def run(cli, monkeypatch):
    monkeypatch.chdir(CASES / "input")
    return lambda file, *more: cli(CASE_FILES[file][0], file, *CASE_FILES[file][1:], *more)


def test_every_case_is_tried():
    assert {case[0] for case in SUMMARIES + STOPS + COLUMNS} == set(CASE_FILES)


@pytest.mark.parametrize(("file", "flags", "expected"), SUMMARIES)
def test_summaries(run, file, flags, expected):
    found = run(file, *flags, "--json").json
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize(("file", "words"), STOPS)
def test_stops(run, file, words):
    outcome = run(file)
    assert outcome.status == 1
    assert all(word in outcome.err for word in words), outcome.err


@pytest.mark.parametrize(("file", "flags", "expected"), COLUMNS)
def test_columns(run, file, flags, expected):
    outcome = run(file, *flags)
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert {name: [row[name] for row in rows] for name in expected} == expected, outcome.err
    assert len(set(map(str.lower, rows[0]))) == len(rows[0])
