"""The columns of a result are known again, and do not pile up."""

import oracle
import pandas as pd
import pytest
from support import (
    FRAME,
)

import cardrank


@pytest.mark.parametrize("suffix", [".parquet", ".csv"])
@pytest.mark.parametrize("theirs", ["id", "rank", "description"])
@pytest.mark.parametrize("more", [{}, {"origin": True, "errors": "coerce", "describe": True}])
def test_a_result_is_added_to_night_after_night(suffix, theirs, more, write, tmp_path):
    read = pd.read_parquet if suffix == ".parquet" else pd.read_csv
    earlier, results = [], []
    for night in range(5):
        day = write(
            f"hand,bid,{theirs}\n{oracle.FACES[night + 8] * 5},1,day{night}\n", f"{night}.txt"
        )
        output = tmp_path / f"ranked{night}{suffix}"
        cardrank.score_file([*earlier, day][:: (-1) ** night], output=output, **more)
        earlier = [output]
        results.append(read(output))
    last = results[-1]
    assert list(last) == list(results[1])
    assert [f"day{night}" for night in range(5)] in [last[name].tolist() for name in last]
    assert last["strength_input"][:4].tolist() == results[-2]["strength"].tolist()
    if more:
        assert last["file_input"][:4].tolist() == [
            str(tmp_path / f"{night}.txt") for night in range(4)
        ]


def test_a_frame_keeps_one_generation_and_a_pile_is_cleared():
    once = cardrank.rank(FRAME.assign(rank="theirs"))
    twice = cardrank.rank(once)
    assert list(cardrank.rank(cardrank.rank(twice))) == list(twice)
    assert set(cardrank.rank(twice)["rank_input"]) == {"theirs"}
    ours = cardrank.rank(FRAME)
    old = ours.drop(columns=["hand", "bid"])
    pile = pd.concat([ours, old.add_suffix("_input_input"), old.add_suffix("_input")], axis=1)
    assert list(cardrank.rank(pile)) == list(cardrank.rank(ours))


@pytest.mark.parametrize("game", ["holdem", "omaha-hi-lo", "short-deck"])
@pytest.mark.parametrize(
    ("run", "seats", "options"),
    [
        (cardrank.score_file, 1, {"best_five": True, "origin": True}),
        (cardrank.showdown_file, 3, {}),
        (cardrank.showdown_file, 2, {"describe": True, "errors": "coerce"}),
        (cardrank.showdown_file, 1, {"by": "deal"}),
        (cardrank.equity_file, 2, {"best_five": True, "samples": 10}),
        (cardrank.odds_file, 1, {"samples": 10}),
    ],
)
def test_no_result_piles_up_columns_or_loses_the_users(run, seats, options, game, tmp_path):
    rows = cardrank.deal(1, game, seats=max(seats, 2), seed=1)
    if seats == 1:
        cards = rows["hand"][0].split()
        halves = [" ".join(cards[: len(cards) // 2]), " ".join(cards[len(cards) // 2 :])]
        rows = pd.DataFrame({"hand": halves, "board": rows["board"][0]})
    rows.assign(winnings="mine", winner="mine", deal=7).to_parquet(tmp_path / "0.parquet")
    results = []
    for night in range(4):
        output = tmp_path / f"{night + 1}.parquet"
        run(tmp_path / f"{night}.parquet", game, output=output, **options)
        results.append(pd.read_parquet(output))
    assert list(results[1]) == list(results[2]) == list(results[3])
    assert "row_input" in results[3]
    assert (results[3] == "mine").all().sum() == 2
