"""Calls in one process, with tables built and every peer's card objects made beforehand."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, combinations, starmap
from typing import Any

import eval7
import numpy as np
import phevaluator
import pkrbot
import pokerkit
import treys
from harness import HERE, MILLION, Bench, Row, Timing, agree, call, process
from peers import camel_counter

import cardrank
from cardrank.operations.verdicts import Verdicts
from cardrank.rules.cards import Cards, card_names

HANDS = 3 * MILLION
NAMES = card_names(suited=True)[:52]
FIRST_USE = """
import sys, time, numpy as np, cardrank
from cardrank.api import matrices
game = cardrank.GAMES[sys.argv[1]]
size = game.hand_sizes[-1]
cards = np.array([game.deck[: size + game.board_sizes[-1]]])
start = time.perf_counter()
for half in [game, game.low_half][: 1 + bool(game.low_qualifier)]:
    cardrank.strength(cards[:, :size], half, board=cards[:, size:])
print(time.perf_counter() - start)
"""


def evaluators(bench: Bench) -> Iterator[Row]:
    """Peers get fewer hands, which suits their caches, and their time is scaled up."""
    count = bench.rows(HANDS)
    for label, name, size, on_board in [
        ("5 cards", "poker", 5, 0),
        ("7 cards", "poker", 7, 0),
        ("Omaha", "omaha", 4, 5),
    ]:
        hands, board = _random_hands(name, count, size, on_board)
        strength = partial(cardrank.strength, hands, name, board=board)
        strength()
        for peer, (card, evaluate, share) in _peers(size, on_board).items():
            deck = [card(name) for name in NAMES]
            rows = np.hstack([board, hands])[: max(int(count * share), 50)].tolist()
            ready = [[deck[code] for code in row] for row in rows]
            theirs = call(partial(evaluate, ready), count / len(ready))
            ours, theirs = bench.in_turn(call(strength), theirs, runs=7 if share > 0.1 else 3)
            sign = 1 if peer in ("pkrbot", "eval7", "pokerkit") else -1
            agree(_places(ours.answer[: len(ready)] * sign), _places(theirs.answer))
            target = "≥ 12" if peer == ("phevaluator" if on_board else "pkrbot") else ""
            yield Row(f"`strength`, {label}, 3M hands", ours, peer, theirs, target)


def _peers(size: int, on_board: int) -> dict[str, tuple[Callable[[str], Any], Any, float]]:
    """Each peer's card, its fastest public call over a list of hands, and its share of hands."""

    def each(evaluate: Callable[[Any], Any]) -> Callable[[list[Any]], list[Any]]:
        return lambda hands: list(map(evaluate, hands))

    def spread(evaluate: Callable[..., Any]) -> Callable[[list[Any]], list[Any]]:
        return lambda hands: list(starmap(evaluate, hands))

    def kit_card(name: str) -> Any:
        return next(pokerkit.Card.parse(name))

    treys_call = (treys.PLOEvaluator() if on_board else treys.Evaluator()).evaluate
    kit_call = (pokerkit.OmahaHoldemHand if on_board else pokerkit.StandardHighHand).from_game
    cut = on_board or size - 2
    slow = {
        "treys": (treys.Card.new, each(lambda h: treys_call(h[cut:], h[:cut])), 0.003),
        "pokerkit": (kit_card, each(lambda h: kit_call(h[cut:], h[:cut]).entry.index), 0.0003),
    }
    if on_board:
        return {"phevaluator": (NAMES.index, spread(phevaluator.evaluate_omaha_cards), 0.2), **slow}
    return {
        "pkrbot": (pkrbot.Card, each(pkrbot.evaluate), 0.2),
        "eval7": (eval7.Card, each(eval7.evaluate), 0.1),
        **slow,
    }


def frames(bench: Bench) -> Iterator[Row]:
    hands = cardrank.read_hands(bench.dealt("camel", MILLION))
    rows = list(zip(hands["hand"].tolist(), hands["bid"].tolist(), strict=True))
    cardrank.rank(hands[:5])
    total, ranked, theirs = bench.in_turn(
        call(lambda: cardrank.total_winnings(hands)),
        call(lambda: cardrank.rank(hands)["winnings"].sum()),
        call(lambda: camel_counter.total_winnings(rows)),
        runs=3,
    )
    agree(total.answer, ranked.answer, theirs.answer)
    yield Row("`total_winnings`, 1M rows", total, "Counter + sorted", theirs, "≥ 15")
    yield Row("`rank`, 1M rows", ranked, "Counter + sorted", theirs, "≥ 15")


def games(bench: Bench) -> Iterator[list[str]]:
    """Each game at its largest hand. The tests check these answers against an oracle."""
    yield ["Game", "Cards", "Tables built in", "Hands a second"]
    for name, game in cardrank.GAMES.items():
        size, on_board = game.hand_sizes[-1], game.board_sizes[-1]
        hands, board = _random_hands(name, bench.rows(MILLION), size, on_board)
        halves = [game, game.low_half][: 1 + bool(game.low_qualifier)]

        def score(halves: list[Any] = halves, hands: Cards = hands, board: Cards = board) -> None:
            for half in halves:
                cardrank.strength(hands, half, board=board)

        def first_use(name: str = name) -> Timing:
            return Timing(process([sys.executable, "-c", FIRST_USE, name]).answer)

        score()
        built, scored = bench.in_turn(first_use, call(score), runs=5)
        cards = f"{size} + {on_board}" if on_board else str(size)
        speed = f"{len(hands) / scored.seconds / MILLION:.0f}M"
        yield [f"`{name}`", cards, f"{built.seconds:.2f} s", speed]


def census(bench: Bench) -> Iterator[Row]:
    """All 133,784,560 hands of seven cards, against the published counts."""
    if bench.quick:
        return
    fives = np.fromiter(chain.from_iterable(combinations(range(52), 5)), np.uint8).reshape(-1, 5)

    def count() -> Any:
        counts = np.zeros(7463, np.int64)
        for pair in combinations(range(47), 2):
            rest = fives[np.searchsorted(fives[:, 0], pair[1] + 1) :]
            sevens = np.hstack([np.broadcast_to(np.uint8(pair), (len(rest), 2)), rest])
            counts += np.bincount(cardrank.strength(sevens), minlength=len(counts))
        return counts

    timing = call(count)()
    published = json.loads((HERE.parent / "tests/cases/census.json").read_text())
    expected = published["census"]["poker, 7 cards"]
    agree(Verdicts(cardrank.GAMES["poker"]).count_categories(timing.answer), expected["hands"])
    agree(np.count_nonzero(timing.answer), expected["strengths"])
    yield Row("all 133,784,560 hands of seven, dealt, scored and counted", timing)


def _random_hands(name: str, count: int, size: int, on_board: int) -> tuple[Cards, Cards]:
    game, random = cardrank.GAMES[name], np.random.default_rng(1)
    deck = np.array(game.deck, np.uint8)
    if game.suited:
        cards = random.permuted(np.tile(deck, (count, 1)), axis=1)
    else:
        cards = random.choice(deck, (count, size))
    return cards[:, :size].copy(), cards[:, size : size + on_board].copy()


def _places(values: Any) -> list[int]:
    return np.unique(values, return_inverse=True)[1].tolist()
