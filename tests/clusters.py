"""Dask clusters on loopback, and the check that a job gives the same result on one."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client

from cardrank.engine.store import Budget

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


MANY_SMALL_TASKS = Budget(10**9, block_bytes=3000, chunk_rows=100)


@contextmanager
def running(folder, workers):
    """A client of a new cluster, and its processes: the workers, then the scheduler."""
    about = folder / "scheduler.json"
    environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
    with ExitStack() as stack:

        def start(*command):
            arguments = [
                sys.executable,
                "-m",
                "dask",
                *command,
                *LOOPBACK,
                "--scheduler-file",
                about,
            ]
            process = subprocess.Popen(arguments, env=environment, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        processes = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(workers)]
        deadline = time.monotonic() + 60
        while not (about.exists() and about.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.05)
        client = stack.enter_context(Client(json.loads(about.read_text())["address"]))
        if workers:
            client.wait_for_workers(workers, timeout=60)
        yield client, [*processes, scheduler]


def parts(folder):
    return pa.concat_tables(map(pq.read_table, sorted(folder.iterdir())))


def assert_same(job, paths, scheduler, folder, progress=None, **options):
    one, many = folder / "one.parquet", folder / "many.parquet"
    options["memory"] = MANY_SMALL_TASKS
    expected = job(paths, output=one, **options)
    found = job(paths, output=many, scheduler=scheduler, progress=progress, **options)
    assert (found, found.notes) == (expected, expected.notes)
    assert parts(many).to_pydict() == pq.read_table(one).to_pydict()
    assert not list(folder.glob(".*"))
    return len(list(many.iterdir()))
