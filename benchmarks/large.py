"""Inputs larger than the memory allowed, and the cluster."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from harness import (
    MILLION,
    Bench,
    Command,
    Row,
    Timing,
    agree,
    call,
    cardrank,
    count,
    deal,
    installed,
    peer,
    process,
)

from cardrank import score_file


def hundred_million(bench: Bench) -> Iterator[Row]:
    rows, output = bench.size(100 * MILLION), bench.folder / "large-result.parquet"
    path, lines = bench.dealt("camel", rows), f"{count(rows)} lines"
    (ours,) = bench.in_turn(cardrank("score", path, "--json"), runs=3)
    total = ours.answer["total_winnings"]
    if installed("polars"):
        with path.open("rb") as file:
            agree(total, process(peer("camel_polars_stream"), file).answer)
    yield Row(f"total, {lines}", ours)

    memory = f"{max(bench.size(256_000) // 1000, 1)}MB"
    (ours,) = bench.in_turn(
        cardrank("score", path, "--json", "-o", output, "--memory", memory), runs=3
    )
    _check_ranked(output, rows, total)
    yield Row(f"ranked Parquet, {lines}, `--memory {memory}`", ours)

    skewed = bench.folder / "skewed.txt"
    with skewed.open("wb") as file:
        file.writelines([b"KK677 28\n" * 1000] * (rows // 1000) + [b"KK677 28\n" * (rows % 1000)])
    (ours,) = bench.in_turn(
        cardrank("score", skewed, "--json", "-o", output, "--memory", memory), runs=1
    )
    _check_ranked(output, rows, 28 * rows * (rows + 1) // 2)
    yield Row(f"the same, one hand {count(rows)} times", ours)
    skewed.unlink()
    if installed("distributed"):
        yield from _on_workers(bench, path, output, rows, total)


def _on_workers(bench: Bench, path: Path, output: Path, rows: int, total: int) -> Iterator[Row]:
    """Both sides run in this process, after a small job that takes care of start-up."""
    import dask.config
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        # The nanny would set MALLOC_TRIM_THRESHOLD_, here and on the workers.
        dask.config.set({"distributed.nanny.pre-spawn-environ": {}}),
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        Client(cluster) as client,
    ):
        for job, target, runs in (("total", None, 3), ("ranked Parquet", output, 1)):
            score_file(bench.dealt("camel", bench.rows), output=target, scheduler=client)
            threads, workers = bench.in_turn(
                call(partial(score_file, path, output=target, threads=2)),
                call(partial(score_file, path, output=target, scheduler=client)),
                runs=runs,
            )
            agree(threads.answer.total_winnings, workers.answer.total_winnings, total)
            name = f"{job}, {count(rows)} lines, two Dask workers"
            yield Row(name, workers, "two threads", threads, is_peer=False)
    _check_ranked(output, rows, total)


def billion(bench: Bench) -> Iterator[Row]:
    rows = bench.size(1000 * MILLION)

    def piped(command: Command) -> Timing:
        with subprocess.Popen(deal("camel", rows), stdout=subprocess.PIPE) as dealer:
            return process(command, dealer.stdout)

    ours = piped(cardrank("score", "-", "--json"))
    total = ours.answer["total_winnings"]
    if installed("polars"):
        agree(total, piped(peer("camel_polars_stream")).answer)
    yield Row(f"{count(rows)} lines piped from `deal`: {total}", ours)


def _check_ranked(output: Path, expected: int, total: int) -> None:
    """Ranks are 1..n, ordered by strength and then by row, and winnings sum to the total."""
    rows, winnings, last = 0, 0, 0
    for path in sorted(output.iterdir()) if output.is_dir() else [output]:
        for batch in pq.ParquetFile(path).iter_batches(
            columns=["row", "strength", "rank", "winnings"]
        ):
            row, strength, rank, won = (column.to_numpy() for column in batch.columns)
            keys = strength.astype(np.int64) << 40 | row
            agree(True, (np.diff(keys, prepend=last) > 0).all())
            agree(True, (rank == np.arange(rows + 1, rows + len(rank) + 1)).all())
            rows, winnings, last = rows + len(rank), winnings + int(won.sum()), keys[-1]
    agree((rows, winnings), (expected, total))
