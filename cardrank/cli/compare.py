"""`cardrank compare`: one typed spot, answered for a person."""

import json
from argparse import Namespace
from collections import Counter
from typing import Any

import numpy as np

from cardrank.cli.typed_spot import typed_spot
from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, DEAD, HANDS
from cardrank.errors import counted, printable
from cardrank.evaluator.best_five import best_fives, tiebreaking_faces
from cardrank.evaluator.search import strengths
from cardrank.evaluator.tables import scale_table
from cardrank.evaluator.words import describe
from cardrank.operations.equity.operation import MEASURES, Equity
from cardrank.operations.equity.run_out_operation import IS_SAMPLED
from cardrank.operations.odds import Odds
from cardrank.operations.showdown import CHIPS, Showdown
from cardrank.operations.summaries import share
from cardrank.rules.cards import RANDOM, RANGE, Cards, card_names
from cardrank.rules.deals import count_cards
from cardrank.rules.pots import POT

_NAMES = card_names(suited=True)


def compare(arguments: Namespace) -> None:
    hands, operation, batch = typed_spot(arguments)
    spot = operation.evaluate(batch)
    estimated = f"estimated from {operation.samples:,} samples, with seed {operation.seed}"
    notes = [estimated] if spot[IS_SAMPLED][0] else []
    if isinstance(operation, Odds):
        answer = _odds(operation, spot)
        lines = _odds_table(answer)
    else:
        answer = {"seats": _seats(operation, spot, [*hands, *["random"] * arguments.opponents])}
        lines = _table(answer["seats"])

    game = operation.shape.game
    seat_size = max(operation.seat_size, int(count_cards(spot[HANDS]).max()))
    if arguments.json:
        about = {"game": game.name, "seat_size": seat_size}
        print(json.dumps({**about, **answer, "notes": notes}))
        return
    judged = "" if arguments.game else " (judged from the cards; --game chooses)"
    title = [printable(game.name) + judged, f"seats of {seat_size} cards"]
    title += [f"{game.decks} decks"] * (game.decks > 1)
    title += [f"{each.name} {cards}" for each in (BOARD, DEAD) if (cards := _text(spot[each][0]))]
    print("; ".join(title + (notes or ["exact"])), *lines, sep="\n")


def _seats(operation: Equity, spot: Batch, typed: list[str]) -> list[dict[str, Any]]:
    """What `--json` says of each seat. `typed` stands in for seats with no cards to show."""
    game, made = operation.shape.game, operation.made_hands(spot).deals
    seats = []
    for at, (hand, strength) in enumerate(zip(made.seats, strengths(made, game).T, strict=True)):
        seat: dict[str, Any] = {
            "hand": _text(spot[HANDS][0, at]) or typed[at],
            "description": None,
            "best_five": None,
        }
        if strength[0]:
            category = game.order[scale_table(game).category[strength[0]]]
            seat["description"] = describe(category, tiebreaking_faces(game)[strength[0]].tolist())
            seat["best_five"] = _text(best_fives(hand, made.board, strength, game)[0])
        seats.append(
            seat | {each.name: float(spot[each][0, at]) for each in MEASURES if each in spot}
        )
    return [seat | {"outs": outs} for seat, outs in zip(seats, _outs(operation, spot), strict=True)]


def _outs(operation: Equity, spot: Batch) -> list[list[str]]:
    """With one board card to come, those that win the whole pot for each seat that is behind."""
    game, hands, board = operation.shape.game, spot[HANDS], spot[BOARD]
    are_known = not np.isin(hands, [RANDOM, RANGE]).any()
    on_board = board.shape[1]
    if not (are_known and on_board == max(game.board_sizes) - 1 and on_board in game.board_sizes):
        return [[] for _ in hands[0]]
    seen = np.hstack([hands.ravel(), board[0], spot[DEAD][0]]).tolist()
    left = np.array(sorted((Counter(game.deck) - Counter(seen)).elements()), np.uint8)
    boards = np.column_stack([board.repeat(len(left), axis=0), left])
    rivers = Batch({HANDS: hands.repeat(len(left), axis=0), BOARD: boards})
    now, then = (
        Showdown(operation.hand_columns).evaluate(each)[CHIPS].T for each in (spot, rivers)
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


def _odds(operation: Odds, spot: Batch) -> dict[str, Any]:
    """What `--json` says of a hand that is alone."""
    found = operation.finish(spot)
    return {
        "hand": _text(spot[HANDS][0, 0]),
        "run_outs": int(found["run_outs"][0]),
        "categories": {name: float(found[name][0]) for name in operation.categories},
        **({"std_error": float(found["std_error"][0])} if "std_error" in found else {}),
    }


def _odds_table(odds: dict[str, Any]) -> list[str]:
    chances = {name: share(chance, 1) for name, chance in odds["categories"].items() if chance}
    name_width, width = max(map(len, chances)), max(map(len, chances.values()))
    error = f", to within about {odds['std_error']:.2%}" if odds.get("std_error") else ""
    return [
        "",
        f"{odds['hand']}, over {counted(odds['run_outs'], 'run-out')}{error}:",
        *(f"  {name:{name_width}}  {chances[name]:>{width}}" for name in reversed(chances)),
    ]


def _text(cards: Cards) -> str:
    return " ".join(_NAMES[code] for code in cards if code < len(_NAMES))
