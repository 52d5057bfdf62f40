"""Makes a spot of the words that a person types after `cardrank compare`."""

import re
from argparse import Namespace
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from cardrank.api.one_spot import SpotTexts
from cardrank.cli.flags import as_flag
from cardrank.errors import UsageError, option, printable
from cardrank.notation.ranges import starts_as_a_range
from cardrank.notation.spellings import CardStyle, number_of_cards
from cardrank.operations.equity.operation import Equity
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.odds import Odds
from cardrank.rules.choosing import choose_game
from cardrank.rules.games import MOST_SEATS, STREETS, WHOLE_BOARD, Game

_VERSUS = re.compile(r"(?i)(?<!\S)(?:vs?\.?|versus)(?!\S)")
_ANY_SEAT = CardStyle(suited=True, ranges="seat", random=True)
_BOARD_SIZES = range(STREETS["flop"], WHOLE_BOARD + 1)


class TypedSpot(NamedTuple):
    texts: SpotTexts
    operation: Equity | Odds
    """A hand that is alone gets its odds."""


def typed_spot(arguments: Namespace) -> TypedSpot:
    board, hands_after_board = _board_and_hands(arguments.board or [])
    words, dead = [*arguments.hands, *hands_after_board], arguments.dead or []
    if not words:  # The hands follow the dead cards.
        dead, words = dead[:1], dead[1:]
    hands = _seats(words)
    seat_count = len(hands) + arguments.opponents
    if not hands:
        raise UsageError("compare needs a hand, as in: cardrank compare AhKh QsQd")
    if len(hands) > MOST_SEATS:
        raise UsageError(f"compare takes at most {MOST_SEATS} hands")
    if seat_count > MOST_SEATS:
        raise UsageError(
            f"the hands and opponents make {seat_count} seats, of at most {MOST_SEATS}"
        )
    if seat_count == 1 and _is_range(hands[0]):
        raise UsageError(
            f"a range needs an opponent: add a hand or a range, or {option('opponents', 1)}"
        )
    operation = _operation(arguments, hands, is_alone=seat_count == 1)

    def as_its_flag(name: str, value: str) -> str:
        """Where the game was judged from the hands, it is what a wrong size puts in doubt."""
        return as_flag("game" if name == "seat_size" and not arguments.game else name, value)

    return TypedSpot(SpotTexts(hands, " ".join(board), " ".join(dead), as_its_flag), operation)


def _size(text: str) -> int:
    """The number of cards in a seat's text. A range has two, and `random` counts as none."""
    return 0 if text.strip().lower() == "random" else number_of_cards(text, _ANY_SEAT)


def _is_range(text: str) -> bool:
    """Whether a seat's text is a range or `random`, even if it has a mistake further on."""
    is_only_cards = number_of_cards(text, CardStyle(suited=True))
    return not is_only_cards and bool(number_of_cards(text, _ANY_SEAT) or starts_as_a_range(text))


def _board_and_hands(words: list[str]) -> tuple[list[str], list[str]]:
    """Part the words after `--board` into its own, and any hands that follow it.

    A single card can be no hand in a game with a board, so it belongs to the board.
    """
    singles = list(takewhile(lambda word: _size(word) == 1, words[1:]))
    return words[: 1 + len(singles)], words[1 + len(singles) :]


def _seats(words: list[str]) -> list[str]:
    """Each word is a seat. With `vs` among them, so are all the words between one and the next."""
    if not any(map(_VERSUS.search, words)):
        return words
    seats: list[str] = []
    for side in _VERSUS.split(" ".join(words)):
        parts = side.split()
        # Three cards together are a whole hand or a board, and never a part of a seat.
        seats += parts if any(_size(part) >= 3 for part in parts) else [" ".join(parts)]
    return [seat for seat in seats if seat]


def _operation(arguments: Namespace, hands: list[str], is_alone: bool) -> Equity | Odds:
    sizes = list(map(_size, hands))
    longest = max(*sizes, arguments.seat_size or 0)
    has_board = arguments.board is not None
    game, _ = choose_game(arguments.game, _likely_game(longest, has_board), vars(arguments))
    if not has_board:
        _require_no_stray_board(hands, sizes, game if arguments.game else None)
    if not (has_board or arguments.game):
        if is_alone and max(sizes) >= WHOLE_BOARD and not arguments.seat_size:
            raise UsageError(
                f"{longest} cards may be a whole hand, or hole cards and a board: "
                f"give the board with {option('board')}, or say which {option('game')} it is"
            )
        if longest == 3:
            raise UsageError(
                "3 cards may be a hand of three-card, or the start of one of stud or razz: "
                f"say which {option('game')} it is"
            )
    is_larger_than_usual = longest in game.hand_sizes and longest > game.seat_size
    seat_size = arguments.seat_size
    if seat_size is None and is_larger_than_usual:
        seat_size = longest
    sampling = {"samples": arguments.samples, "seed": arguments.seed}
    if is_alone:
        return Odds(HandColumns(game), seat_size, **sampling)
    return Equity(HandColumns(game), seat_size, opponents=arguments.opponents, **sampling)


def _likely_game(longest: int, has_board: bool) -> str:
    """The likeliest game for hands of this many cards."""
    if longest <= 3:
        return "holdem"
    return "omaha" if has_board or longest == 4 else "poker"


def _require_no_stray_board(hands: list[str], sizes: list[int], game: Game | None) -> None:
    """Refuse words that would make a board, beside seats of hole cards. `game` is a named one."""
    if game and not game.has_board:
        return
    hole_sizes = game.hand_sizes if game else (2, 4)
    for seat_size, _ in Counter(size for size in sizes if size in hole_sizes).most_common():
        strays = [
            hand for hand, size in zip(hands, sizes, strict=True) if size not in (0, seat_size)
        ]
        if sum(map(_size, strays)) in _BOARD_SIZES:
            cards = printable(" ".join(strays))
            or_game = "" if game else f". If it is a hand, say which {option('game')} this is"
            if not game and _size(strays[0]) >= 4 and any(map(_is_range, hands)):
                or_game = ". If it is an Omaha hand: ranges are not read in omaha"
            raise UsageError(f"{cards} looks like a board: give it with {option('board')}{or_game}")
