"""Other people's histories, with their own answers. These skip where the files are absent."""

import re
import tomllib

import pytest

import cardrank
from cardrank.histories.columns import name_in_histories


def test_both_formats_of_the_pluribus_hands_give_the_same_deals(public):
    with pytest.warns(UserWarning, match="ended in a fold: 241"):
        text, phh = (
            cardrank.read_hands(public / "histories" / f"pluribus_106.{kind}", "holdem")
            for kind in ("txt", "phhs")
        )
    assert text.drop(columns="hand_id").equals(phh.drop(columns="hand_id"))
    assert (len(text), text["hand_id"].nunique()) == (103, 51)
    assert text.groupby("hand_id")["street"].first().value_counts().to_dict() == {
        "river": 46,
        "turn": 2,
        "flop": 2,
        "preflop": 1,
    }


@pytest.mark.filterwarnings("ignore:hands left out")
@pytest.mark.parametrize("name", ["pluribus_106.phhs", "wsop_2023.phhs"])
def test_the_winners_of_histories_agree_with_the_recorded_stacks(public, name):
    path, seen = public / "histories" / name, 0
    recorded = tomllib.loads(path.read_text(encoding="utf-8"))
    suited = [name for name, game in cardrank.GAMES.items() if game.suited]
    for game in set(map(name_in_histories, suited)):
        try:
            seats = cardrank.read_hands(path, game)
        except cardrank.HandError as error:
            assert "nothing was scored" in str(error)
            continue
        assert cardrank.equity(seats, game)["equity"].sum() == pytest.approx(
            seats["hand_id"].nunique()
        )
        for hand_id, deal in cardrank.showdown(seats, game).groupby("hand_id"):
            hand, seen = recorded[hand_id.rpartition("#")[2]], seen + 1
            gains = [
                hand["finishing_stacks"][at - 1] - hand["starting_stacks"][at - 1]
                for at in deal["seat"]
            ]
            antes = sum(hand["antes"])  # Half a pot may not pay these back.
            assert [gain >= -antes for gain in gains] == (deal["share"] >= 0.5).tolist()
    assert seen == sum(
        any(" sm" in action for action in hand["actions"]) for hand in recorded.values()
    )


@pytest.mark.parametrize(
    ("name", "hands", "seats", "player", "net", "expected"),
    [
        ("ggpoker/rush_and_cash.txt", 432, 2592, "Hero", -11.89, -11.4827),
        ("pluribus_106.txt", 292, 1752, "Pluribus", 44_599, 40_351.25),
        ("pluribus_106.phhs", 292, 1752, "Pluribus", 44_599, 40_351.25),
    ],
)
def test_players(name, hands, seats, player, net, expected, public):
    summary = cardrank.players_file(public / "histories" / name, player=player)
    assert (summary.hands, summary.rows, summary.notes) == (hands, seats, ())
    assert summary.featured["net"] == net
    assert summary.featured["expected_net"] == pytest.approx(expected, abs=5e-3)


@pytest.mark.filterwarnings("ignore:hands left out")
def test_winnings_by_the_cards_are_the_recorded_ones(public, tmp_path):
    recorded = public / "histories" / "wsop_2023.phhs"
    without = tmp_path / "without.phhs"
    without.write_text(re.sub("finishing_stacks.*", "", recorded.read_text("utf-8")), "utf-8")
    for game in (
        "holdem",
        "omaha",
        "omaha-hi-lo",
        "poker",
        "stud-hi-lo",
        "ace-to-five",
        "deuce-to-seven",
    ):
        nets = [cardrank.players(path, game)["net"].tolist() for path in (recorded, without)]
        assert nets[0] == nets[1] != []


def test_a_real_month_of_ggpoker(public):
    month = public / "histories" / "ggpoker_month.zip"
    summary = cardrank.players_file(month)
    assert (summary.hands, summary.rejected, summary.featured["net"]) == (14_244, 0, 7.28)
    assert cardrank.players_file(month, "holdem").featured["net"] == 8.85
    with pytest.raises(cardrank.HandError, match="14,236 of holdem, 8 of omaha"):
        cardrank.showdown_file(month)


@pytest.mark.filterwarnings("ignore:hands left out")
@pytest.mark.parametrize(("name", "recorded_as"), [("stud", "poker"), ("razz", "ace-to-five")])
def test_stud_and_razz_name_the_hands_of_their_games(public, name, recorded_as):
    path = public / "histories" / "wsop_2023.phhs"
    assert cardrank.players(path, name).equals(cardrank.players(path, recorded_as))
    assert (
        cardrank.showdown_file(path, name)["wins"]
        == cardrank.showdown_file(path, recorded_as)["wins"]
    )
