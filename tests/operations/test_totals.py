"""Leaderboards, against totals that plain Python makes of the oracle's ranks."""

import json
import random
from collections import defaultdict
from datetime import date

import oracle
import pandas as pd
import pytest
from clusters import MANY_SMALL_TASKS
from support import blocks_of, camel_rows, seat_rows

import cardrank
from cardrank.operations import totals as totals_module


def table(count=900, seed=0, highest_bid=1000):
    rng = random.Random(seed)
    frame = pd.DataFrame(camel_rows(count, seed, "2345J", highest_bid), columns=["hand", "bid"])
    players = rng.choices(["ada", "Ada", "007", "Zoë", ""], k=count)
    return frame.assign(player=players, day=rng.choices(["mon", "tue", "wed"], k=count))


def expected(frame, keys, ties="first", by=None):
    found = defaultdict(lambda: {"hands": 0, "bids": 0, "winnings": 0, "best_rank": 0})
    for _, group in frame.groupby(by) if by else [(None, frame)]:
        ranks = oracle.ranks(list(map(oracle.camel_key, group["hand"])), ties)
        for row, rank in zip(group.to_dict("records"), ranks, strict=True):
            total = found[tuple(row[key] or None for key in keys)]
            total["hands"] += 1
            total["bids"] += row["bid"]
            total["winnings"] += row["bid"] * rank
            total["best_rank"] = max(total["best_rank"], rank)
    rows = [dict(zip(keys, key, strict=True)) | total for key, total in found.items()]
    return sorted(rows, key=lambda row: -row["winnings"])


@pytest.mark.parametrize("ties", ["first", "min", "max", "dense"])
@pytest.mark.parametrize(
    "options",
    [{}, {"by": "day"}, {"top": 3}, {"order": "input"}, {"by": "day", "top": 2}],
    ids=str,
)
@pytest.mark.parametrize("writes", [False, True])
def test_totals_are_those_of_the_ranks(ties, options, writes, write, tmp_path):
    frame = table()
    bad = pd.DataFrame({"hand": "XXXXX", "bid": [5], "player": "ada", "day": "mon"})
    first = write(pd.concat([frame[:200], bad, frame[200:500]]).to_csv(index=False), "a.csv")
    paths = [first, write("", "empty.csv"), write(frame[500:].to_parquet(index=False), "b.parquet")]
    options = options | {"ties": ties, "errors": "coerce", "memory": blocks_of(2000, 20_000)}
    output = tmp_path / "out.parquet" if writes else None
    summary = cardrank.score_file(paths, totals="player", output=output, **options)
    assert summary.totals == expected(frame, ["player"], ties, options.get("by"))
    assert sum(row["winnings"] for row in summary["totals"]) == summary.total_winnings
    if writes:
        cardrank.score_file(paths, output=tmp_path / "plain.parquet", **options)
        assert pd.read_parquet(output).equals(pd.read_parquet(tmp_path / "plain.parquet"))


def test_vast_totals_are_exact(write):
    frame = table(20_000, highest_bid=10**12).assign(bid=lambda rows: rows["bid"].astype(object))
    summary = cardrank.score_file(write(frame.to_csv(index=False)), totals=["day", "player"])
    assert summary.totals == expected(frame, ["day", "player"])
    assert summary.totals[0]["winnings"] > 2**62


def test_every_row_may_have_its_own_key(write, monkeypatch):
    monkeypatch.setattr(totals_module, "_FEWEST_KEYS_TO_COMBINE", 100)
    frame = table(3000).assign(player=[f"p{at % 2500}" for at in range(3000)])
    path = write(frame.astype({"player": "category"}).to_parquet(index=False))
    found = cardrank.score_file(path, totals="player", memory=blocks_of(2000, 20_000)).totals
    assert sorted(found, key=str) == sorted(expected(frame, ["player"]), key=str)


def test_keys_from_folders_positions_and_other_types(write, tmp_path):
    (folder := tmp_path / "in" / "day=2026-12-01").mkdir(parents=True)
    (folder / "a.txt").write_text("23456 1\n")
    typed = pd.DataFrame({"hand": ["AAAAA"], "bid": [10], "Day": [date(2026, 12, 1)]})
    at_midnight = write("hand,bid,day\nKKKKK,100,2026-12-01 00:00:00\n", "c.csv")
    paths = [tmp_path / "in", write(typed.to_parquet(), "b.parquet"), at_midnight]
    assert cardrank.score_file(paths, totals="day").totals == [
        {"day": "2026-12-01", "hands": 3, "bids": 111, "winnings": 231, "best_rank": 3}
    ]
    assert "Day" in cardrank.score_file(paths[1], totals=3).totals[0]
    by_file = cardrank.score_file(paths, totals="file", origin=True).totals
    assert [row["winnings"] for row in by_file] == [200, 30, 1]
    assert cardrank.score_file(write(""), totals="day").totals == []
    with pytest.raises(cardrank.HandError, match="no column 'team'"):
        cardrank.score_file(at_midnight, totals="team")


def test_without_bids_the_best_rank_leads(cli, write):
    path = write("hand,bids\nAh Kh Qh Jh Th,x\n2c 3d 4h 5s 7c,y\n2c 2d 4h 5s 7c,y\n")
    found = cli("score", path, "--game", "poker", "--bid", "", "--totals", "bids", "--json").json
    assert found["totals"] == [
        {"bids": "x", "hands": 1, "best_rank": 3},
        {"bids": "y", "hands": 2, "best_rank": 2},
    ]


def test_the_report_and_the_picture_have_the_first_ten(cli, write, tmp_path):
    frame = table().assign(player=[f"$p\x1b{at % 14}$" for at in range(900)])
    path, picture = write(frame.to_csv(index=False)), tmp_path / "leaders.svg"
    outcome = cli("score", path, "--totals", "player", "--by", "day", "--plot", picture)
    first, *_, tenth = expected(frame, ["player"], by="day")[:10]
    assert "900 camel hands scored in 3 groups" in outcome.out
    assert ("\x1b" in outcome.out, "and 4 more" in outcome.out) == (False, True)
    for total in (first, tenth):
        assert f"{total['winnings']:,}" in outcome.out
        assert f"{total['winnings']:,}" in picture.read_text()
    assert json.loads(cli("score", path, "--by", "day", "--json").out)["groups"] == 3


@pytest.mark.parametrize("job", [cardrank.showdown_file, cardrank.equity_file])
def test_deals_and_shares_of_pots(job, write):
    seats = seat_rows(60).astype({"expected": float})
    seats["player"] = [f"p{at % 3}" for at in range(len(seats))]  # One may sit twice in a deal.
    path = write(seats.sample(frac=1, random_state=1).to_csv(index=False))
    found = job(path, "holdem", by="deal", totals="player", memory=blocks_of(900)).totals
    by_player = seats.groupby("player")
    assert {row["player"]: row["deals"] for row in found} == dict(by_player["deal"].nunique())
    shares = {row["player"]: row["pot_shares"] for row in found}
    assert shares == pytest.approx(dict(by_player["expected"].sum()))
    with pytest.raises(cardrank.UsageError, match="a seat in each row"):
        job(path, "holdem", totals="player")


@pytest.mark.parametrize("options", [{}, {"by": "day"}, {"ties": "dense", "top": 5}], ids=str)
def test_on_a_cluster(options, client, write, tmp_path):
    frame = table(3000)
    path = write(frame.to_csv(index=False))
    for output in (None, tmp_path / "out.parquet"):
        summary = cardrank.score_file(
            path,
            totals="player",
            output=output,
            scheduler=client,
            memory=MANY_SMALL_TASKS,
            **options,
        )
        ties, by = options.get("ties", "first"), options.get("by")
        assert summary.totals == expected(frame, ["player"], ties, by)
