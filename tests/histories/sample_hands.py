"""Hands that several of these test files need."""

import io

from support import CASES, ROOT

import cardrank

HISTORIES = CASES / "histories"
TEXT = (CASES / "deals" / "history.txt").read_text()


HANDS = TEXT.split("\n\n\n\n")


PHH = (ROOT / "data" / "histories" / "saturday.phh").read_text()


def phh(variant, *actions):
    return f"variant = '{variant}'\nactions = {list(actions)}\n"


ALL_IN = (HISTORIES / "pot_after_rake.txt").read_text().replace("pot $198 |", "pot $200 |")


CALLED = (HISTORIES / "overlap" / "friday.txt").read_text()


ANN_ALL_IN = {"Ann": [100, 198, 6.4954], "Bob": [100, 0, -8.4954]}


THREE_SEATS = """variant = 'NT'
antes = [0, 0, 0]
players = ['Ann', 'Bob', 'Cat']
starting_stacks = [100, 100, 100]
"""


DEALT = ["d dh p1 AdKd", "d dh p2 5s5h", "d dh p3 QsQh"]


def amounts(given):
    seats = cardrank.players(io.StringIO(given) if isinstance(given, str) else given)
    columns = seats[["stake", "winnings", "expected_net"]].round(4)
    return dict(zip(seats["player"], columns.values.tolist(), strict=True))


def nets(summary, player="Ann"):
    return {each["currency"]: each["net"] for each in summary.players if each["player"] == player}


def copies(text, count):
    """The hands of a history so many times over, each time under other numbers."""
    return "".join(text.replace("Hand #", f"Hand #{number}0") + "\n\n" for number in range(count))


SIDE_POTS = (HISTORIES / "side_pots.txt").read_text()
