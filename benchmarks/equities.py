"""Exact equity, against peers with native code inside."""

from collections.abc import Iterator
from functools import partial

from harness import MILLION, Bench, Row, agree, call, cardrank, count, installed, peer, process

from cardrank import equity

# The name, game, seats, board cards and rows; and the rows on which the peer is timed.
TABLES = [
    ("hold'em before the flop", "holdem", 2, 0, 10_000, 2_000),
    ("hold'em before the flop", "holdem", 2, 0, MILLION, 2_000),
    ("hold'em on the flop", "holdem", 2, 3, MILLION, 100_000),
    ("hold'em on the turn", "holdem", 2, 4, MILLION, 100_000),
    ("Omaha on the flop", "omaha", 2, 3, 100_000, 10_000),
    ("six seats before the flop", "holdem", 6, 0, 2_000, 500),
    ("six seats on the flop", "holdem", 6, 3, 100_000, 50_000),
]
RANGES = [
    ("two ranges before the flop", ["22+,A2s+,KTs+,ATo+", "99+,AJs+,KQs,AKo"], ""),
    ("`random` against `random` on a flop", ["random", "random"], "2s7s9d"),
]


def tables(bench: Bench) -> Iterator[Row]:
    if not installed("pokerfast", "poker_equity"):
        return
    for name, game, seats, on_board, rows, their_rows in TABLES:
        rows, their_rows = bench.size(rows), bench.size(their_rows)
        deals = bench.dealt(game, rows, "--seats", seats).read_text().splitlines()
        spots = [_as_spot(deal, seats, on_board) for deal in deals]
        whole, part = (
            bench.written("spots", "".join(spots)),
            bench.written("part", "".join(spots[:their_rows])),
        )
        flags = "--game", game, "--json"
        ours, theirs = bench.in_turn(
            cardrank("equity", whole, *flags), peer("equity_native", part, game), runs=3
        )
        agree(process(cardrank("equity", part, *flags)).answer["pot_shares"][0], theirs.answer)
        against = f"{'pokerfast' if game == 'holdem' else 'poker-equity'} (on {count(their_rows)})"
        yield Row(f"{name}, {count(rows)} rows", ours, against, theirs.scaled(rows / their_rows))
    yield from _single_spots(bench)

    (ours,) = bench.in_turn(cardrank("compare", "AhKh", "QsQd", "--json"))
    agree(round(ours.answer["seats"][0]["equity"], 9), 0.462144572)
    yield Row("`compare AhKh QsQd`", ours)


def _as_spot(deal: str, seats: int, on_board: int) -> str:
    hands, board = deal.replace(" ", "").split("|")
    size = len(hands) // seats
    glued = (hands[at : at + size] for at in range(0, len(hands), size))
    return f"{' '.join(glued)} | {board[: 2 * on_board]}\n"


def _single_spots(bench: Bench) -> Iterator[Row]:
    """In memory, after a first call has built the tables. No answer is kept between calls."""
    from poker_equity import exact_from_text
    from pokerfast.equity import equity as pokerfast

    def compared(name, game, seats, board, against, theirs) -> Row:
        ours = partial(equity, [{"hand_1": seats[0], "hand_2": seats[1], "board": board}], game)
        ours()
        ours, theirs = bench.in_turn(call(lambda f=ours: f()["equity_1"][0]), call(theirs), runs=5)
        agree(float(ours.answer), theirs.answer)
        return Row(f"{name}, in memory", ours, against, theirs)

    omaha = ["AsKsQdJd", "2c7cJh9d"]
    yield compared(
        "one Omaha spot before the flop",
        "omaha",
        omaha,
        "",
        "poker-equity",
        lambda: exact_from_text("omaha", omaha, "")["players"][0]["equity"],
    )
    for name, seats, board in RANGES:
        yield compared(
            name,
            "holdem",
            seats,
            board,
            "pokerfast",
            lambda s=seats, b=board: pokerfast(s, board=b, threads=0)[0],
        )
