"""Text is UTF-8 unless a mark or the user says otherwise. Only bytes that are used stop a job."""

import pandas as pd
import pytest
from support import blocks_of

import cardrank

LAYOUTS = {
    "csv": ("name,hand,bid\n", "{},32T3K,1\n", ""),
    "quoted": ("name,hand,bid\n", '"{}","32T3K",1\n', ""),
    "jsonl": ("\n", '{{"name": "{}", "hand": "32T3K", "bid": 1}}\n', ""),
    "json": ("[\n", '{{"name": "{}", "hand": "32T3K", "bid": 1}},\n', '{"hand":"23456","bid":0}]'),
}


@pytest.mark.parametrize("size", [40, 1 << 20])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_stray_byte_stops_only_a_job_that_uses_it(layout, size, write, tmp_path):
    start, row, end = LAYOUTS[layout]
    good, stray = row.format("Zoë").encode(), row.format("José").encode("cp1252")
    path = write(start.encode() + good * 99 + stray + good + end.encode())
    assert cardrank.score_file(path, memory=blocks_of(size)).rejected == 0
    for uses in ({"by": "name"}, {"output": tmp_path / "out.csv"}):
        with pytest.raises(cardrank.HandError, match=r"line 101: .*encoding='windows-1252'"):
            cardrank.score_file(path, rejects=tmp_path / "bad.csv", memory=blocks_of(size), **uses)


@pytest.mark.parametrize(
    "text", ["32T3K\xa0765", "hand,bid\n32T3K\xa0,765", "hand,bid,Größe\n32T3K,765,1"]
)
def test_cards_and_names_in_another_encoding(text, cli, write, tmp_path):
    command = [
        "score",
        write(text.encode("cp1252")),
        "--errors",
        "coerce",
        "-o",
        tmp_path / "a.csv",
    ]
    assert "--encoding windows-1252" in cli(*command).err
    assert cli(*command, "--encoding", "windows-1252", "--json").json["total_winnings"] == 765


def test_a_title_is_never_used(write):
    assert cardrank.score_file(write("März\nhand,bid\n32T3K,765".encode("cp1252"))).hands == 1


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16-be", "gb18030"])
def test_characters_of_several_bytes_in_any_block(encoding, write, tmp_path):
    path = write(("name,hand,bid\n" + "山田,32T3K,1\n" * 5000).encode(encoding))
    cardrank.score_file(
        path, output=tmp_path / "a.parquet", encoding=encoding, memory=blocks_of(999)
    )
    assert set(pd.read_parquet(tmp_path / "a.parquet")["name"]) == {"山田"}


@pytest.mark.parametrize("name", ["klingon", "rot13", "hex"])
def test_an_unknown_encoding(cli, name):
    assert cli("score", "a.txt", "--encoding", name).status == 2
