"""What users rely on. These lists may grow, but nothing in them may change or go."""

import dataclasses
import json

import pandas as pd
import pyarrow.parquet as pq
import pytest
from support import ROOT

import cardrank
from cardrank.cli.arguments import parser

FUNCTIONS = """read_hands rank total_winnings evaluate showdown encode strength score_file
    showdown_file equity equity_file deal expand_range players players_file decode strength_table
    equity_array odds odds_file census equity_by_hand odds_array"""
INPUT_FLAGS = "--max-rejects --exclude --encoding --force --rename --faces --suits --decks"
SHARED_FLAGS = f"""{INPUT_FLAGS} --game --no-wheel --trips-beat-straight --hand --board
    --notation -o --output --best-five --rejects --json --plot --threads --memory --scheduler
    --sheet --describe --by --totals --street --errors --origin"""
FLAGS = {
    "score": f"{SHARED_FLAGS} --ties --order --bid --decimal --top --expected",
    "showdown": f"{SHARED_FLAGS} --seat-size",
    "equity": f"{SHARED_FLAGS} --seat-size --dead --samples --seed --opponents",
    "odds": f"""{INPUT_FLAGS} --game --no-wheel --trips-beat-straight --hand --board
        --notation -o --output --rejects --json --plot --threads --memory --scheduler --sheet
        --street --errors --origin --seat-size --dead --samples --seed""",
    "compare": "--board --dead --game --samples --seed --json --opponents "
    "--no-wheel --trips-beat-straight --decks --seat-size --by-hand --plot --force",
    "census": "--game --no-wheel --trips-beat-straight --decks --seat-size --samples --seed "
    "--json --plot --force",
    "deal": "--game --rows --seats --seat-size --seed -o --output --force --decks",
    "players": """--game --no-wheel --trips-beat-straight -o --output --rejects --errors --json
        --max-rejects
        --origin --plot --player --exclude --encoding --force --threads --memory --scheduler""",
    "games": "",
}
GAMES = """camel camel-jokers poker holdem omaha short-deck ace-to-five deuce-to-seven omaha-hi-lo
    stud-hi-lo poker-jokers deuces-wild stud razz three-card badugi"""
GAME_FIELDS = """name description faces suited wild jokers categories wheel trips_beat_straight
    lowball low_qualifier hand_sizes board_sizes hole_cards_played seat_size needs_bid
    cards_played decks"""
TYPES = [
    "HandError",
    "UsageError",
    "ScoreSummary",
    "ShowdownSummary",
    "EquitySummary",
    "OddsSummary",
    "PlayersSummary",
]
FORMAT_1 = ROOT / "tests" / "format-1.parquet"


def test_names():
    assert set(cardrank.__all__) == {*FUNCTIONS.split(), "GAMES", "Game", "NO_CARD", *TYPES}
    assert all(isinstance(getattr(cardrank, name), type) for name in TYPES)
    assert list(cardrank.GAMES) == GAMES.split()
    assert [field.name for field in dataclasses.fields(cardrank.Game)] == GAME_FIELDS.split()
    assert issubclass(cardrank.HandError, ValueError)
    assert cardrank.NO_CARD == 63


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command, cli):
    actions = parser()._subparsers._group_actions[0].choices[command]._actions
    flags = {flag for action in actions for flag in action.option_strings}
    assert flags == {"-h", "--help", *FLAGS[command].split()}
    assert f"cardrank {command}" in cli(command, "--help").out.partition("examples:")[2]


def test_version(cli):
    assert cli("--version") == (0, f"cardrank {cardrank.__version__}\n", "")


def test_a_format_1_result_opens_whole():
    assert json.loads(pq.read_metadata(FORMAT_1).metadata[b"cardrank"])["format"] == 1
    assert cardrank.score_file(FORMAT_1).total_winnings == 6440
    stored = pd.read_parquet(FORMAT_1)
    read = cardrank.read_hands(FORMAT_1)
    pd.testing.assert_frame_equal(read[stored.columns], stored)
    again = cardrank.rank(read)
    for name in ("category", "strength", "rank", "winnings"):
        assert again[name].tolist() == again[f"{name}_input"].tolist()
    assert again["id"].tolist() == ["001", "004", "003", "002", "005"]


def test_a_newer_format_is_refused(cli, tmp_path):
    newer = pq.read_table(FORMAT_1).replace_schema_metadata({"cardrank": '{"format": 2}'})
    pq.write_table(newer, tmp_path / "newer.parquet")
    outcome = cli("score", tmp_path / "newer.parquet")
    assert outcome.status == 1
    assert "has format 2" in outcome.err
    assert "upgrade cardrank" in outcome.err
