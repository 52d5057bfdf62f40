"""Each parser is fed long runs of each kind of character, and must answer or refuse at once.

The runs are so long that quadratic work would take minutes. No time is compared: the alarm only
keeps such a fault from hanging the suite.
"""

import io

import pytest
from support import RUN_KINDS, RUN_LENGTH, outcomes_of_long_runs

import cardrank

TEXTS = {
    "lines": (cardrank.score_file, "32T3K 765\nT55J5; 684\n"),
    "table": (cardrank.score_file, "Seat #1,villain1,hand,bid\nSeat 1 - (a),b,32T3K,765\n"),
    "json": (cardrank.score_file, '[{"hand": "32T3K", "bid": 765}]'),
    "spots": (cardrank.equity_file, 'hero,villain\n[Ah Kh],"AA,JJ:0.5"\n'),
}


pytestmark = pytest.mark.usefixtures("alarm")


@pytest.mark.parametrize("name", TEXTS)
def test_a_long_run_anywhere_in_a_file(name):
    assert "refused" in outcomes_of_long_runs(*TEXTS[name], seed=name)


@pytest.mark.parametrize("kind", RUN_KINDS)
def test_a_long_run_in_a_cell(kind):
    run = kind * (RUN_LENGTH // len(kind))
    for text in (f"AA:{run}x", f"{run}:0,5x", f"[{run}x"):
        with pytest.raises(cardrank.HandError):
            cardrank.equity([f"KsKd {text} | 2c3c4c"], hand="hand")
    with pytest.raises(cardrank.HandError):
        cardrank.total_winnings([("32T3K", 1), ("32T3K", f"{run}x")])


@pytest.mark.parametrize(
    ("job", "text"),
    [
        (cardrank.score_file, f"{'1' * 5000},hand,bid\nSeat 1 - {'(' * 3000},32T3K,765\n"),
        (cardrank.score_file, f"{'a,' * 4000}hand,bid\n{',' * 4000}32T3K,765\n"),
    ],
    ids=["header", "names"],
)
def test_runs_where_a_pattern_could_backtrack(job, text):
    summary = job([io.StringIO(text), io.StringIO("32T3K 1")], errors="coerce")
    assert summary.hands
