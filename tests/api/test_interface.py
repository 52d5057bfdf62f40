"""What users rely on. These lists may grow, but nothing in them may change or go."""

import dataclasses
import inspect
import json

import pandas as pd
import pyarrow.parquet as pq
import pytest
from support import ROOT

import cardrank
from cardrank.cli.arguments import parser

COLUMNS = "hand=None, board=None, notation='auto'"
WITH_BID = "hand=None, board=None, bid=None, notation='auto'"
FRAME = "best_five=False, errors='raise'"
OUTPUT = "*, output=None"
JOB = "best_five=False, rejects=None, threads=None, memory='1GB', scheduler=None, progress=None"
SIGNATURES = {
    "read_hands": f"paths, game='camel', *, seat_size=None, {WITH_BID}, errors='raise'",
    "rank": f"hands, game='camel', *, ties='first', {WITH_BID}, {FRAME}",
    "total_winnings": f"hands, game='camel', *, ties='first', {WITH_BID}, errors='raise'",
    "evaluate": f"hands, game='poker', *, {COLUMNS}, {FRAME}",
    "showdown": f"deals, game='poker', *, seat_size=None, {COLUMNS}, {FRAME}",
    "encode": "hands, game='poker', *, hand=None, notation='auto'",
    "strength": "cards, game='poker', *, board=None",
    "score_file": f"paths, game='camel', {OUTPUT}, ties='first', order='rank', {WITH_BID}, {JOB}",
    "showdown_file": f"paths, game='poker', {OUTPUT}, seat_size=None, {COLUMNS}, {JOB}",
}
SPOTS = "seat_size=None, hand=None, board=None, dead=None, samples=None, seed=None, notation='auto'"
SIGNATURES |= {
    "equity": f"spots, game='holdem', *, {SPOTS}, {FRAME}",
    "equity_file": f"paths, game='holdem', {OUTPUT}, {SPOTS}, {JOB}",
    "deal": "rows, game='camel', *, seats=1, seat_size=None, seed=None",
    "expand_range": "text, game='holdem'",
    "players": "paths, game='holdem', *, errors='raise'",
    "players_file": f"paths, game='holdem', {OUTPUT}, plot=None, player=None, "
    + JOB.removeprefix("best_five=False, ")
    + ", errors='raise'",
    "decode": "cards, game='poker'",
    "strength_table": "game='poker'",
}
GROUPS = "describe=False by=None street=None"
LATER = {
    "read_hands": "decimal=None sheet=None",
    "rank": f"decimal=None {GROUPS}",
    "total_winnings": "decimal=None by=None street=None",
    "evaluate": "describe=False street=None",
    "showdown": GROUPS,
    "equity": f"{GROUPS} opponents=0",
    "score_file": f"decimal=None sheet=None {GROUPS} errors='raise'",
    "showdown_file": f"sheet=None {GROUPS} errors='raise'",
    "equity_file": f"sheet=None {GROUPS} errors='raise' opponents=0",
}
SHARED_FLAGS = """--game --no-wheel --trips-beat-straight --hand --board --notation -o --output
    --best-five --rejects --json --plot --threads --memory --scheduler --sheet --describe
    --by --street --errors"""
FLAGS = {
    "score": f"{SHARED_FLAGS} --ties --order --bid --decimal",
    "showdown": f"{SHARED_FLAGS} --seat-size",
    "equity": f"{SHARED_FLAGS} --seat-size --dead --samples --seed --opponents",
    "compare": "--board --dead --game --samples --seed --json --opponents "
    "--no-wheel --trips-beat-straight",
    "deal": "--game --rows --seats --seat-size --seed -o --output",
    "players": """--game --no-wheel --trips-beat-straight -o --output --rejects --errors --json
        --plot --player --threads --memory --scheduler""",
    "games": "",
}
GAMES = """camel camel-jokers poker holdem omaha short-deck ace-to-five deuce-to-seven omaha-hi-lo
    stud-hi-lo poker-jokers deuces-wild"""
GAME_FIELDS = """name description faces suited wild jokers categories wheel trips_beat_straight
    lowball low_qualifier hand_sizes board_sizes hole_cards_played seat_size needs_bid"""
TYPES = [
    "HandError",
    "UsageError",
    "ScoreSummary",
    "ShowdownSummary",
    "EquitySummary",
    "PlayersSummary",
]
FORMAT_1 = ROOT / "tests" / "format-1.parquet"


def test_names():
    assert set(cardrank.__all__) == {*SIGNATURES, "GAMES", "Game", "NO_CARD", *TYPES}
    assert all(isinstance(getattr(cardrank, name), type) for name in TYPES)
    assert list(cardrank.GAMES) == GAMES.split()
    assert [field.name for field in dataclasses.fields(cardrank.Game)] == GAME_FIELDS.split()
    assert issubclass(cardrank.HandError, ValueError)
    assert cardrank.NO_CARD == 63


@pytest.mark.parametrize("name", SIGNATURES)
def test_signatures(name):
    parameters = inspect.signature(getattr(cardrank, name)).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert str(bare) == f"({', '.join([SIGNATURES[name], *LATER.get(name, '').split()])})"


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
