"""Which columns of a table hold the hand, the board and the bid."""

import re
from collections.abc import Callable
from typing import NamedTuple

from cardrank.errors import Notes, UnusedCardsNote, option, printable
from cardrank.layout.names import (
    BID,
    BOARD,
    DEAD,
    HAND,
    HERO,
    HISTORY_KEY,
    NUMBERED_HAND,
    STREET,
    VILLAIN,
    are_seats_of_histories,
    name_groups,
    name_key,
    role_by_name,
    seat_groups,
    unique_names,
)
from cardrank.layout.samples import ONE_CARD, Sample
from cardrank.notation.bids import looks_numeric

Columns = tuple[int, ...]
Keys = dict[int, str]
"""The `name_key` of each column that has no role yet."""
_RESULT_COLUMNS = [{"row", "hand", "category", "strength"}, {"row", "hand", "equity", "win", "tie"}]


class Roles(NamedTuple):
    """Positions of columns."""

    seats: tuple[Columns, ...]
    """The hand's columns: a group for each seat, if they are named by seat, or else one group."""
    board: Columns = ()
    bid: Columns = ()
    uci: bool = False
    dead: Columns = ()
    by: Columns = ()
    street: Columns = ()
    """These two stay among the other columns."""
    from_history: bool = False
    """It has all the columns of a hand history, so every row is a seat that was still in."""
    is_result: bool = False
    """It is one of ours, where a seat that was not shown is null."""

    @property
    def hand(self) -> Columns:
        return tuple(column for group in self.seats for column in group)

    @property
    def used(self) -> Columns:
        return self.hand + self.board + self.bid + self.dead

    def others(self, width: int) -> list[int]:
        return sorted(set(range(width)).difference(self.used))


def find_roles(sample: Sample) -> Roles:
    """Follow what the user named, then the usual names, then the content. If unsure, ask."""
    named, shape = sample.request.column_options, sample.request.shape
    hand, board, bid = (_positions(sample, names) for names in (named.hand, named.board, named.bid))
    keys = dict(enumerate(map(name_key, sample.names)))
    stems = {key.removesuffix("1") for key in keys.values()}
    if is_result := any(stems >= columns for columns in _RESULT_COLUMNS):
        # In a result of ours, columns with other usual names are the user's own.
        keys = {at: key for at, key in keys.items() if re.fullmatch(r"hand\d*|board|bid|dead", key)}
    if not sample.has_names and any(sample.names):
        keys = {column: key for column, key in keys.items() if key}  # The rest is pandas' index.

    dead = _positions(sample, named.dead)
    by = _positions(sample, named.by)
    if shape.seat_size and not by and are_seats_of_histories(sample.names):
        raise sample.question(
            f"these rows are a seat each: use {option('by', ','.join(HISTORY_KEY))}"
        )
    is_history = shape.has_cards_to_come and by and {"hand_id", "street"} <= set(sample.names)
    street = _positions(sample, ("street",) if is_history else ())
    keys = _without(keys, hand + board + bid + dead + by)
    if shape.has_cards_to_come and not dead:
        dead = tuple(column for group in name_groups(keys, DEAD) for column in group)
        keys = _without(keys, dead)
    board = board or _find_board(sample, keys)
    keys = _without(keys, board)
    rule, hand = (None, hand) if hand else _find_hand(sample, keys)
    uci = named.notation == "uci" or rule is _pairs_of_uci_numbers
    if uci and len(hand) % 2:
        raise sample.question("the UCI layout has a suit and a rank column for each card")
    keys = _without(keys, hand)
    if board and not named.board:
        _require_every_street(sample, board, keys)
    if shape.reads_bids and not bid:
        bid = _find_bid(sample, keys, () if uci else hand)
    seats = (
        seat_groups(hand, sample.names, not named.hand)
        if sample.request.row_shape.seat_size and not uci
        else (hand,)
    )
    if not sample.file and not shape.game.suited and named.notation == "auto":
        _require_no_codes(sample, hand)
    return Roles(
        seats,
        board,
        bid[:1],
        uci,
        dead,
        by,
        street,
        bool(by) and are_seats_of_histories(sample.names),
        is_result,
    )


def notes_on(roles: Roles, sample: Sample) -> Notes:
    """What the roles assume, and the cards that they leave out."""

    def about_the_file(note: str) -> str:
        return printable(f"{sample.file}: {note}" if sample.file else note)

    named, notes = sample.request.column_options, []
    if roles.uci and named.notation == "auto":
        notes.append(
            "numbers are read as UCI codes: suits 1 to 4 are hearts, spades, diamonds and clubs, "
            f"and rank 1 is the ace and 13 the king ({option('notation', 'uci')} confirms it)"
        )
    if (
        not named.hand
        and len(roles.used) < len(sample.names)
        and _may_be_the_board(sample, roles.hand)
    ):
        notes.append(
            f"the five cards of {sample.listed(roles.hand)} are read as hole cards and a flop"
        )
    if (
        sample.request.shape.has_cards_to_come
        and "street" in sample.names
        and not roles.street
        and roles.by
    ):
        notes.append(
            "the column street is not used, as only a hand history's says what the board was"
        )
    all_named = named.hand and (named.board or not sample.request.game.has_board)
    unused = []
    for column in [] if all_named or roles.is_result else roles.others(len(sample.names)):
        if column not in roles.by and sample.looks_like_cards(column):
            note = f"the column {sample.listed([column])} looks like cards, and is not used"
            unused.append(UnusedCardsNote(about_the_file(note)))
    return dict.fromkeys([*map(about_the_file, notes), *unused], 0)


def _require_no_codes(sample: Sample, hand: Columns) -> None:
    """Without suits, `encode` gives the deuce 0, so that its 2 is not the face 2."""
    cells = [cell for column in hand for cell in sample.filled(column)]
    pattern = r"\d{1,2}" if len(hand) > 1 else r"\[\d{1,2}(, ?\d{1,2})+\]"
    if cells and all(re.fullmatch(pattern, cell) for cell in cells):
        choice = f"{option('notation', 'text')} or {option('notation', 'ids')}"
        raise sample.question(f"these numbers may be faces or card codes: choose with {choice}")


def _without(keys: Keys, columns: Columns) -> Keys:
    return {column: key for column, key in keys.items() if column not in columns}


def _positions(sample: Sample, wanted: tuple[str, ...]) -> Columns:
    """Find each column by its name, or else by its name in any case, or else by its number."""
    names = unique_names(sample.names)
    if len(wanted) == 1 and wanted[0] not in names:
        wanted = tuple(wanted[0].split(","))
    keys, numbers = [*map(name_key, names)], [str(at + 1) for at in range(len(names))]

    def position(name: str) -> int:
        for spelling, among in ((name, names), (name_key(name), keys), (name, numbers)):
            if among.count(spelling) == 1:
                return among.index(spelling)
        raise sample.question(f"there is no column {name!r}")

    return tuple(map(position, wanted))


def _only(sample: Sample, groups: list[Columns], role: str) -> Columns:
    if len(groups) > 1:
        choices = " or ".join(map(sample.listed, groups))
        raise sample.question(f"the {role} could be {choices}: choose with {option(role)}")
    return groups[0] if groups else ()


def _find_board(sample: Sample, keys: Keys) -> Columns:
    game = sample.request.game
    if not game.suited:
        return ()
    streets = [column for group in name_groups(keys, STREET) for column in group]
    streets.sort(key=lambda column: ["flop" not in keys[column], "river" in keys[column]])
    groups = name_groups(keys, BOARD)
    if len(groups) == 1 and not any("flop" in keys[column] for column in streets):
        # The board may be just the flop. A `turn` that counts turns holds no cards.
        later = [at for at in streets if not sample.filled(at) or sample.holds_cards([at])]
        groups = [(*groups[0], *later)]
    elif streets:
        groups.append(tuple(streets))
    holding = [group for group in groups if sample.holds_cards(group)]
    return _only(sample, holding or (groups[:1] if game.has_board else []), "board")


def _require_every_street(sample: Sample, board: Columns, unused: Keys) -> None:
    """Beside a short board, single cards under an unusual name may be the turn or river."""
    longest = sum(max(sample.card_counts(column), default=0) for column in board)
    alive = [column for column, key in unused.items() if not re.fullmatch(DEAD, key)]
    singles = [column for column in alive if sample.mostly_holds(column, ONE_CARD)]
    if (
        singles
        and not sample.request.style.ids
        and longest < max(sample.request.game.board_sizes)
        and not any("river" in name_key(sample.names[column]) for column in board)
    ):
        advice = option("board", sample.listed([*board, *singles]))
        raise sample.question(
            f"there are cards in {sample.listed(singles)} too: for the board's, use {advice}"
        )


def _usual_groups(keys: Keys) -> list[Columns]:
    return name_groups(keys, f"{HAND}|{NUMBERED_HAND}")


def _usual_name_over_cards(sample: Sample, keys: Keys) -> Columns:
    least = sample.request.fewest_cards
    holding = [each for each in _usual_groups(keys) if sample.holds_cards(each, least)]
    if len(holding) == 1 and _may_be_the_board(sample, holding[0]):
        others = [each for each in _usual_groups(keys) if each not in holding]
        holding += [each for each in others if not any(map(looks_numeric, sample.filled(each[0])))]
    return () if sample.request.column_options.notation == "uci" else _only(sample, holding, "hand")


def _may_be_the_board(sample: Sample, columns: Columns) -> bool:
    """Five cards may be a hand and a flop, or a board whose hole cards do not parse."""
    request = sample.request
    has_column = request.column_options.board or any(
        role_by_name(name, request) == "board" for name in sample.names
    )
    longest = sum(max(sample.card_counts(column), default=0) for column in columns)
    return (
        request.game.has_board
        and not has_column
        and longest == 5
        and "|" not in "".join(sample.cells[columns[0]])
    )


def _hero_and_villains(sample: Sample, keys: Keys) -> Columns:
    """In a deal, `hero` is the first seat, and `villain`, or `villain_1` and so on, follow."""
    if not sample.request.row_shape.seat_size:
        return ()
    hero, villains = (
        [at for at, key in keys.items() if re.fullmatch(name, key) and sample.holds_cards([at])]
        for name in (HERO, VILLAIN)
    )
    return (*hero, *villains) if len(hero) == 1 and villains else ()


def _pairs_of_uci_numbers(sample: Sample, keys: Keys) -> Columns:
    return sample.uci_columns()


def _nameless_cards(sample: Sample, keys: Keys) -> Columns:
    columns = sample.card_columns(keys)
    return sample.with_strays(columns, keys) if len(columns) > 1 and not sample.has_names else ()


def _lone_column_of_cards(sample: Sample, keys: Keys) -> Columns:
    columns = sample.card_columns(keys)
    return tuple(columns) if len(columns) == 1 and not _usual_groups(keys) else ()


def _a_card_a_column(sample: Sample, keys: Keys) -> Columns:
    """Any small number reads as a card code, so codes need a usual name or a flag."""
    columns = sample.card_columns(keys)
    single = columns and all(sample.mostly_holds(column, ONE_CARD) for column in columns)
    if not single or _usual_groups(keys) or sample.request.style.ids:
        return ()
    return sample.with_strays(columns, [at for at in keys if not sample.filled(at)])


def _usual_name_alone(sample: Sample, keys: Keys) -> Columns:
    named = _usual_groups(keys)
    return named[0] if len(named) == 1 and not sample.card_columns(keys) else ()


def _only_column(sample: Sample, keys: Keys) -> Columns:
    return (0,) if len(sample.names) == 1 else ()


HandRule = Callable[[Sample, Keys], Columns]
HAND_RULES: list[HandRule] = [
    _usual_name_over_cards,
    _hero_and_villains,
    _pairs_of_uci_numbers,
    _nameless_cards,
    _lone_column_of_cards,
    _a_card_a_column,
    _usual_name_alone,
    _only_column,
]


def _find_hand(sample: Sample, keys: Keys) -> tuple[HandRule, Columns]:
    for rule in HAND_RULES:
        if columns := rule(sample, keys):
            return rule, columns
    raise sample.question(f"cannot tell which columns hold the hand: use {option('hand')}")


def _find_bid(sample: Sample, keys: Keys, hand: Columns) -> Columns:
    shape, groups = sample.request.shape, name_groups(keys, BID)
    numeric: list[Columns] = [(at,) for at in keys if any(map(looks_numeric, sample.filled(at)))]
    if not sample.has_names and shape.needs_bids:
        groups = numeric
        counter = [str(row) for row in range(len(sample.cells[0]) + 1)]
        if len(groups) > 1 and list(sample.cells[0]) in (counter[1:], counter[:-1]):
            del groups[0]
    elif not sample.has_names and hand and list(keys) == [max(hand) + 1]:
        groups = numeric  # As in a plain line: just cards, and then a number.
    elif not shape.needs_bids:
        # A `stake` of NL50 is no bid, though a `bid` is one whatever it holds.
        groups = [each for each in groups if each in numeric or "bid" in keys[each[0]]]
    if not groups and shape.needs_bids:
        needs = f"{shape.game.name} needs a bid for each hand"
        raise sample.question(f"{needs}: name the column with {option('bid')}")
    return _only(sample, groups, "bid")
