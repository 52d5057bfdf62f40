"""The games of other sizes, in each command and format; `census`; and what `compare` takes."""

import json

import numpy as np
import pandas as pd
import pytest

import cardrank

GAMES = [["three-card"], ["badugi"], ["razz"], ["poker", "--decks", "4"], ["nine.toml"]]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "nine.toml").write_text("hand_sizes = [9]")


@pytest.mark.parametrize("game", GAMES, ids=" ".join)
@pytest.mark.parametrize("suffix", ["txt", "csv", "parquet"])
def test_dealt_rows_are_scored_and_their_result_read_again(cli, game, suffix):
    for command, seats in [("score", 1), ("showdown", 4), ("equity", 2), ("odds", 1)]:
        name = f"{command}.{suffix}"
        assert cli("deal", "--game", *game, "--rows", 200, "--seats", seats, "-o", name).status == 0
        words = ["--describe", "--best-five"] * (command != "odds")
        result = f"{command}-result.parquet"
        first = json.loads(cli(command, name, "--game", *game, *words, "-o", result, "--json").out)
        again = json.loads(cli(command, result, "--json").out)
        assert first["files"][0]["rows"] == 200
        assert first | {"files": []} == again | {"files": []}


@pytest.mark.parametrize("game", ["three-card", "badugi", "stud"])
def test_other_layouts(cli, tmp_path, game):
    hands = cardrank.deal(100, game, seed=1)["hand"]
    bids = np.arange(100) + 1
    total = cardrank.total_winnings({"hand": hands, "bid": bids}, game)
    cards = hands.str.split(expand=True).add_prefix("card")
    apart = {
        f"{part}_{at}": cards[name].str[place]
        for at, name in enumerate(cards, 1)
        for place, part in enumerate(["rank", "suit"])
    }
    lines = [f"{hand} {bid}" for hand, bid in zip(hands, bids, strict=True)]
    texts = {
        "lines.txt": "\n".join(lines),
        "joined.txt": "\n".join(line.replace(" ", "", len(cards.T) - 1).lower() for line in lines),
        "cards.csv": cards.assign(bid=bids).to_csv(index=False),
        "bare.csv": cards.assign(bid=bids).to_csv(index=False, header=False, sep=";"),
        "apart.csv": pd.DataFrame(apart).assign(bid=bids).to_csv(index=False),
        "lists.jsonl": pd.DataFrame({"hand": hands.str.split(), "bid": bids}).to_json(
            orient="records", lines=True
        ),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
        assert (
            json.loads(cli("score", name, "--game", game, "--json").out)["total_winnings"] == total
        )
    assert cardrank.total_winnings(lines, game) == total
    np.save("codes.npy", cardrank.encode(hands, game))
    from_codes = cardrank.read_hands("codes.npy", game, notation="ids")
    assert from_codes["hand"].tolist() == hands.tolist()


def test_census(cli, tmp_path):
    lines = cli("census", "--game", "three-card", "--plot", "census.png").out.splitlines()
    assert lines[0] == "three-card; 3 cards; all 22,100 hands"
    assert lines[3].split() == ["high", "card", "16,440", "74.39%", "1.3"]
    assert (tmp_path / "census.png").read_bytes().startswith(b"\x89PNG")
    found = json.loads(cli("census", "--game", "badugi", "--json").out)
    assert found["categories"]["badugi"] == {"hands": 17160, "chance": 17160 / 270725}
    refused = cli("census", "--game", "omaha", "--seat-size", 6, "--plot", "no.png")
    assert refused.status == 2 and "--samples" in refused.err
    assert not (tmp_path / "no.png").exists()


def test_expected(cli, tmp_path):
    cli("deal", "--game", "camel", "--rows", 5000, "--seed", 1, "-o", "hands.txt")
    assert "This fits a fair deal." in cli("score", "hands.txt", "--expected").out
    with (tmp_path / "hands.txt").open("a") as file:
        file.write("AAAAA 1\n" * 20)
    out = cli("score", "hands.txt", "--expected", "--plot", "fair.svg").out
    assert "Not a fair deal: too many of five of a kind." in out
    assert "a fair deal" in (tmp_path / "fair.svg").read_text()
    (tmp_path / "empty.txt").write_text("")
    assert cli("score", "empty.txt", "--expected", "--plot", "none.svg").status == 0


@pytest.mark.parametrize(
    "words",
    [
        "AhKh vs QsQd --board 2s 7s 9d",
        "Ah Kh VS. Qs Qd --board 2s7s 9d",
        "--board 2s7s9d AhKh QsQd",
        "--board 2s 7s 9d AhKh v QsQd",
    ],
)
def test_ways_to_type_a_spot(cli, words):
    assert cli("compare", *words.split()) == cli("compare", "AhKh", "QsQd", "--board", "2s7s9d")


def test_dead_cards_before_or_after_the_hands(cli):
    expected = cli("compare", "AhKh", "QsQd", "--dead", "2c3c")
    assert "dead 2c 3c" in expected.out
    assert cli("compare", "AhKh vs QsQd", "--dead", "2c", "3c") == expected
    assert cli("compare", "--dead", "2c3c", "AhKh", "QsQd") == expected


@pytest.mark.parametrize(
    "words",
    [
        "AhKh QsQd 2s7s9d",
        "AhKh QsQd 2s 7s 9d",
        "2s7s9d3c4d AhKh QQ+",
        "AhKh vs QsQd 2s7s9d3c",
        "AhKh 2s7s9d",
        "AhKhQdJd 2c3c4c5c 9s9dTs --game omaha",
    ],
)
def test_a_stray_board(cli, words):
    found = cli("compare", *words.split())
    assert found.status == 2 and "looks like a board: give it with --board" in found.err


def test_compare_says_to_how_many_cards_it_deals(cli):
    hands = ["As2s3d4h9c9d", "2c3c4d6hKsKd"]
    razz = cli("compare", *hands, "--game", "razz").out.splitlines()
    assert razz[0] == "razz; seats of 7 cards; exact"
    assert (
        cli("compare", *hands, "--game", "ace-to-five", "--seat-size", 7).out.splitlines()[1:]
        == razz[1:]
    )
    assert "seats of 6 cards" in cli("compare", *hands, "--game", "ace-to-five").out
    assert "--game" in cli("compare", "AhKhQh", "2c2d2s").err


def test_outs_count_each_copy(cli):
    words = ["AhAd", "KsKd", "--board", "Kc7h2c3d", "--decks", 2, "--json"]
    outs = json.loads(cli("compare", *words).out)["seats"][0]["outs"]
    assert outs == ["As", "As", "Ah", "Ad", "Ac", "Ac"]
