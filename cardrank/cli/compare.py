"""`cardrank compare`: one typed spot, answered for a person."""

import json
from argparse import Namespace
from typing import Any

import numpy as np

from cardrank.columnar.batches import Batch
from cardrank.errors import HandError, UsageError, option, printable
from cardrank.evaluator.best_five import best_fives, tiebreaking_faces
from cardrank.evaluator.search import strengths
from cardrank.evaluator.tables import strength_table
from cardrank.evaluator.words import describe
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.layout.samples import Sample
from cardrank.notation.spans import Spans
from cardrank.notation.spellings import CardStyle, number_of_cards
from cardrank.operations.equity.operation import Equity
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.showdown import Showdown
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.cards import Cards, card_names
from cardrank.rules.games import GAMES, MOST_SEATS, Game, find_game
from cardrank.rules.pots import POT

_NAMES = card_names(suited=True)


def compare(arguments: Namespace) -> None:
    if not 2 <= len(arguments.hands) <= MOST_SEATS:
        raise UsageError(
            f"compare takes 2 to {MOST_SEATS} hands, each as one argument: AhKh 'Qs Qd'"
        )
    style = CardStyle(suited=True, ranges="seat")
    longest = max(number_of_cards(hand, style) for hand in arguments.hands)
    game = (
        find_game(arguments.game)
        if arguments.game
        else _likely_game(longest, arguments.board is not None)
    )
    size = longest if longest in game.hand_sizes and longest > game.seat_size else None
    operation = Equity(HandColumns(game), size, arguments.samples, arguments.seed)
    spot = operation.evaluate(
        _read(operation, arguments.hands, arguments.board or "", arguments.dead)
    )
    seats = _seats(operation, spot, arguments.hands)
    notes = [note.replace("spots ", "") for note in operation.notes(spot)]
    if arguments.json:
        print(json.dumps({"game": game.name, "seats": seats} | ({"notes": notes} if notes else {})))
        return
    title = game.name if arguments.game else f"{game.name} (judged from the cards; --game chooses)"
    groups = {"board": _text(spot["board"][0]), "dead": _text(spot["dead"][0])}
    print(
        "; ".join(
            [
                title,
                *(f"{name} {cards}" for name, cards in groups.items() if cards),
                *(notes or ["exact"]),
            ]
        )
    )
    print(*_table(seats), sep="\n")


def _likely_game(longest: int, has_board: bool) -> Game:
    if longest <= 3:
        return GAMES["holdem"]
    return GAMES["omaha" if has_board or longest == 4 else "poker"]


def _read(operation: Equity, hands: list[str], board: str, dead: str) -> Batch:
    names, cells = [f"hand_{seat}" for seat in range(1, len(hands) + 1)], [*hands, board, dead]
    request = Request(operation.shape, ColumnOptions(tuple(names), ("board",), dead=("dead",)))
    grid = TableParser(Sample([*names, "board", "dead"], [[cell] for cell in cells], request))

    def column(at: int) -> Spans:
        return Spans.of([cells[at]])

    block = grid.read(column, column, Spans.of(["spot"]), range(1, 2), 1)
    if faults := operation.faults(block.batch, block.faults):
        raise HandError(printable(faults[0].replace(option("seat_size"), option("game"))))
    return block.batch


def _seats(operation: Equity, spot: Batch, typed: list[str]) -> list[dict[str, Any]]:
    game, made = operation.shape.game, operation.made_hands(spot).deals
    seats = []
    for at, (hand, strength) in enumerate(zip(made.seats, strengths(made, game).T, strict=True)):
        seat: dict[str, Any] = {
            "hand": _text(spot["hands"][0, at]) or typed[at],
            "description": None,
            "best_five": None,
        }
        if strength[0]:
            category = game.order[strength_table(game).category[strength[0]]]
            seat["description"] = describe(category, tiebreaking_faces(game)[strength[0]].tolist())
            seat["best_five"] = _text(best_fives(hand, made.board, strength, game)[0])
        seats.append(
            seat
            | {
                name: float(spot[name][0, at])
                for name in ("equity", "win", "tie", "std_error")
                if name in spot
            }
        )
    return [seat | {"outs": outs} for seat, outs in zip(seats, _outs(operation, spot), strict=True)]


def _outs(operation: Equity, spot: Batch) -> list[list[str]]:
    """With one board card to come, those that win the whole pot for each seat that is behind."""
    game, hands, board = operation.shape.game, spot["hands"], spot["board"]
    if (
        "ranges" in spot
        or board.shape[1] != max(game.board_sizes) - 1
        or board.shape[1] not in game.board_sizes
    ):
        return [[] for _ in hands[0]]
    left = np.setdiff1d(game.deck, np.hstack([hands.ravel(), board[0], spot["dead"][0]])).astype(
        np.uint8
    )
    rivers = Batch(
        hands=hands.repeat(len(left), axis=0),
        board=np.column_stack([board.repeat(len(left), axis=0), left]),
    )
    now, then = (
        Showdown(operation.hand_columns).evaluate(each)["chips"].T for each in (spot, rivers)
    )
    return [
        [_NAMES[card] for card in left[later == POT][::-1]] if chips[0] < now.max() else []
        for chips, later in zip(now, then, strict=True)
    ]


def _table(seats: list[dict[str, Any]]) -> list[str]:
    hands = [printable(seat["hand"]) for seat in seats]
    width = max(len("hand"), *map(len, hands))
    lines = ["", f"{'hand':{width}}   equity      win      tie"]
    for hand, seat in zip(hands, seats, strict=True):
        error = f"  ± {seat['std_error']:.2%}" if seat.get("std_error") else ""
        lines.append(
            f"{hand:{width}}"
            + "".join(f"{seat[name]:9.2%}" for name in ("equity", "win", "tie"))
            + error
        )
        if seat["description"]:
            lines.append(f"  {seat['description']}: {seat['best_five']}")
        if seat["outs"]:
            lines.append(f"  outs ({len(seat['outs'])}): {' '.join(seat['outs'])}")
    return lines


def _text(cards: Cards) -> str:
    return " ".join(_NAMES[code] for code in cards if code < len(_NAMES))
