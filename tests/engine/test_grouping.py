"""A seat a row: a deal is one deal wherever its rows lie."""

import io

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import CASES, EXAMPLE_TEXT, blocks_of, camel_rows, read_csv, seat_rows

import cardrank
from cardrank import HandError
from cardrank.reading.tables.keys import buckets

DEALS = CASES / "deals"


@pytest.mark.parametrize(
    ("name", "shares", "places"),
    [
        ("long_form.csv", [0.5, 0.5, 0, 0, 1], [1, 1, 3, 2, 1]),
        ("long_form_apart.csv", [0.5, 0, 0.5, 1, 0], [1, 2, 1, 1, 3]),
    ],
)
def test_worked_tables(name, shares, places, cli):
    outcome = cli("showdown", DEALS / name, "--game", "holdem", "--by", "hand_id", "-o", "-")
    assert "2 holdem deals scored from 5 rows" in outcome.err
    for found in (
        pd.read_csv(io.StringIO(outcome.out)),
        cardrank.showdown(pd.read_csv(DEALS / name), "holdem", by="hand_id"),
    ):
        assert list(found) == [
            "row",
            "board",
            "hand",
            "category",
            "strength",
            "share",
            "place",
            "hand_id",
            "player",
        ]
        assert (found["share"].tolist(), found["place"].tolist()) == (shares, places)


def test_a_deal_is_checked_as_one():
    with pytest.raises(HandError) as caught:
        cardrank.showdown_file(DEALS / "long_form_clash.csv", "holdem", by="hand_id")
    assert caught.value.reasons == ["Ks is dealt twice"] * 2 + ["the boards of its deal differ"] * 2


@pytest.mark.parametrize("memory", [10**9, 20_000])
@pytest.mark.parametrize("shuffled", [False, True])
def test_rows_may_straddle_blocks_and_files_or_lie_anywhere(shuffled, memory, write, tmp_path):
    rows = seat_rows(500).sample(frac=1, random_state=1) if shuffled else seat_rows(500)
    rows = rows.reset_index(drop=True)
    rows.loc[[3, 1000], "hand"] = "Ah"
    is_bad = rows["deal"].isin(rows["deal"][[3, 1000]])
    paths = [
        write(rows[:501].to_csv(index=False), "a.csv"),
        write(rows[501:].astype({"deal": float}).to_parquet(), "b"),
    ]
    output, rejects = tmp_path / "out.parquet", tmp_path / "bad.csv"
    options = {"by": "deal", "output": output, "rejects": rejects, "memory": blocks_of(900, memory)}

    summary = cardrank.showdown_file(paths, "holdem", **options)
    assert (summary.deals, summary.rejected) == (498, is_bad.sum())
    found = pd.read_parquet(output)
    assert found["row"].tolist() == (rows.index[~is_bad] + 1).tolist()
    assert found["share"].equals(found["expected"].astype(float))
    lines = [row + 2 if row < 501 else row - 500 for row in rows.index[is_bad]]
    assert [int(row["line"]) for row in read_csv(rejects)] == lines

    cardrank.equity_file(paths, errors="coerce", **options)
    found = pd.read_parquet(output)
    assert found["error"].notna().tolist() == is_bad.tolist()
    assert found["equity"].equals(rows["expected"].astype(float).mask(is_bad))


@pytest.mark.filterwarnings("ignore:spots with an unknown seat")
def test_a_frame_keeps_its_index_and_seats_may_be_unknown_or_ranges():
    rows = pd.DataFrame(
        {
            "t": list("abaab"),
            "n": [1, 1, 1, 2, 1],
            "hole": ["KsKd", "AhKh", "AA,JJ:0.5", "2c2d", None],
            "board": "2s7s9d",
        },
        index=list("vwxyz"),
    )
    found = cardrank.equity(rows, by=["t", "n"], errors="coerce")
    assert found.index.tolist() == list("vwxyz")
    assert found["equity"].tolist() == pytest.approx(
        [0.372390572, np.nan, 0.627609428, np.nan, np.nan], nan_ok=True
    )
    assert found["hand"]["x"] == "AA,JJ:0.5"
    assert found["error"].dropna().to_dict().keys() == {"y"}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"deal": [None] * 11}, "deal is empty"),
        ({}, "more than 10 rows"),
        ({"deal": range(11)}, "1 seat"),
    ],
)
def test_groups_that_are_no_deals(changes, reason):
    hands = ["".join(oracle.DECK[at : at + 2]) for at in range(0, 22, 2)]
    with pytest.raises(HandError, match=reason) as caught:
        cardrank.showdown(
            pd.DataFrame({"deal": 1, "hand": hands, "board": "AsAdAcKsKd"} | changes),
            "holdem",
            by="deal",
        )
    assert len(caught.value.rows) == 11


@pytest.mark.parametrize("ties", ["first", "min", "max", "dense"])
def test_ranks_within_groups(ties, write, tmp_path):
    frame = pd.DataFrame(camel_rows(2000, faces="2A"), columns=["hand", "bid"]).assign(
        day=lambda f: f.index * 7 % 13
    )
    expected = (
        cardrank.evaluate(frame, "camel")["strength"].groupby(frame["day"]).rank(ties).astype(int)
    )
    ranked = cardrank.rank(frame, by="day", ties=ties)
    assert ranked["rank"].sort_index().equals(expected.rename("rank"))
    assert ranked["day"].unique().tolist() == frame["day"].unique().tolist()
    assert ranked.groupby("day")["rank"].is_monotonic_increasing.all()

    output, total = tmp_path / "out.parquet", frame["bid"] @ expected
    summary = cardrank.score_file(
        write(frame.to_csv(index=False)),
        by="day",
        ties=ties,
        output=output,
        memory=blocks_of(900, 30_000),
    )
    assert summary.total_winnings == cardrank.total_winnings(frame, by="day", ties=ties) == total
    assert pd.read_parquet(output)["row"].tolist() == ranked["row"].tolist()


@pytest.mark.parametrize("job", [cardrank.score_file, cardrank.showdown_file, cardrank.equity_file])
def test_no_rows(job, write, tmp_path):
    assert (
        job(write("id,hand,board\n"), "holdem", by="id", output=tmp_path / "out.csv").rejected == 0
    )
    assert "hand" in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize(
    ("order", "rows"), [("rank", [1, 5, 4, 3, 6, 2]), ("input", [1, 2, 3, 4, 5, 6])]
)
def test_a_coerced_row_stays_in_the_result(order, rows, cli, write):
    path = write(EXAMPLE_TEXT.replace("\n", "\n=oops 1\n", 1))
    outcome = cli("score", path, "--errors", "coerce", "--order", order, "-o", "-")
    found = pd.read_csv(io.StringIO(outcome.out)).set_index("row")
    assert found.index.tolist() == rows
    assert found["error"].dropna().to_dict() == {2: f'{path}, line 2: "=oops 1": = is not a card'}
    assert "Total winnings: 6440\n5 camel hands scored + 1 rejected" in outcome.err


def test_streets():
    deal = ["AsKs QdQh | 2s7s9d 3s 9h"]
    assert [
        cardrank.showdown(deal, "holdem", street=each)["winner"][0] for each in ("flop", "turn")
    ] == [2, 1]
    assert cardrank.equity(deal, street="flop")["equity_1"][0] == 536 / 990
    assert cardrank.rank(["AsKs | 2s7s9d3s"], "holdem", street="flop")["category"][0] == "high card"
    for game, street in (("holdem", "preflop"), ("poker", "flop")):
        with pytest.raises(cardrank.UsageError, match="street="):
            cardrank.showdown(deal, game, street=street)


def test_decode():
    for game, hands in {
        "poker-jokers": ["Ah Kd Tc 5s joker", "2c 2d 5h 9s Kd Ks"],
        "camel": ["32T3K"],
        "holdem": ["Ah Kh"],
    }.items():
        assert cardrank.decode(cardrank.encode(hands, game), game).tolist() == hands
    with pytest.raises(HandError, match="joker is not in"):
        cardrank.decode([[0, 52]])


@pytest.mark.parametrize("job", [cardrank.showdown, cardrank.equity])
def test_boards_must_agree_on_the_street_that_is_used(job):
    def rows(second_board):
        return pd.DataFrame(
            {"id": 1, "hand": ["AhKh", "QsQd"], "board": ["2s7s9d3cAd", second_board]}
        )

    assert len(job(rows("Ad7s9d3c2s"), "holdem", by="id")) == 2
    assert len(job(rows("9d2s7sAd3c"), "holdem", by="id", street="flop")) == 2
    for board, street in (("Ad7s9d3c2s", "flop"), ("9d2s7sAd3c", "turn")):
        with pytest.raises(HandError, match="differ on the street"):
            job(rows(board), "holdem", by="id", street=street)
    with pytest.raises(HandError, match="differ on the street"):
        cardrank.equity(rows("Ad7s9d3c2s").assign(hand_id=1, street="flop"), by="id")


@pytest.mark.parametrize("kind", [pd.DataFrame, pa.table, pl.DataFrame])
def test_nan_is_no_key(kind):
    rows = kind({"id": [np.nan] * 2, "hand": ["AhKh", "QsQd"], "board": ["2s7s9d3cAd"] * 2})
    with pytest.raises(HandError, match="key id is empty") as caught:
        cardrank.showdown(rows, "holdem", by="id")
    assert caught.value.rows == [1, 2]


def test_the_columns_of_a_key_stay_apart():
    rows = pd.DataFrame({"a": ["1", "12"], "b": ["23", "3"], "hand": ["23456", "AAAAA"], "bid": 1})
    assert cardrank.rank(rows, by=["a", "b"])["rank"].tolist() == [1, 1]


@pytest.mark.parametrize("form", ["{:05}" + "x" * 300, "x" * 300 + "{:05}", "{:05}" + "x" * 200])
def test_long_keys_are_spread_over_buckets(form):
    """Rows of one bucket must fit in memory together."""
    keys = [form.format(number) for number in range(1000)]
    found = buckets(pa.array(keys + keys)).tolist()
    assert found[:1000] == found[1000:]
    assert len(set(found)) > 900


@pytest.mark.parametrize("street", ["turn", "river"])
@pytest.mark.parametrize(
    ("job", "row"),
    [
        (cardrank.showdown, "AsKs QdQh | 2s7s9d"),
        (cardrank.equity, "AsKs QdQh | 2s7s9d"),
        (cardrank.rank, "AsKs | 2s7s9d"),
        (cardrank.evaluate, "AsKs | 2s7s9d"),
    ],
)
def test_a_board_short_of_the_street_gets_a_note(job, row, street):
    with pytest.warns(UserWarning, match=f"stop before the {street}.*: 2$") as caught:
        job([row, row + "3c4c", row], "holdem", street=street)
    assert caught[0].filename == __file__
