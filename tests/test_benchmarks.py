"""The benchmarks as a user's own job. Nothing here depends on how long anything takes."""

import os
import subprocess
import sys
from importlib import import_module

import pytest
from support import ROOT

pyperf = pytest.importorskip("pyperf")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="the benchmarks need a Unix")
EXAMPLE = (ROOT / "data" / "example.txt").read_text()


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module


@pytest.fixture
def run(module, monkeypatch):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["run.py", "--quick", *map(str, words)])
        module("run").main()

    return run


@pytest.fixture
def suite(module):
    def suite(jobs, machine="2 cores."):
        timings = {name: module("harness").Timing(1, runs=runs) for name, runs in jobs.items()}
        return module("saved_runs").suite(timings, f"{machine}\ncardrank.", None)

    return suite


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (EXAMPLE, "against Counter + sorted"),
        ("kk677 28\nAA677 5\n", "Counter + sorted (one core) is left out, as it gives another"),
        ("hand,bid\nKK677,28\n", "Counter + sorted (one core) is left out, as it cannot read"),
    ],
)
def test_own_file(run, module, write, capsys, monkeypatch, text, verdict):
    # The other peers are slow to start. The name is one that the harness gives its own outputs.
    monkeypatch.setattr(module("own_file"), "installed", lambda name: name == "collections")
    path = write(text, "mine-result.txt")
    content = path.read_bytes()
    run("--file", path)
    out = capsys.readouterr().out
    assert verdict in out
    assert ("×" in out) == ("left out" not in out)
    assert "camel to ranked Parquet" in out
    assert path.read_bytes() == content


def test_a_refused_file_gets_cardranks_message(run, cli, write):
    path = write("32T3K 765\n32X3K 1\n")
    with pytest.raises(SystemExit) as stop:
        run("--file", path)
    assert stop.value.code == cli("score", path, "--json").err.strip()


def test_steps_are_saved_and_compared(run, write, tmp_path, capsys):
    saved, path = tmp_path / "before.json", write(f"AAAAA {10**12}\n" * 5000)  # Past int64.
    run("steps", "--file", path, "--save", saved)
    run("steps", "--file", path, "--save", saved, "--compare", saved)
    assert capsys.readouterr().out.count("too few runs to tell") == 8
    names = pyperf.BenchmarkSuite.load(str(saved)).get_benchmark_names()
    assert "steps: 4. lexsort, 5,000 camel hands" in names


@pytest.mark.parametrize("option", ["--save", "--compare"])
@pytest.mark.parametrize("text", ["", EXAMPLE, "[]", '{"version": "1.0", "benchmarks": [{}]}'])
def test_other_files_stop_the_run_before_it_starts(run, write, capsys, option, text):
    path = write(text, "mine.json")
    with pytest.raises(SystemExit, match=f"{option}: .* is not a"):
        run("steps", option, path)
    assert (capsys.readouterr().out, path.read_text()) == ("", text)


def test_comparison(module, suite, tmp_path):
    one, two = (1.0, 1.1, 0.9), (2.0, 2.2, 1.8)
    before = suite({"a": one, "b": one, "c": one, "d, 1M lines": one, "e": one})
    now = suite(
        {"a": two, "b": (1.1, 0.9, 1.03), "c": two[:1], "d, 20,000 lines": one, "f": one},
        "8 cores.",
    )
    machine, *jobs = module("comparison").lines(before, now)
    assert machine.startswith("The machine differs")
    assert jobs == [
        "a: 1.00 s -> 2.00 s, 2.00× the time, slower by more than noise",
        "b: 1.00 s -> 1.01 s, 1.01× the time, within the noise",
        "c: 1.00 s -> 2.00 s, 2.00× the time, too few runs to tell (1)",
        "d, 20,000 lines: 1,000,000 -> 20,000 rows a second, 50.00× the time a row, "
        "slower by more than noise",
        "f: only in this run",
        "e: only in the saved run",
    ]
    paths = tmp_path / "before.json", tmp_path / "now.json"
    for each, path in zip((before, now), paths, strict=True):
        module("saved_runs").save(each, path)
    out = subprocess.check_output([sys.executable, "-m", "pyperf", "compare_to", *paths], text=True)
    assert "2.00x slower" in out
    assert "not significant (1): b" in out


@pytest.mark.parametrize(
    "words",
    [
        "--game poker",
        "--file -",
        "--file mine.txt --rows 1000",
        "--file mine.txt --docs",
        "--file mine.txt equity",
        "--file days --save days/before.json",
        "games --save before.json",
    ],
)
def test_senseless_options(module, words):
    with pytest.raises(SystemExit, match=r"^2$"):
        module("options").parse(words.split())


def test_short_times(module):
    shown = map(module("report").duration, [2.5e-6, 1.84e-4, 0.00123, 0.046, 6.43, 1447])
    assert list(shown) == ["2.5 µs", "184 µs", "1.23 ms", "0.046 s", "6.43 s", "1,447 s"]
