"""Money in hand histories, against worked hands and pokerkit's payoffs."""

import io
import random
import re
from fractions import Fraction

import pandas as pd
import pokerkit
import pytest
from sample_hands import (
    ALL_IN,
    CALLED,
    DEALT,
    HISTORIES,
    SIDE_POTS,
    THREE_SEATS,
    amounts,
    copies,
    nets,
)
from support import ROOT, blocks_of

import cardrank

AMOUNTS = ["stake", "winnings", "expected_net"]
WORKED = {
    "called_down.txt": {"Ann": [6, 14, 8], "Bob": [6, 0, -6], "Cat": [2, 0, -2]},
    "side_pots.txt": {
        "Ann": [20.5, 66.41, 14.0636],
        "Bob": [50.5, 0, 5.0786],
        "Cat": [50.5, 58.59, -15.6422],
        "Dev": [6.5, 0, -6.5],
    },
    "dead_blind.txt": {"Ann": [0, 0, 0], "Bob": [1, 0, -1], "Cat": [2, 0, -2], "Eli": [3, 6, 3]},
    "cash_out.txt": {"Ann": [100, 105.44, 6.4954], "Bob": [100, 0, -8.4954]},
    "unseen_muck.txt": {"Ann": [100, 200, 100], "Bob": [100, 0, -100]},
    "short_all_in.txt": {"Ann": [10, 30, 20], "Bob": [10, 0, -10], "Cat": [10, 0, -10]},
    "muck_first.phh": {"Odo": [12, 0, -12], "Pia": [12, 24, 12]},
    "no_show.phhs": {"Ann": [100, 200, 7.5711], "Bob": [100, 0, -7.5711]},
}


def by_player(seats):
    return dict(zip(seats["player"], seats[AMOUNTS].round(4).values.tolist(), strict=True))


@pytest.mark.parametrize("name", WORKED)
def test_worked_hands(name):
    assert by_player(cardrank.players(HISTORIES / name)) == WORKED[name]


def test_the_columns():
    seats = cardrank.players([HISTORIES / "side_pots.txt", HISTORIES / "dead_blind.txt"])
    assert seats.iloc[[3, 4]].astype(object).where(seats.notna(), None).to_dict("list") == {
        "hand_id": ["2001", "2002"],
        "seat": [5, 1],
        "player": ["Dev", "Ann"],
        "hand": [None, "5s 4h"],
        "board": ["2h 7h 9d 4h Jc", None],
        "street": ["flop", "preflop"],
        "folded": [True, True],
        "currency": ["$", "$"],
        "big_blind": [2, 2],
        "stake": [6.5, 0],
        "winnings": [0, 0],
        "net": [-6.5, 0],
        "expected_net": [-6.5, 0],
        "game": ["holdem", "holdem"],
        "time": [pd.Timestamp("2024-03-01 20:00"), pd.Timestamp("2024-03-01 20:01")],
        "site": ["PokerStars", "PokerStars"],
        "table": ["Oak", "Oak"],
        "tournament": [None, None],
    }
    assert seats["net"][0] == 45.91


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        (re.sub("Uncalled.*\n", "", SIDE_POTS), "$"),
        (re.sub(".* collected .*\n", "", SIDE_POTS), "$"),
        (SIDE_POTS.replace("Rake $3", "Rake $2.5 | Jackpot $0.5 | Tax $0"), "$"),
        (SIDE_POTS.replace("$", "").replace(" USD", ""), "chips"),
        (SIDE_POTS.replace("$", ""), "USD"),
        (SIDE_POTS.replace("$", "Rs. ").replace(" USD", ""), "Rs."),
        (
            re.sub(r"\$(\d+(\.\d+)?)", lambda found: found[1].replace(".", ",") + "€", SIDE_POTS),
            "€",
        ),
        (SIDE_POTS.replace("Dev: folds", 'Dev said, "Ann: bets $5"\nDev: folds'), "$"),
        (SIDE_POTS.replace("in chips)\n", "in chips, $5 bounty)\n"), "$"),
    ],
    ids=range(9),
)
def test_amounts_as_sites_write_them(text, currency, write):
    seats = cardrank.players(write(text))
    assert (by_player(seats), set(seats["currency"])) == (WORKED["side_pots.txt"], {currency})


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Ann: calls $6", "Ann: calls $5", "a bet of 6 stands"),
        ("calls $14", "calls lots", "no amount can be read"),
        ("to $6", "", "no amount can be read"),
    ],
)
def test_bad_amounts_make_a_bad_row_for_players_alone(old, new, reason, write):
    path = write(SIDE_POTS.replace(old, new) + "\n" + copies(SIDE_POTS, 1))
    with pytest.raises(cardrank.HandError, match=reason):
        cardrank.players(path)
    seats = cardrank.players(path, errors="coerce")
    assert seats["error"].notna().tolist() == [True, False, False, False, False]
    assert cardrank.showdown_file(path, "holdem").deals == 2


def test_a_card_in_two_hands_is_a_bad_hand(write):
    with pytest.raises(cardrank.HandError, match="Ah is dealt twice"):
        cardrank.players(
            write(
                SIDE_POTS.replace("*** HOLE CARDS ***", "*** HOLE CARDS ***\nDealt to Dev [Ah 2c]")
            )
        )


def test_winnings_that_nothing_tells():
    path = HISTORIES / "unknown_all_in.phhs"
    with pytest.warns(UserWarning, match="tell what they won: 2"):
        seats = cardrank.players(path)
    assert seats["stake"].tolist() == [100, 100]
    assert seats[["winnings", "net", "expected_net"]].isna().all(axis=None)
    assert cardrank.players_file(path).players == []


@pytest.mark.parametrize(
    ("more", "winnings", "expected"),
    [
        ("winnings = [190, 0]", [190, 0], 190 * 0.537855428 - 100),
        ("finishing_stacks = [190.1, 50]", [190.1, 0], 190.1 * 0.537855428 - 100),
    ],
)
def test_phh_records_outrank_the_cards(more, winnings, expected, write):
    text = (HISTORIES / "no_show.phhs").read_text().replace("[inf, inf]", "[100, 150]")
    seats = cardrank.players(write(f"{text}{more}\ncurrency = 'EUR'\n"))
    assert (seats["winnings"].tolist(), seats["currency"][0]) == (winnings, "EUR")
    assert seats["expected_net"][0] == pytest.approx(expected)


def test_a_phh_hand_that_was_run_twice(write):
    text = (
        (HISTORIES / "no_show.phhs")
        .read_text()
        .replace("'d db 3c'", "'d db 3c', 'd db Ac2d3d4h9s'")
    )
    seats = cardrank.players(write(text))
    assert (seats["winnings"].tolist(), seats["board"][0]) == ([100, 100], "2c 7d 9h Js 3c")


VARIANTS = {
    "holdem": (pokerkit.NoLimitTexasHoldem, [2]),
    "omaha": (pokerkit.PotLimitOmahaHoldem, [2]),
    "omaha-hi-lo": (pokerkit.FixedLimitOmahaHoldemHighLowSplitEightOrBetter, [2, 4]),
    "deuce-to-seven": (pokerkit.NoLimitDeuceToSevenLowballSingleDraw, [2]),
    "ace-to-five": (pokerkit.FixedLimitRazz, [2, 4]),
}


def play(name, rng):
    """A random hand in pokerkit, with unequal stacks and antes. Fractions leave no odd chip."""
    variant, bets = VARIANTS[name]
    seats = rng.randint(2, 5)
    trims, antes = rng.choice([(True, 0), (True, 2), (False, 2), (False, {1: 3})])
    forced = 1 if name == "ace-to-five" else (1, 2)
    game = variant(
        tuple(pokerkit.Automation),
        trims,
        antes,
        forced,
        *bets,
        divmod=lambda a, b: (Fraction(a) / b, 0),
    )
    random.seed(rng.random())  # pokerkit shuffles with it.
    state = game([rng.choice([1, 4, 9, 20, 50, 51]) for _ in range(seats - 1)] + [30], seats)
    while state.status:
        choice = rng.random()
        if state.can_stand_pat_or_discard():
            state.stand_pat_or_discard(state.hole_cards[state.stand_patter_or_discarder_index][:1])
        elif state.can_post_bring_in():
            state.post_bring_in()
        elif choice < 0.15 and state.can_fold():
            state.fold()
        elif choice < 0.5 and state.can_complete_bet_or_raise_to():
            least = state.min_completion_betting_or_raising_to_amount
            most = state.max_completion_betting_or_raising_to_amount
            state.complete_bet_or_raise_to(rng.choice([least, most]))
        else:
            state.check_or_call()
    return pokerkit.HandHistory.from_game_state(
        game, state, ante_trimming_status=trims
    ), state.payoffs


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", VARIANTS)
def test_net_is_pokerkits_payoff(name, write):
    rng = random.Random(name)
    hands, payoffs = zip(
        *(play(name, rng) for _ in range(150 if name == "holdem" else 30)), strict=True
    )
    seats = cardrank.players(write(pokerkit.HandHistory.dumps_all(hands)), name)
    assert seats["net"].tolist() == pytest.approx(
        [float(each) for hand in payoffs for each in hand], abs=1e-6
    )
    by_hand = seats.groupby("hand_id")["expected_net"].sum()
    assert by_hand.tolist() == pytest.approx([0] * len(hands), abs=1e-6)


def test_the_summary_keeps_currencies_apart(cli, write):
    path = write(copies(SIDE_POTS, 2) + SIDE_POTS.replace("$", "€"))
    found = cli("players", path, "--json").json
    assert list(found) == ["game", "hands", "rejected", "players", "notes", "files"]
    assert (found["hands"], len(found["players"])) == (3, 8)
    assert found["players"][0] == {
        "player": "Ann",
        "currency": "$",
        "hands": 2,
        "net": 91.82,
        "expected_net": pytest.approx(28.1272, abs=1e-3),
    }
    assert [each["net"] for each in found["players"]] == sorted(
        (each["net"] for each in found["players"]), reverse=True
    )
    assert cli("players", path, "--player", "Bob").out.startswith(
        "Bob: net -101.00, expected 10.16"
    )
    assert "Did you mean 'Bob'" in cli("players", path, "--player", "Bobb").err


def test_names_stay_text(cli, write):
    path = write(SIDE_POTS.replace("Ann", "=A\x1b[2J$\\x$"))
    outcome = cli("players", path, "-o", "-", "--plot", path.with_name("plot.png"))
    assert outcome.status == 0
    assert "\"'=A" in outcome.out
    assert "\x1b" not in outcome.err


def test_rows_and_totals_do_not_depend_on_blocks_or_spills(write, tmp_path):
    text = "\n".join((HISTORIES / name).read_text() for name in WORKED if name.endswith(".txt"))
    path, output = write(copies(text, 40)), tmp_path / "out.parquet"
    summary = cardrank.players_file(path, output=output, memory=blocks_of(3000, 20_000))
    assert summary == cardrank.players_file(path)
    pd.testing.assert_frame_equal(pd.read_parquet(output), cardrank.players(path))
    assert summary.players[0]["net"] == 7174


def test_only_histories_are_read(cli, write, tmp_path):
    assert "not a hand history" in cli("players", ROOT / "data" / "holdem.csv").err
    assert (
        "not a hand history"
        in cli("players", ROOT / "tests" / "format-1.parquet", "--game", "holdem").err
    )
    assert "camel has none" in cli("players", HISTORIES, "--game", "camel").err
    outputs = ["-o", tmp_path / "a.csv", "--plot", tmp_path / "a.png"]
    assert cli("players", write(""), "--json", *outputs).json["hands"] == 0


def three_handed(actions, more=""):
    dealt = ["d dh p1 AdKd", "d dh p2 5s5h", "d dh p3 QsQh"]
    return (
        "variant = 'NT'\nantes = [0, 0, 0]\nblinds_or_straddles = [1, 2, 0]\nmin_bet = 2\n"
        "players = ['Ann', 'Bob', 'Cat']\n"
        f"starting_stacks = [100, 100, 30]\nactions = {dealt + actions}\n{more}\n"
    )


ALL_IN_BEFORE_THE_FLOP = ["p3 cbr 30", "p1 cc", "p2 cc"]
TO_THE_RIVER = [
    *ALL_IN_BEFORE_THE_FLOP,
    *["d db 2c7d9h", "p1 cc", "p2 cc", "d db Js", "p1 cc", "p2 cc", "d db 3c"],
]


@pytest.mark.parametrize("command", ["players", "showdown"])
@pytest.mark.parametrize("more", ["", "winnings = [0, 0, 0]"])
@pytest.mark.parametrize(
    ("river", "is_whole"),
    [
        ([], False),
        (["p1 cc"], False),
        (["p1 cbr 10"], False),
        (["p1 cbr 10", "p2 cbr 70"], False),
        (["p1 cc", "p2 cc"], True),
        (["p1 cbr 70", "p2 cc"], True),
        (["p1 cbr 10", "p2 f"], True),
    ],
)
def test_a_phh_hand_that_stops_in_mid_play_is_cut_off(river, is_whole, more, command, cli, write):
    outcome = cli(command, write(three_handed(TO_THE_RIVER + river, more)), "--game", "holdem")
    assert (outcome.status, "yet to act" in outcome.err) == ((0, False) if is_whole else (1, True))


def test_a_draw_hand_must_have_all_its_draws(cli, write):
    actions = ["d dh p1 AsAhKd2c3c", "d dh p2 7c8c2d3d4h", "p2 cbr 50", "p1 cc"]
    fields = "variant = 'N2L1D'\nblinds_or_straddles = [1, 2]\nstarting_stacks = [50, 50]\n"
    fields += "antes = [0, 0]\nplayers = ['Ann', 'Bob']\n"
    undrawn = write(f"{fields}actions = {actions}")
    assert "yet to act" in cli("players", undrawn, "--game", "deuce-to-seven").err
    drawn = write(f"{fields}actions = {[*actions, 'p1 sd', 'p2 sd']}")
    assert cardrank.players(drawn, "deuce-to-seven")["net"].tolist() == [-50, 50]


def test_winnings_of_all_zeros_are_not_a_record(write):
    text = three_handed([*TO_THE_RIVER, "p1 cc", "p2 cc"], "winnings = [0, 0, 0]")
    assert cardrank.players(write(text))["net"].tolist() == [-30, -30, 60]


def test_payments_are_held_to_the_pot(cli, write):
    text = (HISTORIES / "side_pots.txt").read_text()
    overpaid = write(text.replace("collected $66.41", "collected $664.10"))
    assert "722.69 was collected and 3 raked, of a pot of 128" in cli("players", overpaid).err
    assert cli("showdown", overpaid, "--game", "holdem").status == 0
    rake_unsaid = write(text.replace("Rake $3", "Rake $0"))
    assert "125 was collected and 0 raked" in cli("players", rake_unsaid).err


def test_names_that_look_like_a_title_or_like_blinds(write):
    text = (HISTORIES / "side_pots.txt").read_text()
    text = text.replace("Ann", "Best Hand #1").replace(":  Hold'em", ": Day (2/3) Hold'em")
    seats = cardrank.players(write(text))
    assert seats.loc[0, ["player", "big_blind", "net"]].tolist() == ["Best Hand #1", 2, 45.91]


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
    in_phh = f"{THREE_SEATS}blinds_or_straddles = [1, 2, 0]\nactions = {[*DEALT, 'p3 f', 'p1 f']}\n"
    both = [HISTORIES / "overlap" / "friday.txt", write(f"{in_phh}currency = 'USD'\n")]
    assert nets(cardrank.players_file(both)) == {"$": 49}
    assert set(cardrank.players(both)["currency"]) == {"$", "USD"}


def test_a_lone_ante_gives_its_seat_no_larger_claim():
    """Bob's ante for the table is dead money, all of which the short stack can win."""
    in_text = ALL_IN.replace("Ann: posts", "Bob: posts the ante $6\nAnn: posts")
    assert amounts(in_text.replace("$198", "$204").replace("$200", "$206"))["Ann"][2] == 9.7225


def test_a_small_side_pot_beside_vast_stacks_is_exact():
    fields = THREE_SEATS.replace("100, 100, 100", "97000000.11, 97000000.16, 97000000.16")
    actions = [*DEALT, "p3 cbr 97000000.16", "p1 cc", "p2 cc", "d db AsKs2c", "d db 7h", "d db 9d"]
    text = f"{fields}blinds_or_straddles = [1, 2, 0]\nactions = {actions}\n"
    assert cardrank.players(io.StringIO(text))["winnings"].tolist() == [291000000.33, 0, 0.1]


def test_the_table_has_the_player_of_the_first_line_and_starts_with_that_currency(cli, write):
    hands = [
        re.sub("(Ann|Bob)", rf"\g<1>{at}", CALLED.replace("Dealt to Ann [Qs Qh]\n", "")).replace(
            "Hand #", f"Hand #{at}"
        )
        for at in range(20)
    ]
    in_euros = SIDE_POTS.replace("$", "€")
    even = (HISTORIES / "dead_blind.txt").read_text().replace("Ann", "Zed")
    lines = cli("players", write("\n\n".join([in_euros, *hands, even])), "--player", "Zed").out
    assert re.findall(r"player \((.)\)", lines) == ["$", "€"]
    assert re.search(r"more, which --json lists\nZed +1 +0.00", lines)
