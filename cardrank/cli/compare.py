"""`cardrank compare`: one typed spot, answered for a person."""

import json
from argparse import Namespace
from collections import Counter
from typing import Any

import numpy as np

from cardrank.cli.pictures import staged_picture
from cardrank.cli.report import aligned
from cardrank.cli.typed_spot import typed_spot
from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, DEAD, HANDS
from cardrank.engine.threads import warm_heap
from cardrank.errors import UsageError, counted, printable
from cardrank.evaluator.best_five import best_fives, tiebreaking_faces
from cardrank.evaluator.search import strengths
from cardrank.evaluator.tables import scale_table
from cardrank.evaluator.words import describe
from cardrank.operations.equity.by_hand import ClassEquity
from cardrank.operations.equity.operation import MEASURES, Equity
from cardrank.operations.equity.run_out_operation import IS_SAMPLED
from cardrank.operations.odds import Odds
from cardrank.operations.showdown import CHIPS, Showdown
from cardrank.operations.summaries import Table, share
from cardrank.rules.cards import RANDOM, RANGE, Cards, card_names
from cardrank.rules.deals import count_cards
from cardrank.rules.pots import POT

_NAMES = card_names(suited=True)
_BY_HAND = ("class", "hands", "weight", "equity")


def compare(arguments: Namespace) -> None:
    texts, operation = typed_spot(arguments)
    batch = texts.read(operation)
    shows_a_range = arguments.by_hand or arguments.plot
    range_seat = _first_range(operation, batch) if shows_a_range else 0
    warm_heap()
    with staged_picture(arguments.plot, arguments.force) as save:
        spot = operation.evaluate(batch)
        if isinstance(operation, Odds):
            answer = _odds(operation, spot)
            _print(arguments, operation, spot, answer, _odds_table(answer))
            return
        typed = [*texts.hands, *["random"] * arguments.opponents]
        seats = _seats(operation, spot, typed)
        answer, lines = {"seats": seats}, _table(seats)
        if shows_a_range:
            typed.insert(0, typed.pop(range_seat))
            range_first = texts._replace(hands=typed[: len(texts.hands)])
            classes = range_first.by_hand(operation).by_class()
            if arguments.by_hand:
                answer["by_hand"] = [dict(zip(_BY_HAND, each, strict=True)) for each in classes]
                lines += ["", *aligned(_class_table(classes))]
            if save:
                from cardrank.api.grid_plot import grid_figure

                facts = [f"equity {seats[range_seat]['equity']:.1%}", *_known_cards(spot)]
                save(grid_figure(classes, typed, facts + _notes(operation, spot)))
    _print(arguments, operation, spot, answer, lines)


def _print(
    arguments: Namespace,
    operation: Equity | Odds,
    spot: Batch,
    answer: dict[str, Any],
    lines: list[str],
) -> None:
    """Print the answer as JSON, or else its lines under one that says what was played."""
    game, notes = operation.shape.game, _notes(operation, spot)
    seat_size = max(operation.seat_size, int(count_cards(spot[HANDS]).max()))
    if arguments.json:
        print(json.dumps({"game": game.name, "seat_size": seat_size, **answer, "notes": notes}))
        return
    judged = "" if arguments.game else " (judged from the cards; --game chooses)"
    title = [printable(game.name) + judged, f"seats of {seat_size} cards"]
    title += [f"{game.decks} decks"] * (game.decks > 1)
    print("; ".join(title + _known_cards(spot) + (notes or ["exact"])), *lines, sep="\n")


def _notes(operation: Equity | Odds, spot: Batch) -> list[str]:
    estimated = f"estimated from {operation.samples:,} samples, with seed {operation.seed}"
    return [estimated] if spot[IS_SAMPLED][0] else []


def _known_cards(spot: Batch) -> list[str]:
    return [f"{each.name} {text}" for each in (BOARD, DEAD) if (text := _text(spot[each][0]))]


def _first_range(operation: Equity | Odds, batch: Batch) -> int:
    """The first seat that holds a range or, if none does, that is `random`."""
    marks: list[int] = batch[HANDS][0, :, 0].tolist()
    for mark in (RANGE, RANDOM):
        if mark in marks and operation.seat_size == 2:
            return marks.index(mark)
    raise UsageError("--by-hand and --plot show a range of two-card hands, such as 15% or QQ+,AK")


def _class_table(classes: list[ClassEquity]) -> Table:
    rows = (
        [name, str(hands), share(weight, 1), f"{equity:.2%}"]
        for name, hands, weight, equity in classes
    )
    return Table([list(_BY_HAND), *rows])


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
