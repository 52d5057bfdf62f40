"""Equity, against peers with native code inside."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

from harness import MILLION, Bench, Row, agree, call, cardrank, count, peer, process

from cardrank import deal, encode, equity, strength

# The name, game, seats, board cards and rows; and the rows on which the peer is timed.
TABLES = [
    ("hold'em before the flop", "holdem", 2, 0, 10_000, 2_000),
    ("hold'em before the flop, where most spots repeat", "holdem", 2, 0, MILLION, 2_000),
    ("hold'em on the flop", "holdem", 2, 3, MILLION, 100_000),
    ("hold'em on the turn", "holdem", 2, 4, MILLION, 100_000),
    ("Omaha on the flop", "omaha", 2, 3, 100_000, 10_000),
    ("six seats before the flop", "holdem", 6, 0, 2_000, 500),
    ("six seats on the flop", "holdem", 6, 3, 100_000, 50_000),
]
# The street, its board cards and the rows; and the rows on which the peer is timed.
UNKNOWN_HAND = [
    ("river", 5, MILLION, 10_000),
    ("turn", 4, 100_000, 10_000),
    ("flop", 3, 10_000, 1_000),
]
SINGLE_SPOTS = [
    ("one Omaha spot before the flop", "omaha", ["AsKsQdJd", "2c7cJh9d"], ""),
    ("two ranges before the flop", "holdem", ["22+,A2s+,KTs+,ATo+", "99+,AJs+,KQs,AKo"], ""),
    ("`random` against `random` on a flop", "holdem", ["random", "random"], "2s7s9d"),
]


def tables(bench: Bench) -> Iterator[Row]:
    """Known hands and ranges, exactly."""
    for name, game, seats, on_board, rows, their_rows in TABLES:
        rows, their_rows = bench.size(rows), bench.size(their_rows)
        deals = bench.dealt(game, rows, "--seats", seats).read_text().splitlines()
        spots = [_as_spot(line, seats, on_board) for line in deals]
        yield _against_peer(bench, f"{name}, {count(rows)} rows", game, spots, their_rows)
    yield from _single_spots(bench)

    (ours,) = bench.in_turn(cardrank("compare", "AhKh", "QsQd", "--json"))
    agree(round(ours.answer["seats"][0]["equity"], 9), 0.462144572)
    yield Row("`compare AhKh QsQd`", ours)


def opponents(bench: Bench) -> Iterator[Row]:
    """One hold'em hand against unknown ones."""
    for street, on_board, rows, their_rows in UNKNOWN_HAND:
        rows, their_rows = bench.size(rows), bench.size(their_rows)
        spots = [spot.replace(" |", " random |") for spot in _lone_hands(bench, rows, on_board)]
        job = f"against `random` on the {street}, {count(rows)} rows"
        yield _against_peer(bench, job, "holdem", spots, their_rows)

    rows, samples, seats = bench.size(300_000), 100, 4
    path = bench.written("spots", "".join(_lone_hands(bench, rows, on_board=3)))
    sampled = cardrank("equity", path, "--opponents", seats - 1, "--samples", samples, "--json")
    sevens = encode(deal(bench.size(3 * MILLION), seat_size=7, game="poker", seed=1))
    strength(sevens)
    ours, ranked = bench.in_turn(sampled, call(lambda: strength(sevens)), runs=5)
    # The hand is as random as its opponents', so it is due one pot in four, give or take.
    agree(True, abs(ours.answer["pot_shares"][0] / rows - 1 / seats) < 1 / rows**0.5)
    hands = rows * samples * seats
    job = f"three opponents, {samples} samples, {count(rows)} flops"
    yield Row(job, ours, f"`strength` on {count(hands)} hands", ranked.scaled(hands / len(sevens)))


def _lone_hands(bench: Bench, rows: int, on_board: int) -> list[str]:
    return [
        _as_spot(line, 1, on_board) for line in bench.dealt("holdem", rows).read_text().splitlines()
    ]


def _against_peer(bench: Bench, job: str, game: str, spots: list[str], their_rows: int) -> Row:
    """The peer is timed on the first rows, and its time is scaled up."""
    whole = bench.written("spots", "".join(spots))
    part = bench.written("part", "".join(spots[:their_rows]))
    flags = "--game", game, "--json"
    module = "pokerfast" if game == "holdem" else "poker_equity"
    ours, theirs = bench.against(
        module, cardrank("equity", whole, *flags), peer("equity_native", part, game), runs=3
    )
    if theirs:
        agree(process(cardrank("equity", part, *flags)).answer["pot_shares"][0], theirs.answer)
        theirs = theirs.scaled(len(spots) / their_rows)
    return Row(job, ours, f"{module.replace('_', '-')} (on {count(their_rows)})", theirs)


def _as_spot(line: str, seats: int, on_board: int) -> str:
    hands, board = line.replace(" ", "").split("|")
    size = len(hands) // seats
    glued = (hands[at : at + size] for at in range(0, len(hands), size))
    return f"{' '.join(glued)} | {board[: 2 * on_board]}\n"


def _single_spots(bench: Bench) -> Iterator[Row]:
    """In memory, after a first call has built the tables. No answer is kept between calls."""

    def by_peer(game: str, seats: list[str], board: str) -> float:
        if game == "holdem":
            return import_module("pokerfast.equity").equity(seats, board=board, threads=0)[0]
        return import_module("poker_equity").exact_from_text(game, seats, board)["players"][0][
            "equity"
        ]

    def by_us(game: str, seats: list[str], board: str) -> float:
        spot = {"hand_1": seats[0], "hand_2": seats[1], "board": board}
        return float(equity([spot], game)["equity_1"][0])

    for name, *spot in SINGLE_SPOTS:
        module = "pokerfast" if spot[0] == "holdem" else "poker_equity"
        by_us(*spot)
        ours, theirs = bench.against(
            module, call(partial(by_us, *spot)), call(partial(by_peer, *spot)), runs=5
        )
        if theirs:
            agree(ours.answer, theirs.answer)
        yield Row(f"{name}, in memory", ours, module.replace("_", "-"), theirs)
