"""Stops a job whose table has cards in a column without a role, if a row has room for them.

A row has room only for a board that is missing, for the later streets of a board that is named by
street, or for one more seat. Otherwise nobody looks at what the other columns hold.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from cardrank.errors import Unreadable, option
from cardrank.layout.names import role_by_name
from cardrank.layout.roles import Roles
from cardrank.layout.samples import ONE_CARD, Sample
from cardrank.notation.spellings import read_cards
from cardrank.rules.cards import FACES
from cardrank.rules.games import STREETS, WHOLE_BOARD


class _Room(NamedTuple):
    for_a_board: bool
    for_a_street: bool
    for_a_seat: bool


def _room(roles: Roles, sample: Sample) -> _Room:
    request = sample.request
    options = request.column_options
    if roles.is_result:  # Its other columns were passed over when it was made.
        return _Room(False, False, False)
    lacks_board = request.game.has_board and not (roles.board or options.no_board)
    streets = "".join(sample.names[column].lower() for column in roles.board)
    lacks_river = "flop" in streets and not re.search("river|5th|fifth", streets)
    return _Room(
        for_a_board=lacks_board and not _has_board_in_hand(roles, sample),
        for_a_street=lacks_river and not (options.board or request.style.ids),
        for_a_seat=bool(request.row_shape.seat_size) and not options.hand,
    )


def open_columns(roles: Roles, sample: Sample, width: int) -> list[int]:
    """The columns without a role whose values matter, as other values would have given them one."""
    unused = roles.without_a_role(width)
    if roles.is_guessed or any(_room(roles, sample)):
        return unused
    named = [column for column in unused if role_by_name(sample.names[column], sample.request)]
    return [] if roles.is_result else named


def require_all_cards_used(roles: Roles, sample: Sample, columns: Sequence[int]) -> None:
    """Stop if any of these unused columns holds cards for which the row has room."""
    room = _room(roles, sample)
    if not any(room):
        return
    with_cards = [
        column
        for column in columns
        if sample.looks_like_cards(column) and not _only_repeats(sample, column, roles)
    ]
    singles = [column for column in with_cards if sample.mostly_holds(column, ONE_CARD)]
    if singles and room.for_a_street and sample.most_cards(roles.board) < WHOLE_BOARD:
        advice = option("board", sample.listed([*roles.board, *singles]))
        raise sample.error(
            f"there are cards in {sample.listed(singles)} too: "
            f"if they are board cards, use {advice}"
        )
    # Initials such as JC read as a card, so single cards count only if they would fill the room.
    hand_is_singles = all(sample.mostly_holds(column, ONE_CARD) for column in roles.hand)
    may_be_board = room.for_a_board and len(singles) >= STREETS["flop"]
    may_be_seat = room.for_a_seat and hand_is_singles and len(singles) > 1
    for column in with_cards:
        is_several = column not in singles and (room.for_a_board or room.for_a_seat)
        if is_several or may_be_board or may_be_seat:
            these = [column] if is_several else singles
            raise sample.error(_advice(roles, sample, these, room.for_a_board))


def require_street_used(roles: Roles, sample: Sample) -> None:
    """Stop where a column `street` may be meant to limit the board, and would not."""
    shape = sample.request.shape
    may_limit_board = roles.by and shape.has_cards_to_come and not (roles.street or shape.street)
    if may_limit_board and "street" in sample.names:
        for row, street in enumerate(sample.cells[sample.names.index("street")]):
            on_board = _cards_in_row(sample, roles.board, row).total()
            if STREETS.get(street.strip().lower(), on_board) < on_board:
                raise sample.error(
                    "the column street names an earlier street than the board has reached: to "
                    "stop the board there, call the key hand_id; "
                    f"or else use {option('street', 'river')}"
                )


def _has_board_in_hand(roles: Roles, sample: Sample) -> bool:
    """Whether the cells of a lone hand hold its board too. Among seats, a bar is no proof."""
    has_bar = any("|" in cell for column in roles.hand for cell in sample.cells[column])
    is_lone_hand = sample.request.row_shape.seat_size is None
    return is_lone_hand and (has_bar or sample.most_cards(roles.hand) > WHOLE_BOARD)


def _advice(roles: Roles, sample: Sample, columns: list[int], may_be_board: bool) -> str:
    name, hand = sample.listed(columns), sample.listed(roles.hand)
    ways = [f"If they belong to the hand, use {option('hand', f'{hand},{name}')}"]
    if may_be_board:
        ways.insert(0, f"If they are the board, use {option('board', name)}")
    if sample.request.shape.has_cards_to_come:
        ways.append(f"If they are dead cards, use {option('dead', name)}")
    no_board = f" {option('board', '')}" if may_be_board else ""
    ways.append(f"To leave them out, use {option('hand', hand)}{no_board}")
    return f"the column {name} holds cards that are not used. {'. '.join(ways)}"


def _only_repeats(sample: Sample, column: int, roles: Roles) -> bool:
    """Whether a column has only cards in use, as a best five has, or names them as `AKs` does."""
    compared = 0
    for row, cell in enumerate(sample.cells[column]):
        in_use = _cards_in_row(sample, roles.hand + roles.board + roles.dead, row)
        cards = _cards_in_row(sample, [column], row)
        if sample.request.game.suited and re.fullmatch(f"[{FACES}]{{2}}[so]?", cell.strip()):
            cards = Counter(map(FACES.index, cell.strip()[:2]))
            in_use = Counter(card // 4 for card in in_use.elements())
        if cards and in_use:
            if not cards <= in_use:
                return False
            compared += 1
    return 2 * compared >= len(sample.filled(column))  # The rest may be bad rows.


def _cards_in_row(sample: Sample, columns: Iterable[int], row: int) -> Counter[int]:
    """The cards in some cells of a row, or none if any of those cells cannot be read."""
    style = sample.request.style._replace(ranges=None)
    with suppress(Unreadable):
        cells = (sample.cells[column][row] for column in columns)
        return Counter(card for cell in cells for card in read_cards(cell, style)[0])
    return Counter()
