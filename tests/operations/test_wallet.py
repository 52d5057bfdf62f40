"""`players` gives the net that a player's wallet shows, from everything that a client has saved."""

import io
import random
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from support import CASES, blocks_of, copies, read_csv

import cardrank
from cardrank.operations.operation import Field
from cardrank.operations.players import Players
from cardrank.reading.histories.table import SeatTable
from cardrank.reading.seen import Seen

HISTORIES = CASES / "histories"
ALL_IN = (HISTORIES / "pot_after_rake.txt").read_text().replace("pot $198 |", "pot $200 |")
CALLED = (HISTORIES / "overlap" / "friday.txt").read_text()
ANN_ALL_IN = {"Ann": [100, 198, 6.4954], "Bob": [100, 0, -8.4954]}
PHH = "variant = 'NT'\nplayers = ['Ann', 'Bob', 'Cat']\nstarting_stacks = [100, 100, 100]\n"
DEALT = ["d dh p1 AdKd", "d dh p2 5s5h", "d dh p3 QsQh"]
pytestmark = pytest.mark.filterwarnings("ignore:copies of hands")


def amounts(given):
    seats = cardrank.players(io.StringIO(given) if isinstance(given, str) else given)
    columns = seats[["stake", "winnings", "expected_net"]].round(4)
    return dict(zip(seats["player"], columns.values.tolist(), strict=True))


def nets(summary, player="Ann"):
    return {each["currency"]: each["net"] for each in summary.players if each["player"] == player}


@pytest.fixture
def curve(monkeypatch, tmp_path):
    """The title and the running net of a plot."""
    drawn = []

    def keep(figure, path, **_):
        drawn.append(
            (figure.axes[0].get_title("left"), figure.axes[0].lines[0].get_ydata().tolist())
        )
        path.touch()

    monkeypatch.setattr(Figure, "savefig", keep)
    return lambda paths, **more: (
        cardrank.players_file(paths, plot=tmp_path / "p.png", **more) and drawn[-1]
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("insurance.txt", ANN_ALL_IN | {"Ann": [100, 194, 6.4954]}),
        ("pot_after_rake.txt", ANN_ALL_IN),
        ("board_in_summary.txt", ANN_ALL_IN),
        ("named_seat_1.txt", {"Ann": [10, 20, 10], "Seat 1": [10, 0, -10]}),
    ],
)
def test_worked_hands(name, expected):
    assert amounts(HISTORIES / name) == expected


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("cut_amount.txt", "2 was collected and 0 raked, of a pot of 20"),
        ("lost_turn_line.txt", "a line is lost"),
        ("unanswered_bet.phh", "yet to act"),
    ],
)
def test_worked_bad_rows(name, reason):
    with pytest.raises(cardrank.HandError, match=reason):
        cardrank.players(HISTORIES / name)


def test_a_hand_counts_once_for_every_question():
    folder = HISTORIES / "overlap"
    summary = cardrank.players_file(folder)
    assert (summary.hands, nets(summary), summary.notes[0][-3:]) == (2, {"$": -10}, ": 1")
    assert cardrank.showdown_file(folder, "holdem").deals == cardrank.equity_file(folder).spots == 2
    assert len(cardrank.showdown(cardrank.read_hands(folder, "holdem"), "holdem")) == 4
    regrouped = cardrank.showdown_file(folder, "holdem", by="hand_id,run")
    assert (regrouped.deals, regrouped.notes) == (2, summary.notes)


def test_what_is_and_is_not_a_copy(write, tmp_path):
    other_site = CALLED.replace("PokerStars", "Poker")
    zoom = CALLED.replace("PokerStars", "PokerStars Zoom").replace("Bob", "4f2a")
    assert cardrank.players_file(write(f"{CALLED}\n{other_site}\n{zoom}")).hands == 2
    nameless = (HISTORIES / "muck_first.phh").read_text()
    assert cardrank.players_file([write(nameless, name) for name in "ab"]).hands == 2
    numbered = f"{nameless}\nhand = 123456789\nvenue = 'Room'\n"
    assert cardrank.players_file([write(numbered, name) for name in "ab"]).hands == 1

    differs = CALLED.replace("Rake $0", "Rake $1").replace("collected $100", "collected $99")
    summary = cardrank.players_file(write(f"{CALLED}\n{differs}"), rejects=tmp_path / "bad.csv")
    assert (summary.hands, "other amounts" in read_csv(tmp_path / "bad.csv")[0]["reason"]) == (
        1,
        True,
    )
    cut_off_first = write(f"{CALLED[:400]}\n\n{CALLED}")
    assert cardrank.players_file(cut_off_first, errors="coerce").hands == 1


def test_the_record_of_what_was_seen_agrees_with_a_dict():
    rng, seen, first = np.random.default_rng(1), Seen(), {}
    for size in rng.integers(0, 300, 60):
        names, contents = (
            rng.integers(-3000, 3000, size),
            rng.integers(0, 2, size).astype(np.uint32),
        )
        expected = [
            (name in first, first.setdefault(name, content) != content)
            for name, content in zip(names.tolist(), contents.tolist(), strict=True)
        ]
        assert list(zip(*seen.add(names, contents), strict=True)) == expected


def test_every_game_is_read_unless_one_is_named(tmp_path):
    path = HISTORIES / "two_games.txt"
    summary = cardrank.players_file(path, output=tmp_path / "out.parquet")
    assert (summary.game, summary.hands, nets(summary)) == (None, 2, {"$": 4})
    assert set(pd.read_parquet(tmp_path / "out.parquet")["game"]) == {"holdem", "omaha"}
    assert nets(cardrank.players_file(path, "holdem")) == {"$": 10}
    assert cardrank.players_file(HISTORIES / "overlap").game == "holdem"


def test_kinds_of_money_stay_apart(write):
    summary = cardrank.players_file(HISTORIES / "kinds_of_money.txt")
    assert nets(summary) == {"$": 10, "CAD": -4, "tournament chips": 1000, "chips": -70}
    assert summary.featured["currency"] == "$"
    in_phh = f"{PHH}blinds_or_straddles = [1, 2, 0]\nactions = {[*DEALT, 'p3 f', 'p1 f']}\n"
    both = [HISTORIES / "overlap" / "friday.txt", write(f"{in_phh}currency = 'USD'\n")]
    assert nets(cardrank.players_file(both)) == {"$": 49}
    assert set(cardrank.players(both)["currency"]) == {"$", "USD"}


def test_the_summary_is_about_whoever_saved_the_files(curve, write):
    assert curve(HISTORIES / "dealt_to_bob.txt")[0].startswith("Bob")
    in_chips = copies(CALLED.replace("$", "").replace(" USD", ""), 3)
    watched = copies(CALLED.replace("Dealt to Ann [Qs Qh]\n", "").replace("Ann", "Cat"), 9)
    text = in_chips + CALLED + watched.replace("Hand #", "Hand #9")
    assert cardrank.players_file(write(text)).answer().startswith("Ann: net 50.00")


def test_the_plot_runs_by_time(curve, write):
    assert curve(HISTORIES / "newest_first.txt")[1] == [0, -10, -30, 20]
    days = [
        CALLED.replace("#3001", f"#{day}").replace("03/01", f"03/{day}") for day in range(28, 9, -1)
    ]
    days[0] = days[0].replace("Ann collected", "Bob collected")
    in_chunks = curve(write("\n".join(days * 2)), memory=blocks_of(900, 20_000))
    assert in_chunks[1] == [*range(0, 901, 50), 850]


@pytest.mark.parametrize(
    ("when", "time"),
    [
        (" - 2024/03/01 9:55:00 ET", "2024-03-01 09:55"),
        (" - 2024/03/02 2:00:00 CET [2024/03/01 20:00:00 ET]", "2024-03-01 20:00"),
        (" - 2024/03/01 20:00:00 ET [2024/03/02 2:00:00 CET]", "2024-03-01 20:00"),
        (" - 2024-03-01 20:00:07", "2024-03-01 20:00:07"),
        ("", None),
    ],
)
def test_times(when, time):
    found = cardrank.players(io.StringIO(CALLED.replace(" - 2024/03/01 20:00:00 ET", when)))["time"]
    assert found[0] == pd.Timestamp(time) if time else found.isna().all()


def test_a_folder_of_overlapping_zips(cli, tmp_path):
    names = ["overlap/whole_week.txt", "two_games.txt", "kinds_of_money.txt", "newest_first.txt"]
    (folder := tmp_path / "exports").mkdir()
    for first in (0, 1):
        with zipfile.ZipFile(folder / f"{first}.zip", "w") as archive:
            for name in names[first : first + 3]:
                archive.write(HISTORIES / name, name)
            archive.writestr("summary.txt", "Tournament #23456, Buy-in: $5\nYou finished 3rd.\n")
    outcome = cli("players", folder, "--plot", tmp_path / "graph.png")
    assert outcome.out.startswith(f"Ann: net {-10 + 4 + 10 + 20:.2f}")


RUN_TWICE = ALL_IN.replace(
    "Ann collected $198 from pot", "Ann collected $99 from pot\nBob collected $99 from pot"
)
WITHOUT_STREETS = re.compile(r"\*\*\* (FLOP|TURN|RIVER).*\n")


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (ALL_IN.replace("Board [2c 7d 9h", "Board [9h 2c 7d"), {}),
        (ALL_IN.replace("TURN *** [2c 7d 9h]", "TURN *** [9h 7d 2c]"), {}),
        (ALL_IN.replace("TURN *** [2c 7d 9h]", "TURN ***"), {}),
        (re.sub(r"\*\*\* RIVER.*\n", "", ALL_IN), {}),
        (ALL_IN.replace("$", "Rs."), {}),
        (ALL_IN.replace(":  Hold'em", ": Tournament #5, Daily - 20K Hold'em"), {}),
        (ALL_IN.replace("from pot\n", "from pot\nBob: mucks hand\nAnn: mucks hand\n"), {}),
        (ALL_IN.replace("from pot\n", "from pot\nBob: folds\n"), {}),
        (ALL_IN.replace("*** FLOP", "Big$1 joins the table at seat #3\n*** FLOP"), {}),
        (
            WITHOUT_STREETS.sub("", RUN_TWICE).replace(
                "Board [", "FIRST Board [As 3d 4d 8h 9s]\nSECOND Board ["
            ),
            {"Ann": [100, 99, 6.4954], "Bob": [100, 99, -8.4954]},
        ),
        (
            ALL_IN.replace("*** HOLE", "STP added: $10\n*** HOLE")
            .replace("$198", "$208")
            .replace("$200", "$210"),
            {"Ann": [100, 208, 11.8739], "Bob": [100, 0, -3.8739]},
        ),
        (
            ALL_IN.replace(
                "*** SHOW DOWN", "Bob: get compensation of all-in insurance ($20)\n*** SHOW DOWN"
            ),
            {"Bob": [100, 20, -8.4954]},
        ),
        (
            ALL_IN.replace(
                "*** SHOW DOWN",
                "Ann: Pays Cashout Risk ($90)\nBob: Receives Cashout ($80)\n*** SHOW DOWN",
            ),
            {"Ann": [100, 108, 6.4954], "Bob": [100, 80, -8.4954]},
        ),
    ],
    ids=range(13),
)
def test_hands_as_other_rooms_write_them(text, changes):
    assert amounts(text) == ANN_ALL_IN | changes


def test_five_cards_under_the_title_omaha():
    text = (
        CALLED.replace("Hold'em", "Omaha")
        .replace("Qs Qh", "Qs Qh 2d 3d 4d")
        .replace("Ad Kd", "Ad Kd 5h 6h 8h")
    )
    assert cardrank.players(io.StringIO(text))["hand"].tolist() == [
        "Qs Qh 2d 3d 4d",
        "Ad Kd 5h 6h 8h",
    ]


def test_a_muck_that_stands_for_a_fold():
    start = CALLED[: CALLED.index("Bob: calls")]
    end = "Ann collected $4 from pot\nBob: mucks hand\n*** SUMMARY ***\nTotal pot $4 | Rake $0\n"
    assert amounts(start + end) == {"Ann": [2, 4, 2], "Bob": [2, 0, -2]}


def test_ggpokers_straddle_is_the_seats_total():
    text = ALL_IN.replace("*** HOLE", "Ann: straddle $4\n*** HOLE").replace(
        "Ann: raises $98 to $100", "Ann: bets $96"
    )
    assert amounts(text) == ANN_ALL_IN


@pytest.mark.parametrize(
    ("fields", "actions", "expected"),
    [
        ("blinds_or_straddles = [1, 2, -4]", ["p1 f", "p2 f"], [-1, -2, 3]),
        (
            "blinds_or_straddles = [1, 2, 0]\nwinnings = [0, 0, 13]",
            ["p3 cbr 10", "p1 f", "p2 f"],
            [-1, -2, 3],
        ),
        (
            "blinds_or_straddles = [1, 2, 0]\nwinnings = [0, 0, 5]\nvenue = 'PartyPoker'",
            ["p3 cbr 2.5", "p1 f", "p2 f"],
            [-1, -2, 2.5],
        ),
        ("blinds_or_straddles = [1, 2, 0]", ["p3 f", "p1 f", "p2 sm"], [-1, 1, 0]),
    ],
)
def test_phh_as_converters_write_it(fields, actions, expected):
    seats = cardrank.players(io.StringIO(f"{PHH}{fields}\nactions = {DEALT + actions}\n"))
    assert (seats["net"].tolist(), seats["big_blind"][0]) == (expected, 2)


def test_a_lone_ante_gives_its_seat_no_larger_claim():
    """Bob's ante for the table is dead money, all of which the short stack can win."""
    in_text = ALL_IN.replace("Ann: posts", "Bob: posts the ante $6\nAnn: posts")
    assert amounts(in_text.replace("$198", "$204").replace("$200", "$206"))["Ann"][2] == 9.7225


def test_a_phh_file_cut_inside_a_header_keeps_the_hand_before():
    text = (HISTORIES / "table_names.phhs").read_text()
    last = text.rindex("\n[") + 1
    for end in range(last + 1, text.index("]", last) + 2):
        summary = cardrank.players_file(io.StringIO(text[:end]), errors="coerce")
        assert (summary.hands, summary.rejected) == (2, 1)


def test_money_that_is_not_understood_and_rooms_that_are_not_read():
    odd = CALLED.replace("*** SUMMARY", "Ann: pays a side bet of $5\n*** SUMMARY")
    with pytest.raises(cardrank.HandError, match="a line about money is not understood"):
        amounts(odd)
    foreign = CALLED.replace("PokerStars", "Luckyroom").replace("calls $48", "calls $50")
    with pytest.raises(
        cardrank.HandError, match=r"from Luckyroom, whose text cardrank does not read$"
    ):
        amounts(foreign)


GOOD_HANDS = """side_pots dead_blind cash_out short_all_in called_down insurance pot_after_rake
    board_in_summary named_seat_1 converted unseen_muck"""


@pytest.mark.parametrize("name", GOOD_HANDS.split())
def test_a_line_that_is_lost_cut_or_repeated_never_gives_another_number(name):
    lines = (HISTORIES / f"{name}.txt").read_text().strip().split("\n")
    rng, versions = random.Random(name), [lines]
    for at, line in enumerate(lines):
        cuts = [[line[: rng.randrange(len(line) + 1)]] for _ in range(6)] + [[line[:-1]]]
        versions += [
            lines[:at] + instead + lines[at + 1 :] for instead in ([], [line, line], *cuts)
        ]
    texts = [
        re.sub(r"#\d+", f"#{number}", "\n".join(each), count=1)
        for number, each in enumerate(versions)
    ]
    whole = [
        f"{texts[0].replace('#0', f'#x{at}', 1)}\n\n{text}\n\n" for at, text in enumerate(texts)
    ]
    seats = cardrank.players(io.StringIO("".join(whole)), errors="coerce", origin=True)

    numbers = ["seat", "player", "stake", "winnings", "net", "expected_net", "currency", "folded"]
    good = {number: hand[numbers].values.tolist() for number, hand in seats.groupby("hand_id")}
    for number in range(len(texts)):
        assert good.get(str(number), good["0"]) == good["0"], texts[number]
    lost = [number for number in range(len(texts)) if str(number) not in good]
    assert 0 < len(lost) <= seats["error"].notna().sum()


def test_hands_that_share_only_a_number_and_amounts_are_no_copies():
    board = re.search(r"Board \[(..)", ALL_IN)[1]
    for other in (ALL_IN.replace("$", "€").replace("USD", "EUR"), ALL_IN.replace(board, "4s")):
        with pytest.raises(cardrank.HandError, match="saved before"):
            amounts(f"{ALL_IN}\n\n{other}")


@pytest.mark.parametrize("line", ["Bob cashed out the hand for", "Bob: Receives Cashout"])
def test_a_cash_out_without_its_amount_is_a_bad_row(line):
    with pytest.raises(cardrank.HandError, match="not understood"):
        amounts(ALL_IN.replace("*** SUMMARY", f"{line}\n*** SUMMARY"))


def test_a_ticket_and_a_date_in_a_name_change_nothing():
    text = ALL_IN.replace("*** SUMMARY", "Ann wins a '$11 Satellite' ticket\n*** SUMMARY")
    text = text.replace("Hold'em", "Sat to Main 2030/03/05 18:00:00 Hold'em")
    pd.testing.assert_frame_equal(*(cardrank.players(io.StringIO(each)) for each in (text, ALL_IN)))


def test_a_repeated_call_is_a_bad_row_even_for_a_showdown():
    call = re.search(r".*: calls .*\n", ALL_IN)[0]
    with pytest.raises(cardrank.HandError, match="out of turn"):
        cardrank.showdown_file(io.StringIO(ALL_IN.replace(call, 2 * call)), "holdem")


def test_a_phh_hand_that_lost_the_first_bet_of_a_street():
    preflop, turn = ["p3 f", "p1 cc", "p2 cc"], ["d db Js", "p1 cbr 9", "p2 f"]
    actions = [*DEALT, *preflop, "d db 2c7d9h", "p2 cc", *turn]
    with pytest.raises(cardrank.HandError, match="yet to act"):
        amounts(f"{PHH}blinds_or_straddles = [1, 2, 0]\nactions = {actions}\n")


def test_a_small_side_pot_beside_vast_stacks_is_exact():
    fields = PHH.replace("100, 100, 100", "97000000.11, 97000000.16, 97000000.16")
    actions = [*DEALT, "p3 cbr 97000000.16", "p1 cc", "p2 cc", "d db AsKs2c", "d db 7h", "d db 9d"]
    text = f"{fields}blinds_or_straddles = [1, 2, 0]\nactions = {actions}\n"
    assert cardrank.players(io.StringIO(text))["winnings"].tolist() == [291000000.33, 0, 0.1]


def test_words_after_a_heading_do_not_join_the_line_above():
    assert amounts(ALL_IN.replace("CARDS ***", "CARDS *** [no ante]")) == ANN_ALL_IN


def test_a_copy_with_a_mistyped_card_still_counts_once():
    mistyped, changes = re.subn(r"(shows \[|showed \[|Dealt to \w+ \[)A", r"\1X", ALL_IN)
    assert changes
    assert amounts(f"{ALL_IN}\n\n{mistyped}") == ANN_ALL_IN


def test_a_new_column_needs_only_the_table_and_the_list_of_fields(monkeypatch, write, tmp_path):
    descriptions, fields = SeatTable.descriptions, Players.fields

    def with_runs(table):
        return descriptions(table) | {"runs": descriptions(table)["run"]}

    monkeypatch.setattr(SeatTable, "descriptions", with_runs)
    monkeypatch.setattr(Players, "fields", lambda *given: [*fields(*given), Field("runs", "int64")])
    cardrank.players_file(write(ALL_IN), output=tmp_path / "seats.parquet")
    assert pd.read_parquet(tmp_path / "seats.parquet")["runs"].tolist() == [1, 1]
