"""The file and the line of each row, in a result and as a key."""

import pytest
from support import (
    EXAMPLE_TEXT,
    read_csv,
)

import cardrank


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


def test_an_inputs_own_column_file_is_the_key(write):
    path = write("hand,bid,file\n23456,1,a\nAAAAA,1,b\n")
    for origin in (False, True):
        assert cardrank.score_file(path, by="file", origin=origin).total_winnings == 2
