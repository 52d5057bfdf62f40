"""Many files in, each row's origin, the top hands, and a result that is added to every night."""

import gzip
import random
import zipfile

import oracle
import pandas as pd
import pytest
from support import (
    CASES,
    EXAMPLE_TEXT,
    FRAME,
    blocks_of,
    camel_rows,
    camel_text,
    camel_total,
    read_csv,
)

import cardrank

LAYOUTS = {
    "plain": lambda rows: (camel_text(rows), 1),
    "no last line end": lambda rows: (camel_text(rows).strip(), 1),
    "crlf": lambda rows: (camel_text(rows).replace("\n", "\r\n"), 1),
    "cr": lambda rows: (camel_text(rows).replace("\n", "\r"), 1),
    "blank first": lambda rows: ("\n\n" + camel_text(rows), 3),
    "title": lambda rows: ("Hands of the day\n" + camel_text(rows), 2),
    "csv": lambda rows: ("hand,bid\n" + camel_text(rows).replace(" ", ","), 2),
    "swapped": lambda rows: ("bid,hand\n" + "".join(f"{b},{h}\n" for h, b in rows), 2),
    "bom": lambda rows: ("\ufeffhand;bid\n" + camel_text(rows).replace(" ", ";"), 2),
    "json": lambda rows: ("".join(f'{{"hand": "{h}", "bid": {b}}}\n' for h, b in rows), 1),
}


@pytest.mark.parametrize("seed", range(8))
def test_many_small_files_give_what_each_would(seed, tmp_path):
    rng, expected, layout = random.Random(seed), [], "plain"
    (folder := tmp_path / "days").mkdir()
    for day in range(40):
        layout = rng.choice(list(LAYOUTS)) if rng.random() < 0.2 else layout
        rows = camel_rows(rng.randint(1, 30), seed=100 * seed + day, faces="TJQKA")
        rows[-1] = ("AAXAA", 1) if len(rows) > 2 and rng.random() < 0.2 else rows[-1]
        text, first_line = LAYOUTS[layout](rows)
        content = text.encode()
        if seed == 0 or (seed == 1 and day % 9 < 4):
            content, first_line = pd.DataFrame(rows, columns=["hand", "bid"]).to_parquet(), 1
        (folder / str(day)).write_bytes(rng.choice([bytes, gzip.compress])(content))
        expected += [(f"{folder}/{day}", line, *row) for line, row in enumerate(rows, first_line)]
    output, rejects = tmp_path / "new" / "out.parquet", tmp_path / "bad.csv"
    summary = cardrank.score_file(
        folder, output=output, rejects=rejects, order="input", origin=True, memory=blocks_of(10_000)
    )
    good = [each for each in expected if each[2] != "AAXAA"]
    found = pd.read_parquet(output)[["file", "line", "hand", "bid"]]
    assert list(found.itertuples(index=False, name=None)) == good
    assert summary.total_winnings == camel_total([each[2:] for each in good])
    bad = [(row["file"], int(row["line"])) for row in read_csv(rejects)]
    assert bad == [each[:2] for each in expected if each not in good]
    assert [each["rows"] for each in summary.files] == [
        sum(each[0] == f"{folder}/{day}" for each in expected) for day in range(40)
    ]


def test_a_quote_never_runs_from_one_file_into_the_next(write):
    paths = [
        write('hand,bid,x\n32T3K,1,"a\n', "1.csv"),
        write('hand,bid,x\nb"\nKK677,1,c\n', "2.csv"),
    ]
    with pytest.raises(cardrank.HandError, match=r"1\.csv, line 2.*never closed"):
        cardrank.score_file(paths, errors="coerce")


@pytest.mark.parametrize("command", ["showdown", "equity", "players"])
def test_any_result_can_have_its_origin(cli, command, tmp_path):
    path = (
        CASES / "deals" / "history.txt"
        if command != "players"
        else CASES / "histories" / "side_pots.txt"
    )
    assert cli(command, path, "--game", "holdem", "--origin", "-o", tmp_path / "a.csv").status == 0
    lines = path.read_text().splitlines()
    for row in read_csv(tmp_path / "a.csv"):
        assert (row["file"], row["hand_id"] in lines[int(row["line"]) - 1]) == (str(path), True)


@pytest.mark.parametrize("by", ["file", "file,team"])
def test_ranks_within_each_file(cli, write, tmp_path, by):
    paths = [
        write(f"hand,bid,team\n{hand},1,a\n23456,1,a\n", f"{hand}.csv")
        for hand in ("AAAAA", "KKKKK")
    ]
    cli("score", *paths, "--origin", "--by", by, "--order", "input", "-o", tmp_path / "out.csv")
    assert [row["rank"] for row in read_csv(tmp_path / "out.csv")] == ["2", "1", "2", "1"]
    assert "--origin adds" in cli("score", *paths, "--by", by).err
    plain = [write(EXAMPLE_TEXT, name) for name in "ab"]
    assert cardrank.score_file(plain, origin=True, by="file").total_winnings == 2 * 6440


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


@pytest.mark.parametrize(
    "lines",
    [
        EXAMPLE_TEXT.splitlines(),
        EXAMPLE_TEXT.splitlines(keepends=True),
        ["hand,bid", *EXAMPLE_TEXT.replace(" ", ",").split("\n")],
        pd.Series(EXAMPLE_TEXT.lower().splitlines(), index=list("vwxyz")),
        pd.DataFrame({0: EXAMPLE_TEXT.replace(" ", "\t").splitlines()}),
    ],
)
def test_a_column_of_whole_lines(lines):
    assert cardrank.total_winnings(lines) == 6440
    assert cardrank.total_winnings(lines, "camel-jokers") == 5905
    best = cardrank.rank(lines).index[-1]
    assert "QQQJA" in str(pd.DataFrame(lines).loc[best].iloc[0]).upper()


def test_a_bad_line_in_a_column_is_named():
    with pytest.raises(cardrank.HandError) as caught:
        cardrank.rank(["32T3K 765", "T55J5", None])
    assert caught.value.rows == [2, 3]
    assert cardrank.total_winnings(["AhKd | 2c3c4c 5", "2h2d | 2c3c4c 7"], "holdem") == 19


def test_a_new_folder_goes_again_if_the_job_fails(cli, write, tmp_path):
    assert cli("score", write("bad"), "-o", tmp_path / "a" / "b" / "out.csv").status == 1
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize("zone", ["UTC", "America/St_Johns", "+05:30"])
def test_a_zoned_time_in_csv(zone, write, tmp_path):
    times = pd.Series(pd.date_range("2026-01-01", periods=5, freq="60D", tz="UTC")).dt.tz_convert(
        zone
    )
    path = write(FRAME.assign(at=times.mask(times.index == 2)).to_parquet())
    cardrank.score_file(path, output=tmp_path / "out.csv", order="input")
    found = [
        row["at"] and pd.Timestamp(row["at"]).isoformat() for row in read_csv(tmp_path / "out.csv")
    ]
    assert found == [each.isoformat() if at != 2 else "" for at, each in enumerate(times)]


def test_a_bare_command_prints_the_help(cli):
    assert cli() == cli("--help")
