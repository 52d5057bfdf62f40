"""Which columns of a table hold the hand, the board and the bid."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cardrank.layout.names import (
    BID,
    BOARD,
    HAND,
    NUMBERED_HAND,
    STREET,
    name_groups,
    name_key,
    unique_names,
)
from cardrank.layout.samples import (
    Sample,
    card_columns,
    could_be_single_cards,
    count_cards_in,
    holding_cards,
    mostly_holds,
    uci_columns,
    with_strays,
)
from cardrank.notation.spellings import looks_numeric
from cardrank.reading.blocks import Request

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


def find_roles(sample: Sample, request: Request) -> Roles:
    """Follow the request, then the usual names, then the content. If unsure, ask."""
    hand, board, bid = (
        _named(sample, names) for names in (request.hand, request.board, request.bid)
    )
    keys = dict(enumerate(map(name_key, sample.names)))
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


def _named(sample: Sample, wanted: tuple[str, ...]) -> tuple[int, ...]:
    names = unique_names(sample.names)
    if len(wanted) == 1 and wanted[0] not in names:
        wanted = tuple(wanted[0].split(","))
    positions = [str(position) for position in range(1, len(names) + 1)]
    columns = []
    for name in wanted:
        for spelling, among in (
            (name, names),
            (name_key(name), [*map(name_key, names)]),
            (name, positions),
        ):
            if among.count(spelling) == 1:
                columns.append(among.index(spelling))
                break
        else:
            raise sample.question(f"there is no column {name!r}")
    return tuple(columns)


def _only(sample: Sample, groups: list[tuple[int, ...]], role: str) -> tuple[int, ...]:
    if len(groups) > 1:
        names = unique_names(sample.names)
        choices = " or ".join(",".join(names[column] for column in group) for group in groups)
        raise sample.question(f"the {role} could be {choices}: choose with {sample.flag(role)}")
    return groups[0] if groups else ()


def _find_board(sample: Sample, keys: dict[int, str], request: Request) -> tuple[int, ...]:
    if not request.game.suited:
        return ()
    streets = [column for group in name_groups(keys, STREET) for column in group]
    streets.sort(key=lambda column: "ftr".index(keys[column][0]))
    groups = name_groups(keys, BOARD)
    if len(groups) == 1 and not any(keys[column].startswith("flop") for column in streets):
        # The board may be just the flop. A `turn` that counts turns holds no cards.
        later = [at for at in streets if could_be_single_cards(sample, at, request)]
        groups = [(*groups[0], *later)]
    elif streets:
        groups.append(tuple(streets))
    holding = holding_cards(sample, groups, 1, request)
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
        and not any(name_key(sample.names[column]).startswith("river") for column in board)
        and any(mostly_holds(sample, column, range(1, 2), request) for column in unused)
    ):
        raise sample.question(f"other columns hold cards too: use {sample.flag('board')}")


def _find_hand(
    sample: Sample, keys: dict[int, str], request: Request
) -> tuple[tuple[int, ...], bool]:
    """The columns, and whether they are in the UCI layout."""
    named = name_groups(keys, f"{HAND}|{NUMBERED_HAND}")
    holding = holding_cards(sample, named, 2 if request.game.suited else 5, request)
    if holding and request.notation != "uci":
        return _only(sample, holding, "hand"), False
    if uci := uci_columns(sample, request):
        return uci, True

    columns = card_columns(sample, keys, request)
    if len(columns) > 1 and not sample.has_names:
        return with_strays(sample, columns, keys), False
    if len(columns) == 1 and not named:
        return tuple(columns), False
    # Any small number reads as a card code, so codes need a usual name or a flag.
    single_cards = all(mostly_holds(sample, column, range(1, 2), request) for column in columns)
    if columns and single_cards and not named and request.notation != "ids":
        return with_strays(sample, columns, [at for at in keys if not sample.filled(at)]), False
    if len(named) == 1 and not columns:
        return named[0], False
    if len(sample.names) == 1:
        return (0,), False
    raise sample.question(f"cannot tell which columns hold the hand: use {sample.flag('hand')}")


def _find_bid(
    sample: Sample, keys: dict[int, str], hand: tuple[int, ...], request: Request
) -> tuple[int, ...]:
    groups = name_groups(keys, BID)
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
