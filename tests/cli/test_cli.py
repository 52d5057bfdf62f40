"""The command line, as a person sees it."""

import io
import json
import os
import subprocess
import sys
import time
from collections import Counter

import pytest
from support import (
    EXAMPLE_TEXT,
)

import cardrank

EULER = (
    "5H 5C 6S 7S KD 2C 3S 8S 8D TD\n5D 8C 9S JS AC 2C 5C 7D 8S QH\n2C 3C 4C 5C 7D 2D 3D 4D 5D 7C\n"
)


def test_the_json_objects(cli, write):
    def ending(rows):
        files = [{"file": str(write("")), "rows": rows, "rejected": 0}]
        return f', "notes": [], "files": {json.dumps(files)}}}\n'

    endings = ending(5), ending(3)
    assert cli("score", write(EXAMPLE_TEXT), "--json").out == (
        '{"game": "camel", "hands": 5, "rejected": 0, "total_winnings": 6440, '
        '"categories": {"one pair": 1, "two pair": 2, "three of a kind": 2}' + endings[0]
    )
    assert cli("showdown", write(EULER), "--json").out == (
        '{"game": "poker", "deals": 3, "rejected": 0, "wins": [1, 1], "ties": 1, '
        '"pot_shares": [1.5, 1.5]' + endings[1]
    )
    assert (
        cli("score", write("Ah Kh Qh Jh Th"), "--game", "poker", "--json").json["total_winnings"]
        is None
    )


@pytest.mark.parametrize("columns", [30, 45, 200])
def test_the_summary_leads_with_the_answer_and_fits(columns, cli, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    out = cli("score", write(EXAMPLE_TEXT)).out
    assert out.startswith("Total winnings: 6440\n")
    assert max(map(len, out.splitlines())) <= columns
    assert ("█" in out) == (columns > 30)
    assert "\x1b" not in out


def test_colour_on_a_terminal(cli, write, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[" in cli("showdown", write(EULER)).out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in cli("showdown", write(EULER)).out


def test_the_summary_accounts_for_rejected_rows(cli, write, tmp_path):
    outcome = cli("score", write(EXAMPLE_TEXT + "x\ny\n"), "--rejects", tmp_path / "bad.csv")
    assert "5 camel hands scored + 2 rejected = 7 read" in outcome.out


def test_several_bad_rows_are_shown_without_control_characters(cli, write):
    outcome = cli("score", write(EXAMPLE_TEXT * 9 + "\x1b[31m\x9b 5\n" * 25))
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.count(r'"\x1b[31m\x9b 5"') == 10
    assert "15 more" in outcome.err
    assert outcome.err.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("text", "command", "hint"),
    [
        (EULER, ["score"], "showdown {} --game poker"),
        (EULER, ["score", "--game", "poker"], "showdown {} --game poker"),
        (EXAMPLE_TEXT, ["showdown"], "score {} --game camel"),
        ("cards\nAh Kh Qh Jh Th\n", ["score"], "score {} --game poker"),
        ("AhKd QsQc | 5d6h2h3hJs\n", ["showdown"], "showdown {} --game holdem"),
        ("AhKd | 5d6h2h\n", ["showdown", "--game", "holdem"], "score {} --game holdem"),
    ],
)
def test_another_games_file_gets_the_right_command(text, command, hint, cli, write):
    path = write(text)
    assert cli(*command, path).err.endswith(f"This would read it: cardrank {hint.format(path)}\n")


def test_a_pipe_gets_the_hint_too_but_a_typo_gets_none(cli, write, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(EULER.encode())))
    assert "cardrank showdown - --game poker" in cli("score", "-").err
    assert "would read" not in cli("showdown", write(EULER + "2C 3C\n")).err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score {} --game holdm", "Did you mean holdem?"),
        ("score {} -o out.xlsx", ".parquet or .csv"),
        ("score {} --plot out.gif", ".png or .svg"),
        ("score {} --threads 0", "1 or more"),
        ("score {} --memory lots", "256MB"),
        ("score - -", "at most once"),
        ("score /dev/null --scheduler local", "not pipes"),
        ("showdown {} --seat-size 4", "5 to 7"),
        ("deal --game poker --rows -1", "whole number"),
        ("deal --game poker --rows 1 --seats 11", "1 to 10"),
        ("deal --game stud-hi-lo --rows 1 --seats 8", "56 cards"),
    ],
)
def test_wrong_usage(command, message, cli, write):
    outcome = cli(*command.format(write(EXAMPLE_TEXT)).split())
    assert outcome.status == 2
    assert message in outcome.err


def test_games_lists_them_all(cli):
    lines = cli("games").out.splitlines()
    assert [line.split()[0] for line in lines if line[0] != " "] == list(cardrank.GAMES)


def test_deal_is_seeded_and_even(cli):
    def deal(rows, seed):
        return cli("deal", "--game", "holdem", "--rows", rows, "--seed", seed).out.splitlines()

    lines = deal(52_000, 1)
    assert len(set(lines)) == 52_000
    assert deal(10, 1) == lines[:10] != deal(10, 2)
    assert deal(0, 1) == []
    for position in (0, 1, 7):
        counts = Counter(line.split()[position] for line in lines)
        assert len(counts) == 52
        assert 850 < min(counts.values()) < max(counts.values()) < 1150


def test_head_ends_quietly():
    command = [sys.executable, "-m", "cardrank", "deal", "--game", "camel", "--rows", "999999999"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


@pytest.mark.parametrize(
    ("text", "flags", "unwanted"),
    [
        (EXAMPLE_TEXT, [], "pyarrow pandas tqdm matplotlib distributed"),
        (
            EXAMPLE_TEXT,
            [],
            "cardrank.reading.tables.parser cardrank.engine.grouping cardrank.notation.ranges",
        ),
        ("id,hand,bid\n1,23456,1\n", ["-o", "out.parquet"], "pandas"),
        ("id,hand,bid\n1,23456,1\n", ["-o", "out.csv", "--rejects", "bad.csv"], "pandas"),
    ],
)
def test_file_jobs_import_only_what_they_use(text, flags, unwanted, write, tmp_path):
    program = "import sys; from cardrank.cli import main; assert not main(); print(*sys.modules)"
    command = [sys.executable, "-c", program, "score", write(text), *flags]
    modules = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    assert "numpy" in modules
    assert not set(unwanted.split()) & set(modules)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("pause", [0, 1.5])
def test_progress_shows_on_a_terminal_once_a_job_is_slow(pause):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [sys.executable, "-m", "cardrank", "score", "-", "--threads", "1"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=terminal
    ) as process:
        process.stdin.write(EXAMPLE_TEXT.encode() * (5000 if pause else 1))
        time.sleep(pause)
    os.write(terminal, b"end")
    assert (b"rows" in os.read(screen, 9999)) == bool(pause)
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(("command", "text"), [("score", EXAMPLE_TEXT), ("showdown", EULER)])
def test_plots(command, text, cli, write, tmp_path):
    for content, name in ((text, "full.svg"), (text, "full.PNG"), ("", "empty.svg")):
        assert cli(command, write(content), "--plot", tmp_path / name).status == 0
    assert (tmp_path / "full.PNG").read_bytes().startswith(b"\x89PNG")
    assert "one pair" in (tmp_path / "full.svg").read_text()
    assert ("seat 2" in (tmp_path / "full.svg").read_text()) == (command == "showdown")


@pytest.mark.parametrize(
    ("flags", "module", "extra"),
    [
        (["--plot", "plot.png"], "matplotlib", "plot"),
        (["--scheduler", "local"], "distributed", "dask"),
    ],
)
def test_a_missing_extra_is_named(flags, module, extra, write):
    program = f"import sys; sys.modules[{module!r}] = None; from cardrank.cli import run; run()"
    command = [sys.executable, "-c", program, "score", write(EXAMPLE_TEXT), *flags]
    assert (
        f"needs the extra cardrank[{extra}]"
        in subprocess.run(command, capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize("flags", [[], ["--by", "day"]])
def test_json_has_the_notes_and_each_files_rows(cli, write, tmp_path, flags):
    paths = [
        write("March\nhand,bid,day\n32T3K,765,1\nT55JX,684,1\n", "a.csv"),
        write("", "b.csv"),
        write("hand,bid,day\nKK677,28,1\n", "c.csv"),
    ]
    found = json.loads(cli("score", *paths, *flags, "--errors", "coerce", "--json").out)
    assert found["notes"] == [f'{paths[0]}, line 1: skipped as a title: "March"']
    assert found["files"] == [
        {"file": str(path), "rows": rows, "rejected": rejected}
        for path, rows, rejected in zip(paths, [2, 0, 1], [1, 0, 0], strict=True)
    ]


def test_a_bare_command_prints_the_help(cli):
    assert cli() == cli("--help")
