"""A real scheduler and real worker processes, all on loopback."""

import socket
import sys

import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest
from clusters import MANY_SMALL_TASKS, assert_same, running
from distributed import Client, LocalCluster
from support import EXAMPLE_TEXT, blocks_of, camel_rows, camel_text, read_csv, seat_rows

import cardrank
from cardrank.engine.dask_workers import connected

FRAME = pd.DataFrame(camel_rows(6000, faces="2345J"), columns=["hand", "bid"])


@pytest.mark.parametrize(("order", "ties"), [("rank", "dense"), ("input", "first")])
def test_the_parts_equal_the_one_machine_result(order, ties, client, write, tmp_path):
    frame = FRAME.assign(id=FRAME.index.map(hex))
    frame.to_parquet(tmp_path / "b.parquet", row_group_size=500)
    frame.to_csv(tmp_path / "c.csv.gz")
    paths = [write("\ufeffFriday\r\n" + frame.to_csv(lineterminator="\r\n"), "a.csv")]
    paths += [tmp_path / "b.parquet", tmp_path / "c.csv.gz", write("", "d.txt")]
    assert assert_same(cardrank.score_file, paths, client, tmp_path, order=order, ties=ties) > 20


def test_showdowns_and_replacing_an_earlier_result(client, cli, write, tmp_path):
    deals = [tmp_path / "two.txt", tmp_path / "six.txt"]
    for path, seats in zip(deals, (2, 6), strict=True):
        cli("deal", "--game", "omaha", "--rows", 3000, "--seats", seats, "--seed", 1, "-o", path)
    options = {"game": "omaha-hi-lo", "best_five": True}
    assert assert_same(cardrank.showdown_file, deals, client, tmp_path, **options) > 1
    options["force"] = True
    assert assert_same(cardrank.showdown_file, write(""), client, tmp_path, **options) == 1


def test_new_lines_inside_quotes_are_never_cut(client, write, tmp_path):
    text = FRAME[:500].assign(note="x\n" + "23456,1,looks like a row\n" * 9).to_csv(index=False)
    assert_same(cardrank.score_file, write(text), client, tmp_path)


def test_bad_rows_have_their_true_lines(client, write, tmp_path):
    lines = ["hand bid", "", *camel_text(FRAME.values).splitlines()]
    lines[4000] = lines[5999] = "2345X 1"
    paths = [write(EXAMPLE_TEXT, "a.txt"), write("\n".join(lines), "b.txt")]
    with pytest.raises(cardrank.HandError, match=r"b\.txt, line 4001") as caught:
        cardrank.score_file(
            paths, output=tmp_path / "many.parquet", scheduler=client, memory=MANY_SMALL_TASKS
        )
    assert caught.value.rows == [4004]
    assert sorted(tmp_path.iterdir()) == paths

    assert_same(cardrank.score_file, paths, client, tmp_path, rejects=tmp_path / "bad.csv")
    assert [row["line"] for row in read_csv(tmp_path / "bad.csv")] == ["4001", "6000"]


@pytest.mark.parametrize("stage", ["reading", "writing"])
def test_a_worker_killed_mid_job_changes_nothing(stage, write, tmp_path, tmp_path_factory):
    with running(tmp_path_factory.mktemp("dask"), workers=2) as (client, workers):

        def kill(now, rows, share):
            assert not (tmp_path / "many.parquet").exists()
            if now == stage:
                workers[0].kill()

        address = client.scheduler.address
        assert_same(cardrank.score_file, write(camel_text(FRAME.values)), address, tmp_path, kill)
        assert workers[0].wait(10) != 0


def test_a_scheduler_killed_mid_job_is_an_error(write, tmp_path, tmp_path_factory):
    path = write(camel_text(FRAME.values))
    with (
        running(tmp_path_factory.mktemp("dask"), workers=1) as (client, processes),
        pytest.raises(OSError, match="the scheduler is gone"),
    ):
        options = {"scheduler": client.scheduler.address, "output": tmp_path / "many.parquet"}
        client.close()
        cardrank.score_file(
            path, progress=lambda *_: processes[-1].kill(), memory=MANY_SMALL_TASKS, **options
        )
    assert list(tmp_path.iterdir()) == [path]


def test_another_version_on_the_workers(client, write):
    def pose_as(version):
        __import__("cardrank").__version__ = version

    client.run(pose_as, "99.0")
    try:
        with pytest.raises(OSError, match=r"has 99\.0 of cardrank"):
            cardrank.score_file(write(EXAMPLE_TEXT), scheduler=client)
    finally:
        client.run(pose_as, cardrank.__version__)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a path that differs by process")
def test_a_path_that_workers_cannot_see(client, write):
    with (
        write(EXAMPLE_TEXT).open() as file,
        pytest.raises(OSError, match="cannot see"),
    ):
        cardrank.score_file(f"/proc/self/fd/{file.fileno()}", scheduler=client)


def test_no_workers_and_no_scheduler(cli, write, tmp_path):
    path = write(EXAMPLE_TEXT)
    with running(tmp_path, workers=0) as (client, _), pytest.raises(OSError, match="no workers"):
        cardrank.score_file(path, scheduler=client)
    with socket.socket() as held:  # Bound, so that the port is ours, but not listening.
        held.bind(("127.0.0.1", 0))
        outcome = cli("score", path, "--scheduler", f"tcp://127.0.0.1:{held.getsockname()[1]}")
    assert outcome.status == 1
    assert "no Dask scheduler answers" in outcome.err


def test_a_local_cluster_listens_on_loopback_only(write, tmp_path):
    addresses = set()

    def look(*_):
        for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
            sockets = process.net_connections()
            addresses.update(each.laddr.ip for each in sockets if each.status == "LISTEN")

    assert_same(cardrank.score_file, write(EXAMPLE_TEXT), "local", tmp_path, look, threads=2)
    assert addresses == {"127.0.0.1"}


def test_a_tasks_own_timeout_is_not_the_polls(client):
    def fail(_):
        raise TimeoutError("the disk did not answer")

    with connected(client, None) as workers, pytest.raises(TimeoutError, match="the disk"):
        list(workers.map(fail, [1]))


def test_an_adaptive_cluster_is_woken(write):
    options = {
        "processes": False,
        "protocol": "tcp://",
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        LocalCluster(n_workers=0, worker_dashboard_address=None, **options) as cluster,
        Client(cluster) as client,
    ):
        cluster.adapt(minimum=0, maximum=1, interval="100ms")
        assert cardrank.score_file(write(EXAMPLE_TEXT), scheduler=client).total_winnings == 6440


@pytest.mark.parametrize("samples", [None, 500])
def test_equity(samples, client, write, tmp_path):
    path = write("AhKh QsQd | 2s7s9d\nAhKh QQ+ 2c2d | 3s7s9d\nAhAh QsQd |\nAhKh QsQd\n" * 20)
    options = {"samples": samples, "rejects": tmp_path / "bad.csv"}
    assert_same(cardrank.equity_file, path, client, tmp_path, **options)
    assert [int(row["line"]) for row in read_csv(tmp_path / "bad.csv")] == list(range(3, 80, 4))


@pytest.mark.parametrize("job", [cardrank.showdown_file, cardrank.equity_file, cardrank.score_file])
def test_a_seat_a_row(job, client, write, tmp_path):
    rows = seat_rows(400).sample(frac=1, random_state=0)
    rows.loc[[5, 300], "hand"] = "Ah Xx"
    paths = [
        write(rows[:700].to_csv(index=False), "a.csv"),
        write(rows[700:].to_parquet(), "b.parquet"),
    ]
    options = {"game": "holdem", "by": "deal", "rejects": tmp_path / "bad.csv"}
    assert_same(job, paths, client, tmp_path, **options)
    assert job(paths, scheduler=client, memory=MANY_SMALL_TASKS, **options) == job(paths, **options)


def test_files_that_disagree_give_parts_of_one_schema_and_the_same_notes(client, write, tmp_path):
    paths = [
        write("Friday\nhand_1,hand_2,board\n" + "AhKh,QsQd,2s7s9d\n" * 300, "a.csv"),
        write("hand_1,hand_2,hand_3,board,dead\n" + "AhKh,QsQd,8c8d,2s7s9d3c,Ac\n" * 300, "b.csv"),
    ]
    assert_same(cardrank.equity_file, paths, client, tmp_path, street="turn")
    assert len(cardrank.equity_file(paths, street="turn").notes) == 2


@pytest.mark.parametrize("more", [{}, {"by": "file"}, {"order": "input", "ties": "min"}])
def test_the_top_rows_and_their_origins_on_a_cluster(client, write, tmp_path, more):
    rows = camel_rows(6000, faces="QKA")
    texts = [
        camel_text(rows[:5000]) + "bad\n",
        camel_text(rows[5000:5020]),
        camel_text(rows[5020:5040]),
    ]
    paths = [write(text, f"{day}.txt") for day, text in enumerate(texts)]
    options = more | {"top": 30, "origin": True, "errors": "coerce", "memory": blocks_of(3000)}
    cardrank.score_file(paths, output=tmp_path / "one.parquet", **options)
    cardrank.score_file(paths, output=tmp_path / "many.parquet", scheduler=client, **options)
    assert (
        pq.read_table(tmp_path / "many.parquet").to_pylist()
        == pq.read_table(tmp_path / "one.parquet").to_pylist()
    )
    assert (
        cardrank.score_file(paths, scheduler=client, **options).top
        == cardrank.score_file(paths, **options).top
    )
