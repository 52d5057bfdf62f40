"""What an unattended run needs: a limit on bad rows, and JSON when it fails."""

import json

import pandas as pd
import pytest
from support import EXAMPLE_TEXT, read_csv

import cardrank

THREE_BAD_IN_200 = "32T3K 765\n" * 197 + "32X3K 1\n" * 3


@pytest.mark.parametrize(
    ("limit", "status"),
    [("3", 0), ("2", 1), ("0", 1), ("1.5%", 0), ("1.49%", 1), ("100%", 0), ("0%", 1)],
)
@pytest.mark.parametrize("errors", ["raise", "coerce"])
def test_past_the_limit_the_last_result_stays(limit, status, errors, cli, write, tmp_path):
    result, rejects = tmp_path / "out.parquet", tmp_path / "bad.csv"
    flags = ["-o", result, "--rejects", rejects, "--errors", errors, "--max-rejects", limit]
    assert cli("score", write(EXAMPLE_TEXT), *flags).status == 0
    outcome = cli("score", write(THREE_BAD_IN_200), *flags, "--plot", tmp_path / "a.png")
    assert (outcome.status, len(read_csv(rejects))) == (status, 3)
    assert (len(pd.read_parquet(result)) == 5) == bool(status)
    assert (tmp_path / "a.png").exists() != bool(status)
    assert ("3 bad rows in 200 is more than --max-rejects" in outcome.err) == bool(status)


@pytest.mark.parametrize("limit", [-1, 0.01, "101%", "many", True, "%"])
def test_a_limit_is_a_count_or_a_percentage(limit, write):
    with pytest.raises(cardrank.UsageError, match="whole number of rows, or a percentage"):
        cardrank.score_file(write(EXAMPLE_TEXT), errors="coerce", max_rejects=limit)


def test_a_limit_needs_a_job_that_goes_on(cli, write):
    outcome = cli("score", write(EXAMPLE_TEXT), "--max-rejects", 1)
    assert (outcome.status, "--rejects" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("flags", "status", "error", "bad_rows"),
    [
        ([], 1, "X is not a card", 3),
        (["--errors", "coerce", "--max-rejects", "1"], 1, "--max-rejects 1", 3),
        (["missing.txt"], 1, "missing.txt", 0),
        (["--game", "rummy"], 2, "no game", 0),
        (["--ties", "last"], 2, "invalid choice", 0),
    ],
)
def test_json_on_failure(flags, status, error, bad_rows, cli, write):
    path = write(THREE_BAD_IN_200)
    outcome = cli("score", path, *flags, "--json")
    found = json.loads(outcome.out)
    assert (outcome.status, len(found["bad_rows"])) == (status, bad_rows)
    assert error in found["error"] and error in outcome.err
    first = {"row": 198, "text": "32X3K 1", "reason": "X is not a card", "file": str(path)}
    assert found["bad_rows"][:1] in ([], [first | {"line": 198}])
