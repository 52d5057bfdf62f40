"""A job has one schema, whatever its inputs disagree about."""

import io

import pandas as pd
import pyarrow as pa
import pytest
from support import blocks_of

import cardrank
from cardrank.storage import Locator
from cardrank.writing.table_files import TableWriter

ROWS = 120
HAND = {"hand": "AhKh", "board": "2s7s9d3c8d"}
DEAL = {"hand_1": "AhKh", "hand_2": "QsQd", "board": "2s7s9d"}
OTHERS = [{"note": "x"}, {"board": "2s7s9d3c"}]
JOBS = {
    "score": (cardrank.score_file, [HAND], OTHERS),
    "showdown": (cardrank.showdown_file, [DEAL], [*OTHERS, {"hand_3": "8c8h"}]),
    "equity": (
        cardrank.equity_file,
        [DEAL],
        [*OTHERS, {"hand_3": "8c8h"}, {"dead": "Ac"}, {"hand_2": "QQ"}],
    ),
}
SEATS = [HAND | {"hand": "AsAd"}, HAND | {"hand": "8h8c"}]
GROUPED_JOBS = {
    "score": (cardrank.score_file, SEATS, OTHERS),
    "showdown": (cardrank.showdown_file, SEATS, OTHERS),
    "equity": (cardrank.equity_file, SEATS, [*OTHERS, {"dead": "Ac"}, {"street": "flop"}]),
}
CASES = [
    pytest.param(job, rows, change, by, id=f"{name}-{by}-{change}")
    for by, jobs in ((None, JOBS), ("hand_id", GROUPED_JOBS))
    for name, (job, rows, changes) in jobs.items()
    for change in changes
]


def table(rows, change, first_id):
    copies = range(first_id, first_id + ROWS // len(rows))
    return pd.DataFrame({"hand_id": f"h{copy}"} | row | change for copy in copies for row in rows)


def values(result):
    """Each row's values, without its nulls, and without what depends on the other file."""
    result = result.drop(columns=["row", "rank"], errors="ignore").astype(object)
    return [row.dropna().to_dict() for _, row in result.iterrows()]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize(("job", "rows", "change", "by"), CASES)
def test_each_file_gives_what_it_would_alone(job, rows, change, by, suffix, write, tmp_path):
    plain = write(table(rows, {}, 0).to_csv(index=False), "plain.csv")
    changed = write(table(rows, change, ROWS).to_csv(index=False), "changed.csv")
    output = tmp_path / f"out{suffix}"
    in_order = {"order": "input"} if job is cardrank.score_file else {}

    def result(*paths):
        job(paths, "holdem", by=by, output=output, memory=blocks_of(2000, 30_000), **in_order)
        return values(pd.read_csv(output) if suffix == ".csv" else pd.read_parquet(output))

    alone = {path: result(path) for path in (plain, changed)}
    assert len(alone[changed]) == ROWS
    assert alone[plain] != alone[changed]
    for first, second in ((plain, changed), (changed, plain)):
        assert result(first, second) == alone[first] + alone[second]


def test_a_file_without_streets_keeps_its_boards(write, tmp_path):
    paths = [
        write(table(SEATS, {"street": "flop"}, 0).to_csv(index=False), "a.csv"),
        write(table(SEATS, {}, ROWS).to_csv(index=False), "b.csv"),
    ]
    cardrank.equity_file(paths, by="hand_id", output=tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["equity"].tolist()[-2:] == [0, 1]


@pytest.mark.parametrize("by", [None, "id"])
@pytest.mark.parametrize("step", [1, -1])
def test_files_must_agree_about_bids(step, by, write):
    paths = [
        write("id,hand,bid\n1,AhKhQhJhTh,5\n", "a.csv"),
        write("id,hand\n1,2c2d5h7s9c\n", "b.csv"),
    ]
    with pytest.raises(cardrank.HandError, match="bids, but the rows before it have"):
        cardrank.score_file(paths[::step], "poker", by=by)


GOOD = "id,hand,board\n1,AhKh,2s7s9d\n1,QsQd,2s7s9d\n"


@pytest.mark.parametrize("errors", ["raise", "coerce"])
@pytest.mark.parametrize("command", ["score", "showdown", "equity"])
class TestGroupedInputs:
    @pytest.fixture
    def run(self, command, errors, cli, write):
        def run(*texts):
            paths = [write(text, f"{number}.csv") for number, text in enumerate(texts)]
            return cli(command, *paths, "--game=holdem", "--by=id", "--errors", errors, "-o", "-")

        return run

    @pytest.mark.parametrize("empty", ["", "\n\n", "id,hand,board\n"])
    def test_empty(self, empty, run):
        assert (run(empty).status, len(pd.read_csv(io.StringIO(run(empty).out)))) == (0, 0)
        assert run(empty, GOOD).out == run(GOOD, empty).out == run(GOOD).out != ""

    @pytest.mark.parametrize(
        ("line", "cause"), [('2,"AsAd,2s7s9d', "never closed"), ("board,hand,id", "second header")]
    )
    def test_broken(self, line, cause, run):
        broken = f"{GOOD}{line}\n"
        for outcome in (run(broken), run(GOOD, broken), run(broken, GOOD)):
            assert outcome.status == 1
            assert cause in outcome.err


def test_a_writer_refuses_another_schema(tmp_path):
    first, second = pa.table({"a": [1]}), pa.table({"a": [1], "b": ["x"]})
    with TableWriter(io.BytesIO(), Locator()("out.csv"), first.schema) as writer:
        writer.write(first)
        with pytest.raises(ValueError, match="schema"):
            writer.write(second)
