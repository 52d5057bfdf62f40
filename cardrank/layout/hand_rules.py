"""Guesses which columns of a table hold the hand, when the user has not named them.

`find_hand` tries `HAND_RULES` in order. A rule gives the hand's columns, or () if it does not fit.
"""

import re
from collections.abc import Callable

from cardrank.errors import option
from cardrank.layout.names import HAND, HERO, NUMBERED_HAND, VILLAIN, name_groups, role_by_name
from cardrank.layout.samples import ONE_CARD, Sample
from cardrank.notation.bids import looks_numeric

Columns = tuple[int, ...]
"""The indexes of some columns."""
Candidates = dict[int, str]
"""The columns that have no role yet: each one's index, and its name in the form of `name_key`."""
HandRule = Callable[[Sample, Candidates], Columns]


def only_choice(sample: Sample, choices: list[Columns], role: str) -> Columns:
    """The one choice of columns for a role, or () if there is none. Several are an error."""
    if len(choices) > 1:
        listed = " or ".join(map(sample.listed, choices))
        raise sample.error(f"the {role} could be {listed}: choose with {option(role)}")
    return choices[0] if choices else ()


def may_be_the_board(sample: Sample, columns: Columns) -> bool:
    """Whether these columns hold five cards, in a table that has no other board.

    Five cards may be two hole cards and a flop, or a board whose hole cards do not parse.
    """
    request = sample.request
    has_board_column = request.column_options.board or any(
        role_by_name(name, request) == "board" for name in sample.names
    )
    if has_board_column or not request.game.has_board:
        return False
    return sample.most_cards(columns) == 5 and "|" not in "".join(sample.cells[columns[0]])


def _usually_named(candidates: Candidates) -> list[Columns]:
    """Each column, or numbered series of columns, that has a usual name for a hand."""
    return name_groups(candidates, f"{HAND}|{NUMBERED_HAND}")


def _usual_name_over_cards(sample: Sample, candidates: Candidates) -> Columns:
    """A column such as `hand`, or a series such as `card1` to `card5`, holds cards."""
    if sample.request.column_options.notation == "uci":
        return ()
    named = _usually_named(candidates)
    choices = [group for group in named if sample.holds_cards(group, sample.request.fewest_cards)]
    if len(choices) == 1 and may_be_the_board(sample, choices[0]):
        # Another such column may be the real hand, in a spelling that we cannot read. So ask.
        others = [group for group in named if group not in choices]
        choices += [
            group for group in others if not any(map(looks_numeric, sample.filled(group[0])))
        ]
    return only_choice(sample, choices, "hand")


def _hero_and_villains(sample: Sample, candidates: Candidates) -> Columns:
    """In a deal, `hero` is the first seat, and `villain`, or `villain_1` and so on, follow."""
    if not sample.request.row_shape.seat_size:
        return ()

    def with_cards(pattern: str) -> list[int]:
        named = [column for column, key in candidates.items() if re.fullmatch(pattern, key)]
        has_rows = any(sample.cells)  # In a table that is only a header, the names must do.
        return [
            column
            for column in named
            if sample.holds_cards([column]) or sample.looks_like_cards(column) or not has_rows
        ]

    heroes = with_cards(HERO)
    villains = with_cards(VILLAIN)
    return (*heroes, *villains) if len(heroes) == 1 and villains else ()


def pairs_of_uci_numbers(sample: Sample, candidates: Candidates) -> Columns:
    """Each card is two columns of numbers, as in the UCI Poker Hand data set."""
    columns = sample.uci_columns()
    after = range(max(columns, default=0) + 1, len(sample.names))
    if columns and len(after) > 1 and sample.has_uci_cards(after[:2]):
        raise sample.error(
            f"more than five pairs of numbers may be cards: name them with {option('hand')}"
        )
    return columns


def _nameless_cards(sample: Sample, candidates: Candidates) -> Columns:
    """The table has no header, and several of its columns hold cards. They are all taken."""
    columns = sample.card_columns(candidates)
    if sample.has_names or len(columns) < 2:
        return ()
    return sample.with_likely_cards(columns, candidates)


def _lone_column_of_cards(sample: Sample, candidates: Candidates) -> Columns:
    """Just one column holds cards, and no column has a usual name for a hand."""
    columns = sample.card_columns(candidates)
    return tuple(columns) if len(columns) == 1 and not _usually_named(candidates) else ()


def _one_card_per_column(sample: Sample, candidates: Candidates) -> Columns:
    """Every column of cards holds single cards, and none has a usual name for a hand."""
    if sample.request.style.ids:
        return ()  # Any small number reads as a card code, so codes need a usual name or an option.
    columns = sample.card_columns(candidates)
    if not columns or _usually_named(candidates):
        return ()
    if not all(sample.mostly_holds(column, ONE_CARD) for column in columns):
        return ()
    empty = [column for column in candidates if not sample.filled(column)]
    return sample.with_likely_cards(columns, empty)


def _usual_name_alone(sample: Sample, candidates: Candidates) -> Columns:
    """No column holds cards so far, but one has a usual name. Its rows will be reported as bad."""
    named = _usually_named(candidates)
    return named[0] if len(named) == 1 and not sample.card_columns(candidates) else ()


def _only_column(sample: Sample, candidates: Candidates) -> Columns:
    return (0,) if len(sample.names) == 1 else ()


HAND_RULES: list[HandRule] = [
    _usual_name_over_cards,
    _hero_and_villains,
    pairs_of_uci_numbers,
    _nameless_cards,
    _lone_column_of_cards,
    _one_card_per_column,
    _usual_name_alone,
    _only_column,
]


def find_hand(sample: Sample, candidates: Candidates) -> tuple[HandRule, Columns]:
    """The first rule that fits the table, and the columns that it chooses."""
    for rule in HAND_RULES:
        if columns := rule(sample, candidates):
            return rule, columns
    if sample.is_small_numbers():
        raise sample.error(
            f"these {len(sample.names)} numbers are not a row of the UCI layout, which is five "
            "pairs of a suit and a rank, and perhaps a class. For such pairs in other columns, "
            f"use {option('notation', 'uci')}, and name each suit and rank with {option('hand')}. "
            f"For card codes, use {option('notation', 'ids')}"
        )
    raise sample.error(f"cannot tell which columns hold the hand: use {option('hand')}")
