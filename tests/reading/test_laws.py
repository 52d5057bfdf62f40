"""Two laws of reading, held to the oracle on one table that is saved and split in many ways.

1. A file is read in the same way alone, in a folder, in a zip file and through a pattern.
2. A row's fate depends on its own cells and on the header, and not on other rows.
"""

import gzip
import io
import random
import shutil

import oracle
import pandas as pd
import pytest
from support import blocks_of, read_csv, workbook

import cardrank

PLAYERS = ["ada", "Zoë", "JC", "AH", "T2345", "AhKh", "NA", "007"]


def feather(frame):
    frame.reset_index(drop=True).to_feather(file := io.BytesIO())
    return file.getvalue()


FORMATS = {
    "csv": lambda frame: frame.to_csv(index=False).encode(),
    "titled.csv": lambda frame: b"Export\n\n" + frame.to_csv(index=False, sep=";").encode(),
    "tsv": lambda frame: frame.to_csv(index=False, sep="\t").encode("utf-16"),
    "csv.gz": lambda frame: gzip.compress(frame.to_csv(index=False).encode()),
    "jsonl": lambda frame: frame.to_json(orient="records", lines=True).encode(),
    "json": lambda frame: frame.to_json(orient="records").encode(),
    "parquet": lambda frame: frame.to_parquet(index=False),
    "feather": feather,
    "xlsx": lambda frame: workbook(a=[list(frame), *frame.to_numpy().tolist()]),
}


def in_cells(hands, name):
    return {name.format(at + 1): [hand[at] for hand in hands] for at in range(5)}


HAND_COLUMNS = [
    lambda hands: {"hand": [" ".join(hand) for hand in hands]},
    lambda hands: {"Cards": ["".join(hand).upper() for hand in hands]},
    lambda hands: in_cells(hands, "card_{}"),
    lambda hands: (
        in_cells([[card[0] for card in hand] for hand in hands], "rank{}")
        | in_cells([[card[1] for card in hand] for hand in hands], "suit{}")
    ),
]


def random_rows(rng):
    """Each row's id, player, hand and bid, and whether it is bad."""
    rows = []
    for at in range(120):
        hand, bid = rng.sample(oracle.DECK, 5), rng.randint(0, 99)
        damage = rng.choice([None] * 12 + ["typo", "twice", "bid"])
        hand[0] = {"typo": "Zh", "twice": hand[1]}.get(damage, hand[0])
        rows.append((f"r{at}", rng.choice(PLAYERS), hand, -1 if damage == "bid" else bid, damage))
    return rows


def save(rng, rows, folder):
    """Split the rows over files. Neighbours often share a layout, and so may share a block."""
    paths, start = [], 0
    while start < len(rows):
        if not start or rng.random() < 0.4:
            kind, hand_columns = rng.choice(list(FORMATS)), rng.choice(HAND_COLUMNS)
            case, bid_name = rng.choice([str, str.upper]), rng.choice(["bid", "amount"])
            more = rng.choice([{}, {"stake": 5}])
        ids, players, hands, bids, _ = zip(
            *rows[start : start + rng.choice([1, 1, 2, 9])], strict=True
        )
        columns = {"id": ids, "player": players} | hand_columns(hands) | more | {bid_name: bids}
        path = folder / f"day={start // 40}" / f"{start}.{kind}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(FORMATS[kind](pd.DataFrame(columns).rename(columns=case)))
        paths.append(path)
        start += len(ids)
    return paths


@pytest.mark.parametrize("seed", range(8))
def test_any_layout_and_any_split_give_the_oracles_rows(seed, tmp_path):
    rng = random.Random(seed)
    rows, folder = random_rows(rng), tmp_path / "in"
    paths = save(rng, rows, folder)
    good = [row for row in rows if not row[-1]]
    ranks = oracle.ranks([oracle.poker_key(hand, [], "poker") for _, _, hand, _, _ in good])
    expected = [
        (name, player, " ".join(hand), bid * rank)
        for (name, player, hand, bid, _), rank in zip(good, ranks, strict=True)
    ]
    archive = shutil.make_archive(tmp_path / "in", "zip", folder)
    results = []
    for given in (paths, folder, archive, folder / "day=*" / "*.*"):
        output, rejects = tmp_path / "out.parquet", tmp_path / "bad.csv"
        cardrank.score_file(
            given,
            "poker",
            rename="amount=bid",
            order="input",
            output=output,
            rejects=rejects,
            threads=rng.choice([1, 3]),
            memory=blocks_of(rng.choice([300, 1 << 20])),
        )
        results.append(found := pd.read_parquet(output).rename(columns=str.lower))
        columns = found[["id", "player", "hand", "winnings"]]
        assert list(columns.itertuples(index=False, name=None)) == expected
        assert len(read_csv(rejects)) == len(rows) - len(good)
        assert found["day"].notna().all()
        pd.testing.assert_frame_equal(found, results[0])


def test_three_producers_make_one_table(write, tmp_path):
    (tmp_path / "in").mkdir()
    day = pd.Timestamp("2026-12-01")
    row = pd.DataFrame({"player": ["ada"], "day": [day], "hand": ["32T3K"], "bid": [1]})
    write(row.to_csv(index=False), "in/a.csv")
    write(row.rename(columns=str.upper).to_parquet(), "in/b.parquet")
    write(feather(row.assign(day=day.date()).astype({"player": "category"})), "in/c.feather")
    write(workbook(a=[["Player", "Day", "Hand", "Amount"], ["ada", day, "32T3K", 1]]), "in/d.xlsx")
    write("player,day,hand,bid\nada,2026-12-01T00:00:00,32T3K,1\n", "in/e.csv")
    output = tmp_path / "out.parquet"
    cardrank.score_file(tmp_path / "in", rename="amount=bid", by="day", output=output)
    found = pd.read_parquet(output)
    assert list(found)[-2:] == ["player", "day"]
    assert found["rank"].tolist() == [1, 2, 3, 4, 5]
    assert found["day"][:4].tolist() == ["2026-12-01"] * 4
