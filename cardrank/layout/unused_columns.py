"""Refuses a table in which a column that has no role might change the answer."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from cardrank.errors import Unreadable, option
from cardrank.layout.hand_rules import may_be_the_board
from cardrank.layout.names import role_by_name
from cardrank.layout.roles import Roles
from cardrank.layout.samples import Sample
from cardrank.notation.bids import looks_numeric
from cardrank.notation.spellings import read_cards
from cardrank.rules.cards import FACES
from cardrank.rules.games import STREETS, WHOLE_BOARD


def require_all_cards_used(roles: Roles, sample: Sample, columns: Iterable[int]) -> None:
    """Stop at any of these unused columns that holds cards which may be meant to count."""
    if roles.is_result:  # Its other columns were passed over when it was made.
        return
    options = sample.request.column_options
    wants_a_board = sample.request.game.has_board and not (roles.board or options.no_board)
    for column in columns:
        if column in roles.by or not sample.looks_like_cards(column):
            continue
        may_be_board = wants_a_board and not _has_board_in_hand(roles, sample)
        if options.hand and not may_be_board:
            continue
        if not _only_repeats(sample, column, roles):
            raise sample.error(_advice(roles, sample, column, may_be_board))


def require_no_other_reading(roles: Roles, sample: Sample) -> None:
    """Stop where a column of words may be hole cards that we cannot read, or limit the board."""
    request = sample.request
    others = [column for column in roles.others(len(sample.names)) if column not in roles.by]
    is_named = request.column_options.hand or role_by_name(sample.names[roles.hand[0]], request)
    has_words = any(not looks_numeric(cell) for column in others for cell in sample.filled(column))
    if has_words and not is_named and len(roles.hand) == 1 and may_be_the_board(sample, roles.hand):
        hand = sample.listed(roles.hand)
        raise sample.error(
            f"the five cards of {hand} may be a board whose hole cards cannot be read. "
            f"If they are hole cards and a flop, use {option('hand', hand)}"
        )

    shape = request.shape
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


def _advice(roles: Roles, sample: Sample, column: int, may_be_board: bool) -> str:
    name, hand = sample.listed([column]), sample.listed(roles.hand)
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
