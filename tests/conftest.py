import json
import signal
from typing import NamedTuple

import pytest
from support import ROOT

from cardrank.cli import main

collect_ignore_glob = ["*/conftest.py"]  # Collected for doctests, their names would clash.


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a command line in this process."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write(content, name="hands.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def public():
    folder = ROOT.parent / "shared" / "public"
    if not folder.is_dir():
        pytest.skip("other people's data is not part of this repository")
    return folder


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    from clusters import running

    with running(tmp_path_factory.mktemp("dask"), workers=2) as (client, _):
        yield client


@pytest.fixture
def alarm():
    """Fail a test that takes minutes, rather than let it hang the suite."""
    if not hasattr(signal, "SIGALRM"):
        pytest.skip("it needs an alarm")

    def give_up(*_):
        pytest.fail("a parser does not take linear time")

    previous = signal.signal(signal.SIGALRM, give_up)
    signal.alarm(60)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, previous)
