"""From cards as the input groups them, to seats and a board.

An *outline* is a text with the spelling taken out: `AhKd ???? | 2c3c4c` is `cc ??|ccc`, a range is
`rr`, and `random` is `*`.
Besides the space and the bar, it has `/` between groups that are surely seats, `,` between
the items of a list or the columns of a table, and `;` for a comma in free text. A million rows have
few outlines, and each is seated once.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import numpy as np

from cardrank.errors import Faults, option
from cardrank.factorize import factorize_rows
from cardrank.rules.cards import NO_CARD, UNKNOWN, Cards, Ints
from cardrank.rules.deals import Deals, all_cards, no_cards
from cardrank.rules.games import MOST_SEATS, STREETS
from cardrank.rules.legality import RowShape, faults_by_kind


class Unreadable(Exception):
    """The argument says why."""


class ParsedCards(NamedTuple):
    """The cards in a column of texts, and how each text groups them."""

    cards: Cards
    outlines: Sequence[str | Unreadable]
    outline_of: Ints | None = None
    """By row, an index into `outlines`. None if there is just one."""

    def with_blanks_unknown(self) -> "ParsedCards":
        if "" not in self.outlines:
            return self
        cards = self.cards.copy("F") if self.cards.size else no_cards(len(self.cards), 1)
        cards[cards[:, 0] == NO_CARD, 0] = UNKNOWN
        return ParsedCards(cards, [outline or "?" for outline in self.outlines], self.outline_of)

    def outline(self, row: int) -> str:
        found = self.outlines[0 if self.outline_of is None else self.outline_of[row]]
        if isinstance(found, Unreadable):
            raise Unreadable(*found.args)
        return found


def seat(
    hand: Sequence[Sequence[ParsedCards]],
    board: Sequence[ParsedCards],
    shape: RowShape,
    between_board_columns: str = ",",
) -> tuple[Deals, Faults]:
    """`hand` has a group of columns for each seat that is named as one, or else one group."""
    columns = [*(column for group in hand for column in group), *board]
    starts = list(accumulate((column.cards.shape[1] for column in columns), initial=0))
    rows = len(columns[0].cards)
    varied = [column.outline_of for column in columns if column.outline_of is not None]
    examples, kinds = factorize_rows(varied, rows if varied else min(rows, 1))

    plans: list[list[list[int]]] = []  # For the board and each seat, where its cards are.
    reasons: dict[int, str] = {}
    for kind, row in enumerate(examples.tolist()):
        try:
            seats = "/".join(",".join(each.outline(row) for each in group) for group in hand)
            apart = (
                between_board_columns.join(each.outline(row) for each in board) if board else None
            )
            sizes = _sizes(seats, apart, shape)
        except Unreadable as error:
            sizes, reasons[kind] = [0], str(error)
        places = (
            start + card
            for column, start in zip(columns, starts, strict=False)
            for card in range(_count(column.outline(row)))
        )
        plans.append([list(islice(places, size)) for size in sizes])

    deals = _gathered(all_cards(*(column.cards for column in columns)).T, plans, kinds)
    if not reasons or not varied:
        return deals, dict.fromkeys(range(rows), reasons[0]) if reasons else {}
    return deals, faults_by_kind(np.arange(rows), [kinds], lambda row: reasons.get(kinds[row]))


def gather_dead(columns: Sequence[ParsedCards], shape: RowShape) -> tuple[Cards, Faults]:
    """The dead cards in some columns. They are gathered as a board is, but gaps do not matter."""

    def without_gaps(outline: str | Unreadable) -> str | Unreadable:
        return re.sub("[^c?r*]", "", outline) if isinstance(outline, str) else outline

    nobody = ParsedCards(no_cards(len(columns[0].cards), 0), [""])
    columns = [each._replace(outlines=list(map(without_gaps, each.outlines))) for each in columns]
    deals, faults = seat([[nobody]], columns, shape, between_board_columns="")
    return deals.board, faults


def _gathered(cards: Cards, plans: list[list[list[int]]], kinds: Ints) -> Deals:
    """Follow the commonest plan for all rows, a whole column at a time, and then mend the rest."""
    rows = cards.shape[1]
    seats = max([1, *(len(plan) - 1 for plan in plans)])
    size = max([1, *(len(hand) for plan in plans for hand in plan[:-1])])
    on_board = max([0, *(len(plan[-1]) for plan in plans)])
    sources = np.full((max(len(plans), 1), seats * size + on_board), -1)
    for source, (*hands, board) in zip(sources, plans, strict=False):
        for start, group in [*zip(range(0, seats * size, size), hands), (seats * size, board)]:  # noqa: B905
            source[start : start + len(group)] = group
    if len(plans) > 1 or sources[0].tolist() != list(range(len(cards))):
        padded = np.concatenate([cards, no_cards(rows, 1).T])
        usual = np.bincount(kinds, minlength=1).argmax()
        cards, odd = padded.take(sources[usual], axis=0), np.flatnonzero(kinds != usual)
        cards[:, odd] = padded[sources[kinds[odd]].T, odd]
    hands_by_seat = cards[: seats * size].reshape(seats, size, rows)
    return Deals(np.moveaxis(hands_by_seat, -1, 0), cards[seats * size :].T)


def _count(outline: str) -> int:
    return sum(map(outline.count, "c?r*"))


@lru_cache(4096)
def _sizes(hand: str, board: str | None, shape: RowShape) -> list[int]:
    """How many cards each seat takes, from the left, and last how many the board does."""
    if board is None:
        hand, board = _split_board(hand, shape)
    if {*board} & {*"?r*"}:
        raise Unreadable("a board has only known cards")
    if _skips_a_street(board):
        raise Unreadable("the board has a gap: a card is missing before a later one")
    groups = [hand] if shape.seat_size is None else _seats(hand, shape)
    while groups and not _count(groups[-1]):
        groups.pop()
    if len(groups) > MOST_SEATS:
        raise Unreadable(f"{len(groups)} seats, but {shape.sizes_of_seats()}")
    if any(_is_several_ranges(group) for group in groups):
        raise Unreadable("a seat has several ranges: put a comma between the parts of one")
    if any(len({*group} & {*"c?r*"}) > 1 for group in groups):
        raise Unreadable("a hand is only partly known")
    return [*map(_count, groups), _count(board)]


def _is_several_ranges(seat: str) -> bool:
    """Whether a seat's outline is that of `QQ+ AK`, `QQ+ AhKh` or `random AA`."""
    return ("r" in seat and _count(seat) > 2) or seat.count("*") > 1


def _skips_a_street(board: str) -> bool:
    """Whether an empty cell or item would make a later card, such as the river, an earlier one."""
    counts = [_count(item) for item in re.split("[,;|]", board.rstrip(",;| "))]
    given = [count for count in counts if count]
    if not given or sum(given) >= STREETS["river"]:
        return False
    if given[0] >= STREETS["flop"]:  # Empty cells before a whole flop stand for no card.
        counts = counts[counts.index(given[0]) :]
    return 0 in counts


def _split_board(outline: str, shape: RowShape) -> tuple[str, str]:
    """A hand's board follows its first bar; a deal's, its last but for a turn's or a river's."""
    game, parts = shape.game, outline.split("|")
    if not game.has_board:
        return outline, ""
    if len(parts) > 1:
        later = [at for at in range(1, len(parts)) if _count(parts[at]) != 1 or "*" in parts[at]]
        first = later[-1] if later and shape.seat_size else 1
        if shape.has_cards_to_come and _is_last_seat(parts, first, shape):
            return outline, ""
        return "|".join(parts[:first]), "|".join(parts[first:])
    cards = re.sub("[^c?r*]", "", outline)
    if shape.seat_size is None and game.board_may_be_unmarked and len(cards) >= 5:
        has_holes = not re.match(rf"(c[,; ]?){{,{game.seat_size - 1}}}(?<!c)[,;]", outline)
        return (cards[: game.seat_size], cards[game.seat_size :]) if has_holes else ("", cards)
    return outline, ""


def _is_last_seat(parts: list[str], at: int, shape: RowShape) -> bool:
    """Whether what would be the board is one more seat, of a spot before the flop."""
    size = _count(parts[at])
    if "*" in parts[at]:
        return True
    if shape.opponents and at == 1 and size in shape.board_sizes:
        return False  # One hand and a board make a whole spot here.
    if at < len(parts) - 1 or size not in shape.hand_sizes or _count(parts[at - 1]) > size:
        return False
    if size in shape.board_sizes and at > 1 and size == _count(parts[at - 1]):
        raise Unreadable(
            "the last group may be a seat or the board: end with | if it is a seat, or else "
            "write the board as flop | turn"
        )
    return size not in shape.board_sizes or size == _count(parts[at - 1])


def _seats(outline: str, shape: RowShape) -> list[str]:
    """Each group that the input makes is one seat. Only ungrouped cards are cut."""
    outline = (
        outline.rstrip("| ")
        if {*"c*"} & {*outline.split("|")[0]} and "/" not in outline
        else outline
    )
    if "/" in outline or "|" in outline:
        return outline.split("/" if "/" in outline else "|")
    if "," not in outline:  # Commas in free text part items if those are alike, or one is empty.
        counts = set(map(_count, outline.rstrip(";").split(";")))
        outline = outline.replace(";", "," if len(counts) == 1 or 0 in counts else " ")
    items = outline.replace(";", " ").rstrip(",").split(",")
    if len(items) > 1 and (max(map(_count, items)) > 1 or "*" in outline):
        return items
    words = items if len(items) > 1 else items[0].split()
    sizes = {len(word) for word in words if word != "*"}
    if shape.has_open_seats and len(words) > 1 and len(sizes) == 1 and min(sizes) > 1:
        return words
    seats = _cut(words, shape)
    if shape.has_open_seats and seats[-1] and len(seats) > 1:
        raise Unreadable("where seats have cards to come, put a | between them")
    return seats


def _cut(words: list[str], shape: RowShape) -> list[str]:
    """Fill seats from the left. An empty word is an empty cell, in a table of a card a column."""
    size = shape.seat_size
    assert size
    seats: list[str] = []
    open_seat, blanks = "", 0
    for word in words:
        if not word:
            blanks += 1
            continue
        if blanks and (open_seat or (blanks > size and blanks % size)):
            raise Unreadable("a seat has empty cells among its cards")
        seats += [""] * (blanks // size)
        blanks = 0
        if word == "*":
            seats += [open_seat, word] if open_seat else [word]
            open_seat = ""
            continue
        if not open_seat and set(word) == {"?"} and 1 < len(word) < size:
            seats.append(word)  # ???? is a whole seat, in any game.
            continue
        is_cut_anew = open_seat or len(word) % size or (shape.has_cards_to_come and len(words) > 1)
        if len(open_seat + word) > size and is_cut_anew:
            advice = f"(see {option('seat_size')})"
            raise Unreadable(f"{len(word)} cards together, but a seat has {size} {advice}")
        open_seat += word
        whole = range(0, len(open_seat) + 1, size)
        seats += [open_seat[start:end] for start, end in pairwise(whole)]
        open_seat = open_seat[whole[-1] :]
    return [*seats, open_seat]
