"""Equity, against peers with native code inside."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from harness import MILLION, Bench, Row, agree, call, cardrank, count, installed, peer, process
from peers.equity_native import SOLVERS

from cardrank import (
    deal,
    encode,
    equity,
    equity_array,
    equity_by_hand,
    expand_range,
    odds,
    strength,
)
from cardrank.notation.starting_hands import CLASSES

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
TIGHT = "22+,A2s+,K9s+,Q9s+,J9s+,T8s+,98s,87s,76s,A9o+,KTo+,QTo+,JTo"
WIDE = "22+,A2s+,K2s+,Q5s+,J7s+,T7s+,96s+,86s+,75s+,65s,54s,A2o+,K8o+,Q9o+,J9o+,T9o"
# The street and its board cards; the rows with a hand against a range; those with two ranges.
RANGES = [("river", 5, 150_000, 16_000), ("turn", 4, 40_000, 2_000), ("flop", 3, 2_500, 100)]
SINGLE_SPOTS = [
    ("one Omaha spot before the flop", "omaha", ["AsKsQdJd", "2c7cJh9d"], ""),
    ("two ranges before the flop", "holdem", ["22+,A2s+,KTs+,ATo+", "99+,AJs+,KQs,AKo"], ""),
    ("`random` against `random` on a flop", "holdem", ["random", "random"], "2s7s9d"),
]


def tables(bench: Bench) -> Iterator[Row]:
    """Known hands, and single spots, exactly."""
    for name, game, seats, on_board, rows, their_rows in TABLES:
        rows, their_rows = bench.size(rows), bench.size(their_rows)
        deals = bench.dealt(game, rows, "--seats", seats).read_text().splitlines()
        spots = [_as_spot(line, seats, on_board) for line in deals]
        yield from _against_peers(bench, f"{name}, {count(rows)} rows", game, spots, their_rows)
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
        yield from _against_peers(bench, job, "holdem", spots, their_rows)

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


def ranges(bench: Bench) -> Iterator[Row]:
    """A hand or a range against a range. The peer takes all the rows."""
    for street, on_board, with_a_hand, with_two in RANGES:
        hands = _lone_hands(bench, bench.size(with_a_hand), on_board)
        spots = [spot.replace(" |", f" {WIDE} |") for spot in hands]
        job = f"a hand against a range on the {street}, {count(len(spots))} rows"
        yield from _against_peers(bench, job, "holdem", spots, len(spots), ["xiapl"])
        boards = [spot.partition("|")[2] for spot in hands[: bench.size(with_two)]]
        spots = [f"{TIGHT} {WIDE} |{board}" for board in boards]
        job = f"two ranges on the {street}, {count(len(spots))} rows"
        yield from _against_peers(bench, job, "holdem", spots, len(spots), ["xiapl"])


def by_hand(bench: Bench) -> Iterator[Row]:
    """A range hand by hand against its equity alone, and new spellings against plain ones."""
    for street, against, board in [
        ("river", WIDE, "Kd7s2c9h4h"),
        ("flop", WIDE, "Kd7s2c"),
        ("flop", "AhQh", "Kd7s2c"),
        ("preflop", "QQ+,AK", ""),
    ]:
        spot = {"hand_1": ["15%"], "hand_2": [against], "board": [board]}
        jobs = partial(equity_by_hand, "15%", against, board=board), partial(equity, spot)
        jobs[1]()
        ours, whole = bench.in_turn(*map(call, jobs), runs=7)
        mean = float(ours.answer["weight"] @ ours.answer["equity"])
        agree(mean, float(whole.answer["equity_1"][0]))
        opponent = "a hand" if against == "AhQh" else "a range"
        yield Row(f"`equity_by_hand`, 15% against {opponent}, {street}", ours, "`equity`", whole)

    deals = deal(bench.size(100_000), "holdem", seed=1).rename(columns={"hand": "hero"})
    spellings = "15% [50]K8s Q9s[/50] 44@25", "55+,A5s+,K9s+,QJs,A9o+,KJo+,K8s:0.5,Q9s:0.5,44:0.25"
    tables = (deals.assign(villain=text) for text in spellings)
    ours, plain = bench.in_turn(*(call(partial(equity, table)) for table in tables), runs=5)
    agree(*(float(each.answer["equity_1"].sum()) for each in (ours, plain)))
    yield Row(f"`{spellings[0]}` on {count(len(deals))} rivers", ours, "the plain spelling", plain)

    classes = CLASSES[:3] if bench.is_quick else CLASSES
    hands = [expand_range(name)["hand"][0] for name in classes]
    ordered = call(lambda: equity({"hand": hands}, opponents=1)["equity_1"])()
    agree(True, bool((ordered.answer.diff()[1:] < 0).all()))
    yield Row(f"the order of {len(classes)} starting hands, by exact equity", ordered)


def beside_equity(bench: Bench) -> Iterator[Row]:
    """`equity_array` and `odds`, in memory, each against `equity` on as many spots."""
    deals = deal(bench.size(MILLION), "holdem", seats=2, seed=1)
    spots = pd.DataFrame({"hand_1": deals["hand"].str[:5], "hand_2": deals["hand"].str[-5:]})
    flops = spots.assign(board=deals["board"].str[:8])
    hands = encode(deals["hand"].str.replace("|", "").str.cat(flops["board"], sep=" "), "poker")
    hands, boards = hands[:, :4].reshape(-1, 2, 2), hands[:, 4:]
    lone = flops[["hand_1", "board"]].rename(columns={"hand_1": "hand"})
    equity(flops[:1])
    text, codes, chances = bench.in_turn(
        call(lambda: equity(flops)["equity_1"].sum()),
        call(lambda: equity_array(hands, board=boards)[:, 0].sum()),
        call(lambda: odds(lone).iloc[:, 4:].sum().sum()),
        runs=5,
    )
    agree(text.answer, codes.answer)
    agree(float(len(lone)), chances.answer)
    yield Row(f"`equity_array`, {count(len(flops))} flops", codes, "`equity` of their text", text)
    yield Row(f"`odds`, {count(len(flops))} flops", chances, "`equity` of as many", text)

    some = [slice(row, row + 1) for row in range(min(len(hands), 1_000))]
    ours, ranked = bench.in_turn(
        call(lambda: [equity_array(hands[row], board=boards[row]) for row in some]),
        call(lambda: [strength(hands[row, 0], "holdem", board=boards[row]) for row in some]),
        runs=7,
    )
    yield Row(f"`equity_array`, {len(some):,} calls on one flop", ours, "`strength`", ranked)

    faces = "23456789TJQKA"
    starts = [
        f"{a}h{b}{'h' if i > j else 's'}" for i, a in enumerate(faces) for j, b in enumerate(faces)
    ]
    ours, theirs = bench.in_turn(
        call(lambda: (odds(starts)["run_outs"] == 2_118_760).sum()),
        call(lambda: equity(spots[: len(starts)])),
        runs=7,
    )
    agree(len(starts), int(ours.answer))
    yield Row("`odds`, the 169 starting hands", ours, "`equity` of as many", theirs)


def _lone_hands(bench: Bench, rows: int, on_board: int) -> list[str]:
    return [
        _as_spot(line, 1, on_board) for line in bench.dealt("holdem", rows).read_text().splitlines()
    ]


def _peers(game: str, has_board: bool, only: Sequence[str] = ()) -> list[str]:
    """Before the flop, xiapl is far behind the others on known hands, and refuses wide ranges."""
    libraries = ["xiapl"] * has_board + ["pokerfast" if game == "holdem" else "poker_equity"]
    return list(filter(installed, only or libraries))


def _against_peers(
    bench: Bench, job: str, game: str, spots: list[str], their_rows: int, only: Sequence[str] = ()
) -> Iterator[Row]:
    """The fastest peer comes first. Peers are timed on the first rows, and their time is scaled."""
    whole = bench.written("spots", "".join(spots))
    part = bench.written("part", "".join(spots[:their_rows]))
    flags = "--game", game, "--json"
    libraries = _peers(game, has_board=not spots[0].endswith("| \n"), only=only)
    peers = [peer("equity_native", part, game, library) for library in libraries]
    ours, *timings = bench.in_turn(cardrank("equity", whole, *flags), *peers, runs=3)
    is_part = their_rows < len(spots)
    shares = (process(cardrank("equity", part, *flags)) if is_part else ours).answer["pot_shares"]
    for theirs, library in sorted(zip(timings, libraries, strict=True)):
        agree(shares[0], theirs.answer)
        name = library.replace("_", "-") + f" (on {count(their_rows)})" * is_part
        yield Row(job, ours, name, theirs.scaled(len(spots) / their_rows))
    if not libraries:
        yield Row(job, ours)


def _as_spot(line: str, seats: int, on_board: int) -> str:
    hands, board = line.replace(" ", "").split("|")
    size = len(hands) // seats
    glued = (hands[at : at + size] for at in range(0, len(hands), size))
    return f"{' '.join(glued)} | {board[: 2 * on_board]}\n"


def _single_spots(bench: Bench) -> Iterator[Row]:
    """In memory, after a first call has built the tables. No answer is kept between calls."""

    def by_us(game: str, seats: list[str], board: str) -> float:
        spot = {"hand_1": seats[0], "hand_2": seats[1], "board": board}
        return float(equity([spot], game)["equity_1"][0])

    for name, game, *spot in SINGLE_SPOTS:
        by_us(game, *spot)
        libraries = _peers(game, has_board=bool(spot[1]))
        peers = [call(partial(SOLVERS[library](game, 0), *spot)) for library in libraries]
        ours, *timings = bench.in_turn(call(partial(by_us, game, *spot)), *peers, runs=3)
        for theirs, library in sorted(zip(timings, libraries, strict=True)):
            agree(ours.answer, theirs.answer)
            yield Row(f"{name}, in memory", ours, library.replace("_", "-"), theirs)
        if not libraries:
            yield Row(f"{name}, in memory", ours)
