"""Decides which cards of a row form each seat and the board, from the way they are grouped.

An *outline* is a row's text with the spelling taken out. `AhKd ???? | 2c3c4c` is `cc ??|ccc`.

    c   a known card                        a space   between words
    ?   a card that was not shown           |         a bar in the text
    rr  a range, which fills two cards      ,         between list items, or table columns
    *   `random`, which is a whole seat     ;         a comma in free text
                                            /         between columns that are named as seats

A million rows have only a few outlines, so this plain Python runs once for each, and not per row.
"""

import re
from functools import lru_cache
from itertools import pairwise, takewhile

from cardrank.errors import Unreadable, option
from cardrank.rules.games import MOST_SEATS, STREETS, STUD_CARDS, WHOLE_BOARD
from cardrank.rules.row_shape import RowShape

_CARD_MARKS = "c?r*"


def card_count(outline: str) -> int:
    """How many places in a card matrix an outline fills."""
    return sum(map(outline.count, _CARD_MARKS))


def without_separators(outline: str) -> str:
    return re.sub(f"[^{_CARD_MARKS}]", "", outline)


@lru_cache(4096)
def group_sizes(hand: str, board: str | None, shape: RowShape) -> list[int]:
    """How many cards go to each seat, from the left, and last how many go to the board.

    `board` is the outline of the board's own columns. If it is None, any board is part of `hand`.

    >>> from cardrank.rules.games import HOLDEM
    >>> group_sizes("cc ??|ccc", None, RowShape.of_deal(HOLDEM, None))
    [2, 2, 3]
    """
    if board is None:
        hand, board = _split_board(hand, shape)
    if set(board) & set("?r*"):
        raise Unreadable("a board has only known cards")
    if _skips_a_street(board):
        raise Unreadable("the board has a gap: a card is missing before a later one")

    seats = [hand] if shape.seat_size is None else _split_seats(hand, shape)
    while seats and not card_count(seats[-1]):
        seats.pop()
    if len(seats) > MOST_SEATS:
        raise Unreadable(f"{len(seats)} seats, but {shape.describe_seats()}")
    if any(_is_several_ranges(seat) for seat in seats):
        raise Unreadable("a seat has several ranges: put a comma between the parts of one")
    if any(_mixes_marks(seat) for seat in seats):
        raise Unreadable("a hand is only partly known")
    return [*map(card_count, seats), card_count(board)]


def _is_several_ranges(seat: str) -> bool:
    """Whether a seat's outline is that of `QQ+ AK`, `QQ+ AhKh` or `random random`."""
    return ("r" in seat and card_count(seat) > 2) or seat.count("*") > 1


def _mixes_marks(seat: str) -> bool:
    """Whether a seat holds more than one sort of card, as `Ah ??` does."""
    return len(set(seat) & set(_CARD_MARKS)) > 1


def _skips_a_street(board: str) -> bool:
    """Whether an empty cell or item would make a later card, such as the river, an earlier one."""
    sizes = [card_count(item) for item in re.split("[,;|]", board.rstrip(",;| "))]
    filled = [size for size in sizes if size]
    if not filled or sum(filled) >= WHOLE_BOARD:
        return False
    if filled[0] >= STREETS["flop"]:  # Empty cells before a whole flop stand for no card.
        sizes = sizes[sizes.index(filled[0]) :]
    return 0 in sizes


def _split_board(outline: str, shape: RowShape) -> tuple[str, str]:
    """Split the outline of a whole row into that of its seats and that of its board.

    With one hand in a row, the board follows the first bar. With several, it follows the last,
    unless bars also separate the flop, turn and river.
    """
    if not shape.game.has_board:
        return outline, ""
    groups = outline.split("|")
    if len(groups) == 1:
        return _split_unmarked_board(outline, shape)

    board_start = 1
    if shape.seat_size:
        board_start = len(groups) - 1
        while board_start > 1 and _is_turn_or_river(groups[board_start]):
            board_start -= 1
    if shape.is_spot and _is_last_seat(groups, board_start, shape):
        return outline, ""
    return "|".join(groups[:board_start]), "|".join(groups[board_start:])


def _is_turn_or_river(group: str) -> bool:
    return card_count(group) == 1 and "*" not in group


def _split_unmarked_board(outline: str, shape: RowShape) -> tuple[str, str]:
    """`_split_board` for a row with no bar."""
    game = shape.game
    cards = without_separators(outline)
    if shape.is_spot and (split := _seats_and_flop(outline, shape)):
        return split
    if shape.has_cards_to_come and _may_end_in_a_board(outline, shape):
        raise Unreadable(
            "the last cards may be the board, or more seats: put a | before the board, "
            "or at the end if there is none",
            "ambiguous",
        )
    if (
        shape.seat_size is not None
        or not game.board_may_be_unmarked
        or len(cards) < game.cards_played
    ):
        return outline, ""
    # An empty cell where a hole card belongs must not let a board card pass for one.
    too_few_cards = rf"(c[,; ]?){{,{game.seat_size - 1}}}"
    empty_cell = "(?<!c)[,;]"
    if re.match(too_few_cards + empty_cell, outline):
        return "", cards
    return cards[: game.seat_size], cards[game.seat_size :]


def _seats_and_flop(outline: str, shape: RowShape) -> tuple[str, str] | None:
    """Split a spot such as `cc cc ccc`, where whole seats are followed by what can be no seat."""
    words = outline.split()
    seats = list(takewhile(lambda word: word == "*" or len(word) == shape.seat_size, words))
    board = words[len(seats) :]
    sizes = list(map(len, board))
    is_board = sizes == [1] * STREETS["flop"] or sizes[:1] in ([STREETS["flop"]], [WHOLE_BOARD])
    is_plain = set(outline) <= set(f"{_CARD_MARKS} ") and sum(sizes) in shape.board_sizes
    if is_board and is_plain and seats and len(seats) + shape.opponents > 1:
        return " ".join(seats), "".join(board)
    return None


def _may_end_in_a_board(outline: str, shape: RowShape) -> bool:
    """Whether a spot with no bar would be as legal with a board as it is with only seats."""
    size = shape.seat_size
    if "/" in outline or not size:
        return False
    groups = _written_groups(outline)
    for board_size in filter(None, shape.board_sizes):
        board: list[str] = []
        while len(board) < len(groups) and len("".join(board)) < board_size:
            board.append(groups[-1 - len(board)])
        cards = "".join(board)
        is_written_as_seats = len(board) > 1 and all(len(group) == size for group in board)
        if set(cards) != {"c"} or is_written_as_seats:
            continue
        before = without_separators(outline)[:-board_size]
        seats, leftover = divmod(len(before.replace("*", "*" * size)), size)
        if len(cards) >= board_size and seats and not leftover and seats + shape.opponents >= 2:
            return True
    return False


def _written_groups(outline: str) -> list[str]:
    """The groups that a person would see: `cc cc`, `c c;c c` and `c;c c;c` each have two."""
    words, items = outline.split(), re.split("[,;]", outline)
    has_items = len(words) == 1 or "," in outline or (items[1:] and _commas_separate_items(outline))
    return [group for group in map(without_separators, items if has_items else words) if group]


def _is_last_seat(groups: list[str], index: int, shape: RowShape) -> bool:
    """Whether the group where the board would begin is instead one more seat, before the flop.

    `groups` are the parts of an outline between its bars. In `AhKh | QsQd`, the second is a seat.
    """
    if "*" in groups[index]:
        return True
    size = card_count(groups[index])
    previous_size = card_count(groups[index - 1])
    could_be_board = size in shape.board_sizes
    if could_be_board and shape.opponents and index == 1:
        return False  # With opponents to be added, one hand and a board make a whole spot.

    is_last_group = index == len(groups) - 1
    could_be_seat = is_last_group and size in shape.hand_sizes and size >= previous_size
    if not could_be_seat:
        return False
    if not could_be_board:
        return True
    # Four or five cards may be an Omaha seat or a board. They are a seat only if they match the
    # group before them and are needed to make two seats.
    if size != previous_size:
        return False
    if index > 1:
        raise Unreadable(
            "the last group may be a seat or the board: end with | if it is a seat, or else "
            "write the board as flop | turn"
        )
    return True


def _split_seats(outline: str, shape: RowShape) -> list[str]:
    """Split an outline without a board into seats.

    The strongest separator that it has separates the seats: named columns, then bars, then commas.
    Only cards that the input does not group are cut into seats by their number.
    """
    if "/" in outline:
        return outline.split("/")
    first_group = outline.split("|")[0]
    if "c" in first_group or "*" in first_group:
        outline = outline.rstrip("| ")  # A bar at the end separates nothing.
    if "|" in outline:
        return outline.split("|")

    if "," not in outline and _commas_separate_items(outline):
        outline = outline.replace(";", ",")
    items = outline.replace(";", " ").rstrip(",").split(",")
    if len(items) == 1:
        words = items[0].split()
    elif max(map(card_count, items)) > 1 or "*" in outline:
        return items
    else:  # Each item is one card or empty, as in a table with a column for each card.
        words = items

    if shape.has_open_seats and _are_equal_seats(words):
        return words
    seats = _cut_into_seats(words, shape)
    has_leftover_cards = bool(seats[-1])
    if shape.has_open_seats and has_leftover_cards and len(seats) > 1:
        raise Unreadable("where seats have cards to come, put a | between them")
    if shape.game_is_assumed and not (shape.seat_size_is_given or has_leftover_cards):
        _require_one_way_to_cut(outline, shape)
    return seats


def _require_one_way_to_cut(outline: str, shape: RowShape) -> None:
    """Refuse to cut cards by the seats of a game that nobody named, if another's would fit too."""
    size = shape.seat_size or 0
    ungrouped = "".join(group for group in _written_groups(outline) if len(group) != size)
    cards = ungrouped.count("c")
    if shape.has_cards_to_come:
        # Any two hold'em hands could be one of Omaha. Only hold'em has ranges.
        has_another_cut = cards >= 2 * size and "r" not in outline
    else:
        has_another_cut = cards > 0 and cards % STUD_CARDS == 0
    if has_another_cut:
        raise Unreadable(
            f"{cards} cards may be {cards // size} seats of {shape.game.name}, "
            "or the larger hands of another game: put a | between the seats, "
            f"or use {option('game')} or {option('seat_size')}",
            "ambiguous",
        )


def _commas_separate_items(outline: str) -> bool:
    """Whether the commas of a free text separate list items, or only stand for spaces.

    They separate items if all of those have the same number of cards, or if one is empty.
    """
    sizes = set(map(card_count, outline.rstrip(";").split(";")))
    return len(sizes) == 1 or 0 in sizes


def _are_equal_seats(words: list[str]) -> bool:
    """Whether there are several words, all of the same number of cards, and more than one card."""
    sizes = {len(word) for word in words if word != "*"}
    return len(words) > 1 and len(sizes) == 1 and min(sizes) > 1


def _cut_into_seats(words: list[str], shape: RowShape) -> list[str]:
    """Fill seats of the shape's size from the left. The last item holds any cards left over.

    An empty word is an empty cell, in a table with a column for each card.
    """
    size = shape.seat_size
    assert size
    seats: list[str] = []
    pending = ""  # The cards of a seat that is not yet full.
    empty_cells = 0
    for word in words:
        if not word:
            empty_cells += 1
            continue
        empty_seats, stray_cells = divmod(empty_cells, size)
        if (empty_cells and pending) or (empty_seats and stray_cells):
            raise Unreadable("a seat has empty cells among its cards")
        seats += [""] * empty_seats
        empty_cells = 0

        if word == "*":
            seats += [pending, word] if pending else [word]
            pending = ""
            continue
        if not pending and set(word) == {"?"} and 1 < len(word) < size:
            seats.append(word)  # ???? stands for a whole seat, even where a seat has more cards.
            continue

        # A word may run over several seats only if it is exactly those seats. In a spot for
        # equity, it must also be the only word.
        is_whole_seats = not pending and len(word) % size == 0
        may_be_cut = is_whole_seats and (len(words) == 1 or not shape.has_cards_to_come)
        if len(pending + word) > size and not may_be_cut:
            advice = f"(see {option('seat_size')})"
            raise Unreadable(f"{len(word)} cards together, but a seat has {size} {advice}")
        pending += word
        cuts = range(0, len(pending) + 1, size)
        seats += [pending[start:end] for start, end in pairwise(cuts)]
        pending = pending[cuts[-1] :]
    return [*seats, pending]
