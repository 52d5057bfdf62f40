"""Totals: the tally against the oracle, and exactness at any size."""

import numpy as np
import oracle
import pandas as pd
import pytest
from support import EXAMPLE, blocks_of, camel_rows, camel_text, camel_total

import cardrank
from cardrank.operations.ranking import RankTally, exact_dot

TIES = ["first", "min", "max", "dense"]


def frame(rows):
    return pd.DataFrame(rows, columns=["hand", "bid"])


@pytest.mark.parametrize(("game", "total"), [("camel", 6440), ("camel-jokers", 5905)])
def test_the_example(game, total):
    assert cardrank.total_winnings(frame(EXAMPLE), game) == total
    assert cardrank.rank(frame(EXAMPLE), game)["winnings"].sum() == total


@pytest.mark.parametrize("ties", TIES)
def test_ties(ties, write):
    rows = camel_rows(3000, faces="2JA")
    expected = oracle.ranks([oracle.camel_key(hand)[0] for hand, _ in rows], ties)
    assert cardrank.rank(frame(rows), ties=ties).sort_index()["rank"].tolist() == expected
    total = camel_total(rows, ties=ties)
    assert cardrank.total_winnings(frame(rows), ties=ties) == total
    assert (
        cardrank.score_file(
            write(camel_text(rows)), ties=ties, memory=blocks_of(700)
        ).total_winnings
        == total
    )


@pytest.mark.parametrize("ties", TIES)
def test_totals_are_exact_past_int64(ties, write):
    rows = camel_rows(20_000, faces="23456789", highest_bid=10**12)
    total = camel_total(rows, ties=ties)
    assert total > 2**63
    assert cardrank.total_winnings(frame(rows), ties=ties) == total
    assert (
        cardrank.score_file(
            write(camel_text(rows)), ties=ties, memory=blocks_of(50_000)
        ).total_winnings
        == total
    )


def test_the_bids_of_one_hand_may_add_up_past_int64():
    rows, bid = 5_000_000, 10**12
    block = RankTally.of(np.ones(rows, np.int32), np.full(rows, bid))
    tally = block.spread(2)
    for _ in range(3):
        tally = tally.followed_by(block)
    assert tally.total_winnings("first") == bid * 4 * rows * (4 * rows + 1) // 2
    assert tally.total_winnings("max") == bid * (4 * rows) ** 2


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("faces", ["K", "2JA", oracle.FACES])
def test_the_tally_is_the_dot_product_of_bids_and_ranks(faces, ties):
    hands = frame(camel_rows(5000, faces=faces))
    ranked = cardrank.rank(hands, ties=ties)
    assert cardrank.total_winnings(hands, ties=ties) == ranked["bid"] @ ranked["rank"]


def test_exact_dot():
    rng = np.random.default_rng(0)
    for bits in (10, 31, 45, 62):
        left, right = rng.integers(2**bits, size=(2, 1000))
        assert exact_dot(left, right) == sum(map(int.__mul__, left.tolist(), right.tolist()))


def test_a_row_whose_winnings_overflow_is_refused(write, tmp_path):
    weaker = 2**63 // 10**12
    path = write(b"23456 0\n" * (weaker - 1) + b"AAAAA 1000000000000\n" * 2)
    assert cardrank.score_file(path).total_winnings == 10**12 * (2 * weaker + 1)
    with pytest.raises(cardrank.HandError, match="would not fit int64") as caught:
        cardrank.score_file(path, output=tmp_path / "ranked.parquet")
    assert caught.value.rows == [weaker + 1]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("bid", [2**15 - 1, 2**15, 2**31, 10**12])
def test_bids_at_the_edges_of_narrow_types(bid, write, tmp_path):
    output = tmp_path / "out.parquet"
    summary = cardrank.score_file(write(f"AAAAA {bid}\n23456 1\n"), output=output)
    assert summary.total_winnings == 2 * bid + 1
    assert pd.read_parquet(output)["winnings"].tolist() == [1, 2 * bid]
