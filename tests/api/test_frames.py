"""The pandas API."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import EXAMPLE, EXAMPLE_TEXT

import cardrank
from cardrank import HandError

HANDS = ["Ah Kh Qh Jh Th", "2c 2d 5h 9s Kd", "7c 5d 4h 3s 2c"] * 10
STRENGTHS = cardrank.strength([[50, 46, 42, 38, 34], [0, 1, 14, 31, 45], [20, 13, 10, 7, 0]] * 10)
LISTS = [hand.split() for hand in HANDS]


@pytest.fixture
def example():
    return pd.DataFrame(EXAMPLE, columns=["hand", "bid"], index=list("vwxyv"))


def test_rank_keeps_labels_and_other_columns_and_changes_nothing(example):
    example["rank"] = pd.Categorical(list("abcde"))
    example[7] = pd.date_range("2026-01-01", periods=5)
    before = example.copy()
    ranked = cardrank.rank(example)
    ours = ["row", "hand", "bid", "category", "strength", "rank", "winnings"]
    assert list(ranked.columns) == [*ours, "rank_input", 7]
    assert ranked.index.tolist() == list("vyxwv")
    assert ranked["rank_input"].tolist() == list("adcbe")
    assert ranked["winnings"].tolist() == [765, 440, 84, 2736, 2415]
    for column in range(ranked.shape[1]):
        ranked.iloc[0, column] = ranked.iloc[1, column]
    pd.testing.assert_frame_equal(example, before)
    assert cardrank.total_winnings(cardrank.rank(example)) == 6440
    assert cardrank.total_winnings(EXAMPLE) == 6440


@pytest.mark.parametrize(
    "hands",
    [
        HANDS,
        tuple(HANDS),
        np.array(HANDS),
        np.array(HANDS, "S"),
        LISTS,
        [np.array(cards) for cards in LISTS],
        [cards if at % 2 else " ".join(cards) for at, cards in enumerate(LISTS)],
        pd.Series(HANDS, dtype=object),
        pd.Series(HANDS, dtype="string"),
        pd.Series(HANDS, dtype="category"),
        pd.Series(["x", *HANDS], dtype="string[pyarrow]").iloc[1:],
        pd.Series(HANDS, index=pd.MultiIndex.from_product([range(3), range(10)])),
        pa.array([None, "x", *HANDS]).slice(2),
        pa.array(HANDS, pa.string_view()),
        pa.chunked_array([HANDS[:7], [], HANDS[7:]]),
        pa.array([["x"], None, *LISTS]).slice(2),
        pa.array([["x"] * 5, *LISTS], pa.list_(pa.string(), 5)).slice(1),
        pa.table({"cards": HANDS}),
        pd.DataFrame(LISTS),
        np.array(LISTS),
        [[*cards, None] for cards in LISTS],
        [{"cards": hand} for hand in HANDS],
        pa.record_batch({"cards": HANDS}),
        pd.DataFrame(LISTS, columns=[f"Card {number}" for number in range(1, 6)]),
        pd.DataFrame({"hand": range(30), "cards": HANDS}),
    ],
    ids=lambda hands: type(hands).__name__,
)
def test_any_sensible_container(hands):
    found = cardrank.evaluate(hands, "poker")
    assert found["strength"].tolist() == STRENGTHS.tolist()
    assert cardrank.strength(cardrank.encode(hands)).tolist() == STRENGTHS.tolist()
    if isinstance(hands, pd.Series):
        assert found.index.equals(hands.index)


@pytest.mark.parametrize("hands", [[23456, 22222], [23456.0, 22222.0], [23456, "22222"]])
@pytest.mark.parametrize("dtype", ["int64", "uint8", "float32", "Int64", "str", "category", object])
def test_numbers_as_hands_and_bids(hands, dtype):
    frame = pd.DataFrame({"hand": hands, "bid": pd.Series([10, 5]).astype(dtype)})
    assert cardrank.total_winnings(frame) == 20


@pytest.mark.parametrize(
    "bid", [1.5, -1, 10**12 + 1, 2**63, 2**70, np.nan, np.inf, None, True, "0x10", ""]
)
def test_bad_bids(bid):
    for bids in (pd.Series([bid]), pd.Series([7, bid], dtype=object)):
        with pytest.raises(HandError, match="bid") as caught:
            cardrank.rank(pd.DataFrame({"hand": "23456", "bid": bids}))
        assert caught.value.rows == [len(bids)]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_bad_rows_are_raised_or_coerced(dtype):
    hands = pd.Series(["AAAAA", None, "23456", "AAAAAK"], list("abcd"), dtype)
    frame = pd.DataFrame({"hand": hands, "bid": [1, 2, 3, 4], "id": list("wxyz")})
    with pytest.raises(HandError) as caught:
        cardrank.rank(frame)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.rows, error.reasons) == ([2, 4], ["no cards", "6 cards: camel takes 5"])

    ranked = cardrank.rank(frame, errors="coerce")
    assert ranked.index.tolist() == list("cabd")
    assert ranked["id"].tolist() == list("ywxz")
    assert ranked["winnings"].tolist() == [3, 2, pd.NA, pd.NA]
    assert ranked["error"].dropna().tolist() == error.reasons
    assert cardrank.total_winnings(frame, errors="coerce") == 5

    evaluated = cardrank.evaluate(frame, "camel", errors="coerce")
    assert evaluated.index.tolist() == list("abcd")
    assert evaluated["strength"].tolist() == [371293, pd.NA, 1, pd.NA]
    assert evaluated["category"].isna().tolist() == [False, True, False, True]


@pytest.mark.parametrize("game", cardrank.GAMES)
@pytest.mark.parametrize("hands", [[], ["nonsense"]])
def test_no_good_rows(game, hands):
    frame = pd.DataFrame({"hand": hands, "bid": [1] * len(hands)})
    for function in (cardrank.rank, cardrank.evaluate, cardrank.showdown):
        found = function(frame, game, best_five=True, errors="coerce")
        assert found["error"].notna().sum() == len(found) == len(hands)
    assert hands or cardrank.total_winnings(frame, game, errors="coerce") == 0


def test_bad_rows_in_later_blocks_have_their_true_rows():
    hands = pd.Series(["23456"] * 300_000)
    hands[[3, 299_998]] = "2345"
    assert cardrank.evaluate(hands, "camel", errors="coerce")["error"].dropna().index.tolist() == [
        3,
        299_998,
    ]


def test_cards_are_checked_across_the_whole_row():
    frame = pd.DataFrame(
        {
            "seat_1": ["Ah Kd", "Ah Kd", "Ah Kd Qs", "Ah Kd", "Ah Kd"],
            "seat_2": ["Ah 2c", "2c 3d", "2c", "", "2c 3d"],
            "board": ["5c 6c 9d", "5c 6c 2c", "5c 6c 9d", "5c 6c 9d", "5c 6c 9d"],
        }
    )
    found = cardrank.showdown(frame, "holdem", errors="coerce")
    reasons = ["Ah is dealt twice", "2c is dealt twice", "seat 1 has 3 cards", "2 to 10 seats"]
    assert all(reason in error for reason, error in zip(reasons, found["error"], strict=False))
    assert found["winner"].tolist() == [pd.NA] * 4 + [1]


def test_named_columns_and_card_codes():
    frame = pd.DataFrame({"mine": [[50, 46]], "a": ["42 38"], "b": [34], "c": [np.nan]})
    found = cardrank.evaluate(frame, "holdem", hand="mine", board=["a", "b", "c"], notation="ids")
    assert found["strength"].tolist() == [7462]


def test_doubt_about_columns_is_a_question():
    with pytest.raises(HandError, match=r"use hand=\. The columns are: mine, yours"):
        cardrank.evaluate(pd.DataFrame({"mine": HANDS, "yours": HANDS}))
    with pytest.raises(HandError, match="bid="):
        cardrank.total_winnings(HANDS, "poker")


def test_read_hands(write):
    pd.testing.assert_frame_equal(
        cardrank.read_hands(write(EXAMPLE_TEXT.lower())),
        pd.DataFrame(EXAMPLE, columns=["hand", "bid"]),
    )
    with pytest.warns(UserWarning, match="skipped as a title"):
        frame = cardrank.read_hands(write("Friday\nid,hand,bid\n007,32T3K,1\n"))
    assert frame.to_dict("records") == [{"hand": "32T3K", "bid": 1, "id": "007"}]


def test_read_hands_knows_a_file_of_showdowns(write):
    deals = cardrank.read_hands(write("5H 5C 6S 7S KD 2C 3S 8S 8D TD\n"), "poker")
    assert cardrank.showdown(deals)["winner"].tolist() == [2]


def test_read_hands_with_bad_rows(write):
    path = write(EXAMPLE_TEXT + "\n2345X 9\n" + EXAMPLE_TEXT)
    with pytest.raises(HandError, match="line 7") as caught:
        cardrank.read_hands(path)
    assert caught.value.rows == [6]
    frame = cardrank.read_hands(path, errors="coerce")
    assert frame["error"].dropna().to_dict() == {5: f'{path}, line 7: "2345X 9": X is not a card'}
    assert cardrank.rank(frame, errors="coerce")["rank"].isna().sum() == 1
    assert frame["bid"].sum() == 2 * sum(bid for _, bid in EXAMPLE)


@pytest.mark.parametrize(
    "options", [{"ties": "average"}, {"errors": "ignore"}, {"notation": "x"}, {"game": "snap"}]
)
def test_unknown_options(example, options):
    with pytest.raises(ValueError, match=next(iter(options.values()))):
        cardrank.rank(example, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"game": "camel"},
        {"game": "camel", "seats": 2},
        {"game": "holdem", "seats": 6},
        {"game": "omaha", "seats": 2, "seat_size": 5},
    ],
)
@pytest.mark.parametrize("rows", [0, 40_000])
def test_deal_gives_the_rows_of_the_command(rows, options, cli, tmp_path):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert (
        cli("deal", "--rows", rows, "--seed", 7, *flags, "-o", tmp_path / "a.parquet").status == 0
    )
    dealt = cardrank.deal(rows, seed=7, **options)
    assert len(dealt) == rows
    pd.testing.assert_frame_equal(dealt, pd.read_parquet(tmp_path / "a.parquet"))


@pytest.mark.parametrize("options", [{"rows": -1}, {"rows": 1.5}, {"seed": "x"}, {"seats": 11}])
def test_deal_refuses_nonsense(options):
    with pytest.raises(cardrank.UsageError):
        cardrank.deal(**{"rows": 5} | options)


def test_numpy_integers_name_columns():
    hands = pd.DataFrame([["23456", 7], ["AAAAA", 1]])
    assert cardrank.total_winnings(hands, hand=np.int64(0), bid=np.int8(1)) == 9


def test_a_lazy_frame_is_told_to_collect():
    import polars as pl

    with pytest.raises(cardrank.UsageError, match=r"\.collect\(\)"):
        cardrank.rank(pl.LazyFrame({"hand": ["23456"], "bid": [1]}))


def test_a_column_that_arrow_cannot_carry_is_named():
    import polars as pl

    hands = pl.DataFrame({"hand": ["23456"], "bid": [1], "big": pl.Series([1], dtype=pl.Int128)})
    with pytest.raises(cardrank.UsageError, match="the column 'big'"):
        cardrank.rank(hands)


def test_the_wrong_function_or_game_is_named():
    with pytest.raises(cardrank.HandError, match="For Camel Cards, use game='camel'"):
        cardrank.evaluate(["32T3K", "KK677"])
    with pytest.raises(TypeError, match=r"not a DataFrame.*cardrank\.rank"):
        cardrank.score_file(pd.DataFrame({"hand": ["32T3K"], "bid": [1]}))
