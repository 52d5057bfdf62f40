"""No part of a folder, an archive or a pipe is lost."""

import bz2
import gzip
import json
import os
import subprocess
import sys
import time

import pytest
from support import (
    EXAMPLE_TEXT,
    FRAME,
)

import cardrank

SCORE = [sys.executable, "-m", "cardrank", "score", "--json"]


posix_only = pytest.mark.skipif(os.name != "posix", reason="uses links, pipes or terminals")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    FRAME.to_parquet(tmp_path / "in" / "a.parquet")
    return tmp_path / "in"


@posix_only
def test_a_folder_loses_no_part(folder, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    FRAME.to_parquet(tmp_path / "elsewhere" / "b.parquet")
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    (folder / "c.gz").write_bytes(gzip.compress(FRAME.to_parquet()))
    (folder / "d.csv").write_text("hand,bid\n")
    found = cardrank.score_file(folder)
    assert found.hands == 15
    assert not found.notes


@posix_only
@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("gone.parquet", "nowhere", "gone.parquet: No such file"),
        ("loop", ".", "leads back"),
        ("_delta_log", None, "Delta table"),
        ("metadata/v1.metadata.json", None, "Iceberg table"),
    ],
)
def test_a_folder_that_cannot_be_read_whole_is_refused(name, target, message, folder, cli):
    (folder / name).symlink_to(target) if target else (folder / name).mkdir(parents=True)
    assert message in cli("score", folder).err


def test_an_output_inside_the_input_folder_is_refused(folder, cli):
    assert "inside an input folder" in cli("score", folder, "-o", folder / "out.parquet").err


@pytest.mark.parametrize("compress", [bz2.compress, gzip.compress])
@pytest.mark.parametrize("at", [0, 1, 5, 12])
def test_damage_early_in_a_later_stream(compress, at, write):
    second = bytearray(first := compress(EXAMPLE_TEXT.encode()))
    second[at if compress is bz2.compress or at != 5 else 2] ^= 0x55
    with pytest.raises(OSError, match="corrupt"):
        cardrank.score_file(write(first + second))


@posix_only
@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_pause_is_not_the_end_and_one_ctrl_d_is(is_terminal):
    reader, writer = os.openpty()[::-1] if is_terminal else os.pipe()
    os.set_blocking(reader, is_terminal)
    with subprocess.Popen([*SCORE, "-"], stdin=reader, stdout=subprocess.PIPE) as process:
        try:
            os.write(writer, EXAMPLE_TEXT[:20].encode())
            time.sleep(1)
            os.write(writer, EXAMPLE_TEXT[20:].encode())
            os.write(writer, b"\x04") if is_terminal else os.close(writer)
            assert json.loads(process.communicate(timeout=30)[0])["total_winnings"] == 6440
        finally:
            process.kill()
