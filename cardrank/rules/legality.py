"""Whether a row of cards could have been dealt in a game, and if not, why not."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from cardrank.rules.cards import JOKER, Cards, Mask, card_names
from cardrank.rules.deals import Deals
from cardrank.rules.games import MOST_SEATS, Game, span

Faults = dict[int, str]
"""The reason why each bad row is bad, by its index."""


def find_faults(deals: Deals, game: Game, seat_size: int | None = None) -> Faults:
    """Check a hand a row or, given `seat_size`, a showdown a row."""
    return _check(deals, game, partial(_count_fault, game=game, seat_size=seat_size))


def find_deck_faults(deals: Deals, game: Game) -> Faults:
    """Check rows that are only a part of a hand, such as hole cards or a board."""
    return _check(deals, game, lambda in_hands, on_board: None if in_hands else "no cards")


def _check(deals: Deals, game: Game, count_fault: Callable[[int, int], str | None]) -> Faults:
    faults: Faults = {}
    for rows, hands, board in deals.by_shape():
        columns = np.concatenate([hands, board]) if len(board) else hands
        if reason := count_fault(len(hands), len(board)):
            found = dict.fromkeys(range(columns.shape[1]), reason)
        else:
            bad = np.flatnonzero(_outside_deck(columns, game) | _dealt_twice(columns, game))
            found = {row: _deck_fault(columns[:, row].tolist(), game) for row in bad.tolist()}
        indexes = list(found) if isinstance(rows, slice) else rows[list(found)].tolist()
        faults |= zip(indexes, found.values(), strict=True)
    return faults


def board_may_be_unmarked(game: Game) -> bool:
    """Where any five may play, a lone hand scores the same wherever its board begins."""
    return game.has_board and game.hole_cards_played is None and len(game.hand_sizes) == 1


def _count_fault(in_hands: int, on_board: int, game: Game, seat_size: int | None) -> str | None:
    if not in_hands:
        return "no hole cards" if on_board else "no cards"
    if on_board and not game.has_board:
        return f"a board, but {game.name} has none"
    if not on_board and 0 not in game.board_sizes:
        return (
            f"no board: {game.name} needs {span(game.board_sizes)} board cards to make a hand, "
            "after a | or in the --board columns"
        )
    kind = "hole card" if game.has_board else "card"
    if seat_size is None:
        if in_hands not in game.hand_sizes:
            return _miscount(in_hands, kind, game.hand_sizes, game)
    elif in_hands % seat_size or not 2 <= in_hands // seat_size <= MOST_SEATS:
        return (
            f"{_counted(in_hands, kind)}, but a showdown has 2 to {MOST_SEATS} seats "
            f"of {seat_size}" + " (see --seat-size)" * (len(game.hand_sizes) > 1)
        )
    if on_board not in game.board_sizes:
        return _miscount(on_board, "board card", game.board_sizes, game)
    return None


def _miscount(count: int, kind: str, sizes: tuple[int, ...], game: Game) -> str:
    too_few = ", too few to make a hand" * (count < min(sizes))
    return f"{_counted(count, kind)}{too_few}: {game.name} takes {span(sizes)}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _outside_deck(columns: Cards, game: Game) -> Mask:
    lowest, highest = game.deck[0], game.deck[-1]
    outside: Mask = columns.max(axis=0, initial=lowest) > highest
    if lowest:
        outside |= columns.min(axis=0, initial=lowest) < lowest
    for missing in set(range(lowest, highest)).difference(game.deck):
        outside |= (columns == missing).any(axis=0)
    return outside


def _dealt_twice(columns: Cards, game: Game) -> Mask:
    """Compare every card with every other: whole rows of bytes at once beat any look-up."""
    twice = np.zeros(columns.shape[1], np.bool_)
    if not game.suited:
        return twice
    if game.jokers:
        jokers = columns == JOKER
        twice |= jokers.sum(axis=0) > game.jokers
        # Jokers may repeat, so each takes a code of its own, from its position.
        columns = np.where(
            jokers, JOKER + np.arange(len(columns), dtype=np.uint8)[:, None], columns
        )
    for distance in range(1, len(columns)):
        twice |= (columns[distance:] == columns[:-distance]).any(axis=0)
    return twice


def _deck_fault(codes: list[int], game: Game) -> str:
    names = card_names(game.suited)
    for code, count in Counter(codes).items():
        if code >= len(names):
            return f"{code} is not a card code"
        if code not in game.deck:
            return f"{names[code]} is not in the {game.name} deck"
        if game.suited and count > game.deck.count(code):
            if code == JOKER:
                return f"{count} jokers, but the deck has {game.jokers}"
            return f"{names[code]} is dealt {'twice' if count == 2 else f'{count} times'}"
    raise AssertionError(f"the array check and the scalar check disagree on {codes}")
