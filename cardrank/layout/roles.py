"""Decides which columns of a table hold the hand, the board, the bid and the dead cards.

Each role is settled in the same way:

1. The columns that the user named have it.
2. Otherwise the columns with a usual name have it, whatever is in them.
3. Values are looked at only if the names fit in several ways, or in none.

There are two exceptions. UCI's header is known before any other names. And where bids are
optional, a column such as `stake` is the bid only if it holds numbers.

If a doubt is left, the error lists the columns and the option that settles it.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cardrank.columnar.result_fields import is_result
from cardrank.errors import option
from cardrank.layout import names as usual
from cardrank.layout.guesses import Pairs, guess_hand, listed_pairs, may_be_the_board
from cardrank.layout.names import name_groups, named_pairs, seat_groups, series_keys, unique_names
from cardrank.layout.requests import name_key
from cardrank.layout.samples import ANY_CARDS, Columns, Sample
from cardrank.layout.uci import require_no_more_cards, uci_columns
from cardrank.notation.bids import looks_numeric

Keys = dict[int, str]
"""The name of each of some columns, in the form of `name_key`, by the column's index."""


class Roles(NamedTuple):
    """The indexes of the columns that play each role in a table."""

    seats: tuple[Columns, ...]
    """The hand's columns: a group for each seat, if they are named by seat, or else one group."""
    board: Columns
    bid: Columns
    dead: Columns
    suit_of: Pairs
    """Where one of the columns above holds only faces, the column that holds their suits."""
    by: Columns
    """The key that brings rows together. It also goes into the result as it is."""
    totals: Columns
    """The key by which rows are totalled."""
    street: Columns
    """The street on which the betting ended. It too is copied to the result."""
    strength: Columns
    """The strength column of an earlier result, to check that its game is this job's."""
    is_uci: bool
    """Whether faces and suits are the numbers of the UCI Poker Hand data set."""
    is_result: bool
    """Whether cardrank wrote the table."""
    is_guessed: bool
    """Whether the hand or the bid was found by its values, as no name told it."""

    @property
    def hand(self) -> Columns:
        return tuple(column for group in self.seats for column in group)

    @property
    def used(self) -> Columns:
        """The columns that are parsed, and so are not copied into the result."""
        return self.hand + self.board + self.bid + self.dead + tuple(self.suit_of.values())

    def without_a_role(self, width: int) -> list[int]:
        return [column for column in self.others(width) if column not in self.by + self.totals]

    def others(self, width: int) -> list[int]:
        """The rest of a table's `width` columns."""
        return sorted(set(range(width)).difference(self.used))


def find_roles(sample: Sample, width: int) -> Roles:
    """Give each column its role. Raises `HandError` if the user must choose.

    The first `width` columns are the table's own. Any others come from its path.
    """
    request = sample.request
    options, shape = request.column_options, request.shape
    table = _Table(sample, width)
    hand, board, dead = (table.cards_given(each) for each in ("hand", "board", "dead"))
    bid = table.take(positions(sample, options.bid))
    by = table.take(positions(sample, options.by))

    if shape.has_cards_to_come and not dead:
        dead = table.take(table.named_dead_cards())
    if request.game.suited and not (board or options.no_board):
        board = table.take(table.named_board())
    hand = hand or table.take(table.uci_hand() or table.named_hand() or table.guessed_hand())
    if shape.reads_bids and not bid:
        bid = table.named_bid() or table.guessed_bid(hand)
    if not bid and shape.needs_bids:
        needs = f"{shape.game.name} needs a bid for each hand"
        raise sample.error(f"{needs}: name the column with {option('bid')}")
    if sample.is_matrix and not shape.game.suited and options.notation == "auto":
        _require_no_codes(sample, hand)

    seats: tuple[Columns, ...] = (hand,)
    if request.row_shape.seat_size:
        seats = seat_groups(hand, sample.names, keeps_numbers=not options.hand)
    has_street = shape.has_cards_to_come and by and {"hand_id", "street"} <= set(sample.names)
    return Roles(
        seats=seats,
        board=board,
        bid=bid[:1],
        dead=dead,
        suit_of={face: suit for face, suit in table.suit_of.items() if face in hand + board + dead},
        by=by,
        totals=positions(sample, options.totals),
        street=positions(sample, ("street",)) if has_street else (),
        strength=_stated_strength(sample) if table.is_result and not options.hand else (),
        is_uci=table.is_uci,
        is_result=table.is_result,
        is_guessed=table.is_guessed,
    )


def positions(sample: Sample, wanted: tuple[str, ...]) -> Columns:
    """Find the columns that the user named: by exact name, by similar name, or else by number."""
    if not wanted:
        return ()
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


class _Table:
    """A table whose columns are being given their roles. Each role takes its own from the rest."""

    def __init__(self, sample: Sample, width: int) -> None:
        self._sample = sample
        self._own = sample._replace(names=sample.names[:width], cells=sample.cells[:width])
        self._request = request = sample.request
        self.is_result = is_result(sample.names)
        self.is_uci = request.column_options.notation == "uci"
        self.is_guessed = False
        self._free: Keys = dict(enumerate(series_keys(sample.names)))
        if self.is_result:  # Any other column of a result is the user's own, even `cards`.
            self._free = _matching(self._free, r"hand\d*|board|bid|dead")
        elif any(self._own.names) and not self._own.has_names:
            # pandas writes a header such as `,0,1,2`, and the blank is its index.
            self._free = _matching(self._free, ".+")

        # A face and its suit count as one column, under the name that their card would have.
        self.suit_of: Pairs = {}
        has_pairs = request.game.suited and not request.style.ids and not self.is_result
        for face, (suit, card) in named_pairs(sample.names).items() if has_pairs else ():
            if not sample.mostly_holds(face, ANY_CARDS):  # `c1` may be a whole card too.
                self.suit_of[face] = suit
                self._free[face] = card
                self._free.pop(suit, None)

    def take(self, columns: Columns) -> Columns:
        for column in columns:
            self._free.pop(column, None)
            self._free.pop(self.suit_of.get(column, -1), None)
        return columns

    def cards_given(self, role: str) -> Columns:
        """The columns that the user named. Of a face and its suit, the face stands for both."""
        columns = positions(self._sample, getattr(self._request.column_options, role))
        if not self.suit_of.keys().isdisjoint(columns):
            self.is_uci |= bool(uci_columns(self._own))
        elif self.is_uci and role == "hand":
            if len(columns) % 2:
                raise self._sample.error(
                    "the UCI layout has a suit and a rank column for each card"
                )
            self.suit_of |= zip(columns[1::2], columns[::2], strict=True)
        else:
            self.suit_of |= listed_pairs(self._sample, columns)
        suits = {self.suit_of[column] for column in columns if column in self.suit_of}
        return self.take(tuple(column for column in columns if column not in suits))

    def named_dead_cards(self) -> Columns:
        return tuple(column for group in name_groups(self._free, usual.DEAD) for column in group)

    def named_board(self) -> Columns:
        board = self._choose("board", self._candidate_groups(self._boards))
        # A game without a board has no such role, so only cards there are a mistake to report.
        return board if self._request.game.has_board or self._sample.holds_cards(board) else ()

    def uci_hand(self) -> Columns:
        columns = uci_columns(self._own)
        whole_cards = [
            each for each in self._candidate_groups(self._hands) if each[0] not in self.suit_of
        ]
        if not columns or (not self.is_uci and any(map(self._holds_cards, whole_cards))):
            return ()
        require_no_more_cards(self._own, columns)
        self.is_uci = True
        self.is_guessed = not self.suit_of
        self.suit_of |= zip(columns[1::2], columns[::2], strict=True)
        return columns[1::2]

    def named_hand(self) -> Columns:
        readings = self._candidate_groups(self._hands)
        hand = self._choose("hand", readings)
        if len(readings) > 1 and may_be_the_board(self._sample, hand):
            # Another of them may be the real hand, in a spelling that we cannot read. So ask.
            in_words = [each for each in readings if each == hand or not self._has_numbers(each)]
            return self._sample.only_choice(in_words, "hand")
        return hand

    def guessed_hand(self) -> Columns:
        self.is_guessed = True
        if self.suit_of.keys() & self._free.keys():  # Their names say that they are cards.
            return tuple(column for column in self._free if column in self.suit_of)
        hand, pairs = guess_hand(self._own, self._own_free_columns())
        self.suit_of |= pairs
        return hand

    def named_bid(self) -> Columns:
        readings = name_groups(self._free, usual.BID)
        if not self._request.shape.needs_bids:
            # `stake` and `bet` have other meanings in poker, such as NL50, so they need numbers.
            readings = [
                each for each in readings if self._is_named("bid", each) or self._has_numbers(each)
            ]
        return self._choose("bid", readings)

    def guessed_bid(self, hand: Columns) -> Columns:
        """In a table without a header, the one column of numbers."""
        table, free = self._own, self._own_free_columns()
        if table.has_names or self.is_uci:
            return ()
        self.is_guessed = True
        numeric: list[Columns] = [(column,) for column in free if self._has_numbers((column,))]
        if self._request.shape.needs_bids:
            has_index = len(numeric) > 1 and table.numbers_its_rows()
            return table.only_choice(numeric[1:] if has_index else numeric, "bid")
        # As in a plain line, a number is a bid if it is all that follows the cards.
        last_card = max(*hand, *self.suit_of.values(), 0)
        return table.only_choice(numeric, "bid") if free == [last_card + 1] else ()

    def _own_free_columns(self) -> list[int]:
        return [column for column in self._free if column < len(self._own.names)]

    def _candidate_groups(self, find: Callable[[Keys], list[Columns]]) -> list[Columns]:
        """The readings of whole cards, and then those of faces and suits."""
        faces = {column: key for column, key in self._free.items() if column in self.suit_of}
        whole = {column: key for column, key in self._free.items() if column not in faces}
        return find(whole) + find(faces)

    def _hands(self, keys: Keys) -> list[Columns]:
        """Each column or series with a usual name and, in a deal, the hero and the villains."""
        readings = name_groups(keys, f"{usual.HAND}|{usual.NUMBERED_HAND}")
        heroes, villains = _matching(keys, usual.HERO), _matching(keys, usual.VILLAIN)
        if not (self._request.row_shape.seat_size and heroes and villains):
            return readings
        # `villain_2` may hold a player's name, beside `villain_2_cards`.
        by_seat: dict[str, list[Columns]] = {}
        for column, key in (heroes | villains).items():
            by_seat.setdefault(re.sub(r"hand|(hole)?cards|range", "", key), []).append((column,))
        return [*readings, tuple(self._choose("hand", each)[0] for each in by_seat.values())]

    def _boards(self, keys: Keys) -> list[Columns]:
        """Each column or numbered series that is named as a board, and the streets as one more."""

        def dealing_order(column: int) -> tuple[bool, bool]:
            return "flop" not in keys[column], bool(re.search("river|5th|fifth", keys[column]))

        def streets(pattern: str) -> list[int]:
            columns = [column for group in name_groups(keys, pattern) for column in group]
            return sorted(columns, key=dealing_order)

        boards, flop = name_groups(keys, usual.BOARD), streets(r".*flop.*")
        flop = [column for column in flop if re.fullmatch(usual.STREET, keys[column])]
        later = [
            each for each in streets(f"{usual.STREET}|{usual.LATER_STREET}") if each not in flop
        ]
        # `turn` may also count turns, so beside a `board` it must be empty or hold cards.
        like_cards = [
            column
            for column in later
            if not self._sample.filled(column) or self._is_like_cards((column,))
        ]
        if len(boards) == 1 and not flop:
            return [(*boards[0], *like_cards)]
        named = streets(usual.STREET)
        by_street = (*flop, *(each for each in later if each in named or each in like_cards))
        return [*boards, by_street] if named else boards

    def _choose(self, role: str, readings: list[Columns]) -> Columns:
        """Choose among the groups of columns that have usual names for one role."""
        preferences: list[Callable[[Columns], bool]] = (
            [self._has_numbers]
            if role == "bid"
            else [self._holds_cards, self._mostly_holds_cards, self._is_like_cards]
        )
        preferences.append(lambda columns: columns[0] not in self.suit_of)
        preferences.append(lambda columns: self._is_named(role, columns))
        preferences.append(lambda columns: any(map(self._sample.filled, columns)))
        for is_preferred in preferences:
            if len(readings) > 1:
                readings = list(filter(is_preferred, readings)) or readings
        is_without_rows = not any(self._sample.cells)
        return self._sample.only_choice(readings[:1] if is_without_rows else readings, role)

    def _is_named(self, role: str, columns: Columns) -> bool:
        """Whether some columns go by the role's own word."""
        return bool(re.fullmatch(rf"{role}(s|amount)?\d*", self._free[columns[0]]))

    def _has_numbers(self, columns: Columns) -> bool:
        return any(map(looks_numeric, self._sample.filled(columns[0])))

    def _holds_cards(self, columns: Columns) -> bool:
        if not self._request.game.suited and len(columns) == 1:
            # A number of five digits may read as a hand, so letters count for more.
            cells = self._sample.filled(columns[0])
            return not all(map(looks_numeric, cells)) and self._sample.holds_cards(columns, 5)
        least = self._request.fewest_cards
        return columns[0] in self.suit_of or self._sample.holds_cards(columns, least)

    def _mostly_holds_cards(self, columns: Columns) -> bool:
        sample = self._sample
        if not self._request.game.suited and len(columns) == 1:
            return bool(sample.card_columns(columns))
        return columns[0] in self.suit_of or sample.mostly_holds(columns[0], ANY_CARDS)

    def _is_like_cards(self, columns: Columns) -> bool:
        sample = self._sample
        is_cards = columns[0] in self.suit_of or sample.holds_cards(columns)
        return is_cards or any(map(sample.looks_like_cards, columns))


def _matching(keys: Keys, pattern: str) -> Keys:
    return {column: key for column, key in keys.items() if re.fullmatch(pattern, key)}


def _stated_strength(sample: Sample) -> Columns:
    shape = sample.request.shape
    if shape.game_source == "given" or shape.street or shape.has_cards_to_come:
        return ()
    return tuple(at for at, name in enumerate(sample.names) if name in ("strength", "strength_1"))


def _require_no_codes(sample: Sample, hand: Iterable[int]) -> None:
    """Refuse cards without suits that are all small numbers, as they could be read in two ways.

    The number 2 may be the face 2, or the code that `encode` gives to the face 4.
    """
    columns = list(hand)
    cells = [cell for column in columns for cell in sample.filled(column)]
    pattern = r"\d{1,2}" if len(columns) > 1 else r"\[\d{1,2}(, ?\d{1,2})+\]"
    if cells and all(re.fullmatch(pattern, cell) for cell in cells):
        choice = f"{option('notation', 'text')} or {option('notation', 'ids')}"
        raise sample.error(f"these numbers may be faces or card codes: choose with {choice}")
