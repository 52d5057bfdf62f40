"""Inputs larger than the memory allowed, and the cluster."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import dask.config
import numpy as np
import pyarrow.parquet as pq
from distributed import Client, LocalCluster
from harness import MILLION, Bench, Command, Row, Timing, agree, call, cardrank, deal, peer, process

from cardrank import score_file


def hundred_million(bench: Bench) -> Iterator[Row]:
    small, large = (bench.dealt("camel", millions * MILLION) for millions in (10, 100))
    count, output = bench.rows(100 * MILLION), bench.folder / "large-result.parquet"
    with large.open("rb") as file:
        total = process(peer("camel_polars_stream"), file).answer

    ours, base = bench.in_turn(*(cardrank("score", x, "--json") for x in (large, small)), runs=5)
    agree(ours.answer["total_winnings"], total)
    yield Row("total, 100M lines", ours, "10M lines", base, "≤ 11", 200, is_peer=False)

    def ranked(path: Path, *flags: str) -> Command:
        return cardrank("score", path, "--json", "-o", output, *flags)

    budget = "--memory", "1MB" if bench.quick else "256MB"
    base, ours = bench.in_turn(ranked(small, *budget), ranked(large, *budget), runs=3)
    _check_ranked(output, count, total)
    job = "ranked Parquet, 100M lines, `--memory 256MB`"
    yield Row(job, ours, "10M lines", base, "≤ 12", 512, is_peer=False)

    skewed = bench.folder / "skewed.txt"
    with skewed.open("wb") as file:
        file.writelines([b"KK677 28\n" * 1000] * (count // 1000))
    (same,) = bench.in_turn(ranked(skewed, *budget), runs=1)
    _check_ranked(output, count, 28 * count * (count + 1) // 2)
    yield Row("the same, one hand 100M times", same, "random hands", ours, "", 512, is_peer=False)
    skewed.unlink()

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    # The nanny would set MALLOC_TRIM_THRESHOLD_, here and on the workers.
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ": {}}),
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
    ):
        yield from _on_workers(bench, Client(cluster), large, output, total)


def _on_workers(
    bench: Bench, client: Client, path: Path, output: Path, total: int
) -> Iterator[Row]:
    """Both sides run in this process, after a small job that takes care of start-up."""
    with client:
        for job, target in (("total", None), ("ranked Parquet", output)):
            score_file(bench.dealt("camel", MILLION), output=target, scheduler=client)
            threads, workers = bench.in_turn(
                call(partial(score_file, path, output=target, threads=2)),
                call(partial(score_file, path, output=target, scheduler=client)),
                runs=3,
            )
            agree(threads.answer.total_winnings, workers.answer.total_winnings, total)
            name = f"{job}, 100M lines, two Dask workers"
            yield Row(name, workers, "two threads", threads, "≤ 1.5", is_peer=False)
    _check_ranked(output, threads.answer.hands, total)


def billion(bench: Bench) -> Iterator[Row]:
    def piped(command: Command) -> Timing:
        with subprocess.Popen(deal("camel", bench.rows(10**9)), stdout=subprocess.PIPE) as dealer:
            return process(command, dealer.stdout)

    ours = piped(cardrank("score", "-", "--json"))
    total = piped(peer("camel_polars_stream")).answer
    agree(ours.answer["total_winnings"], total)
    yield Row(f"a billion lines piped from `deal`: {total}", ours, most_mib=200)


def _check_ranked(output: Path, count: int, total: int) -> None:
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
    agree((rows, winnings), (count, total))
