"""Jobs in an object store, on a local S3 server that shares this machine's cores."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import pyarrow.parquet as pq
from harness import (
    HERE,
    MILLION,
    Bench,
    Row,
    Timing,
    agree,
    agree_in_summary,
    cardrank,
    count,
    installed,
    peer,
)
from tables import tables_of


def on_s3(bench: Bench) -> Iterator[Row]:
    if installed("moto", "flask", "s3fs"):
        with _server() as store:
            yield from _large_objects(bench, store)
            yield _small_objects(bench, store)


@contextmanager
def _server() -> Iterator[Any]:
    """Start the server. Every client gets its address and dummy keys, and no other settings."""
    import s3fs

    with subprocess.Popen(
        [sys.executable, HERE / "s3_server.py"], stdout=subprocess.PIPE
    ) as server:
        settings = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("AWS_", "FSSPEC_"))
        }
        settings |= {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{int(server.stdout.readline())}",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "NO_PROXY": "127.0.0.1",
        }
        try:
            with patch.dict(os.environ, settings, clear=True):
                yield s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
        finally:
            server.kill()


def _large_objects(bench: Bench, store: Any) -> Iterator[Row]:
    rows = bench.size(10 * MILLION)
    store.mkdir("hands")
    inputs = {"lines": bench.dealt("camel", rows), "CSV table": tables_of(bench, rows)["CSV"]}
    for name, path in inputs.items():
        url, output = f"s3://hands/{path.name}", bench.folder / "on-disk.parquet"
        store.put_file(path, url)
        on_disk, copies, ours = bench.in_turn(
            cardrank("score", path, "--json", "-o", output),
            peer("copy_s3", url, bench.folder / "download", output, "s3://hands/copy"),
            cardrank("score", url, "--json", "-o", "s3://hands/ranked.parquet"),
            runs=3,
        )
        agree_in_summary(ours.answer, on_disk.answer)
        store.get_file("hands/ranked.parquet", bench.folder / "download")
        agree(True, pq.read_table(bench.folder / "download").equals(pq.read_table(output)))
        both = Timing(on_disk.seconds + copies.seconds, peak=on_disk.peak)
        job = f"{name} to ranked Parquet in S3, {count(rows)} rows"
        yield Row(job, ours, "the job on a disk, plus a download and an upload", both)


def _small_objects(bench: Bench, store: Any) -> Row:
    objects, text = bench.size(1000), bench.dealt("camel", 100).read_bytes()
    for bucket in ("quick", "slow"):
        store.mkdir(bucket)
        store.pipe({f"{bucket}/days/{number}.txt": text for number in range(objects)}, batch_size=8)
    slow, quick = bench.in_turn(
        *(cardrank("score", f"s3://{each}/days/", "--json") for each in ("slow", "quick")), runs=3
    )
    agree_in_summary(slow.answer, quick.answer)
    agree(slow.answer["hands"], 100 * objects)
    return Row(
        f"{count(objects)} small files, 20 ms a request", slow, "the same with no delay", quick
    )
