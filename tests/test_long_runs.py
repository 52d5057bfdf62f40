"""Each parser is fed long runs of each kind of character, and must answer or refuse at once.

The runs are so long that quadratic work would take minutes. No time is compared: the alarm only
keeps such a fault from hanging the suite.
"""

import io
import random
import signal

import pytest
from support import CASES

import cardrank

KINDS = [*'1aA \t,;:|(["\x27-#\n', "0,", "1.", "Ah", '"]', ".a", "/1", "\u0316\u0301", "AA,", "AA "]
RUN = 120_000
HISTORY = (CASES / "histories" / "cash_out.txt").read_text()
PHH = (CASES / "histories" / "table_names.phhs").read_text()
TEXTS = {
    "lines": (cardrank.score_file, "32T3K 765\nT55J5; 684\n"),
    "table": (cardrank.score_file, "Seat #1,villain1,hand,bid\nSeat 1 - (a),b,32T3K,765\n"),
    "json": (cardrank.score_file, '[{"hand": "32T3K", "bid": 765}]'),
    "spots": (cardrank.equity_file, 'hero,villain\n[Ah Kh],"AA,JJ:0.5"\n'),
    "text history": (cardrank.players_file, HISTORY),
    "phh": (cardrank.players_file, PHH),
}


@pytest.fixture(autouse=True)
def alarm():
    def give_up(*_):
        pytest.fail("a parser does not take linear time")

    previous = signal.signal(signal.SIGALRM, give_up)
    signal.alarm(60)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, previous)


pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGALRM"), reason="it needs an alarm")


@pytest.mark.parametrize("name", TEXTS)
def test_a_long_run_anywhere_in_a_file(name):
    job, text = TEXTS[name]
    rng, outcomes = random.Random(name), set()
    for kind in KINDS * 2:
        at = rng.randrange(len(text))
        try:
            job(io.StringIO(text[:at] + kind * (RUN // len(kind)) + text[at:]))
            outcomes.add("read")
        except (cardrank.HandError, OSError):
            outcomes.add("refused")
    assert "refused" in outcomes


@pytest.mark.parametrize("kind", KINDS)
def test_a_long_run_in_a_cell(kind):
    run = kind * (RUN // len(kind))
    for text in (f"AA:{run}x", f"{run}:0,5x", f"[{run}x"):
        with pytest.raises(cardrank.HandError):
            cardrank.equity([f"KsKd {text} | 2c3c4c"], hand="hand")
    with pytest.raises(cardrank.HandError):
        cardrank.total_winnings([("32T3K", 1), ("32T3K", f"{run}x")])


@pytest.mark.parametrize(
    ("job", "text"),
    [
        (cardrank.players_file, HISTORY.replace("($1/$2", f"({'1' * 200_000} ($1/$2", 1)),
        (cardrank.players_file, HISTORY.replace("($100", f"({'1' * 200_000}(", 1)),
        (cardrank.score_file, f"{'1' * 5000},hand,bid\nSeat 1 - {'(' * 3000},32T3K,765\n"),
        (cardrank.score_file, f"{'a,' * 4000}hand,bid\n{',' * 4000}32T3K,765\n"),
        (cardrank.players_file, f"{PHH}\n{'a.' * 20_000}a = 1\n"),
        (cardrank.players_file, f"{PHH}\n[{'a.' * 3000}a]\n"),
        (cardrank.players_file, f"{PHH}\nhand = 0x{'f' * 9000}\n"),
    ],
    ids=["title", "stack", "header", "names", "key", "table", "number"],
)
def test_runs_where_a_pattern_could_backtrack(job, text):
    summary = job(
        [io.StringIO(text), io.StringIO("32T3K 1" if "bid" in text else HISTORY)], errors="coerce"
    )
    assert summary.hands
