"""Long runs of one character, at which a parser that is not linear would take minutes."""

import io

import pytest
from sample_hands import HISTORIES
from support import outcomes_of_long_runs

import cardrank

TEXT = (HISTORIES / "cash_out.txt").read_text()
PHH = (HISTORIES / "table_names.phhs").read_text()
pytestmark = pytest.mark.usefixtures("alarm")


@pytest.mark.parametrize("text", [TEXT, PHH], ids=["text", "phh"])
def test_a_long_run_anywhere_in_a_file(text):
    assert "refused" in outcomes_of_long_runs(cardrank.players_file, text, seed=text)


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("($1/$2", f"({'1' * 200_000} ($1/$2", 1),
        TEXT.replace("($100", f"({'1' * 200_000}(", 1),
        f"{PHH}\n{'a.' * 20_000}a = 1\n",
        f"{PHH}\n[{'a.' * 3000}a]\n",
        f"{PHH}\nhand = 0x{'f' * 9000}\n",
    ],
    ids=["title", "stack", "key", "table", "number"],
)
def test_runs_where_a_pattern_could_backtrack(text):
    other = TEXT.replace("Hand #", "Hand #9")
    assert cardrank.players_file([io.StringIO(text), io.StringIO(other)], errors="coerce").hands
