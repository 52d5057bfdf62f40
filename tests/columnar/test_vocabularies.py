"""Text that travels as codes comes out as it would have without them."""

import random

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import blocks_of, camel_rows

import cardrank
from cardrank.columnar import vocabularies

COLUMNS = {
    "few": lambda rng, at: rng.choice(["a", "b", "", None, "Zoë"]),
    "ids": lambda rng, at: f"id{at}",
    "growing": lambda rng, at: f"t{at // 3}",
    "numbers": lambda rng, at: rng.choice([1, 2, None]),
    "nothing": lambda rng, at: None,
}


def random_files(rng, folder):
    """Files that disagree about each column's spelling, type and kind of values."""
    paths, first = [], 0
    for number in range(rng.randint(1, 4)):
        rows = [*camel_rows(rng.choice([3, 700, 1500]), rng.random()), ("XXXXX", 1)]
        columns = dict(zip(["hand", "bid"], map(pa.array, zip(*rows, strict=True)), strict=True))
        for name in rng.sample(["x", "X", "y", "z"], rng.randint(0, 3)):
            value = COLUMNS[rng.choice(["few", "few", *COLUMNS])]
            column = pa.array([value(rng, first + at) for at in range(len(rows))])
            if column.type == pa.string():
                column = rng.choice(
                    [column, column.cast("large_string"), column.dictionary_encode()]
                )
            columns[name] = column
        first += len(rows)
        paths.append(path := folder / f"{number}.{rng.choice(['csv', 'parquet'])}")
        if path.suffix == ".csv":
            pa.table(columns).to_pandas().to_csv(path, index=False)
        else:
            pq.write_table(pa.table(columns), path, row_group_size=rng.choice([400, 10_000]))
    return paths


@pytest.mark.parametrize("seed", range(40))
def test_a_result_is_the_same_without_codes(seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    paths = random_files(rng, tmp_path)
    monkeypatch.setattr(vocabularies, "_MOST_TEXTS", 300)
    options = {"errors": "coerce", "memory": blocks_of(rng.choice([4000, 10**6]), 100_000)}
    options |= rng.choice([{}, {"top": 7}, {"order": "input"}, {"origin": True, "by": "file"}])
    cardrank.score_file(paths, output=tmp_path / "with.parquet", **options)
    with monkeypatch.context() as patch:
        patch.setattr(vocabularies, "Vocabularies", lambda: None)
        cardrank.score_file(paths, output=tmp_path / "without.parquet", **options)
    found, expected = (pq.read_table(tmp_path / f"{name}.parquet") for name in ("with", "without"))
    assert found.schema == expected.schema
    assert found.to_pydict() == expected.to_pydict()


def test_every_reader_sees_plain_text_and_every_run_the_same_bytes(write, tmp_path):
    frame = pd.DataFrame(camel_rows(5000), columns=["hand", "bid"])
    frame = frame.assign(id=frame.index.map(hex), player=[f"p{at % 70}" for at in frame.index])
    frame.loc[::9, "player"] = None
    path, output = write(frame.to_parquet(index=False)), tmp_path / "out.parquet"
    contents = set()
    for _ in range(3):
        cardrank.score_file(path, output=output, memory=blocks_of(4000))
        contents.add(output.read_bytes())
    assert len(contents) == 1
    assert pq.read_schema(output).field("player").type == pq.read_schema(path).field("player").type
    assert pl.read_parquet(output).schema["player"] == pl.String
    results = [
        pd.read_parquet(output),
        pd.read_parquet(output, engine="fastparquet"),
        pl.read_parquet(output).to_pandas(),
        duckdb.read_parquet(str(output)).df(),
    ]
    for result in results:
        found = result.sort_values("row")[["id", "player"]].fillna("")
        assert found.values.tolist() == frame[["id", "player"]].fillna("").values.tolist()
