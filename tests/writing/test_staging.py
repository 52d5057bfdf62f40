"""What an output may replace, and what it may not."""

import os

import pandas as pd
import pytest
from support import CASES, DEFAULTS, EXAMPLE_TEXT, FRAME, read_csv

import cardrank


class TestOutputs:
    @pytest.mark.parametrize("flag", ["-o", "--rejects"])
    @pytest.mark.parametrize("name", ["jan.csv", "jan.parquet"])
    def test_a_file_of_the_users_is_never_replaced(self, cli, write, flag, name):
        theirs = FRAME.to_csv().encode() if name.endswith("csv") else FRAME.to_parquet()
        path = write(theirs, name)
        outcome = cli("score", flag, path, write(EXAMPLE_TEXT))
        assert (outcome.status, name in outcome.err, path.read_bytes()) == (2, True, theirs)

    @pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
    @pytest.mark.parametrize(("flag", "other"), [("-o", "--rejects"), ("--rejects", "-o")])
    @pytest.mark.parametrize(
        "command",
        [
            ["score", CASES / "files" / "windows.txt"],
            ["showdown", CASES / "deals" / "long_form.csv", "--game", "holdem", "--by", "hand_id"],
            ["equity", DEFAULTS / "unknown_on_the_river.txt"],
        ],
        ids=lambda command: command[0],
    )
    def test_an_empty_file_or_an_earlier_output_is(self, cli, write, name, flag, other, command):
        path = write("", name)
        assert [cli(*command, each, path).status for each in (flag, flag, other)] == [0, 0, 2]

    def test_a_folder_of_the_users_parts_is_not(self, cli, write, tmp_path):
        (tmp_path / "out.parquet").mkdir()
        write(FRAME.to_parquet(), "out.parquet/part-0.parquet")
        assert cli("score", write(EXAMPLE_TEXT), "-o", tmp_path / "out.parquet").status == 2

    @pytest.mark.parametrize("errors", ["raise", "coerce"])
    def test_a_run_that_scores_nothing_keeps_the_last_result(self, cli, write, tmp_path, errors):
        result, rejects = tmp_path / "out.parquet", tmp_path / "bad.csv"
        flags = ["-o", result, "--rejects", rejects, "--errors", errors]
        assert cli("score", write(EXAMPLE_TEXT), *flags).status == 0
        outcome = cli("score", write("32X3K 765\nKK677\n"), *flags, "--plot", tmp_path / "a.png")
        assert (outcome.status, outcome.out, "X is not a card" in outcome.err) == (1, "", True)
        assert len(read_csv(rejects)) == 2
        assert len(pd.read_parquet(result)) == 5
        assert {path.name for path in tmp_path.iterdir()} == {"bad.csv", "hands.txt", "out.parquet"}

    def test_nothing_scored_is_an_error_in_python(self, write, tmp_path):
        with pytest.raises(cardrank.HandError, match="nothing was scored"):
            cardrank.score_file(write("32X3K 765\n"), rejects=tmp_path / "bad.csv")
        with pytest.raises(cardrank.HandError, match="nothing was scored"):
            cardrank.total_winnings([("32X3K", 765)], errors="coerce")


@pytest.mark.parametrize("name", ["out.parquet", "out.csv"])
@pytest.mark.parametrize("empty", ["", "hand,bid\n"])
def test_an_empty_delivery_keeps_the_last_result(cli, write, tmp_path, name, empty):
    output = tmp_path / name
    cli("score", write(EXAMPLE_TEXT), "-o", output)
    before = output.read_bytes()
    outcome = cli("score", write(empty), "-o", output)
    assert (outcome.status, "--force" in outcome.err, output.read_bytes()) == (1, True, before)
    assert cli("score", write(empty), "-o", output, "--force").status == 0
    assert cardrank.score_file(output).hands == 0
    assert cli("score", write(empty), "-o", output).status == 0


def test_force_replaces_any_file_but_an_input(cli, write, tmp_path):
    hands, theirs = write(EXAMPLE_TEXT, "a.csv"), write("mine", "_b.csv")
    assert cli("score", hands, "-o", theirs, "--force").status == 0
    assert len(read_csv(theirs)) == 5
    for flag in ("-o", "--rejects"):
        assert "is an input" in cli("score", tmp_path, flag, hands, "--force").err
    deal = ["deal", "--game", "camel", "--rows", 3, "-o", hands]
    assert (cli(*deal).status, hands.read_text()) == (2, EXAMPLE_TEXT)
    assert (cli(*deal, "--force").status, len(read_csv(hands))) == (0, 3)


@pytest.mark.parametrize(
    ("given", "flags", "status"),
    [
        ("in", "--rejects in/bad.csv --plot in/a.png", 0),
        ("in", "--rejects in/new/bad.parquet", 0),
        ("in/*", "--rejects in/bad.csv", 0),
        ("in", "-o in/_out/r.parquet", 0),
        ("in", "-o in/out/r.parquet --exclude out", 0),
        ("in/*.txt", "-o in/r.parquet", 0),
        ("in", "-o in/out/r.parquet", 2),
        ("in", "-o in/out/r.parquet --force", 2),
        ("in/*", "-o in/r.csv", 2),
        ("in/**/*.*", "-o link/a/b/r.csv", 2),
    ],
)
def test_the_second_night_goes_as_the_first(cli, tmp_path, monkeypatch, given, flags, status):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    (tmp_path / "link").symlink_to("in")
    (tmp_path / "in" / "a.txt").write_text(EXAMPLE_TEXT + "bad\n" * ("--rejects" in flags))
    assert [cli("score", given, *flags.split()).status for _ in range(2)] == [status] * 2


@pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid(), reason="only root may give files away"
)
def test_a_replaced_result_keeps_its_owner_and_group(write, tmp_path):
    output = write("", "out.parquet")
    os.chown(output, 1234, 5678)
    cardrank.score_file(write(EXAMPLE_TEXT), output=output)
    assert (output.stat().st_uid, output.stat().st_gid) == (1234, 5678)


@pytest.mark.parametrize("flag", ["", "-o", "--rejects", "--plot"])
def test_a_url_is_never_a_local_path(cli, write, tmp_path, monkeypatch, flag):
    monkeypatch.chdir(tmp_path)
    url = "nowhere://hands/a.png" if flag == "--plot" else "nowhere://hands/a.csv"
    assert cli("score", write(EXAMPLE_TEXT), *flag.split(), url).status == 2
    assert [path.name for path in tmp_path.iterdir()] == ["hands.txt"]
