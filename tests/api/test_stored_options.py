"""A result that is read again keeps the options that it was made with."""

import pandas as pd
import pytest
from support import CASES, EXAMPLE_TEXT, FRAME

import cardrank


class TestAResultAsInput:
    @pytest.fixture
    def jokers(self, write, tmp_path):
        cardrank.score_file(write(EXAMPLE_TEXT), "camel-jokers", output=tmp_path / "jokers.parquet")
        return tmp_path / "jokers.parquet"

    def test_its_game_applies_unless_another_is_given(self, cli, jokers, write):
        assert cli("score", jokers, "--json").json["total_winnings"] == 5905
        assert cli("score", jokers, "--game", "camel", "--json").json["total_winnings"] == 6440
        assert cardrank.score_file([write("JJJJJ 1"), jokers]).game == "camel-jokers"
        with jokers.open("rb") as file:
            assert cardrank.score_file(file).total_winnings == 5905

    def test_its_house_rules_apply(self, cli, write, tmp_path):
        result = tmp_path / "out.parquet"
        cli("score", write("Ah 2c 3d 4s 5h"), "--game", "poker", "--no-wheel", "-o", result)
        assert cardrank.score_file(result).categories == {"high card": 1}
        assert cardrank.score_file(result, "poker").categories == {"straight": 1}
        sevens = cardrank.Game("sevens", wild="7")
        cardrank.score_file(write("Ah Ac Ad As 7h"), sevens, output=result)
        assert cardrank.score_file(result).categories == {"five of a kind": 1}

    def test_results_of_different_games_stop(self, cli, jokers, write, tmp_path):
        cardrank.score_file(write(EXAMPLE_TEXT), output=tmp_path / "plain.parquet")
        both = [jokers, tmp_path / "plain.parquet"]
        outcome = cli("score", *both)
        assert outcome.status == 2
        assert all(word in outcome.err for word in ("plain.parquet", "camel-jokers", "--game"))
        assert cli("score", *both, "--game", "camel", "--json").json["hands"] == 10

    def test_one_that_cannot_store_its_game_is_known_by_its_strengths(self, cli, jokers, tmp_path):
        cardrank.score_file(jokers, output=tmp_path / "jokers.csv")
        assert "--game" in cli("score", tmp_path / "jokers.csv").err
        with pytest.raises(cardrank.HandError, match="game="):
            cardrank.total_winnings(cardrank.read_hands(jokers))
        assert cardrank.total_winnings(pd.read_parquet(jokers), "camel-jokers") == 5905
        assert cardrank.total_winnings(cardrank.rank(FRAME)) == 6440


DAYS = "hand,bid,day\n32T3K,1,a\n32T3K,10,a\nAAAAA,100,b\n"


@pytest.mark.parametrize("options", [{"ties": "max"}, {"by": 3}, {"ties": "min", "by": "DAY"}])
def test_stored_ties_and_keys_apply_unless_others_are_given(options, write, tmp_path):
    path, result = write(DAYS), tmp_path / "out.parquet"
    first = cardrank.score_file(path, output=result, **options)
    assert cardrank.score_file(result) == first != cardrank.score_file(path)
    assert cardrank.score_file(result, ties="first", by="") == cardrank.score_file(path)


def test_results_that_disagree_or_input_without_their_key(cli, write, tmp_path):
    results = [tmp_path / "min.parquet", tmp_path / "max.parquet"]
    for result in results:
        cardrank.score_file(write(DAYS), output=result, ties=result.stem, by="day")
    assert "Choose with --ties" in cli("score", *results).err
    assert "was made with --by day" in cli("score", results[0], write(EXAMPLE_TEXT)).err


def test_the_key_of_a_showdown_makes_deals_again_and_ranks_nothing(tmp_path):
    result = tmp_path / "out.parquet"
    seats = CASES / "deals" / "long_form.csv"
    first = cardrank.showdown_file(seats, "holdem", by="hand_id", output=result)
    assert cardrank.showdown_file(result) == first
    cardrank.score_file(result, output=tmp_path / "ranked.parquet")
    assert pd.read_parquet(tmp_path / "ranked.parquet")["rank"].tolist() == [1, 2, 3, 4, 5]


def test_the_top_rows_are_read_only_alone(cli, write, tmp_path):
    cardrank.score_file(write(EXAMPLE_TEXT), output=tmp_path / "top.parquet", top=2)
    assert cardrank.score_file(tmp_path / "top.parquet").hands == 2
    outcome = cli("score", write("AAAAA 1"), tmp_path / "top.parquet")
    assert (outcome.status, "--top 2" in outcome.err) == (1, True)
