"""What single lines mean, in the text layout of PokerStars. Most recur, so answers are cached."""

import re
from decimal import Decimal
from functools import lru_cache
from itertools import compress, product
from typing import Literal, NamedTuple

from cardrank.histories.columns import UNIT
from cardrank.histories.replay import HIGHEST_AMOUNT

# An amount may have a currency's sign before or after it, commas between its thousands or lakhs,
# and a point or a comma before its fraction.
_AMOUNT = re.compile(
    r"(?P<before>[^\d\s()-]*+)(?P<whole>\d{1,3}(?:,\d\d(?=,))*+(?:,\d{3})++|\d++)"
    r"(?:\.(?P<fraction>\d++)|,(?P<cents>\d\d?))?(?P<after>[^\d\s().,]*+)\.?"
)
# Money that the room pays or takes beside the pot, so that no check of the pot can vouch for it.
_MONEY_BESIDE_THE_POT = re.compile(
    r"cashed out|(?:Receives|Pays) Cash|(?i:\b(?:cash.?out|insur|premium|side bet).{0,60}\d)"
)
_NO_PART_OF_THE_HAND = re.compile(r"(?i)tournament|the table")
_MOST_OTHER_FEES = 8
Verb = Literal[
    "folds", "checks", "calls", "bets", "raises", "posts", "shows", "mucks", "insures", "room pays"
]


class Action(NamedTuple):
    verb: Verb
    amount: int | None = 0
    """None if it cannot be read. What the room pays is negative if it takes."""
    words: str = ""
    """The kind of a forced bet or of a payment by the room, or the cards that are shown."""
    is_all_in: bool = False


@lru_cache(8192)
def amount_in(text: str) -> int | None:
    """The amount that a word such as `$1,000.50` stands for, or None if it is none."""
    found = _AMOUNT.fullmatch(text)
    if not found:
        return None
    whole, fraction = found["whole"].replace(",", ""), found["fraction"] or found["cents"] or 0
    amount = Decimal(f"{whole}.{fraction}")
    return round(amount * UNIT) if amount < HIGHEST_AMOUNT else None


@lru_cache(4096)
def sign_in(amount: str) -> str | None:
    found = _AMOUNT.fullmatch(amount)
    return found and (found["before"] or found["after"] or None)


@lru_cache(4096)
def pot_and_fees(line: str) -> tuple[int, list[int]] | None:
    """The total in the summary's line about the pot, and each sum of fees that it may stand for.

    The rake always comes out of the pot. Any other fee may be only stated, as GGPoker's tax
    sometimes is. The largest sum comes first.

    >>> total, fees = pot_and_fees("Total pot $12 | Rake $2 | Jackpot $0 | Tax $1")
    >>> total // UNIT, [each // UNIT for each in fees]
    (12, [3, 2])
    """
    total, *parts = (part.split() for part in line.removeprefix("Total pot").split("|"))
    fees = [(words[0], amount_in(words[-1])) for words in parts if words]
    pot = amount_in("".join(total[:1]))
    if pot is None or any(amount is None for _, amount in fees):
        return None
    rake = sum(amount for name, amount in fees if amount and name == "Rake")
    others = [amount for name, amount in fees if amount and name != "Rake"]
    if len(others) > _MOST_OTHER_FEES:
        return None
    choices = product([True, False], repeat=len(others))
    return pot, sorted({rake + sum(compress(others, each)) for each in choices}, reverse=True)


def may_pay_beside_the_pot(text: str) -> bool:
    """Whether a line that is not understood might be a cash-out, insurance or a side bet.

    Any other line with an amount, such as a deposit, does no harm as long as the pot adds up.
    """
    return bool(_MONEY_BESIDE_THE_POT.search(text)) and not _NO_PART_OF_THE_HAND.search(text)


@lru_cache(8192)
def read_action(text: str) -> Action | None:
    """What follows a player's name and a colon, such as `calls $4`. None if it is no action."""
    text, all_in, _ = text.partition(" and is all-in")
    match text.split():
        case ["folds" | "checks", more, *_] if more[0] not in "[(":
            return None  # The colon before it was part of a name, such as `Ann: folds`.
        case ["folds", *_]:
            return Action("folds")
        case ["checks", *_]:
            return Action("checks")
        case ["calls", amount, *_]:
            return Action("calls", amount_in(amount), is_all_in=bool(all_in))
        case ["bets", amount, *_]:
            return Action("bets", amount_in(amount), is_all_in=bool(all_in))
        case ["raises", _, "to", total, *_] | ["raises", "to", total, *_]:
            return Action("raises", amount_in(total), is_all_in=bool(all_in))
        case ["raises", *_]:
            return Action("raises", None)
        case ["posts" | "straddle" as first, *kind, amount]:
            return Action("posts", amount_in(amount), " ".join([first, *kind]), bool(all_in))
        case ["shows" | "mucks" as verb, *_]:
            cards, is_closed, _ = text.partition("[")[2].partition("]")
            return Action("shows" if verb == "shows" else "mucks", words=cards if is_closed else "")
        case ["Receives", "Cashout", amount]:
            return _paid_by_room(amount, +1, "EV Cashout")
        case ["Pays", "Cashout", "Risk", amount]:
            return _paid_by_room(amount, -1, "Cashout Risk")
        case ["get", "an", "all-in", "insurance", "(premium", *_]:
            return Action("insures")
        case ["pay" | "pays", "premium", *_, "insurance", amount]:
            return _paid_by_room(amount, -1, "insurance")
        case ["get" | "gets" | "receive" | "receives", *words, amount] if "insurance" in words:
            return _paid_by_room(amount, +1, "insurance")
        case _:
            return None


def _paid_by_room(in_brackets: str, sign: int, kind: str) -> Action:
    amount = amount_in(in_brackets[1:-1]) if in_brackets[0] + in_brackets[-1] == "()" else None
    return Action("room pays", amount and sign * amount, kind)
