"""A game of one's own, in a TOML file."""

import json
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import cardrank
from cardrank.rules.choosing import find_game


def game_file(folder, text, encoding="utf-8"):
    (path := folder / "mine.toml").write_text(text, encoding)
    return path


def test_its_keys_apply_over_the_game_that_it_is_like(tmp_path):
    path = game_file(tmp_path, 'like = "Holdem"\nhand_sizes = [3]\nwheel = false\n', "utf-8-sig")
    rules = {"hand_sizes": (3,), "seat_size": 3, "wheel": False}
    assert find_game(path) == replace(cardrank.GAMES["holdem"], name="mine", **rules)
    assert find_game(str(game_file(tmp_path, 'name = "x"'))) == cardrank.Game("x")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("deck = 2", "no key 'deck'. The keys are name, .* decks, like"),
        ("[game]\ndecks = 2", "no key 'game'"),
        ('wheel = "no"', "wheel must be true or false"),
        ("decks = true", "decks must be a whole number"),
        ("hand_sizes = 5", "hand_sizes must be a list of whole numbers"),
        ('wild = ["2"]', "wild must be text"),
        ('like = "texas"', "like must be one of camel, "),
        ("hand_sizes = []", "hand_sizes must be 1 or more"),
        ("cards_played = 6", "mine.toml: game 'mine': cards_played must be"),
        ("decks: 2", "not valid TOML.*line 1"),
    ],
)
def test_mistakes(tmp_path, text, message):
    with pytest.raises(cardrank.UsageError, match=message):
        find_game(game_file(tmp_path, text))


def test_a_result_keeps_its_game_without_the_file(tmp_path):
    path = game_file(tmp_path, 'like = "three-card"\ndecks = 2')
    (tmp_path / "in.txt").write_text("Ah Ah Kh 5\nAh Ad Kh 7\n")
    first = cardrank.score_file(tmp_path / "in.txt", path, output=tmp_path / "r.parquet")
    path.unlink()
    assert cardrank.score_file(tmp_path / "r.parquet") == first
    assert first.categories == {"one pair": 1, "flush": 1}


def test_a_result_of_one_deck_and_five_cards_does_not_state_those(tmp_path):
    (tmp_path / "in.txt").write_text("Ah Kh Qh Jh Th\n")
    cardrank.score_file(tmp_path / "in.txt", "poker", output=tmp_path / "r.parquet")
    rules = json.loads(pq.read_schema(tmp_path / "r.parquet").metadata[b"cardrank"])["rules"]
    assert "wheel" in rules and not rules.keys() & {"decks", "cards_played"}
