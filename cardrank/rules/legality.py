"""Whether a row of cards could have been dealt in a game, and if not, why not.

There are two checks. The seats and the board must have legal sizes, and the deck must hold every
card as often as the row does.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cardrank.errors import Fault, Faults, counted, option
from cardrank.factorize import factorize_rows
from cardrank.rules.cards import JOKER, NO_CARD, RANDOM, UNKNOWN, Cards, Ints, Mask, card_names
from cardrank.rules.deals import Deals, all_cards, count_cards
from cardrank.rules.games import MOST_SEATS, Game, describe_sizes
from cardrank.rules.row_shape import RowShape

_UNLIMITED = 255  # More copies of a card than a row can hold.


def find_faults(deals: Deals, shape: RowShape) -> Faults:
    """The reason why each illegal row is illegal. A wrong size is reported before a wrong card."""
    rows = len(deals.hands)
    if not rows:
        return {}
    cards = all_cards(*deals)
    only_cards = bool(cards.max(initial=0) < RANDOM)
    if only_cards:
        # With no padding or marks anywhere, every row has the sizes that the arrays have.
        _, seats, seat_size = deals.hands.shape
        counts = _Counts(
            in_seats=[seat_size] * seats,
            on_board=deals.board.shape[1],
            unknown_seats=0,
            random_seats=0,
            last_seat=seats if seat_size else 0,
        )
        if fault := _size_fault(counts, shape):
            return dict.fromkeys(range(rows), fault)
        size_faults: Faults = {}
    else:
        size_faults = _size_faults(deals, shape)
        if size_faults:
            # One overlong seat widens every row, and the search for repeated cards takes time in
            # the square of the width. Only rows that are already bad have cards past these limits.
            hands = deals.hands[:, :, : max(shape.hand_sizes)]
            board = deals.board[:, : max(shape.board_sizes)]
            cards = all_cards(hands, board)
    return deck_faults(cards.T, shape.game, only_cards=only_cards) | size_faults


def shared_faults(rows: Ints, keys: Sequence[Ints], fault: Callable[[int], Fault | None]) -> Faults:
    """Find the faults of some rows, where rows with equal keys have the same fault or none.

    Each array in `keys` is as long as `rows`. `fault` takes an index into them, and is called only
    once for each distinct combination of keys.
    """
    representatives, codes = factorize_rows(keys, len(rows))
    reasons = np.fromiter(map(fault, representatives.tolist()), object)
    has_fault = reasons.astype(np.bool_)
    bad = np.flatnonzero(has_fault[codes])
    return dict(zip(rows[bad].tolist(), reasons[codes[bad]].tolist(), strict=True))


class _Counts(NamedTuple):
    """The numbers of cards and seats in one row."""

    in_seats: list[int]
    """The known cards of each seat. An empty, unknown or `random` seat has 0."""
    on_board: int
    unknown_seats: int
    random_seats: int
    last_seat: int
    """The number of the last seat that is taken, counting from 1."""


def _size_faults(deals: Deals, shape: RowShape) -> Faults:
    """The faults of the rows that have too few or too many seats or cards."""
    first_cards = deals.hands[:, :, :1]  # A seat's first card shows what sort of seat it is.
    is_random = (first_cards == RANDOM).any(axis=2)
    is_taken = (first_cards != NO_CARD).any(axis=2)
    seat_numbers = np.arange(1, first_cards.shape[1] + 1)

    in_seats = count_cards(deals.hands) - is_random
    on_board = count_cards(deals.board)
    unknown_seats = (first_cards == UNKNOWN).sum(axis=(1, 2))
    random_seats = is_random.sum(axis=1)
    last_seat = (is_taken * seat_numbers).max(axis=1)

    def fault(row: int) -> Fault | None:
        counts = _Counts(
            in_seats=in_seats[row].tolist(),
            on_board=int(on_board[row]),
            unknown_seats=int(unknown_seats[row]),
            random_seats=int(random_seats[row]),
            last_seat=int(last_seat[row]),
        )
        return _size_fault(counts, shape)

    keys = [*in_seats.T, unknown_seats, random_seats, last_seat, on_board]
    return shared_faults(np.arange(len(on_board)), keys, fault)


def _size_fault(counts: _Counts, shape: RowShape) -> Fault | None:
    """What is wrong with one row's numbers of seats and cards, if anything."""
    game = shape.game
    if counts.last_seat + shape.opponents > MOST_SEATS:
        opponents = counted(shape.opponents, "opponent")
        return Fault(f"with {opponents}, it has more than {MOST_SEATS} seats")
    if not any(counts.in_seats) and not counts.random_seats:
        if counts.unknown_seats:
            return Fault("no seat is known")
        return Fault("no hole cards" if counts.on_board else "no cards")
    if counts.on_board and not game.has_board:
        return Fault(f"a board, but {game.name} has none")
    if not counts.on_board and 0 not in shape.board_sizes:
        return Fault(
            f"no board: {game.name} needs {describe_sizes(shape.board_sizes)} board cards to make "
            f"a hand, after a | or in the {option('board')} columns",
            "no board",
        )
    if fault := _seat_fault(counts, shape):
        return fault
    if counts.on_board not in shape.board_sizes:
        return _wrong_size(counts.on_board, "board card", shape.board_sizes, game)
    return None


def _seat_fault(counts: _Counts, shape: RowShape) -> Fault | None:
    """What is wrong with the seats of a row that has at least one, if anything."""
    sizes = [size for size in counts.in_seats if size]
    noun = "hole card" if shape.game.has_board else "card"
    if shape.seat_size is None:  # The row is a lone hand.
        if sizes[0] in shape.hand_sizes:
            return None
        return _wrong_size(sizes[0], noun, shape.hand_sizes, shape.game)

    seats = len(sizes) + counts.unknown_seats + counts.random_seats + shape.opponents
    if seats < 2:
        lone_seat = f"1 seat of {counted(sizes[0], noun)}" if sizes else "1 seat"
        fault = f"{lone_seat}, but {shape.describe_seats()}"
        if shape.has_cards_to_come:
            fault += f"; {option('opponents', 1)} adds one with any cards"
        return Fault(fault)
    if not sizes:
        return None

    # Seats that all have the game's most cards are complete, even if its default seat is smaller.
    are_complete = set(sizes) == {max(shape.hand_sizes)}
    if shape.has_open_seats and not are_complete:
        legal_sizes = set(range(1, shape.seat_size + 1))
    elif sizes[0] in shape.hand_sizes:  # All seats must be as large as the first.
        legal_sizes = {sizes[0]}
    else:
        legal_sizes = {shape.seat_size}
    for seat, size in enumerate(counts.in_seats, 1):
        if size and size not in legal_sizes:
            cards = counted(size, "card")
            return Fault(f"seat {seat} has {cards}, but {shape.describe_seats()}", "seat size")
    return None


def _wrong_size(count: int, noun: str, legal_sizes: tuple[int, ...], game: Game) -> Fault:
    too_few = ", too few to make a hand" if count < min(legal_sizes) else ""
    return Fault(
        f"{counted(count, noun)}{too_few}: {game.name} takes {describe_sizes(legal_sizes)}"
    )


def deck_faults(columns: Cards, game: Game, *, only_cards: bool = False) -> Faults:
    """The faults of the rows that hold a card which the deck lacks, or has fewer of.

    `columns` is indexed by card and then by row. `only_cards` promises that it has no padding or
    other marks, which saves time.
    """
    if not columns.size:
        return {}
    is_bad = _outside_deck(columns, game, only_cards) | _repeats(columns, game, only_cards)
    bad_rows = np.flatnonzero(is_bad)
    if not len(bad_rows):
        return {}

    # To word its fault, find the first card that each bad row holds more often than the deck does.
    columns = columns.take(bad_rows, axis=1)
    copies_in_row = np.array([(columns == card).sum(axis=0, dtype=np.uint8) for card in columns])
    copies_in_deck = np.bincount(game.deck, minlength=256)
    if not game.suited:
        copies_in_deck *= _UNLIMITED
    copies_in_deck[RANDOM:] = _UNLIMITED
    is_too_many = copies_in_row > copies_in_deck[columns]
    first_too_many = (is_too_many.argmax(axis=0), np.arange(len(bad_rows)))
    cards = columns[first_too_many]
    copies = copies_in_row[first_too_many]
    return shared_faults(
        bad_rows, [cards, copies], lambda at: Fault(_deck_fault(cards[at], copies[at], game))
    )


def _outside_deck(columns: Cards, game: Game, only_cards: bool) -> Mask:
    """Which rows hold a card that is not in the game's deck."""
    lowest, highest = game.deck[0], game.deck[-1]
    if not only_cards:  # Padding and other marks are not faults, so a legal card stands in.
        columns = np.where(columns < RANDOM, columns, np.uint8(lowest))
    outside: Mask = columns.max(axis=0) > highest
    if lowest:
        outside |= columns.min(axis=0) < lowest
    for missing in set(range(lowest, highest)).difference(game.deck):
        outside |= (columns == missing).any(axis=0)
    return outside


def _repeats(columns: Cards, game: Game, only_cards: bool) -> Mask:
    """Which rows hold a card more often than the decks do.

    Every column is compared with every other. numpy compares bytes so fast that this beats any
    method that looks cards up.
    """
    repeats = np.zeros(columns.shape[1], np.bool_)
    if not game.suited:
        return repeats
    if game.jokers:
        repeats |= (columns == JOKER).sum(axis=0) > game.jokers * game.decks
    if game.jokers or not only_cards:
        # Jokers and marks may repeat, so each column replaces them with a code of its own.
        code_limit = JOKER + len(columns)
        own_codes = np.arange(JOKER, code_limit, dtype=np.min_scalar_type(code_limit))
        columns = np.where(columns >= JOKER, own_codes[:, None], columns)
    if game.decks > 1:
        for at, card in enumerate(columns[: -game.decks]):
            repeats |= (columns[at:] == card).view(np.uint8).sum(
                axis=0, dtype=np.uint8
            ) > game.decks
        return repeats
    for distance in range(1, len(columns)):
        repeats |= (columns[distance:] == columns[:-distance]).any(axis=0)
    return repeats


def _deck_fault(code: int, copies: int, game: Game) -> str:
    names = card_names(game.suited)
    if code >= len(names):
        return f"{code} is not a card code"
    if code not in game.deck:
        return f"{names[code]} is not in the {game.name} deck"
    if game.decks > 1:
        in_decks = game.deck.count(code)
        return f"{names[code]} is dealt {copies} times, but {game.decks} decks have {in_decks}"
    if code == JOKER:
        return f"{copies} jokers, but the deck has {game.jokers}"
    times = "twice" if copies == 2 else f"{copies} times"
    return f"{names[code]} is dealt {times}"
