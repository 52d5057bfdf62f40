"""The five steps that define the ranking, each timed in memory, beside the fast path."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Bench, Row, Timing, agree, call, count, process
from own_file import score

import cardrank
from cardrank.api.stored_options import StoredInput
from cardrank.evaluator.best_five import cards_that_play, with_stand_ins
from cardrank.evaluator.classify import classify, weakest_first
from cardrank.reading.listing.inputs import found_input
from cardrank.rules.cards import Cards, Ints


def on_dealt_hands(bench: Bench) -> Iterator[Row]:
    return _steps(bench, bench.dealt("camel", bench.rows), cardrank.GAMES["camel"])


def on_own_hands(bench: Bench, file: str, game: str | None) -> Iterator[Row]:
    # If cardrank refuses, the run ends in the command's words.
    if not process(score(file, game)).answer["hands"]:
        raise SystemExit(f"{file} has no hands, so there are no steps to time")
    with found_input(file) as found:  # A result knows its game, house rules and all.
        rules, _ = StoredInput(found.sources).game(game, "camel")
    try:
        yield from _steps(bench, file, rules)
    except (cardrank.HandError, cardrank.UsageError) as refusal:
        raise SystemExit(f"cardrank: {refusal}") from None


def _steps(bench: Bench, path: Path | str, game: cardrank.Game) -> Iterator[Row]:
    # A first pass builds the tables, and gives each step its input.
    summary = cardrank.score_file(path, game)
    hands = cardrank.read_hands(path, game)
    cards = _encode(hands, game)
    keys = _classify(*cards, game)
    order = weakest_first(*keys, game)
    agree({game.order[at]: n for at, n in Counter(keys[0].tolist()).items()}, summary.categories)
    agree(True, hands.index[order].equals(cardrank.rank(hands, game).index))

    steps = {
        "1. load": lambda: cardrank.read_hands(path, game),
        "2. encode": lambda: _encode(hands, game),
        "3. classify": lambda: _classify(*cards, game),
        "4. lexsort": lambda: weakest_first(*keys, game),
    }
    fast = [lambda: cardrank.score_file(path, game).total_winnings]
    if has_bids := summary.total_winnings is not None:
        steps["5. dot product"] = lambda: _dot(hands["bid"].to_numpy(), order)
        fast.append(lambda: cardrank.total_winnings(hands, game))
    timings = bench.in_turn(*map(call, [*steps.values(), *fast]))
    each, (from_file, *from_frame) = timings[: len(steps)], timings[len(steps) :]
    if has_bids:
        agree(each[-1].answer, from_file.answer, from_frame[0].answer)

    size = f"{count(len(hands))} {game.name} hands"
    for name, timing in zip(steps, each, strict=True):
        yield Row(f"{name}, {size}", timing)
    if not has_bids:
        print("  5. dot product: none, as these hands have no bids")
    yield Row(f"the sum of the steps, {size}", _sum(each))
    yield Row(f"`score_file`, {size}", from_file, "the sum of the steps", _sum(each), is_peer=False)
    for timing in from_frame:
        yield Row(f"`total_winnings`, {size}", timing, "steps 2 to 5", _sum(each[1:]), False)


def _encode(hands: pd.DataFrame, game: cardrank.Game) -> tuple[Cards, Cards]:
    cards = cardrank.encode(hands["hand"], game)
    has_board = game.has_board and "board" in hands and hands["board"].str.len().any()
    return cards, cardrank.encode(hands["board"], game) if has_board else cards[:, :0]


def _classify(cards: Cards, board: Cards, game: cardrank.Game) -> tuple[Cards, Cards]:
    """The classifier takes five natural cards, so choosing them is part of this step."""
    if cards.shape[1] != 5 or board.size:
        cards = cards_that_play(cards, board, game)
    return classify(with_stand_ins(cards, game), game)


def _dot(bids: Ints, order: Ints) -> int:
    ranks = np.arange(1, len(order) + 1)
    if int(bids.max()) * len(ranks) * (len(ranks) + 1) // 2 >= 2**63:  # int64 could wrap.
        return int(bids[order].astype(object) @ ranks.astype(object))
    return int(bids[order] @ ranks)


def _sum(steps: list[Timing]) -> Timing:
    """The sum of the medians, so that the report adds up. Its runs are the sums of each turn."""
    turns = zip(*(step.runs for step in steps), strict=True)
    return Timing(sum(step.seconds for step in steps), runs=tuple(map(sum, turns)))
