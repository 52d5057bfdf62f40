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
from cardrank.evaluator.tables import cached_by_scale
building, done = threading.Event(), threading.Event()
slow_table = cached_by_scale(lambda game: (building.set(), done.wait()))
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


LOADED = """
import sys, numpy
before = set(sys.modules)
from cardrank.cli import main
main(sys.argv[1:])
print(*set(sys.modules) - before)
"""
NOT_FOR_A_PLAIN_JOB = (
    "cardrank.histories",
    "cardrank.storage.object_store",
    "fsspec",
    "cardrank.operations.equity",
    "cardrank.reading.tables",
    "cardrank.reading.workbooks",
    "cardrank.reading.in_memory",
)


@pytest.mark.parametrize("writes", [False, True])
def test_a_plain_job_loads_only_what_it_needs(write, tmp_path, writes):
    """Start-up is a large share of a million-line job, and every package adds to it."""
    output = ["-o", tmp_path / "out.parquet"] if writes else []
    command = [sys.executable, "-c", LOADED, "score", write("32T3K 765\nT55J5 684\n"), *output]
    loaded = subprocess.check_output(command, text=True).splitlines()[-1].split()
    assert not [name for name in loaded if name.startswith(NOT_FOR_A_PLAIN_JOB)]
    packages = {name.partition(".")[0] for name in loaded if name[0] != "_"}
    libraries = packages - sys.stdlib_module_names - {"cardrank", "numpy", "lazy_loader"}
    if writes:
        assert not libraries & {"pandas", "tqdm", "matplotlib", "distributed", "python_calamine"}
        assert not {"pyarrow.compute", "pyarrow.dataset"} & set(loaded)
    else:
        assert not libraries
        assert not packages & {"json", "shutil", "tempfile", "zipfile", "gzip", "decimal"}
