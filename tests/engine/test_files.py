"""The file path gives the DataFrame path's result, however the work is cut up."""

import json
import tempfile

import pandas as pd
import pyarrow.parquet as pq
import pytest
from support import EXAMPLE_TEXT, blocks_of, camel_rows, camel_text

import cardrank


def plain(frame):
    """Values alone: a file has no index, and pandas reads its nulls in several ways."""
    frame = frame.reset_index(drop=True).astype(object)
    return frame.where(frame.notna(), None).to_dict("list")


class Spills(list):
    """As `progress`, `see` collects the files that it sees under TMPDIR."""

    def see(self, *_):
        self.extend(self.folder.glob("*/*"))


@pytest.fixture
def spills(monkeypatch, tmp_path):
    seen = Spills()
    seen.folder = tmp_path / "tmp"
    seen.folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(seen.folder))
    yield seen
    assert not list(seen.folder.iterdir())


INPUTS = {
    "random": camel_rows(3000),
    "few hands": camel_rows(3000, faces="2J"),
    "one hand": camel_rows(3000, faces="K"),
    "sorted": sorted(camel_rows(3000, faces="2345"), reverse=True),
}


@pytest.mark.parametrize(
    ("size", "threads", "memory"), [(1 << 20, 1, 10**9), (999, 3, 10**9), (2500, 2, 60_000)]
)
@pytest.mark.parametrize("ties", ["first", "min", "max", "dense"])
@pytest.mark.parametrize("kind", INPUTS)
def test_score(kind, ties, size, threads, memory, write, tmp_path, spills):
    frame = pd.DataFrame(INPUTS[kind], columns=["hand", "bid"]).assign(
        id=lambda f: f.index.map(hex)
    )
    expected = cardrank.rank(frame, "camel-jokers", ties=ties)
    path, output = write(frame.to_csv(index=False)), tmp_path / "out.parquet"
    for order, rows in (("rank", expected), ("input", expected.sort_index())):
        options = {
            "ties": ties,
            "order": order,
            "threads": threads,
            "memory": blocks_of(size, memory),
            "progress": spills.see,
        }
        summary = cardrank.score_file(path, "camel-jokers", output=output, **options)
        assert plain(pd.read_parquet(output)) == plain(rows)
        assert summary.total_winnings == expected["winnings"].sum()
    assert bool(spills) == (memory != 10**9)


@pytest.mark.parametrize("memory", [10**9, 4000])
@pytest.mark.parametrize("name", cardrank.GAMES)
def test_every_game_from_deal_to_result(name, memory, cli, tmp_path, spills):
    """The inputs differ in shape, so that blocks and runs do too."""
    game, output = cardrank.GAMES[name], tmp_path / "out.parquet"

    def deal(file, *flags):
        assert cli("deal", "--game", name, "--rows", 300, "--seed", 1, "-o", file, *flags) == (
            0,
            "",
            "",
        )
        return file

    options = {
        "output": output,
        "best_five": True,
        "memory": blocks_of(1500, memory),
        "progress": spills.see,
    }
    hands = [deal(tmp_path / "a.txt"), deal(tmp_path / "b.csv", "--seat-size", game.hand_sizes[-1])]
    cardrank.score_file(hands, name, **options)
    expected = cardrank.rank(cardrank.read_hands(hands, name), name, best_five=True)
    assert len(expected) == 600
    assert plain(pd.read_parquet(output)) == plain(expected)

    deals = [deal(tmp_path / "c.txt", "--seats", 2), deal(tmp_path / "d.parquet", "--seats", 7)]
    summary = cardrank.showdown_file(deals, name, **options)
    expected = cardrank.showdown(cardrank.read_hands(deals, name), name, best_five=True)
    assert plain(pd.read_parquet(output)) == plain(expected)
    assert summary.wins == [(expected["winner"] == seat).sum() for seat in range(1, 8)]
    assert summary.pot_shares == pytest.approx(expected.filter(like="share_").sum().tolist())
    assert summary.ties == expected["winner"].isna().sum()
    assert bool(spills) == (memory != 10**9)


def test_other_columns_do_not_depend_on_the_memory(tmp_path, spills):
    frame = pd.DataFrame(camel_rows(300), columns=["hand", "bid"])
    parts = [
        frame.assign(x=2**53 + 1, kind=pd.Categorical([f"a{at % 100}" for at in range(300)])),
        frame.assign(y=1, x=0.5, kind=pd.Categorical([f"b{at % 100}" for at in range(300)])),
        frame.assign(x="text"),
    ]
    paths = [tmp_path / f"{number}.parquet" for number in range(3)]
    for part, path in zip(parts, paths, strict=True):
        part.to_parquet(path)
    results = []
    for memory in (10**9, 40_000):
        cardrank.score_file(
            paths,
            output=tmp_path / "out.parquet",
            memory=blocks_of(500, memory),
            progress=spills.see,
        )
        results.append(pq.read_table(tmp_path / "out.parquet").to_pydict())
    assert spills
    assert list(results[0].items()) == list(results[1].items())
    assert set(results[0]["x"]) == {str(2**53 + 1), "0.5", "text"}


def test_wide_rows_that_rank_together_are_cut_finer(write, tmp_path, spills):
    path = write("hand,bid,note\n" + "23456,1,\n" * 20_000 + f"AAAAA,1,{'x' * 2000}\n" * 200)
    cardrank.score_file(
        path, output=tmp_path / "out.parquet", memory=blocks_of(5000, 600_000), threads=1
    )
    metadata = pq.read_metadata(tmp_path / "out.parquet")
    assert metadata.num_rows == 20_200
    assert metadata.row_group(metadata.num_row_groups - 1).num_rows <= 20


def test_spills_are_removed_after_an_error(write, tmp_path, spills):
    with pytest.raises(cardrank.HandError, match="line 3001"):
        path = write(camel_text(camel_rows(3000)) + "oops")
        cardrank.score_file(
            path, output=tmp_path / "out.csv", memory=blocks_of(1000, 10_000), progress=spills.see
        )
    assert spills


@pytest.mark.parametrize("stage", ["reading", "writing"])
def test_an_input_that_changes_fails_the_job(stage, write, tmp_path):
    path = write(camel_text(camel_rows(3000)))

    def meddle(now, rows, share):
        if now == stage and path.stat().st_size < 40_000:
            with path.open("a") as file:
                file.write(EXAMPLE_TEXT)

    with pytest.raises(OSError, match="changed while it was being read"):
        cardrank.score_file(
            path, output=tmp_path / "out.parquet", progress=meddle, memory=blocks_of(1000)
        )
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["out.parquet", "out.csv"])
def test_a_result_is_valid_input(name, write, tmp_path):
    output = tmp_path / name
    cardrank.score_file(write("hand,bid,bet\n32T3K,765,1\n23456,2,1"), output=output, bid="bid")
    assert cardrank.score_file(output).total_winnings == 1532
    deals = write("AhKd QsQc | 5d6h2h\nAhKd QsQc 2c2d | 5d6h2h3hJs\n")
    first = cardrank.showdown_file(deals, "holdem", output=output, best_five=True)
    assert cardrank.showdown_file(output, "holdem") == first
    assert first.wins == [0, 1, 1]


def test_the_metadata_says_how_a_result_was_made(cli, write, tmp_path):
    output = tmp_path / "out.parquet"
    cli(
        "score",
        write("Ad 2c 3h 4s 5d"),
        "--game",
        "poker",
        "--no-wheel",
        "--ties",
        "min",
        "-o",
        output,
    )
    about = json.loads(pq.read_metadata(output).metadata[b"cardrank"])
    rules = about.pop("rules")
    assert about == {"format": 1, "version": cardrank.__version__, "game": "poker", "ties": "min"}
    assert (
        cardrank.evaluate(["Ad 2c 3h 4s 5d"], cardrank.Game("", **rules))["category"][0]
        == "high card"
    )
    assert pd.read_parquet(output)["category"][0] == "high card"
