"""Reading from object stores, and writing to them, with the same promises as on a disk."""

import gzip
import io
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import EXAMPLE_TEXT, FRAME, blocks_of, camel_rows, camel_text, camel_total, workbook

import cardrank
from cardrank.storage import object_store, store_drafts, store_reader

LONG_TEXT = camel_text(camel_rows(150_000))  # It is too large to be fetched in one piece.


def result(bucket, key="ranked.parquet"):
    return pd.read_parquet(io.BytesIO(bucket.get(key)))


def deliveries():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("in/a.csv", "hand,bid,player\n23456,7,Ada\n")
    return {
        "days/day=1/a b#1?x=%41&é+.csv": FRAME.assign(player="Ben").to_csv(index=False).encode(),
        "days/day=1/[b]*.parquet": FRAME.assign(player="Cy").to_parquet(),
        "days/day=10/c.txt.gz": gzip.compress(EXAMPLE_TEXT.encode()),
        "days/day=2/d.zip": archive.getvalue(),
        "days/day=2/e.xlsx": workbook(hands=[["hand", "bid"], ["AAAAK", 3]]),
        "days/day=2/empty.txt": b"",
        "days/_temporary/f.txt": b"no hands",
        "days/README.md": b"no hands",
    }


@pytest.mark.parametrize(
    "path", ["days", "days/", "days/*/*", "days/**/*.parquet", "days/day=2/d.zip"]
)
def test_a_url_gives_what_a_disk_does(path, bucket, tmp_path):
    for key, content in deliveries().items():
        bucket.put(key, content)
        (tmp_path / key).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / key).write_bytes(content)
    options = {"origin": True, "totals": "day"}
    expected = cardrank.score_file(f"{tmp_path}/{path}", output=tmp_path / "out.parquet", **options)
    found = cardrank.score_file(
        f"{bucket.url}/{path}", output=f"{bucket.url}/ranked.parquet", **options
    )
    assert found == expected
    rows = pd.read_parquet(tmp_path / "out.parquet")
    rows["file"] = rows["file"].str.replace(str(tmp_path), bucket.url)
    pd.testing.assert_frame_equal(result(bucket), rows)


def test_every_output_and_a_second_night(bucket, cli):
    bucket.put("days/1.txt", EXAMPLE_TEXT + "oops\n")
    outputs = {"-o": "ranked.csv", "--rejects": "days/bad.csv", "--plot": "a.png"}
    flags = [word for flag, key in outputs.items() for word in (flag, f"{bucket.url}/{key}")]
    assert cli("score", f"{bucket.url}/days", *flags, "--json").json["hands"] == 5
    assert cli("deal", "--game", "camel", "--rows", 3, "-o", f"{bucket.url}/days/2.txt").status == 0
    assert cli("score", f"{bucket.url}/days", *flags, "--json").json["hands"] == 8
    assert bucket.listing() == ["a.png", "days/1.txt", "days/2.txt", "days/bad.csv", "ranked.csv"]
    assert (bucket.get("a.png")[1:4], bucket.get("ranked.csv").count(b"\n")) == (b"PNG", 9)
    assert len(cardrank.read_hands(f"{bucket.url}/days/2.txt")) == 3


def test_more_objects_than_a_listing_has_on_a_page(s3, server):
    from moto.s3.models import s3_backends

    rows = camel_rows(1010)
    backend = s3_backends["123456789012"]["aws"]  # A request for each would take seconds.
    for number, row in enumerate(rows):
        backend.put_object(s3.name, f"days/{number}.txt", camel_text([row]).encode())
    requests = []
    server.watch = requests.append
    assert cardrank.score_file(f"{s3.url}/days/").total_winnings == camel_total(rows)
    assert len(requests) < len(rows) + 30


def test_objects_that_mark_folders(s3):
    for key in ("days/", "days/a", "days/a/"):
        s3.put(key, "")
    s3.put("days/a/1.txt", EXAMPLE_TEXT)
    assert cardrank.score_file(f"{s3.url}/days/").hands == 5
    s3.put("days//2.txt", EXAMPLE_TEXT)
    with pytest.raises(OSError, match="no tree of folders"):
        cardrank.score_file(f"{s3.url}/days/")


def test_a_delta_table_is_refused(bucket):
    bucket.put("table/_delta_log/0.json", "{}")
    bucket.put("table/day=1/a.parquet", FRAME.to_parquet())
    with pytest.raises(OSError, match="a Delta table"):
        cardrank.score_file(f"{bucket.url}/table/day=1")


def test_nothing_foreign_and_no_input_is_replaced(bucket, cli):
    hands, theirs = (
        bucket.put("in/a.csv", FRAME.to_csv()),
        bucket.put("theirs.parquet", FRAME.to_parquet()),
    )
    bucket.put("folder.parquet/x", "theirs")
    before = {key: bucket.get(key) for key in bucket.listing()}
    refused = [
        [theirs],
        [hands, "--force"],
        [f"{bucket.url}/in/b.csv"],
        [f"{bucket.url}/folder.parquet"],
    ]
    assert [cli("score", f"{bucket.url}/in", "-o", *each).status for each in refused] == [2] * 4
    assert {key: bucket.get(key) for key in bucket.listing()} == before


def test_a_failed_job_leaves_the_last_result(bucket, write, monkeypatch):
    monkeypatch.setattr(store_drafts, "_UPLOAD_BYTES", 5 << 20)
    output = f"{bucket.url}/ranked.csv"
    cardrank.score_file(write(EXAMPLE_TEXT), output=output)
    before = bucket.get("ranked.csv")

    def interrupt(step, rows, share):
        if step == "writing" and share == 1:  # By now, one part is uploaded.
            os.kill(os.getpid(), signal.SIGTERM)

    with pytest.raises(SystemExit):
        cardrank.score_file(write(LONG_TEXT), output=output, progress=interrupt)
    with pytest.raises(cardrank.HandError, match="no rows"):
        cardrank.score_file(write(""), output=output)
    assert (bucket.listing(), bucket.get("ranked.csv")) == (["ranked.csv"], before)


@pytest.mark.parametrize("text", [EXAMPLE_TEXT, LONG_TEXT], ids=["small", "large"])
@pytest.mark.parametrize("step", ["reading", "writing"])
def test_an_object_that_changes_fails_the_job(text, step, bucket):
    url = bucket.put("a.txt", text)

    def meddle(now, *_):
        if now == step:
            bucket.put("a.txt", text.replace("K", "Q"))

    with pytest.raises(OSError, match="changed while it was being read"):
        cardrank.score_file(url, output=f"{bucket.url}/ranked.parquet", progress=meddle)
    assert bucket.listing() == ["a.txt"]


@pytest.mark.parametrize("method", ["GET", "PUT"])
@pytest.mark.parametrize("kind", ["txt", "gz", "parquet"])
def test_a_server_that_goes_away(method, kind, s3, server, cli, monkeypatch):
    monkeypatch.setattr(object_store, "_SMALL_OBJECT", 0)
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    content = {
        "txt": LONG_TEXT,
        "gz": gzip.compress(LONG_TEXT.encode(), 1),
        "parquet": cardrank.deal(50_000, seed=1).to_parquet(row_group_size=9000),
    }
    url, output = s3.put(f"a.{kind}", content[kind]), f"{s3.url}/ranked.parquet"
    cardrank.score_file(io.StringIO(EXAMPLE_TEXT), output=output)

    def go_away(request):
        is_midway = not request.get("HTTP_RANGE", "bytes=0-").startswith("bytes=0-")
        if request["REQUEST_METHOD"] == method and (is_midway or method == "PUT"):
            server.stop()

    server.watch = go_away
    outcome = cli("score", url, "-o", output)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert s3.url in outcome.err and "no connection" in outcome.err
    server.watch = lambda request: None
    server.start()
    assert len(result(s3)) == 5


def test_errors_are_one_line_with_the_url_and_the_cause(s3, server, cli, write, monkeypatch):
    url, local = s3.put("a.txt", EXAMPLE_TEXT), write(EXAMPLE_TEXT)

    def failure(*words):
        outcome = cli("score", *words)
        assert (outcome.status, outcome.err.count("\n")) == (1, 1)
        return outcome.err.removeprefix("cardrank: ").strip()

    assert failure("s3://absent/days/") == "s3://absent/days/: no such bucket"
    assert failure(local, "-o", "s3://absent/a.csv") == "s3://absent/a.csv: no such bucket"
    assert failure(f"{s3.url}/b.txt") == f"{s3.url}/b.txt: no such object"
    assert failure(f"{s3.url}/b*") == f"{s3.url}/b*: no file matches this pattern"
    server.denies = lambda request: request["REQUEST_METHOD"] in ("PUT", "POST")
    assert failure(url, "-o", f"{s3.url}/a.csv") == f"{s3.url}/a.csv: access denied"
    server.denies = lambda request: True
    assert failure(url) == f"{url}: access denied"
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"):
        monkeypatch.delenv(f"AWS_{name}")
    assert failure(url) == f"{url}: no credentials for this store were found"


def test_no_secret_is_shown_or_stored(s3, cli):
    s3.put("a.txt", EXAMPLE_TEXT), s3.put("poker.txt", "Ah Kh Qh Jh Th\n")
    url = s3.url.replace("://", "://ann:hunter2@")
    outcomes = [
        cli("score", f"{url}/a.txt", "--origin", "-o", f"{url}/a.csv"),
        cli("score", f"{url}/poker.txt", f"--rejects={url}/bad.csv"),
        cli("score", f"{url}/a.txt", "-o", f"{url}/a.xls"),
        cli("games", f"{url}/a.txt"),
    ]
    assert "This would read it" in outcomes[1].err
    assert "hunter2" not in str(outcomes) + s3.get("a.csv").decode()
    with pytest.raises(cardrank.HandError, match="This would read it") as error:
        cardrank.score_file(f"{url}/poker.txt", storage_options={"key": "ann", "secret": "hunter2"})
    assert "hunter2" not in str(error.value)


def test_storage_options_reach_the_store(s3, server):
    url, signed = s3.put("a.txt", EXAMPLE_TEXT), set()
    server.watch = lambda request: signed.add("Credential=ann/" in request["HTTP_AUTHORIZATION"])
    options = {"storage_options": {"key": "ann", "secret": "dummy"}}
    cardrank.score_file(url, output=f"{s3.url}/a.csv", **options)
    assert (len(cardrank.read_hands(url, **options)), signed) == (5, {True})


def test_only_the_columns_that_the_job_needs_are_fetched(s3, server):
    hands = pa.Table.from_pandas(cardrank.deal(40_000, seed=1))
    noise = np.random.default_rng(1).bytes(500 * len(hands))
    notes = pa.Array.from_buffers(pa.binary(500), len(hands), [None, pa.py_buffer(noise)])
    pq.write_table(hands.append_column("notes", notes), file := io.BytesIO(), row_group_size=20_000)
    url = s3.put("a.parquet", file.getvalue())
    server.bytes_sent = 0
    assert cardrank.score_file(url).hands == 40_000
    assert server.bytes_sent < len(noise) / 3


def test_any_reads_of_a_large_object_give_its_bytes(bucket, monkeypatch):
    from cardrank.storage import Locator

    for name, size in {
        "_SMALLEST_WINDOW": 100,
        "_LARGEST_WINDOW": 2000,
        "_MOST_HELD": 6000,
    }.items():
        monkeypatch.setattr(store_reader, name, size)
    monkeypatch.setattr(object_store, "_SMALL_OBJECT", 0)
    rng = np.random.default_rng(1)
    content = rng.bytes(100_000)
    with Locator()(bucket.put("a", content)).open() as file:
        for _ in range(60):
            start = file.seek(rng.integers(101_000)) if rng.random() < 0.3 else file.tell()
            size = int(rng.integers(9000))
            assert file.read(size) == content[start : start + size]


def test_a_cluster_needs_no_shared_disk(s3, tmp_path, monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.setattr(store_drafts.StoreFolder, "piece_bytes", 3000)
    frame = pd.DataFrame(camel_rows(6000), columns=["hand", "bid"])
    frame = frame.assign(player=(frame.index % 7).astype(str))
    s3.put("days/a.csv", frame[:4000].to_csv(index=False))
    s3.put("days/b.parquet", frame[4000:].to_parquet(index=False, row_group_size=500))
    output = f"{s3.url}/ranked.parquet"
    options = {
        "output": output,
        "totals": "player",
        "memory": blocks_of(30_000)._replace(chunk_rows=200),
    }

    def parts():
        names = [key for key in s3.listing() if not key.startswith("days/")]
        assert len(names) > 1 and all(name.startswith("ranked.parquet/part-") for name in names)
        return pd.concat([result(s3, name) for name in names], ignore_index=True)

    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=1, threads_per_worker=2, processes=False, local_directory=tmp_path, **loopback
        ) as cluster,
        Client(cluster) as client,
    ):
        for more in ({}, {"by": "player"}):
            expected = cardrank.score_file(f"{s3.url}/days", force=True, **options, **more)
            rows = result(s3)
            assert (
                cardrank.score_file(f"{s3.url}/days", scheduler=client, **options, **more)
                == expected
            )
            pd.testing.assert_frame_equal(parts(), rows)
        with pytest.raises(cardrank.UsageError, match="cannot replace in one step"):
            cardrank.score_file(f"{s3.url}/days", scheduler=client, **options)
        cardrank.score_file(f"{s3.url}/days/b.parquet", scheduler=client, force=True, **options)
        assert len(parts()) == 2000


def test_worker_processes_reach_the_store(s3):
    command = [sys.executable, "-m", "cardrank", "score", s3.put("a.txt", EXAMPLE_TEXT)]
    flags = ["--scheduler", "local", "--threads", "1", "-o", f"{s3.url}/ranked.parquet"]
    done = subprocess.run([*command, *flags], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    assert result(s3, "ranked.parquet/part-000000.parquet")["winnings"].sum() == 6440


def test_a_url_is_text_and_needs_its_package(monkeypatch):
    with pytest.raises(cardrank.UsageError, match="give a URL as a str"):
        cardrank.score_file(Path("s3://hands/a.txt"))
    monkeypatch.setitem(sys.modules, "fsspec", None)
    with pytest.raises(cardrank.UsageError, match=r"needs the extra cardrank\[s3\]"):
        cardrank.score_file("s3://hands/a.txt")
