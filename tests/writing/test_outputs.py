"""Whatever goes wrong, the previous result stays as it was, with no litter."""

import contextlib
import errno
import io
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from support import (
    EXAMPLE_TEXT,
    FRAME,
    blocks_of,
    camel_rows,
    camel_text,
    read_csv,
)

import cardrank

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
CARDRANK = [sys.executable, "-m", "cardrank"]


def earlier_result(path):
    cardrank.score_file(io.StringIO("AAAAA 1"), output=path)
    return path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", ["out.parquet", "out.csv"])
def test_bad_input(name, cli, write, tmp_path):
    path, output = write(EXAMPLE_TEXT + "oops\n"), earlier_result(tmp_path / name)
    before = contents(tmp_path)
    assert cli("score", path, "-o", output, "--plot", tmp_path / "plot.svg").status == 1
    assert contents(tmp_path) == before


@posix_only
@pytest.mark.parametrize("flags", [["-o", "out.parquet"], ["-o", "out.csv", "--memory", "1MB"]])
def test_a_full_disk(flags, write, tmp_path):
    write(camel_text(camel_rows(150_000)))
    earlier_result(tmp_path / flags[1])
    before = contents(tmp_path)
    limited = ["sh", "-c", 'ulimit -f 40; exec "$@"', "sh", *CARDRANK]
    done = subprocess.run(
        [*limited, "score", "hands.txt", *flags],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "too large" in done.stderr
    assert ("out.parquet" if len(flags) == 2 else str(tmp_path)) in done.stderr
    assert contents(tmp_path) == before


@posix_only
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal(number, status, write, tmp_path):
    earlier_result(tmp_path / "out.parquet")
    before = contents(tmp_path)
    with subprocess.Popen(
        [*CARDRANK, "score", "-", "-o", "out.parquet", "--rejects", "bad.csv", "--memory", "1MB"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        deadline = time.monotonic() + 60
        while not list(tmp_path.glob(".cardrank*/*")):
            assert time.monotonic() < deadline, "nothing was spilled"
            process.stdin.write(EXAMPLE_TEXT.encode() * 20_000)
        process.send_signal(number)
        assert process.wait(60) == status
        assert b"Traceback" not in process.stderr.read()
    assert contents(tmp_path) == before


@posix_only
def test_an_input_is_never_overwritten(cli, write, tmp_path):
    path = write(EXAMPLE_TEXT, "hands.csv")
    (tmp_path / "soft.csv").symlink_to(path)
    (tmp_path / "hard.csv").hardlink_to(path)
    for flag in ("-o", "--rejects"):
        for name in ("hands.csv", "soft.csv", "hard.csv"):
            outcome = cli("score", path, flag, tmp_path / name)
            assert outcome.status == 2
            assert "never overwrites" in outcome.err
    with path.open() as file:
        done = subprocess.run(
            [*CARDRANK, "score", "-", "-o", path], stdin=file, capture_output=True
        )
    assert done.returncode == 2
    assert path.read_text() == EXAMPLE_TEXT


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_failed_plot_leaves_the_previous_result(cli, write, tmp_path):
    (tmp_path / "plot.png").symlink_to("/dev/full")
    path, output = write(EXAMPLE_TEXT), earlier_result(tmp_path / "out.csv")
    before = contents(tmp_path)
    assert cli("score", path, "-o", output, "--plot", tmp_path / "plot.png").status == 1
    assert contents(tmp_path) == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("rows", [5, 200_000], ids=["within the buffer", "past the buffer"])
def test_a_full_disk_fails_a_parquet_result(cli, tmp_path, rows):
    path, output = tmp_path / "hands.txt", tmp_path / "out.parquet"
    assert cli("deal", "--game", "camel", "--rows", rows, "-o", path).status == 0
    output.symlink_to("/dev/full")
    done = cli("score", path, "-o", output)
    assert done.status == 1
    assert "out.parquet: No space left on device" in done.err


@posix_only
def test_rejects_on_standard_output(write):
    command = [*CARDRANK, "score", write(EXAMPLE_TEXT + "x\n"), "--rejects", "/dev/stdout"]
    log = write("previous\n", "log")
    with log.open("a") as file:
        subprocess.run(command, stdout=file, check=True)
    assert all(part in log.read_text() for part in ("previous", "x is not a card", "6440"))

    reader, writer = os.pipe()
    command[-1] = f"/dev/fd/{writer}"
    write("x\n" * 20_000)
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.PIPE) as process:
        os.close(writer)
        os.read(reader, 1)
        os.close(reader)
        assert process.wait(60) == 1
        assert b"pipe was closed" in process.stderr.read()


def test_a_folder_of_the_users_is_never_replaced(cli, write, tmp_path):
    (tmp_path / "out.parquet").mkdir()
    mine = write("mine", "out.parquet/notes.txt")
    assert cli("score", write(EXAMPLE_TEXT), "-o", mine.parent).status == 2
    assert mine.read_text() == "mine"


def test_an_output_that_cannot_be_made_is_named(cli, write, tmp_path):
    output = tmp_path / "hands.txt" / "out.csv"
    outcome = cli("score", write(EXAMPLE_TEXT), "-o", output)
    assert outcome == (1, "", f"cardrank: {output}: Not a directory\n")


@posix_only
def test_links_permissions_and_devices_survive(cli, write, tmp_path):
    real, link = earlier_result(tmp_path / "real.csv"), tmp_path / "link.csv"
    real.chmod(0o600)
    link.symlink_to(real)
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    assert cli("score", write(EXAMPLE_TEXT), "-o", link, "--rejects", pipe).status == 0
    assert b"reason" in os.read(reader, 99)
    os.close(reader)
    assert link.is_symlink() and pipe.is_fifo()
    assert real.stat().st_mode & 0o777 == 0o600
    assert "winnings" in real.read_text()


@posix_only
@pytest.mark.parametrize("stream", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_that_is_a_file_keeps_all_that_it_is_given(stream, write):
    path, log = write(EXAMPLE_TEXT + "x\n"), write("", "log")
    with log.open("w") as file:
        subprocess.run([*CARDRANK, "score", path, "--rejects", stream], stdout=file, check=True)
    with log.open("a") as file:
        subprocess.run(
            [*CARDRANK, "deal", "--game", "camel", "--rows", "3", "-o", stream],
            stdout=file,
            check=True,
        )
    assert all(part in log.read_text() for part in ("x is not a card", "6440"))
    assert log.read_text().splitlines()[-4].startswith("Rejected rows")


def test_a_flipped_bit_in_a_result_never_changes_the_total(write, tmp_path):
    output, rng = tmp_path / "out.parquet", random.Random(0)
    total = cardrank.score_file(write(camel_text(camel_rows(20_000))), output=output).total_winnings
    whole, refused = output.read_bytes(), 0
    for _ in range(100):
        data = bytearray(whole)
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        try:
            assert cardrank.score_file(write(data)).total_winnings == total
        except (OSError, ValueError):
            refused += 1
    assert refused > 10


def test_a_name_that_promises_another_format_gets_a_note(cli, write, tmp_path):
    assert (
        "r.xlsx is written as plain CSV"
        in cli("score", write(EXAMPLE_TEXT), "--rejects", tmp_path / "r.xlsx").err
    )
    assert (
        "d.xz is written as plain text"
        in cli("deal", "--game", "camel", "--rows", 1, "-o", tmp_path / "d.xz").err
    )


@pytest.mark.parametrize("game", ["camel", "short-deck", "deuces-wild"])
@pytest.mark.parametrize("errors", ["raise", "coerce"])
def test_polars_reads_the_order_of_categories(game, errors, tmp_path):
    import polars as pl

    cardrank.deal(3000, game, seed=1).to_csv(tmp_path / "in.csv", index=False)
    cardrank.score_file(tmp_path / "in.csv", game, output=tmp_path / "out.parquet", errors=errors)
    categories = pl.read_parquet(tmp_path / "out.parquet")["category"]
    order = cardrank.GAMES[game].order
    assert categories.dtype == pl.Enum(order)
    better = order[order.index("full house") :]
    assert (categories >= "full house").sum() == sum(each in better for each in categories) > 0


UNBUFFERED = os.environ | {"PYTHONUNBUFFERED": "1"}
DEAL = [*CARDRANK, "deal", "--game", "camel", "--rows", "30000", "--seed", "1"]


def printing_commands(path):
    in_python = f"import cardrank; cardrank.score_file({str(path)!r}, output='-')"
    return [DEAL, [*CARDRANK, "score", path, "-o", "-"], [sys.executable, "-c", in_python]]


@posix_only
@pytest.mark.parametrize("number", range(3))
def test_a_pipe_that_does_not_block_gets_everything(number, write):
    command = printing_commands(write(EXAMPLE_TEXT * 6000))[number]
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with (
        subprocess.Popen(command, stdout=writer, env=UNBUFFERED) as process,
        os.fdopen(reader, "rb") as pipe,
    ):
        os.close(writer)
        lines = pipe.read().count(b"\n")
    assert (process.returncode, lines) == (0, 30_000 + (command is not DEAL))


@posix_only
@pytest.mark.parametrize("number", range(4))
def test_a_standard_output_that_cannot_grow_is_an_error(number, write, tmp_path):
    import resource

    path = write(EXAMPLE_TEXT)
    command = [*printing_commands(path), [*CARDRANK, "score", path, "--json"]][number]
    with (tmp_path / "out").open("wb") as file:
        done = subprocess.run(
            command,
            stdout=file,
            stderr=subprocess.PIPE,
            env=UNBUFFERED,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert done.returncode == 1
    assert b"too large" in done.stderr


def test_rejects_to_standard_output(cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli("score", write("23456 1\n2345X 2\n"), "--rejects", "-")
    assert outcome.out.splitlines()[1].endswith('2,"2345X 2","X is not a card"')
    assert "Total winnings: 1" in outcome.err
    assert not (tmp_path / "-").exists()
    assert cli("score", "hands.txt", "--rejects", "-", "-o", "-").status == 2


@posix_only
def test_the_folder_is_synced_after_the_rename(write, tmp_path, monkeypatch):
    output, synced = tmp_path / "out.parquet", []
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, output.exists()))
    )
    cardrank.score_file(write(EXAMPLE_TEXT), output=output)
    assert synced[-2:] == [(output.stat().st_ino, False), (tmp_path.stat().st_ino, True)]


@posix_only
@pytest.mark.parametrize(
    "name", ["input/link/out.parquet", "elsewhere/out.parquet", "elsewhere/below/out.parquet"]
)
def test_an_output_inside_a_linked_input_folder_is_refused(name, cli, tmp_path):
    (tmp_path / "elsewhere" / "below").mkdir(parents=True)
    (tmp_path / "input").mkdir()
    (tmp_path / "input" / "link").symlink_to(tmp_path / "elsewhere")
    cardrank.deal(5).to_parquet(tmp_path / "input" / "a.parquet")
    outcome = cli("score", tmp_path / "input", "-o", tmp_path / name)
    assert outcome.status == 2
    assert "inside an input folder" in outcome.err


@pytest.mark.parametrize("code", [errno.ENOTSUP, errno.EINVAL])
def test_a_file_system_that_cannot_sync(code, write, tmp_path, monkeypatch):
    def refuse(_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", refuse)
    cardrank.score_file(write("32T3K 765"), output=tmp_path / "out.csv")
    assert read_csv(tmp_path / "out.csv")[0]["winnings"] == "765"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    "options", [{}, {"origin": True, "top": 9000}, {"by": "day"}, {"fails": True}]
)
def test_no_spill_file_is_mapped_when_it_is_removed(options, tmp_path, monkeypatch):
    """Windows would refuse to remove it."""
    hands = cardrank.deal(60_000, seed=1)
    hands.assign(day=(hands.index % 50).astype(str).astype("category")).to_parquet(tmp_path / "in")
    mapped, remove = [], shutil.rmtree

    def watched(folder, **more):
        mapped.append(str(folder) in Path("/proc/self/maps").read_text())
        remove(folder, **more)

    def progress(stage, *_):
        if fails and stage == "writing":
            raise KeyboardInterrupt

    monkeypatch.setattr(shutil, "rmtree", watched)
    options = dict(options, output=tmp_path / "out.parquet", memory=blocks_of(50_000, 300_000))
    fails = options.pop("fails", False)
    with pytest.raises(KeyboardInterrupt) if fails else contextlib.nullcontext():
        cardrank.score_file(tmp_path / "in", progress=progress, **options)
    assert mapped and not any(mapped)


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
