"""The top rows of a ranking."""

import zipfile

import pandas as pd
import pytest
from support import (
    blocks_of,
    camel_rows,
    camel_text,
    camel_total,
)

import cardrank


@pytest.mark.parametrize("ties", ["first", "min", "max", "dense"])
@pytest.mark.parametrize("order", ["rank", "input"])
@pytest.mark.parametrize(("top", "by"), [(1, None), (70, None), (9999, None), (3, "day")])
def test_the_top_rows_are_those_of_the_whole_result(ties, order, top, by, write, tmp_path):
    hands = pd.DataFrame(camel_rows(2000, faces="KA"), columns=["hand", "bid"])
    hands["day"] = hands.index % 7
    hands.loc[[15, 1500], "hand"] = "bad"
    path = write(hands.to_csv(index=False))
    options = {"ties": ties, "order": order, "by": by, "errors": "coerce", "origin": True}
    options["memory"] = blocks_of(2000, memory=30_000)
    whole = cardrank.score_file(path, output=tmp_path / "all.parquet", **options)
    assert cardrank.score_file(path, output=tmp_path / "top.parquet", top=top, **options) == whole

    every = pd.read_parquet(tmp_path / "all.parquet")
    best = every.dropna(subset="rank").sort_values(["rank", "row"], ascending=False)
    best = best.groupby(by).head(top).sort_values(by, kind="stable") if by else best.head(top)
    expected = every[every.index.isin(best.index) | every["error"].notna()].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "top.parquet"), expected)
    listed = cardrank.score_file(path, top=top, **options)["top"]
    assert [(row["line"], row["rank"]) for row in listed] == list(
        zip(best["line"], best["rank"], strict=True)
    )
    in_memory = cardrank.rank(hands, top=top, ties=ties, by=by, errors="coerce")
    assert sorted(in_memory.index + 1) == sorted(expected["row"])


def test_a_zip_of_days_and_its_best_hands(cli, tmp_path):
    rows = camel_rows(300)
    with zipfile.ZipFile(days := tmp_path / "days.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for day in range(3):
            archive.writestr(f"{day}.txt", camel_text(rows[100 * day : 100 * day + 100]))
    found = cli("score", days, "--origin", "--top", 2, "--json").json
    assert found["total_winnings"] == camel_total(rows)
    for rank, row in zip((300, 299), found["top"], strict=True):
        day, line = divmod(row["row"] - 1, 100)
        assert (row["rank"], row["file"], row["line"]) == (rank, f"{days}/{day}.txt", line + 1)
        assert (row["hand"], row["winnings"]) == (rows[row["row"] - 1][0], rank * row["bid"])
    assert found["top"][0]["hand"] in cli("score", days, "--top", 1).out
    assert cli("score", days, "--top", 0).status == 2
