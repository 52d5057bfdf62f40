"""Small files that share a block are each read as they would be alone."""

import gzip
import random

import pandas as pd
import pytest
from support import (
    blocks_of,
    camel_rows,
    camel_text,
    camel_total,
    read_csv,
    sources_of,
)

import cardrank
from cardrank.layout.requests import Request
from cardrank.reading.pending import read_all_blocks
from cardrank.rules.row_shape import RowShape

LAYOUTS = {
    "plain": lambda rows: (camel_text(rows), 1),
    "no last line end": lambda rows: (camel_text(rows).strip(), 1),
    "crlf": lambda rows: (camel_text(rows).replace("\n", "\r\n"), 1),
    "cr": lambda rows: (camel_text(rows).replace("\n", "\r"), 1),
    "blank first": lambda rows: ("\n\n" + camel_text(rows), 3),
    "title": lambda rows: ("Hands of the day\n" + camel_text(rows), 2),
    "own title": lambda rows: (f"Table number {len(rows)}\n" + camel_text(rows), 2),
    "titled csv": lambda rows: (
        f"Export, part {len(rows)}\n\nhand,bid\n" + camel_text(rows).replace(" ", ","),
        4,
    ),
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


@pytest.mark.parametrize("header", ["", "hand,bid\n"])
def test_titles_share_a_block_and_a_note(header, write):
    row = "32T3K,5\n" if header else "32T3K 5\n"
    paths = [write(f"Export of day {day}\n{header}{row}", f"{day}.txt") for day in range(30)]
    request = Request(RowShape.of_hand(cardrank.GAMES["camel"], bids=True))
    assert len(list(read_all_blocks(sources_of(paths), request))) == 1
    (note,) = cardrank.score_file(paths).notes
    assert note.endswith('"Export of day 0" (and likewise in 29 more files)')


@pytest.mark.parametrize("first_line", ["AAAAA 7", "AAXAA 7", "AAAA 7", "12 7"])
def test_a_row_in_the_place_of_a_title_is_not_lost(first_line, write):
    paths = [write("Day one\n32T3K 5\n", "1.txt"), write(f"{first_line}\n32T3K 5\n", "2.txt")]
    assert cardrank.score_file(paths, errors="coerce").rows == 3


def test_files_that_each_bring_a_column_are_refused(write, tmp_path):
    paths = [write(f"hand,bid,note_{at}\n32T3K,5,x\n", f"{at}.csv") for at in range(300)]
    with pytest.raises(OSError, match="256 more than the widest input"):
        cardrank.score_file(paths, output=tmp_path / "out.parquet")
    assert cardrank.score_file(paths).hands == 300
