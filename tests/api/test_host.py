"""The library leaves the program that uses it as it was."""

import csv
import os
import signal
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import pandas as pd
import pytest

import cardrank


def test_settings_and_signal_handlers_are_as_before(write, tmp_path):
    def state():
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        return csv.field_size_limit(), handlers, dict(os.environ)

    before, note = state(), "x\n" * 400_000
    path = write(f'hand,bid,note\n23456,1\n32T3K,2,"{note}"\n')
    cardrank.score_file(path, output=tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["note"].tolist() == ["", note]
    assert state() == before


def test_renamed_copies_of_a_game_share_its_tables():
    seven = [[0, 5, 10, 15, 20, 25, 30]]
    cardrank.strength(seven)
    tracemalloc.start()
    for number in range(50):
        cardrank.strength(seven, replace(cardrank.GAMES["poker"], name=f"copy {number}"))
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 1 << 20


FORK_WHILE_BUILDING = """
import os, signal, threading, cardrank
from cardrank.evaluator.tables import by_scale
building, done = threading.Event(), threading.Event()
slow_table = by_scale(lambda game: (building.set(), done.wait()))
threading.Thread(target=slow_table, args=[cardrank.GAMES["poker"]]).start()
building.wait()
if not (child := os.fork()):
    signal.alarm(30)
    os._exit(int(cardrank.strength([[48, 44, 40, 36, 32]])[0] != 7462))
done.set()
raise SystemExit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_while_a_thread_builds_tables():
    assert subprocess.run([sys.executable, "-c", FORK_WHILE_BUILDING]).returncode == 0
