"""Calls in one process, with tables built and every peer's card objects made beforehand."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import partial
from importlib import import_module
from itertools import chain, combinations, starmap
from math import comb
from typing import Any

import numpy as np
from harness import HERE, MILLION, Bench, Row, Timing, agree, call, count, installed, process
from peers import camel_counter

import cardrank
from cardrank.operations.hand_columns import HandColumns
from cardrank.rules.cards import Cards, card_names

HANDS = 3 * MILLION
NAMES = card_names(suited=True)[:52]
FIRST_USE = """
import json, sys, time, numpy as np, cardrank
from cardrank.api import matrices
game = cardrank.Game(**json.loads(sys.argv[1]))
size = game.hand_sizes[-1]
cards = np.array([game.deck[: size + game.board_sizes[-1]]])
start = time.perf_counter()
for half in [game, game.low_half][: 1 + bool(game.low_qualifier)]:
    cardrank.strength(cards[:, :size], half, board=cards[:, size:])
print(time.perf_counter() - start)
"""


def evaluators(bench: Bench) -> Iterator[Row]:
    """Peers get a fifth of the hands, which suits their caches, and their time is scaled up."""
    rows = bench.size(HANDS)
    for label, game, size, on_board, peers in [
        ("5 cards", "poker", 5, 0, ["pkrbot", "eval7"]),
        ("7 cards", "poker", 7, 0, ["pkrbot", "eval7"]),
        ("Omaha", "omaha", 4, 5, ["phevaluator"]),
    ]:
        hands, board = _random_hands(cardrank.GAMES[game], rows, size, on_board)
        part, peers = (
            np.hstack([board, hands])[: rows // 5].tolist(),
            list(filter(installed, peers)),
        )
        strength = partial(cardrank.strength, hands, game, board=board)
        strength()
        ours, *all_theirs = bench.in_turn(
            call(strength), *(call(_ready(name, part)) for name in peers)
        )
        job = f"`strength`, {label}, {count(rows)} hands"
        if size == 7 and installed("sval", "numba"):
            ours = (against_sval := _against_sval(bench, hands, job)).ours
            yield against_sval
        if not peers:
            yield Row(job, ours)
        for name, theirs in zip(peers, all_theirs, strict=True):
            sign = -1 if name == "phevaluator" else 1
            agree(_places(ours.answer[: len(part)] * sign), _places(theirs.answer))
            yield Row(job, ours, f"{name} (one core)", theirs.scaled(rows / len(part)))


def _against_sval(bench: Bench, hands: Cards, job: str) -> Row:
    """sval's look-up in a numba loop, which is compiled beforehand and checks no card."""
    import numba
    import sval

    index_of, ranks = sval.calculate_index, sval.rank_lookup

    @numba.njit(parallel=True)
    def strengths(hands: Cards, ranks: Any) -> Any:
        found = np.empty(len(hands), np.int16)
        for row in numba.prange(len(hands)):
            bits = 0
            for card in hands[row]:
                bits |= 1 << np.int64(card)
            found[row] = ranks[index_of(bits)]
        return found

    strengths(hands[:1], ranks)
    ours, theirs = bench.in_turn(
        call(lambda: cardrank.strength(hands)), call(lambda: strengths(hands, ranks))
    )
    agree(_places(ours.answer), _places(theirs.answer))
    return Row(job, ours, "sval in a numba loop (compiled beforehand)", theirs)


def _ready(name: str, hands: list[list[int]]) -> Callable[[], list[Any]]:
    """A peer's fastest public call, over its own ready-made cards."""
    peer = import_module(name)
    if name == "phevaluator":
        return lambda: list(starmap(peer.evaluate_omaha_cards, hands))
    deck = [peer.Card(card) for card in NAMES]
    cards = [[deck[code] for code in hand] for hand in hands]
    return lambda: list(map(peer.evaluate, cards))


def frames(bench: Bench) -> Iterator[Row]:
    hands = cardrank.read_hands(bench.dealt("camel", bench.rows))
    rows = list(zip(hands["hand"].tolist(), hands["bid"].tolist(), strict=True))
    cardrank.rank(hands[:5])
    total, ranked = bench.in_turn(
        call(lambda: cardrank.total_winnings(hands)),
        call(lambda: cardrank.rank(hands)["winnings"].sum()),
    )
    (theirs,) = bench.in_turn(call(lambda: camel_counter.total_winnings(rows)), runs=3)
    agree(total.answer, ranked.answer, theirs.answer)
    for name, ours in (("total_winnings", total), ("rank", ranked)):
        yield Row(f"`{name}`, {count(len(rows))} rows", ours, "Counter + sorted (one core)", theirs)
    yield from _ten_rows(bench)


def _ten_rows(bench: Bench) -> Iterator[Row]:
    """The fixed cost of a call, beside that of a pandas call which everyone has a feel for."""
    hands, calls = cardrank.deal(10, "camel", seed=1), bench.size(200)
    jobs = [
        partial(cardrank.rank, hands),
        partial(cardrank.evaluate, hands, "camel"),
        partial(hands.sort_values, ["hand", "bid"]),
    ]
    ranked, evaluated, theirs = bench.in_turn(*(call(job, calls) for job in jobs))
    rows = list(zip(hands["hand"], hands["bid"].tolist(), strict=True))
    weakest_first = sorted(range(len(rows)), key=lambda at: camel_counter.key(rows[at]))
    by_strength = evaluated.answer.sort_values("strength", kind="stable")
    agree(weakest_first, ranked.answer.index.tolist(), by_strength.index.tolist())
    for name, ours in (("rank", ranked), ("evaluate", evaluated)):
        yield Row(f"`{name}`, ten rows, a call", ours, "pandas `sort_values`, two columns", theirs)


def games(bench: Bench) -> Iterator[list[str]]:
    """Each game at its largest hand. The tests check these answers against an oracle."""
    yield ["Game", "Cards", "Tables built in", "Hands a second"]
    poker = cardrank.GAMES["poker"]
    own = {"nine cards": replace(poker, hand_sizes=(5, 9)), "eight decks": replace(poker, decks=8)}
    for name, game in ({f"`{name}`": game for name, game in cardrank.GAMES.items()} | own).items():
        size, on_board = game.hand_sizes[-1], game.board_sizes[-1]
        hands, board = _random_hands(game, bench.rows, size, on_board)
        halves = [game, game.low_half][: 1 + bool(game.low_qualifier)]

        def score(halves: list[Any] = halves, hands: Cards = hands, board: Cards = board) -> None:
            for half in halves:
                cardrank.strength(hands, half, board=board)

        def first_use(rules: str = json.dumps(asdict(game))) -> Timing:
            return Timing(process([sys.executable, "-c", FIRST_USE, rules]).answer)

        score()
        built, scored = bench.in_turn(first_use, call(score), runs=5)
        cards = f"{size} + {on_board}" if on_board else str(size)
        speed = f"{len(hands) / scored.seconds / MILLION:.3g}M"
        yield [name, cards, f"{built.seconds:.2f} s", speed]


def census(bench: Bench) -> Iterator[Row]:
    """All 133,784,560 hands of seven cards, against the published counts."""
    if bench.rows < MILLION:
        print("skipped, as the census has only one size")
        return
    fives = np.fromiter(chain.from_iterable(combinations(range(52), 5)), np.uint8).reshape(-1, 5)

    def count_all() -> Any:
        counts = np.zeros(7463, np.int64)
        for pair in combinations(range(47), 2):
            rest = fives[np.searchsorted(fives[:, 0], pair[1] + 1) :]
            sevens = np.hstack([np.broadcast_to(np.uint8(pair), (len(rest), 2)), rest])
            counts += np.bincount(cardrank.strength(sevens), minlength=len(counts))
        return counts

    timing = call(count_all)()
    published = json.loads((HERE.parent / "tests/cases/census.json").read_text())
    expected = published["census"]["poker, 7 cards"]
    agree(HandColumns(cardrank.GAMES["poker"]).count_categories(timing.answer), expected["hands"])
    agree(np.count_nonzero(timing.answer), expected["strengths"])
    yield Row("all 133,784,560 hands of seven, dealt, scored and counted", timing)

    for game, hands in [("holdem", 133_784_560), ("omaha", comb(52, 4) * comb(48, 5))]:
        command = [sys.executable, "-m", "cardrank", "census", "--game", game, "--json"]
        (counted,) = bench.in_turn(command, runs=3)
        agree(counted.answer["hands"], hands)
        if game == "holdem":
            by_category = counted.answer["categories"]
            agree({name: each["hands"] for name, each in by_category.items()}, expected["hands"])
        yield Row(f"`cardrank census --game {game}`", counted)


def _random_hands(game: cardrank.Game, rows: int, size: int, on_board: int) -> tuple[Cards, Cards]:
    random = np.random.default_rng(1)
    deck = np.array(game.deck, np.uint8)
    if game.suited:
        cards = random.permuted(np.tile(deck, (rows, 1)), axis=1)
    else:
        cards = random.choice(deck, (rows, size))
    return cards[:, :size].copy(), cards[:, size : size + on_board].copy()


def _places(values: Any) -> list[int]:
    return np.unique(values, return_inverse=True)[1].tolist()
