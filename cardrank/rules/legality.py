"""Whether a row of cards could have been dealt in a game, and if not, why not."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cardrank.errors import Faults, NoBoardFault, SeatSizeFault, counted, option
from cardrank.factorize import factorize_rows
from cardrank.rules.cards import JOKER, NO_CARD, RANDOM, UNKNOWN, Cards, Ints, Mask, card_names
from cardrank.rules.deals import Deals, all_cards, count_cards
from cardrank.rules.games import MOST_SEATS, Game, find_seat_size, span


class RowShape(NamedTuple):
    """What an operation takes for a legal row."""

    game: Game
    hand_sizes: tuple[int, ...]
    board_sizes: tuple[int, ...]
    seat_size: int | None = None
    """Where to cut cards that the input does not group. None if a row is a lone hand."""
    reads_bids: bool = False
    has_cards_to_come: bool = False
    """Cards are still to come, some may be dead, and a seat of two may hold a range."""
    reads_money: bool = False
    """Whether rows are all the seats of hand histories, with their amounts."""
    opponents: int = 0
    """How many `random` seats are to follow those that a row has."""

    @classmethod
    def of_hand(cls, game: Game, bids: bool = False) -> "RowShape":
        return cls(game, game.hand_sizes, game.board_sizes, reads_bids=bids)

    @classmethod
    def of_deal(cls, game: Game, seat_size: int | None) -> "RowShape":
        """Seats that the input marks may have any of the game's sizes, unless one is asked for."""
        size = find_seat_size(game, seat_size)
        return cls(game, (size,) if seat_size else game.hand_sizes, game.board_sizes, size)

    def with_cards_to_come(self) -> "RowShape":
        return self._replace(
            board_sizes=tuple(sorted({0, *self.board_sizes})), has_cards_to_come=True
        )

    @property
    def needs_bids(self) -> bool:
        return self.reads_bids and self.game.needs_bid

    @property
    def has_open_seats(self) -> bool:
        """Without a board, the cards to come go to the seats."""
        return self.has_cards_to_come and not self.game.has_board

    def sizes_of_seats(self) -> str:
        advice = f" (see {option('seat_size')})" if len(self.game.hand_sizes) > 1 else ""
        size = f"up to {self.seat_size}" if self.has_open_seats else self.seat_size
        return f"a deal has 2 to {MOST_SEATS} seats of {size}{advice}"


def find_faults(deals: Deals, shape: RowShape) -> Faults:
    rows, cards = len(deals.hands), all_cards(*deals)
    if not rows:
        return {}
    is_full = cards.max(initial=0) < RANDOM
    sized = Deals(deals.hands[:1], deals.board[:1]) if is_full else deals
    first_cards = sized.hands[:, :, :1]
    is_random = (first_cards == RANDOM).any(axis=2)
    in_seats = count_cards(sized.hands) - is_random
    on_board = count_cards(sized.board)
    unknown = (first_cards == UNKNOWN).sum(axis=(1, 2))
    random = is_random.sum(axis=1)
    seat_numbers = np.arange(1, first_cards.shape[1] + 1)
    last_seat = ((first_cards != NO_CARD).any(axis=2) * seat_numbers).max(axis=1)

    def miscount(row: int) -> str | None:
        if last_seat[row] + shape.opponents > MOST_SEATS:
            return (
                f"with {counted(shape.opponents, 'opponent')}, it has more than {MOST_SEATS} seats"
            )
        return _miscount(
            in_seats[row].tolist(), unknown[row], random[row], int(on_board[row]), shape
        )

    counts = [*in_seats.T, unknown, random, last_seat, on_board]
    miscounts = faults_by_kind(np.arange(len(unknown)), counts, miscount)
    if is_full and miscounts:
        return dict.fromkeys(range(rows), miscounts[0])
    if miscounts:  # An overlong seat pads every row, and comparing cards takes the square of that.
        hands, board = (
            deals.hands[:, :, : max(shape.hand_sizes)],
            deals.board[:, : max(shape.board_sizes)],
        )
        cards = all_cards(hands, board)
    return deck_faults(cards.T, shape.game, is_full) | miscounts


def faults_by_kind(rows: Ints, keys: Sequence[Ints], fault: Callable[[int], str | None]) -> Faults:
    """Word the fault of one example of each kind of row. `fault` takes a place in `rows`."""
    examples, kinds = factorize_rows(keys, len(rows))
    reasons = np.array([fault(at) for at in examples.tolist()], object)
    bad = np.flatnonzero(reasons.astype(np.bool_)[kinds])
    return dict(zip(rows[bad].tolist(), reasons[kinds[bad]].tolist(), strict=True))


def _miscount(
    in_seats: list[int], unknown: int, random: int, on_board: int, shape: RowShape
) -> str | None:
    game, sizes = shape.game, [size for size in in_seats if size]
    kind = "hole card" if game.has_board else "card"
    if not (sizes or random):
        return "no seat is known" if unknown else "no hole cards" if on_board else "no cards"
    if on_board and not game.has_board:
        return f"a board, but {game.name} has none"
    if not on_board and 0 not in shape.board_sizes:
        return NoBoardFault(
            f"no board: {game.name} needs {span(shape.board_sizes)} board cards to make a hand, "
            f"after a | or in the {option('board')} columns"
        )
    if shape.seat_size is None:
        if sizes[0] not in shape.hand_sizes:
            return _wrong_size(sizes[0], kind, shape.hand_sizes, game)
    elif len(sizes) + unknown + random + shape.opponents < 2:
        lone = f"1 seat of {counted(sizes[0], kind)}" if sizes else "1 seat"
        advice = (
            f"; {option('opponents', 1)} adds one with any cards" if shape.has_cards_to_come else ""
        )
        return f"{lone}, but {shape.sizes_of_seats()}{advice}"
    elif sizes:
        usual = sizes[0] if sizes[0] in shape.hand_sizes else shape.seat_size
        # Seats that could take no more cards are whole, whatever the default size.
        is_open = shape.has_open_seats and set(sizes) != {max(shape.hand_sizes)}
        for seat, size in enumerate(in_seats, 1):
            if size > shape.seat_size if is_open else size not in (0, usual):
                has = f"seat {seat} has {counted(size, 'card')}"
                return SeatSizeFault(f"{has}, but {shape.sizes_of_seats()}")
    if on_board not in shape.board_sizes:
        return _wrong_size(on_board, "board card", shape.board_sizes, game)
    return None


def _wrong_size(count: int, kind: str, sizes: tuple[int, ...], game: Game) -> str:
    too_few = ", too few to make a hand" if count < min(sizes) else ""
    return f"{counted(count, kind)}{too_few}: {game.name} takes {span(sizes)}"


def deck_faults(columns: Cards, game: Game, is_full: bool = False) -> Faults:
    """Find cards that the deck lacks, or has fewer of. `columns` has a card to a row."""
    if not columns.size:
        return {}
    suspects = np.flatnonzero(
        _outside_deck(columns, game, is_full) | _repeats(columns, game, is_full)
    )
    if not len(suspects):
        return {}
    columns = columns.take(suspects, axis=1)
    times = np.array([(columns == card).sum(axis=0, dtype=np.uint8) for card in columns])
    in_deck = np.bincount(game.deck, minlength=256)
    in_deck[RANDOM:] = 255
    too_many = times > (in_deck if game.suited else in_deck * 255)[columns]
    first = too_many.argmax(axis=0), np.arange(len(suspects))
    codes, counts = columns[first], times[first]
    return faults_by_kind(
        suspects, [codes, counts], lambda at: _deck_fault(codes[at], counts[at], game)
    )


def _outside_deck(columns: Cards, game: Game, is_full: bool) -> Mask:
    lowest, highest = game.deck[0], game.deck[-1]
    if not is_full:
        columns = np.where(columns < RANDOM, columns, np.uint8(lowest))
    outside: Mask = columns.max(axis=0) > highest
    if lowest:
        outside |= columns.min(axis=0) < lowest
    for missing in set(range(lowest, highest)).difference(game.deck):
        outside |= (columns == missing).any(axis=0)
    return outside


def _repeats(columns: Cards, game: Game, is_full: bool) -> Mask:
    """Compare every card with every other: whole rows of bytes at once beat any look-up."""
    twice = np.zeros(columns.shape[1], np.bool_)
    if not game.suited:
        return twice
    if game.jokers:
        twice |= (columns == JOKER).sum(axis=0) > game.jokers
    if game.jokers or not is_full:  # Jokers and gaps may repeat, so each takes a code of its own.
        highest = JOKER + len(columns)
        own_codes = np.arange(JOKER, highest, dtype=np.min_scalar_type(highest))[:, None]
        columns = np.where(columns >= JOKER, own_codes, columns)
    for distance in range(1, len(columns)):
        twice |= (columns[distance:] == columns[:-distance]).any(axis=0)
    return twice


def _deck_fault(code: int, count: int, game: Game) -> str:
    names = card_names(game.suited)
    if code >= len(names):
        return f"{code} is not a card code"
    if code not in game.deck:
        return f"{names[code]} is not in the {game.name} deck"
    if code == JOKER:
        return f"{count} jokers, but the deck has {game.jokers}"
    return f"{names[code]} is dealt {'twice' if count == 2 else f'{count} times'}"
