"""`cardrank compare`: one typed spot, answered for a person."""

import json
from argparse import Namespace
from typing import Any

import numpy as np

from cardrank.api.stored_options import StoredInput
from cardrank.cli.flags import as_flag
from cardrank.columnar.batches import Batch
from cardrank.columnar.columns import BOARD, DEAD, HANDS
from cardrank.errors import HandError, UsageError, counted, option, printable, worded
from cardrank.evaluator.best_five import best_fives, tiebreaking_faces
from cardrank.evaluator.search import strengths
from cardrank.evaluator.tables import scale_table
from cardrank.evaluator.words import describe
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.layout.samples import Sample
from cardrank.notation.spans import Spans
from cardrank.notation.spellings import CardStyle, number_of_cards
from cardrank.operations.equity.operation import MEASURES, Equity
from cardrank.operations.equity.run_out_operation import IS_SAMPLED
from cardrank.operations.hand_columns import HandColumns
from cardrank.operations.odds import Odds
from cardrank.operations.showdown import CHIPS, Showdown
from cardrank.operations.summaries import share
from cardrank.reading.tables.parser import TableParser
from cardrank.rules.cards import RANDOM, RANGE, UNKNOWN, Cards, card_names
from cardrank.rules.games import MOST_SEATS
from cardrank.rules.pots import POT

_NAMES = card_names(suited=True)


def compare(arguments: Namespace) -> None:
    hands: list[str] = arguments.hands
    seat_count = len(hands) + arguments.opponents
    if arguments.opponents and seat_count > MOST_SEATS:
        raise UsageError(
            f"the hands and opponents make {seat_count} seats, of at most {MOST_SEATS}"
        )
    if seat_count > MOST_SEATS:
        raise UsageError(f"compare takes at most {MOST_SEATS} hands")
    operation = _operation(arguments, Odds if seat_count == 1 else Equity)
    spot = operation.evaluate(_read(operation, hands, arguments.board or "", arguments.dead))
    estimated = f"estimated from {operation.samples:,} samples, with seed {operation.seed}"
    notes = [estimated] if spot[IS_SAMPLED][0] else []
    if isinstance(operation, Odds):
        answer = _odds(operation, spot)
        lines = _odds_table(answer)
    else:
        answer = {"seats": _seats(operation, spot, [*hands, *["random"] * arguments.opponents])}
        lines = _table(answer["seats"])

    game = operation.shape.game
    if arguments.json:
        print(json.dumps({"game": game.name, **answer, "notes": notes}))
        return
    title = [
        game.name if arguments.game else f"{game.name} (judged from the cards; --game chooses)"
    ]
    title += [f"{each.name} {cards}" for each in (BOARD, DEAD) if (cards := _text(spot[each][0]))]
    print("; ".join(title + (notes or ["exact"])), *lines, sep="\n")


def _operation(arguments: Namespace, kind: type[Equity | Odds]) -> Equity | Odds:
    style = CardStyle(suited=True, ranges="seat", random=True)
    longest = max(number_of_cards(hand, style) for hand in arguments.hands)
    if kind is Odds and longest >= 5 and arguments.board is None and not arguments.game:
        raise UsageError(
            f"{longest} cards may be a whole hand, or hole cards and a board: "
            f"give the board with {option('board')}, or say which {option('game')} it is"
        )
    likely = _likely_game(longest, has_board=arguments.board is not None)
    game, _ = StoredInput().game(arguments.game, likely, vars(arguments))
    is_larger_than_usual = longest in game.hand_sizes and longest > game.seat_size
    return kind(
        HandColumns(game),
        seat_size=longest if is_larger_than_usual else None,
        samples=arguments.samples,
        seed=arguments.seed,
        **({"opponents": arguments.opponents} if arguments.opponents else {}),
    )


def _likely_game(longest: int, has_board: bool) -> str:
    """The likeliest game for hands of this many cards."""
    if longest <= 3:
        return "holdem"
    return "omaha" if has_board or longest == 4 else "poker"


def _read(operation: Equity | Odds, hands: list[str], board: str, dead: str) -> Batch:
    """Read the arguments as a table of one row, so that they take every spelling that files do."""
    seat_names = tuple(f"hand_{seat}" for seat in range(1, len(hands) + 1))
    cells = [*hands, board, dead]
    request = Request(operation.shape, ColumnOptions(seat_names, ("board",), dead=("dead",)))
    parser = TableParser(
        Sample([*seat_names, "board", "dead"], [[cell] for cell in cells], request)
    )

    def column(at: int) -> Spans:
        return Spans.of([cells[at]])

    block = parser.read(column, column, Spans.of(["spot"]), lines=range(1, 2), line_count=1)
    if not block.faults and (block.batch[HANDS] == UNKNOWN).any():
        raise UsageError("compare takes no unknown seat: for one with any cards, write random")
    if not block.faults and block.batch[HANDS].shape[1] > len(hands):
        raise UsageError("give each hand as an argument of its own, and the board with --board")
    if faults := operation.faults(block.batch, block.faults):
        raise HandError(printable(worded(faults[0].text, _as_its_flag)))
    return block.batch


def _as_its_flag(name: str, value: str) -> str:
    """Here the hands themselves tell the size of a seat, so only the game can be wrong."""
    return as_flag("game" if name == "seat_size" else name, value)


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
    left = np.setdiff1d(game.deck, np.hstack([hands.ravel(), board[0], spot[DEAD][0]])).astype(
        np.uint8
    )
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
