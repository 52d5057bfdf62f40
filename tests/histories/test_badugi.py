"""A PHH hand of Badugi."""

import cardrank

HAND = """variant = "FB"
antes = [0, 0]
blinds_or_straddles = [1, 2]
small_bet = 2
big_bet = 4
players = ["Ann", "Ben"]
starting_stacks = [100, 100]
actions = [
  "d dh p1 Ac2d3hKh", "d dh p2 2c3d4h9s", "p2 cc", "p1 cc",
  "p1 sd Kh", "p2 sd", "d dh p1 5s", "p1 cc", "p2 cc",
  "p1 sd", "p2 sd", "p1 cc", "p2 cc",
  "p1 sd", "p2 sd", "p1 cbr 4", "p2 cc",
  "p1 sm Ac2d3h5s", "p2 sm 2c3d4h9s",
]
"""


def test_the_lower_badugi_takes_the_pot(tmp_path):
    (path := tmp_path / "hand.phh").write_text(HAND)
    seats = cardrank.players(path)
    assert seats["net"].tolist() == [6, -6]
    assert seats["game"].tolist() == ["badugi"] * 2
    assert cardrank.showdown_file(path)["wins"] == [1, 0]
