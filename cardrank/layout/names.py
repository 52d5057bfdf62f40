"""The names that people give to columns."""

import re
from collections.abc import Hashable, Iterable, Sequence

from cardrank.layout.requests import Request
from cardrank.rules.games import MOST_SEATS

# These match a name in lower case, without spaces or punctuation.
HAND = r"((p|player|seat)\d+)?(hands?|(hand|hole|pocket|player)?cards?|hole|pocket|seats)\d*"
NUMBERED_HAND = r"((p|player|seat)\d+)?[ch]\d+|(p|player|seat)\d+"
HERO = r"hero(hand|cards|holecards|range)?"
VILLAIN = r"villain\d*(hand|cards|holecards|range)?\d*"
BOARD = r"(board|community)(cards?)?\d*"
STREET = r"(board|community)?(flop|turn|river)(cards?)?\d*"
DEAD = r"dead(cards?)?\d*"
BID = r"(bids?|bets?|wager|stake)(amount)?"
HISTORY_COLUMNS = ("hand_id", "run", "seat", "player", "hand", "board", "street")
HISTORY_KEY = ("hand_id", "run")


def name_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def names_a_hand(names: Sequence[str], request: Request) -> bool:
    """Whether a row reads as a header. `c2` alone does not: it is also the two of clubs."""
    keys = set(map(name_key, names))
    given = (
        name
        for names in request.column_options.hand[:1] + request.column_options.by
        for name in (names, *names.split(","))
    )
    asked = {name_key(name) for name in given if not name.isdigit()}
    boards = [key for key in keys if re.fullmatch(BOARD, key)]
    streets = [key for key in keys if re.fullmatch(STREET, key)]  # One alone may be a value.
    has_hero_and_villain = (
        all(any(re.fullmatch(name, key) for key in keys) for name in (HERO, VILLAIN))
        if "hero" in "".join(keys)
        else False
    )
    if has_hero_and_villain or asked & keys or (len(names) > 1 and boards) or len(streets) > 1:
        return True
    return any(
        re.fullmatch(HAND, key) or (re.fullmatch(NUMBERED_HAND, key) and key[:-1] + "2" in keys)
        for key in keys
        if not key[-1:].isdigit() or key[-1] in "01"
    )


def role_by_name(name: str, request: Request) -> str | None:
    key = name_key(name)
    asked = {
        "hand": request.column_options.hand,
        "board": request.column_options.board,
        "bid": request.column_options.bid,
    }
    usual = {"hand": HAND, "board": f"{BOARD}|{STREET}", "bid": BID}
    if request.shape.has_cards_to_come:
        asked["dead"], usual["dead"] = request.column_options.dead, DEAD
    roles = [role for role, names in asked.items() if key in map(name_key, names)]
    roles += [role for role, pattern in usual.items() if re.fullmatch(pattern, key)]
    return roles[0] if roles else None


def name_groups(keys: dict[int, str], pattern: str) -> list[tuple[int, ...]]:
    """The columns with matching names: a numbered series as one group, any other on its own."""
    groups: dict[str | int, list[int]] = {}
    for column in sorted(keys, key=lambda at: [*map(int, re.findall(r"\d{1,9}", keys[at]))]):
        if re.fullmatch(pattern, key := keys[column]):
            stem = re.sub(r"\d+", "#", key)
            groups.setdefault(stem if "#" in stem else column, []).append(column)
    return [tuple(group) for group in groups.values()]


def seat_groups(
    columns: tuple[int, ...], names: Sequence[str], keeps_numbers: bool
) -> tuple[tuple[int, ...], ...]:
    """Group a hand's columns by the seat in their names, if all have one.

    >>> seat_groups((0, 1, 2, 3), ["p1_card1", "p1_card2", "p3_card1", "p3_card2"], True)
    ((0, 1), (), (2, 3))
    """
    seats: dict[int, list[int]] = {}
    for column in columns:
        if not (
            seat := re.search(r"(?:p|player|seat|hands?)[\W_]*(\d{1,9})", names[column].lower())
        ):
            return (columns,)
        seats.setdefault(int(seat[1]), []).append(column)
    if keeps_numbers and len(seats) > 1 and max(seats) <= MOST_SEATS:
        return tuple(tuple(seats.get(seat, ())) for seat in range(min(*seats, 1), max(seats) + 1))
    return tuple(map(tuple, seats.values()))


def unique_names(names: Sequence[str]) -> list[str]:
    """Name the nameless by position, and number repeats as pandas does."""
    unique: dict[str, None] = {}
    for position, given in enumerate(names, 1):
        name = stem = given or f"column_{position}"
        repeats = 0
        while name in unique:
            repeats += 1
            name = f"{stem}.{repeats}"
        unique[name] = None
    return list(unique)


def are_seats_of_histories(names: Iterable[Hashable]) -> bool:
    """Whether these are the columns that hand histories give. Some games have no board."""
    return {*names, "board"} >= set(HISTORY_COLUMNS)
