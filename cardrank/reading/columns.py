"""Which columns of a table hold the hand, the board and the bid."""

import re
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from cardrank.errors import HandError, printable, shortened
from cardrank.reading.blocks import Request
from cardrank.reading.spellings import Unreadable, looks_numeric, read_cards

SAMPLE_ROWS = 64
UCI_COLUMNS = 10

# These match a name in lower case, without spaces or punctuation.
_HAND = r"((p|player|seat)\d+)?(hands?|(hand|hole|pocket|player)?cards?|hole|pocket|seats)\d*"
_NUMBERED_HAND = r"((p|player|seat)\d+)?[ch]\d+|(p|player|seat)\d+"
_BOARD = r"(board|community)(cards?)?\d*"
_STREET = r"(flop|turn|river)(cards?)?\d*"
_BID = r"(bids?|bets?|wager|stake)(amount)?"
_RESULT_COLUMNS = {"row", "hand", "category", "strength"}


class Roles(NamedTuple):
    """Positions of columns."""

    hand: tuple[int, ...]
    board: tuple[int, ...] = ()
    bid: int | None = None
    uci: bool = False

    @property
    def used(self) -> tuple[int, ...]:
        return self.hand + self.board + (() if self.bid is None else (self.bid,))

    def others(self, width: int) -> list[int]:
        return [column for column in range(width) if column not in self.used]


class Sample(NamedTuple):
    """A table's column names and the text of its first cells, by column."""

    names: Sequence[str]
    cells: Sequence[Sequence[str]]
    file: str | None = None

    @property
    def has_names(self) -> bool:
        return any(name and not name.isdigit() for name in self.names)

    def filled(self, column: int) -> list[str]:
        return [cell for cell in self.cells[column] if cell.strip()]

    def question(self, problem: str) -> HandError:
        where = f"{self.file}: " if self.file else ""
        listed = shortened(", ".join(unique_names(self.names)), 400)
        return HandError(printable(f"{where}{problem}. The columns are: {listed}"))

    def flag(self, role: str) -> str:
        return f"--{role}" if self.file else f"{role}="


def find_roles(sample: Sample, request: Request) -> Roles:
    """Follow the request, then the usual names, then the content. If unsure, ask."""
    hand, board, bid = (
        _named(sample, names) for names in (request.hand, request.board, request.bid)
    )
    keys = dict(enumerate(map(_key, sample.names)))
    if {key.removesuffix("1") for key in keys.values()} >= _RESULT_COLUMNS:
        # In a result of ours, columns with other usual names are the user's own.
        keys = {at: key for at, key in keys.items() if re.fullmatch(r"hand\d*|board|bid", key)}
    if not sample.has_names and any(sample.names):
        keys = {column: key for column, key in keys.items() if key}  # The rest is pandas' index.
    keys = {column: key for column, key in keys.items() if column not in hand + board + bid}

    board = board or _find_board(sample, keys, request)
    keys = {column: key for column, key in keys.items() if column not in board}
    uci = request.notation == "uci"
    if not hand:
        hand, uci = _find_hand(sample, keys, request)
    if uci and len(hand) % 2:
        raise sample.question("the UCI layout has a suit and a rank column for each card")
    keys = {column: key for column, key in keys.items() if column not in hand}
    if board and not request.board:
        _require_every_street(sample, board, keys, request)
    if request.reads_bids and not bid:
        bid = _find_bid(sample, keys, () if uci else hand, request)
    return Roles(hand, board, bid[0] if bid else None, uci)


def holds_hands(sample: Sample, request: Request) -> bool:
    columns = range(len(sample.names))
    return bool(_card_columns(sample, columns, request) or _uci_columns(sample, request))


def names_a_hand(names: Sequence[str], request: Request) -> bool:
    """Whether a row reads as a header. `c2` alone does not: it is also the two of clubs."""
    keys = set(map(_key, names))
    asked = {_key(name) for name in request.hand[:1] if not name.isdigit()}
    if asked & keys or (len(names) > 1 and any(re.fullmatch(_BOARD, key) for key in keys)):
        return True
    return any(
        re.fullmatch(_HAND, key) or (re.fullmatch(_NUMBERED_HAND, key) and key[:-1] + "2" in keys)
        for key in keys
        if not key[-1:].isdigit() or key[-1] in "01"
    )


def role_by_name(name: str, request: Request) -> str | None:
    asked = {"hand": request.hand, "board": request.board, "bid": request.bid}
    usual = {"hand": _HAND, "board": f"{_BOARD}|{_STREET}", "bid": _BID}
    roles = [role for role, names in asked.items() if _key(name) in map(_key, names)]
    roles += [role for role, pattern in usual.items() if re.fullmatch(pattern, _key(name))]
    return roles[0] if roles else None


def count_cards_in(text: str, request: Request) -> int:
    """How many cards a text holds: none, if any of it is something else."""
    try:
        return len(read_cards(text, request.style())[0])
    except Unreadable:
        return 0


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


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _named(sample: Sample, wanted: tuple[str, ...]) -> tuple[int, ...]:
    names = unique_names(sample.names)
    if len(wanted) == 1 and wanted[0] not in names:
        wanted = tuple(wanted[0].split(","))
    positions = [str(position) for position in range(1, len(names) + 1)]
    columns = []
    for name in wanted:
        for spelling, among in (
            (name, names),
            (_key(name), [*map(_key, names)]),
            (name, positions),
        ):
            if among.count(spelling) == 1:
                columns.append(among.index(spelling))
                break
        else:
            raise sample.question(f"there is no column {name!r}")
    return tuple(columns)


def _groups(keys: dict[int, str], pattern: str) -> list[tuple[int, ...]]:
    """The columns with matching names: a numbered series as one group, any other on its own."""
    groups: dict[str | int, list[int]] = {}
    for column in sorted(keys, key=lambda at: [*map(int, re.findall(r"\d{1,9}", keys[at]))]):
        if re.fullmatch(pattern, key := keys[column]):
            stem = re.sub(r"\d+", "#", key)
            groups.setdefault(stem if "#" in stem else column, []).append(column)
    return [tuple(group) for group in groups.values()]


def _holding_cards(
    sample: Sample, groups: list[tuple[int, ...]], least: int, request: Request
) -> list[tuple[int, ...]]:
    return [
        group
        for group in groups
        if any(
            count_cards_in(cell, request) >= (least if len(group) == 1 else 1)
            for column in group
            for cell in sample.filled(column)
        )
    ]


def _only(sample: Sample, groups: list[tuple[int, ...]], role: str) -> tuple[int, ...]:
    if len(groups) > 1:
        names = unique_names(sample.names)
        choices = " or ".join(",".join(names[column] for column in group) for group in groups)
        raise sample.question(f"the {role} could be {choices}: choose with {sample.flag(role)}")
    return groups[0] if groups else ()


def _find_board(sample: Sample, keys: dict[int, str], request: Request) -> tuple[int, ...]:
    if not request.game.suited:
        return ()
    streets = [column for group in _groups(keys, _STREET) for column in group]
    streets.sort(key=lambda column: "ftr".index(keys[column][0]))
    groups = _groups(keys, _BOARD)
    if len(groups) == 1 and not any(keys[column].startswith("flop") for column in streets):
        # The board may be just the flop. A `turn` that counts turns holds no cards.
        later = [at for at in streets if _could_be_single_cards(sample, at, request)]
        groups = [(*groups[0], *later)]
    elif streets:
        groups.append(tuple(streets))
    holding = _holding_cards(sample, groups, 1, request)
    return _only(sample, holding or groups[:1] * request.game.has_board, "board")


def _require_every_street(
    sample: Sample, board: tuple[int, ...], unused: Iterable[int], request: Request
) -> None:
    """Beside a short board, single cards under an unusual name may be the turn or river."""
    rows = zip(*(sample.cells[column] for column in board), strict=True)
    longest = max((sum(count_cards_in(cell, request) for cell in row) for row in rows), default=5)
    if (
        request.notation != "ids"
        and longest < max(request.game.board_sizes)
        and not any(_key(sample.names[column]).startswith("river") for column in board)
        and any(_mostly(sample, column, range(1, 2), request) for column in unused)
    ):
        raise sample.question(f"other columns hold cards too: use {sample.flag('board')}")


def _find_hand(
    sample: Sample, keys: dict[int, str], request: Request
) -> tuple[tuple[int, ...], bool]:
    """The columns, and whether they are in the UCI layout."""
    named = _groups(keys, f"{_HAND}|{_NUMBERED_HAND}")
    holding = _holding_cards(sample, named, 2 if request.game.suited else 5, request)
    if holding and request.notation != "uci":
        return _only(sample, holding, "hand"), False
    if uci := _uci_columns(sample, request):
        return uci, True

    columns = _card_columns(sample, keys, request)
    if len(columns) > 1 and not sample.has_names:
        return _with_strays(sample, columns, keys), False
    if len(columns) == 1 and not named:
        return tuple(columns), False
    # Any small number reads as a card code, so codes need a usual name or a flag.
    single_cards = all(_mostly(sample, column, range(1, 2), request) for column in columns)
    if columns and single_cards and not named and request.notation != "ids":
        return _with_strays(sample, columns, [at for at in keys if not sample.filled(at)]), False
    if len(named) == 1 and not columns:
        return named[0], False
    if len(sample.names) == 1:
        return (0,), False
    raise sample.question(f"cannot tell which columns hold the hand: use {sample.flag('hand')}")


def _with_strays(sample: Sample, columns: list[int], among: Iterable[int]) -> tuple[int, ...]:
    """Add later columns that are empty so far, or look like mistyped cards: none may be missed."""
    lengths = {len(cell) for column in columns for cell in sample.filled(column)}

    def is_stray(column: int) -> bool:
        cells = sample.filled(column)
        words = [cell for cell in cells if not looks_numeric(cell)]
        return not cells or any(
            abs(len(word) - length) <= 1 for word in words for length in lengths
        )

    return tuple(sorted({*columns, *(at for at in among if at > columns[0] and is_stray(at))}))


def _could_be_single_cards(sample: Sample, column: int, request: Request) -> bool:
    return not sample.filled(column) or bool(_holding_cards(sample, [(column,)], 1, request))


def _card_columns(sample: Sample, among: Iterable[int], request: Request) -> list[int]:
    if request.game.suited or request.notation == "ids":
        return [column for column in among if _mostly(sample, column, range(1, 99), request)]
    # Many a number reads as a few faces, so it takes whole hands, or five single cards.
    hands = [column for column in among if _mostly(sample, column, range(5, 99, 5), request)]
    if len(hands) > 1 and request.seat_size is None:
        hands = [at for at in hands if not all(map(looks_numeric, sample.filled(at)))] or hands[:1]
    singles = [column for column in among if _mostly(sample, column, range(1, 2), request)]
    return hands or singles[: len(singles) // 5 * 5]


def _mostly(sample: Sample, column: int, counts: range, request: Request) -> bool:
    cells = sample.filled(column)
    return 0 < len(cells) <= 2 * sum(count_cards_in(cell, request) in counts for cell in cells)


def _uci_columns(sample: Sample, request: Request) -> tuple[int, ...]:
    """Five pairs of suit (1 to 4) and rank (1 to 13), perhaps after an index column."""
    if not request.game.suited or request.notation not in ("auto", "uci"):
        return ()
    keys = [_key(name) for name in sample.names]
    named: list[int] = []
    for card in count(1):
        if not {f"s{card}", f"c{card}"} <= set(keys):
            break
        named += [keys.index(f"s{card}"), keys.index(f"c{card}")]
    if len(named) >= UCI_COLUMNS:
        return tuple(named)
    allowed = [{str(number) for number in range(1, most + 1)} for most in (4, 13)] * 5
    starts = range(min(2, len(sample.names) - UCI_COLUMNS + 1))
    for start in starts:
        rows = list(zip(*sample.cells[start : start + UCI_COLUMNS], strict=True))
        fitting = sum(all(map(set.__contains__, allowed, map(str.strip, row))) for row in rows)
        if 0 < len(rows) <= 2 * fitting:
            return tuple(range(start, start + UCI_COLUMNS))
    return tuple(range(UCI_COLUMNS)) if starts and request.notation == "uci" else ()


def _find_bid(
    sample: Sample, keys: dict[int, str], hand: tuple[int, ...], request: Request
) -> tuple[int, ...]:
    groups = _groups(keys, _BID)
    numeric: list[tuple[int, ...]] = [
        (at,) for at in keys if any(map(looks_numeric, sample.filled(at)))
    ]
    if not sample.has_names and request.needs_bids:
        groups = numeric
        counter = [str(row) for row in range(len(sample.cells[0]) + 1)]
        if len(groups) > 1 and list(sample.cells[0]) in (counter[1:], counter[:-1]):
            del groups[0]
    elif not sample.has_names and hand and list(keys) == [max(hand) + 1]:
        groups = numeric  # As in a plain line: just cards, and then a number.
    elif not request.needs_bids:
        # A `stake` of NL50 is no bid, though a `bid` is one whatever it holds.
        groups = [each for each in groups if each in numeric or "bid" in keys[each[0]]]
    if not groups and request.needs_bids:
        needs = f"{request.game.name} needs a bid for each hand"
        raise sample.question(f"{needs}: name the column with {sample.flag('bid')}")
    return _only(sample, groups, "bid")
