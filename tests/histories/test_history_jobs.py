"""Jobs on histories: their files, their game and where they run."""

import io

import pytest
from clusters import assert_same
from sample_hands import ALL_IN, CALLED, HANDS, HISTORIES, PHH, TEXT, copies
from support import (
    CASES,
    ROOT,
    blocks_of,
    read_csv,
)

import cardrank
from cardrank.api.history_input import labelled_input
from cardrank.histories.reader import Wanted, read_seats

OTHER_LAYOUTS = [
    "Full Tilt Poker Game #123: Table A - $1/$2\nSeat 1: a ($100)\nSeat 2: b ($90)\na posts $1\n",
    "#Game No : 123\nTable A\nSeat 1: a ( $100 )\nSeat 2: b ( $90 )\n",
    "Mano n.º 2345678 de PokerStars: Hold'em No Limit (1 €/2 €)\nAsiento 1: a (100 € en fichas)\n",
    "PokerStars Hand #23: Hold'em - 2020\nTisch 'A'\nPlatz 1: a (100 in Chips)\n"
    "Platz 2: b (90 in Chips)\na: setzt Small Blind 1\nb: setzt Big Blind 2\n",
    'entry,at,order\n"""a @ x"" calls 100",2021-01-01T00:00:00.000Z,100\n',
    '{"ohh": {"spec_version": "1.4.6"}}\n',
]


@pytest.mark.parametrize("command", ["showdown", "players"])
@pytest.mark.parametrize("text", OTHER_LAYOUTS)
def test_another_layout_gets_one_line(text, command, cli, write, tmp_path):
    for path in (write(text), tmp_path):
        outcome = cli(command, path, "--game", "holdem")
        assert (outcome.status, outcome.err.count("\n")) == (1, 1)
        assert "another site" in outcome.err


def test_a_history_needs_a_game_with_seats_and_mixes_with_no_table(cli, write):
    assert "for showdown, equity or players" in cli("score", write(TEXT)).err
    outcome = cli("showdown", write(TEXT), write("AhKh QsQd | 2c3c4c", "b"), "--game", "holdem")
    assert "cannot be one input" in outcome.err


def test_small_files_share_a_block_and_keep_their_own_lines(tmp_path):
    (folder := tmp_path / "hands").mkdir()
    for number in range(30):
        text = PHH if number % 2 else "\n" * number + HANDS[0].replace("#", f"#{number}", 1)
        (folder / f"{number}.txt").write_text(text.replace("Qh", "Qx") if number == 20 else text)
    with labelled_input(folder, {}) as found:
        assert len(list(read_seats(found.sources, Wanted(None, False, 1 << 20)))) == 1
    for paths in (folder, [folder / f"{number}.txt" for number in range(30)]):
        summary = cardrank.showdown_file(paths, "holdem", rejects=tmp_path / "bad.csv")
        bad = {(row["file"], row["line"]) for row in read_csv(tmp_path / "bad.csv")}
        assert (summary.deals, bad) == (29, {(str(folder / "20.txt"), "21")})


def test_the_hands_name_their_game(cli, write):
    history, mixed = HISTORIES / "called_down.txt", HISTORIES / "two_games.txt"
    found = cli("showdown", history, "--json").json
    assert (found["game"], found["deals"], found["wins"]) == ("holdem", 1, [1, 0])
    assert cli("showdown", history, "--street", "flop", "--seat-size", 2).status == 0
    omaha = mixed.read_text().split("\n\n\n")[1]
    assert cardrank.equity_file(io.StringIO(omaha)).game == "omaha"
    assert len(cardrank.read_hands(io.StringIO(omaha))) == 2

    outcome = cli("showdown", mixed, write(copies(omaha, 2) + omaha))
    assert (outcome.status, "3 of omaha, 1 of holdem" in outcome.err) == (1, True)
    assert "--game omaha" in outcome.err
    outcome = cli("showdown", history, "--game", "omaha")
    assert (outcome.status, "nothing was scored" in outcome.err) == (1, True)


@pytest.mark.parametrize("command", ["players", "showdown", "equity"])
@pytest.mark.parametrize(
    ("title", "called", "game"),
    [
        ("7 Card Stud Limit", "stud", "poker"),
        ("HORSE (Razz Limit", "razz", "ace-to-five"),
        ("Triple Draw 2-7 Lowball Limit", "deuce-to-seven draw", "deuce-to-seven"),
        ("Swap Hold'em", "swap hold'em", None),
    ],
)
def test_a_game_that_cannot_be_replayed_is_a_bad_row(command, title, called, game, cli, write):
    path = write((HISTORIES / "with_stud.txt").read_text().replace("7 Card Stud Limit", title))
    for flags in [[], ["--game", game]] if game else [[]]:
        outcome = cli(command, path, *flags)
        assert (outcome.status, f"hand of {called} (--game" in outcome.err) == (1, True)
    outcome = cli(command, path, "--game", "holdem")
    assert (outcome.status, f"as they are of {called}" in outcome.err) == (0, True)


def test_a_tournament_summary_is_passed_over(cli):
    outcome = cli("players", HISTORIES / "with_summary")
    assert outcome.out.startswith("Ann: net 98.00")
    assert "summary.txt (a tournament summary)" in outcome.err


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_earlier_result_of_players_is_replaced(cli, tmp_path, name):
    command = ["players", HISTORIES / "called_down.txt"]
    statuses = [cli(*command, flag, tmp_path / name).status for flag in ("-o", "-o", "--rejects")]
    assert statuses == [0, 0, 2]


def test_folders_add_their_columns(tmp_path):
    for day, text in enumerate([CALLED, ALL_IN], 1):
        (folder := tmp_path / "in" / f"day={day}" / "site=x").mkdir(parents=True)
        (folder / "hands.txt").write_text(text)
    seats = cardrank.players(tmp_path / "in")
    assert (seats["day"].tolist(), set(seats["site"])) == (["1", "1", "2", "2"], {"PokerStars"})
    assert cardrank.read_hands(tmp_path / "in")["day"].tolist() == ["1", "1", "2", "2"]
    assert cardrank.showdown_file(tmp_path / "in", by="day").deals == 2


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_saved_table_of_seats_is_known_by_its_columns(suffix, tmp_path):
    history, path = HISTORIES / "unknown_all_in.phhs", tmp_path / f"seats.{suffix}"
    getattr(cardrank.read_hands(history), f"to_{suffix}")(path, index=False)
    for given, by in ((path, None), (path, "hand_id"), (io.BytesIO(path.read_bytes()), None)):
        summary = cardrank.showdown_file(given, "holdem", by=by)
        assert (summary.deals, summary.wins) == (1, [0, 0])  # In any other table, seat 1 wins.


def test_a_history_in_another_encoding(write):
    text = (CASES / "histories" / "called_down.txt").read_text()
    named = write(text.replace("Ann", "Zoë").encode("cp1252"))
    with pytest.raises(cardrank.HandError, match=r"line 1: .*encoding="):
        cardrank.players(named)
    assert "Zoë" in cardrank.players(named, encoding="cp1252")["player"].tolist()
    chat = text.replace("*** FLOP", 'Ann said, "olé"\n*** FLOP')
    assert cardrank.players_file(write(chat.encode("cp1252"))).hands == 1


def test_showdowns_and_equity_on_a_cluster(client, tmp_path):
    for job in (cardrank.showdown_file, cardrank.equity_file):
        assert_same(job, ROOT / "data" / "histories", client, tmp_path, game="holdem")


def test_players_on_many_small_files(client, tmp_path):
    (folder := tmp_path / "hands").mkdir()
    for number in range(20):
        for name in ("friday.txt", "saturday.phh"):
            (folder / f"{number}{name}").write_bytes((ROOT / "data/histories" / name).read_bytes())
    assert assert_same(cardrank.players_file, folder, client, tmp_path) >= 1
    assert assert_same(cardrank.equity_file, folder, client, tmp_path) >= 1
    summary = cardrank.players_file(folder, scheduler=client, memory=blocks_of(6000))
    assert (summary.hands, summary.notes[0][-4:]) == (4 + 20, f": {19 * 4}")  # PHH has no number.


@pytest.mark.parametrize("command", ["showdown", "equity", "players"])
def test_any_result_can_have_its_origin(cli, command, tmp_path):
    path = (
        CASES / "deals" / "history.txt"
        if command != "players"
        else CASES / "histories" / "side_pots.txt"
    )
    assert cli(command, path, "--game", "holdem", "--origin", "-o", tmp_path / "a.csv").status == 0
    lines = path.read_text().splitlines()
    for row in read_csv(tmp_path / "a.csv"):
        assert (row["file"], row["hand_id"] in lines[int(row["line"]) - 1]) == (str(path), True)


def test_a_leaderboard_of_showdowns():
    paths = [HISTORIES / "overlap", HISTORIES / "pot_after_rake.txt"]
    assert cardrank.showdown_file(paths, totals="player").totals == [
        {"player": "Ann", "deals": 3, "pot_shares": 2},
        {"player": "Bob", "deals": 3, "pot_shares": 1},
    ]
