"""Numbers are read as those of the UCI Poker Hand data set only in its own layout."""

import pytest


@pytest.mark.parametrize(
    ("row", "is_uci"),
    [
        ("1,10,1,11,1,13,1,12,1,1", True),
        ("1,10,1,11,1,13,1,12,1,1,9", True),
        ("7,1,10,1,11,1,13,1,12,1,1", False),
        ("1,10,1,11,1,13,1,12,1,1,12", False),
        ("1,10,1,11,1,13,1,12,1,1,2,5,3,6", False),
        ("10,1,11,1,13,1,12,1,1,1", False),
    ],
)
def test_numbers_are_uci_codes_only_as_the_data_set_has_them(cli, write, row, is_uci):
    outcome = cli("score", write(row), "--game", "poker")
    assert ("royal flush" in outcome.out) == is_uci
    assert is_uci or "--notation uci" in outcome.err


def test_uci_codes_on_request_lose_no_card(cli, write):
    flags = ["--game", "poker", "--notation", "uci"]
    assert "royal flush" in cli("score", write("7,1,10,1,11,1,13,1,12,1,1"), *flags).out
    assert "--hand" in cli("score", write("1,10,1,11,1,13,1,12,2,5,1,1,3,6"), *flags).err


def test_a_header_that_puts_the_rank_first_is_not_read_as_uci(cli, write):
    header = ",".join(f"rank{card},suit{card}" for card in range(1, 6))
    assert cli("score", write(f"{header}\n1,1,2,1,3,1,4,1,4,2\n"), "--game", "poker").status == 1
