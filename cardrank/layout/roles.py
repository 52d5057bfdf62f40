"""Decides which columns of a table hold the hand, the board, the bid and the dead cards.

Columns that the user named come first, then those with a usual name, and then a guess from the
content. Where that leaves a doubt, the error lists the columns and the option that settles it.
"""

import re
from typing import NamedTuple

from cardrank.errors import UNCOUNTED, Notes, option, printable
from cardrank.layout.hand_rules import (
    Candidates,
    Columns,
    find_hand,
    only_choice,
    pairs_of_uci_numbers,
)
from cardrank.layout.names import (
    BID,
    BOARD,
    DEAD,
    STREET,
    name_groups,
    name_key,
    seat_groups,
    unique_names,
)
from cardrank.layout.samples import ONE_CARD, Sample
from cardrank.notation.bids import looks_numeric

_RESULT_COLUMNS = [
    {"row", "hand", "category", "strength"},
    {"row", "hand", "equity", "win", "tie"},
    {"row", "hand", name_key("run_outs")},
]
"""A table with all the columns of one of these sets is a result that cardrank wrote."""


class Roles(NamedTuple):
    """The indexes of the columns that play each role in a table."""

    seats: tuple[Columns, ...]
    """The hand's columns: a group for each seat, if they are named by seat, or else one group."""
    board: Columns = ()
    bid: Columns = ()
    dead: Columns = ()
    by: Columns = ()
    """The key that brings rows together as a deal. It also goes into the result as it is."""
    street: Columns = ()
    """The street on which the betting ended. It too is copied to the result."""
    uci: bool = False
    """Whether each card is two of the hand's columns: a number for its suit, then for its rank."""
    is_result: bool = False
    """Whether cardrank wrote the table."""
    strength: Columns = ()
    """In a result of an unknown game, the first hand's strength, which shows if it is the job's."""

    @property
    def hand(self) -> Columns:
        return tuple(column for group in self.seats for column in group)

    @property
    def used(self) -> Columns:
        """The columns that are parsed, and so are not copied into the result."""
        return self.hand + self.board + self.bid + self.dead

    def others(self, width: int) -> list[int]:
        """The rest of a table's `width` columns."""
        return sorted(set(range(width)).difference(self.used))


def find_roles(sample: Sample) -> Roles:
    """Give each column its role. Raises `HandError` if the user must choose."""
    options = sample.request.column_options
    shape = sample.request.shape
    hand = _positions(sample, options.hand)
    board = _positions(sample, options.board)
    bid = _positions(sample, options.bid)
    dead = _positions(sample, options.dead)
    by = _positions(sample, options.by)

    wants_deals = shape.seat_size is not None
    has_street = shape.has_cards_to_come and by and {"hand_id", "street"} <= set(sample.names)
    street = _positions(sample, ("street",)) if has_street else ()

    # Each role that is guessed takes its columns out of the candidates for the next.
    is_result = _is_result(sample)
    candidates = _without(_candidates(sample, is_result), hand + board + bid + dead + by)
    if shape.has_cards_to_come and not dead:
        dead = tuple(column for group in name_groups(candidates, DEAD) for column in group)
        candidates = _without(candidates, dead)
    if not (board or options.no_board):
        board = _find_board(sample, candidates)
        candidates = _without(candidates, board)
    uci = options.notation == "uci"
    if not hand:
        rule, hand = find_hand(sample, candidates)
        uci |= rule is pairs_of_uci_numbers
        candidates = _without(candidates, hand)
    if uci and len(hand) % 2:
        raise sample.error("the UCI layout has a suit and a rank column for each card")
    if board and not options.board:
        _require_every_street(sample, board, candidates)
    if shape.reads_bids and not bid:
        bid = _find_bid(sample, candidates, () if uci else hand)
    if not sample.file and not shape.game.suited and options.notation == "auto":
        _require_no_codes(sample, hand)

    seats: tuple[Columns, ...] = (hand,)
    if wants_deals and not options.has_key and not uci:  # Each row holds several seats.
        seats = seat_groups(hand, sample.names, keeps_numbers=not options.hand)
    return Roles(
        seats=seats,
        board=board,
        bid=bid[:1],
        dead=dead,
        by=by,
        street=street,
        uci=uci,
        is_result=is_result,
        strength=_stated_strength(sample) if is_result and not options.hand else (),
    )


def notes_on(roles: Roles, sample: Sample) -> Notes:
    """A note on what the numbers of the UCI layout mean, unless the user asked for it."""
    if not roles.uci or sample.request.column_options.notation == "uci":
        return {}
    file = f"{sample.file}: " if sample.file else ""
    note = (
        f"{file}numbers are read as UCI codes: "
        "suits 1 to 4 are hearts, spades, diamonds and clubs, "
        f"and rank 1 is the ace and 13 the king ({option('notation', 'uci')} confirms it)"
    )
    return {printable(note): UNCOUNTED}


def _stated_strength(sample: Sample) -> Columns:
    shape = sample.request.shape
    if shape.game_origin == "given" or shape.street or shape.has_cards_to_come:
        return ()
    return tuple(at for at, name in enumerate(sample.names) if name in ("strength", "strength_1"))


def _is_result(sample: Sample) -> bool:
    stems = {name_key(name).removesuffix("1") for name in sample.names}  # A showdown has `hand_1`.
    return any(stems >= columns for columns in _RESULT_COLUMNS)


def _candidates(sample: Sample, is_result: bool) -> Candidates:
    """The columns to which a guess may give a role."""
    keys = dict(enumerate(map(name_key, sample.names)))
    if is_result:  # Any other column of a result is the user's own, even one named `cards`.
        ours = r"hand\d*|board|bid|dead"
        return {column: key for column, key in keys.items() if re.fullmatch(ours, key)}
    has_numbers_for_names = any(sample.names) and not sample.has_names
    if has_numbers_for_names:  # pandas writes a header such as `,0,1,2`. The blank is its index.
        return {column: key for column, key in keys.items() if key}
    return keys


def _without(candidates: Candidates, columns: Columns) -> Candidates:
    return {column: key for column, key in candidates.items() if column not in columns}


def _positions(sample: Sample, wanted: tuple[str, ...]) -> Columns:
    """Find the columns that the user named: by exact name, by similar name, or else by number."""
    names = unique_names(sample.names)
    keys = [name_key(name) for name in names]
    numbers = [str(number) for number in range(1, len(names) + 1)]
    if len(wanted) == 1 and wanted[0] not in names:
        wanted = tuple(wanted[0].split(","))

    def position(name: str) -> int:
        for spelling, choices in ((name, names), (name_key(name), keys), (name, numbers)):
            if choices.count(spelling) == 1:
                return choices.index(spelling)
        advice = f" ({option('origin')} adds it)" if name == "file" and sample.file else ""
        raise sample.error(f"there is no column {name!r}{advice}")

    return tuple(map(position, wanted))


def _find_board(sample: Sample, candidates: Candidates) -> Columns:
    """The columns named as a board, or as its flop, turn and river."""
    game = sample.request.game
    if not game.suited:
        return ()

    def dealing_order(column: int) -> tuple[bool, bool]:
        return "flop" not in candidates[column], "river" in candidates[column]

    streets = [column for group in name_groups(candidates, STREET) for column in group]
    streets.sort(key=dealing_order)
    choices = name_groups(candidates, BOARD)
    has_flop = any("flop" in candidates[column] for column in streets)
    if len(choices) == 1 and not has_flop:
        # `board` may be just the flop, with `turn` and `river` beside it. But a column named `turn`
        # may also count turns, so it joins the board only if it is empty or holds cards.
        later_streets = [
            column
            for column in streets
            if not sample.filled(column) or sample.holds_cards([column])
        ]
        choices = [(*choices[0], *later_streets)]
    elif streets:
        choices.append(tuple(streets))

    with_cards = [group for group in choices if sample.holds_cards(group)]
    if with_cards:
        return only_choice(sample, with_cards, "board")
    return choices[0] if choices and game.has_board else ()


def _require_every_street(sample: Sample, board: Columns, candidates: Candidates) -> None:
    """Refuse a short board beside unused columns of single cards, which may be its later cards."""
    is_complete = sample.most_cards(board) >= max(sample.request.game.board_sizes)
    has_river = any("river" in name_key(sample.names[column]) for column in board)
    if is_complete or has_river or sample.request.style.ids:
        return
    singles = [
        column
        for column, key in candidates.items()
        if not re.fullmatch(DEAD, key) and sample.mostly_holds(column, ONE_CARD)
    ]
    if singles:
        advice = option("board", sample.listed([*board, *singles]))
        raise sample.error(
            f"there are cards in {sample.listed(singles)} too: "
            f"if they are board cards, use {advice}"
        )


def _find_bid(sample: Sample, candidates: Candidates, hand: Columns) -> Columns:
    """The column with a usual name for a bid or, in a table without names, the one of numbers."""
    shape = sample.request.shape
    choices = name_groups(candidates, BID)
    numeric: list[Columns] = [
        (column,) for column in candidates if any(map(looks_numeric, sample.filled(column)))
    ]
    is_cards_and_one_column = hand and list(candidates) == [max(hand) + 1]
    if not sample.has_names and shape.needs_bids:
        choices = numeric[1:] if len(numeric) > 1 and sample.numbers_its_rows() else numeric
    elif not sample.has_names and is_cards_and_one_column:
        choices = numeric  # As in a plain line, a number that follows the cards is a bid.
    elif not shape.needs_bids:
        # A column named `stake` may hold text such as NL50, so it is the bid only if it has
        # numbers. A column named `bid` is the bid whatever it holds.
        choices = [group for group in choices if group in numeric or "bid" in candidates[group[0]]]
    if not choices and shape.needs_bids:
        needs = f"{shape.game.name} needs a bid for each hand"
        raise sample.error(f"{needs}: name the column with {option('bid')}")
    return only_choice(sample, choices, "bid")


def _require_no_codes(sample: Sample, hand: Columns) -> None:
    """Refuse cards without suits that are all small numbers, as they could be read in two ways.

    The number 2 may be the face 2, or the code that `encode` gives to the face 4.
    """
    cells = [cell for column in hand for cell in sample.filled(column)]
    pattern = r"\d{1,2}" if len(hand) > 1 else r"\[\d{1,2}(, ?\d{1,2})+\]"
    if cells and all(re.fullmatch(pattern, cell) for cell in cells):
        choice = f"{option('notation', 'text')} or {option('notation', 'ids')}"
        raise sample.error(f"these numbers may be faces or card codes: choose with {choice}")
