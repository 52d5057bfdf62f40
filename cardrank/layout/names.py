"""The names that people usually give to columns of cards and bids, and how to match them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from cardrank.layout.requests import Request, name_key
from cardrank.notation.spellings import FACE_NAMES, SUIT_NAME
from cardrank.rules.games import MOST_SEATS

# These patterns match a `name_key`: a name in lower case, without spaces or punctuation.
_AS_TEXT = "(str|string|text)?"
_HAND_WORDS = "hands?|(hand|hole|pocket|player)?cards?|hole|pocket|seats"
HAND = rf"((p|player|seat)\d+)?({_HAND_WORDS}){_AS_TEXT}\d*"
NUMBERED_HAND = r"((p|player|seat)\d+)?[ch]\d+|(p|player|seat)\d+"
_LETTERED_HAND = rf"(?P<before>{_HAND_WORDS})(?P<letter>[a-j])(?P<after>)"
_LETTERED_SEAT = rf"(?P<before>player|seat)(?P<letter>[a-j])(?P<after>{_HAND_WORDS})"
HERO = r"hero(hand|cards|holecards|range)?"
VILLAIN = r"villain\d*+(hand|cards|holecards|range)?\d*"
ONE_SEAT = rf"{HERO}|{VILLAIN}|range|(hand|seat)1"
"""The names of a column that holds one seat, even if it is the only column of cards."""
BOARD = rf"(board|community)(cards?)?{_AS_TEXT}\d*"
STREET = r"(board|community)?(flop|turn|river)(cards?)?\d*"
LATER_STREET = r"(4th|fourth|5th|fifth)(street)?"
DEAD = r"dead(cards?)?\d*"
BID = r"(bids?|bets?|wager|stake)(amount)?"


def series_keys(names: Sequence[str]) -> list[str]:
    """The `name_key` of each name, with a series of letters numbered.

    >>> series_keys(["hand_a", "Hand B", "hand_id", "card_c"])
    ['hand1', 'hand2', 'handid', 'cardc']
    """
    keys = list(map(name_key, names))
    known = set(keys)

    def numbered(key: str) -> str:
        found = re.fullmatch(_LETTERED_HAND, key) or re.fullmatch(_LETTERED_SEAT, key)
        if not found or not all(found["before"] + each + found["after"] in known for each in "ab"):
            return key
        return f"{found['before']}{ord(found['letter']) - ord('a') + 1}{found['after']}"

    return list(map(numbered, keys))


def named_pairs(names: Sequence[str]) -> dict[int, tuple[int, str]]:
    """The columns that are named as the face of a card: each with its suit's, and the card's key.

    >>> named_pairs(["suit_1", "rank_1", "Turn face", "Turn suit", "rank"])
    {1: (0, 'card1'), 2: (3, 'turn')}
    """
    columns = {name_key(name): at for at, name in reversed(list(enumerate(names)))}
    pairs = {}
    for key, suit in columns.items():
        if short := re.fullmatch(r"s(\d\d?)", key):
            faces, card = [f"r{short[1]}", f"c{short[1]}"], f"card{short[1]}"
            if not {"s1", "s2"} <= columns.keys():
                continue
        elif SUIT_NAME in key:
            before, _, after = key.partition(SUIT_NAME)
            faces = [before + word + after for word in FACE_NAMES]
            after = after.removeprefix("of")  # As in `Suit of card 1`.
            needs_noun = (before + after).isdigit() or (after.isdigit() and "card" not in before)
            card = f"card{before}" if before.isdigit() else before + "card" * needs_noun + after
        else:
            continue
        if face := next(filter(columns.__contains__, faces), None):
            pairs[columns[face]] = suit, card
    return dict(sorted(pairs.items()))


def names_a_hand(names: Sequence[str], request: Request) -> bool:
    """Whether the cells of a row are names for columns of cards, which makes the row a header."""
    names = request.column_options.renamed(names)
    if set(map(name_key, names)) & _keys_in_options(request) or len(named_pairs(names)) > 1:
        return True
    keys = set(series_keys(names))
    if len(names) > 1 and _matching(keys, BOARD):
        return True
    if len(_matching(keys, STREET)) > 1:  # One alone may be a value, in a column of streets.
        return True
    if "hero" in "".join(keys) and _matching(keys, HERO) and _matching(keys, VILLAIN):
        return True
    # Only the first of a numbered series counts. `c2` is also the two of clubs, and so a short
    # name such as `c1` needs its successor beside it.
    firsts = {key for key in keys if not key[-1:].isdigit() or key[-1] in "01"}
    return bool(_matching(firsts, HAND)) or any(
        key[:-1] + "2" in keys for key in _matching(firsts, NUMBERED_HAND)
    )


def _matching(keys: Iterable[str], pattern: str) -> list[str]:
    return [key for key in keys if re.fullmatch(pattern, key)]


def _keys_in_options(request: Request) -> set[str]:
    """The names that the user gave for the hand and the key. Each may be a list of names."""
    options = request.column_options
    names = [
        name
        for given in options.hand[:1] + options.by + options.totals
        for name in (given, *given.split(","))
    ]
    return {name_key(name) for name in names if not name.isdigit()}


def role_in_header(cell: str, request: Request) -> str | None:
    """As `role_by_name`, for a cell of the input, which has yet to be renamed."""
    return role_by_name(request.column_options.renamed([cell])[0], request)


def role_by_name(name: str, request: Request) -> str | None:
    """The role that a column's name alone gives it: "hand", "board", "bid", "dead" or none.

    A name that the user gave outranks the usual names.
    """
    key = name_key(name)
    options = request.column_options
    given = {"hand": options.hand, "board": options.board, "bid": options.bid}
    usual = {"hand": HAND, "board": f"{BOARD}|{STREET}", "bid": BID}
    if request.shape.has_cards_to_come:
        given["dead"] = options.dead
        usual["dead"] = DEAD
    roles = [role for role, names in given.items() if key in map(name_key, names)]
    roles += [role for role, pattern in usual.items() if re.fullmatch(pattern, key)]
    return roles[0] if roles else None


def name_groups(keys: dict[int, str], pattern: str) -> list[tuple[int, ...]]:
    """The columns whose keys match a pattern. A numbered series is one group, in number order.

    >>> name_groups({0: "card2", 1: "card1", 2: "bid", 3: "hand"}, HAND)
    [(3,), (1, 0)]
    """

    def numbers_in_name(column: int) -> list[int]:
        return [int(number) for number in re.findall(r"\d{1,9}", keys[column])]

    groups: dict[str | int, list[int]] = {}
    for column in sorted(keys, key=numbers_in_name):
        if re.fullmatch(pattern, keys[column]):
            series = re.sub(r"\d+", "#", keys[column])
            groups.setdefault(series if "#" in series else column, []).append(column)
    return [tuple(group) for group in groups.values()]


def seat_groups(
    columns: tuple[int, ...], names: Sequence[str], *, keeps_numbers: bool
) -> tuple[tuple[int, ...], ...]:
    """Group columns by the seat number in their names. If any has none, they are all one group.

    With `keeps_numbers`, a number that is skipped becomes an empty seat.

    >>> names = ["p1_card1", "p1_card2", "p3_card1", "p3_card2"]
    >>> seat_groups((0, 1, 2, 3), names, keeps_numbers=True)
    ((0, 1), (), (2, 3))
    """
    seats: dict[int, list[int]] = {}
    keys = series_keys(names)
    for column in columns:
        is_lettered = keys[column] != name_key(names[column])
        name = keys[column] if is_lettered else names[column].lower()
        seat = re.search(r"(?:p|player|seat|hands?)[\W_]*(\d{1,9})", name)
        if not seat:
            return (columns,)
        seats.setdefault(int(seat[1]), []).append(column)
    if keeps_numbers and len(seats) > 1 and max(seats) <= MOST_SEATS:
        first_seat = 0 if 0 in seats else 1
        return tuple(tuple(seats.get(seat, ())) for seat in range(first_seat, max(seats) + 1))
    return tuple(map(tuple, seats.values()))


def unique_names(names: Sequence[str]) -> list[str]:
    """A distinct name for each column: `column_3` if it has none, and `note.1` for a repeat."""
    unique: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, given in enumerate(names, 1):
        name = stem = given or f"column_{position}"
        while name in unique:
            repeats[stem] += 1
            name = f"{stem}.{repeats[stem]}"
        unique[name] = None
    return list(unique)
