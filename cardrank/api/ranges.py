"""The functions that take one range: its hands, and the equity of each."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cardrank.api.frames import decode
from cardrank.api.one_spot import SpotTexts
from cardrank.errors import HandError, Unreadable, UsageError, as_keyword, printable
from cardrank.notation.bids import tidied
from cardrank.operations.equity.operation import Equity
from cardrank.operations.equity.ranges import parse_range
from cardrank.operations.hand_columns import HandColumns
from cardrank.rules.cards import Cards
from cardrank.rules.choosing import GameLike, find_game
from cardrank.rules.games import MOST_SEATS, Game


def expand_range(text: str, game: GameLike = "holdem") -> pd.DataFrame:
    """Each `hand` of a range, with its `weight`. The highest cards come first.

    >>> expand_range("AKs: 50%, AsKs: 0")
        hand  weight
    0  Ah Kh     0.5
    1  Ad Kd     0.5
    2  Ac Kc     0.5
    """
    rules = _game_with_ranges(game, [text])
    try:
        _, hands, weights, _ = parse_range(tidied(text), rules)
    except Unreadable as error:
        raise HandError(printable(str(error))) from None
    return _frame_of(hands, {"weight": weights})


def equity_by_hand(
    hands: str,
    against: str | Iterable[str],
    game: GameLike = "holdem",
    *,
    board: str | Iterable[str] | None = None,
    dead: str | Iterable[str] | None = None,
    samples: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Each `hand` of a range that can be dealt, with its `class`, `weight` and `equity`.

    `against` is one opposing hand or range, or several. The weights allow for the cards that
    others hold, and sum to 1, so `weight @ equity` is the equity of the whole range.

    >>> equity_by_hand("AKs", "AsAd,QQ", board="Qs Js 2h 3d").round(3)
        hand class  weight  equity
    0  As Ks   AKs   0.214   0.227
    1  Ah Kh   AKs   0.286   0.091
    2  Ad Kd   AKs   0.214   0.091
    3  Ac Kc   AKs   0.286   0.091
    """
    seats = [hands, *_as_list(against)]
    if not 2 <= len(seats) <= MOST_SEATS:
        raise UsageError(f"against must be 1 to {MOST_SEATS - 1} hands or ranges")
    rules = _game_with_ranges(game, seats)
    texts = SpotTexts(seats, _cards_text(board, "board"), _cards_text(dead, "dead"), as_keyword)
    found = texts.by_hand(Equity(HandColumns(rules), seat_size=2, samples=samples, seed=seed))
    columns: dict[str, ArrayLike] = {
        "class": found.classes,
        "weight": found.weights,
        "equity": found.equities,
    }
    if samples is not None:
        columns["std_error"] = (
            np.zeros_like(found.weights) if found.errors is None else found.errors
        )
    return _frame_of(found.hands, columns)


def _game_with_ranges(game: GameLike, ranges: Sequence[object]) -> Game:
    rules = find_game(game)
    if not all(isinstance(text, str) for text in ranges):
        raise UsageError("a range is text, such as 'QQ+,AKs'")
    if not rules.suited or 2 not in rules.hand_sizes:
        raise UsageError(f"a range is of two-card hands, so ranges are not read in {rules.name}")
    return rules


def _as_list(given: str | Iterable[str]) -> list[str]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _cards_text(cards: str | Iterable[str] | None, name: str) -> str:
    words = [] if cards is None else _as_list(cards)
    if not all(isinstance(word, str) for word in words):
        raise UsageError(f"{name} is text, such as 'Kd 7s 2c'; cardrank.decode makes it from codes")
    return " ".join(words)


def _frame_of(hands: Cards, columns: Mapping[str, ArrayLike]) -> pd.DataFrame:
    """A row for each hand, with the highest cards first."""
    order = np.lexsort(hands)[::-1]
    ordered = {name: np.asarray(values)[order] for name, values in columns.items()}
    return pd.DataFrame({"hand": decode(hands[::-1, order].T), **ordered})
