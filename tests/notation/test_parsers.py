"""Seeded properties of the readers."""

import csv
import io
import json
import random
from itertools import combinations

import numpy as np
import oracle
import pandas as pd
import pytest
from support import blocks_of, camel_rows, deck_for, read_csv, sources_of

import cardrank
from cardrank import HandError
from cardrank.columnar import arrow
from cardrank.columnar.columns import BID, BOARD, HANDS
from cardrank.layout.requests import ColumnOptions, Request
from cardrank.notation import arrow_cells, bid_arrays, card_arrays
from cardrank.notation.spans import Spans
from cardrank.operations.listing import Listing
from cardrank.reading.pending import read_all_blocks
from cardrank.reading.text import plain
from cardrank.reading.text.json_lines import JsonText
from cardrank.rules.row_shape import RowShape

WORDS = "two three four five six seven eight nine ten jack queen king ace"
FACE_WORDS = dict(zip(oracle.FACES, WORDS.split(), strict=True))
SUIT_WORDS = {word[0].lower(): word for word in ("Clubs", "Diamonds", "Hearts", "Spades")}
SYMBOLS = dict(zip("cdhs", "♣♦♥♠", strict=True))
SPELLINGS = [
    lambda face, suit: face + suit,
    lambda face, suit: (face + suit).upper(),
    lambda face, suit: face.lower().replace("t", "10") + suit,
    lambda face, suit: face.replace("T", "10") + SYMBOLS[suit],
    lambda face, suit: suit.upper() + face,
    lambda face, suit: f"{FACE_WORDS[face]} of {SUIT_WORDS[suit]}",
]


def spelled(cards, rng):
    spell = rng.choice(SPELLINGS)
    words = [card if card == "joker" else spell(*card) for card in cards]
    return str(words) if rng.random() < 0.1 else rng.choice(["", " ", " ", ", "]).join(words)


def random_input(rng):
    """A game, its rows as cardrank writes them, and as someone else might."""
    game, count = rng.choice(["camel", "poker-jokers", "holdem", "omaha"]), rng.choice([1, 9, 120])
    if game == "camel":
        clean = [{"hand": h, "bid": b} for h, b in camel_rows(count, rng.random(), "2345TA", 10**9)]
        case, point = rng.choice([str.lower, str.upper]), rng.choice(["", ".0"])
        return game, clean, [[case(row["hand"]), f"{row['bid']}{point}"] for row in clean]
    rules, clean, messy = cardrank.GAMES[game], [], []
    style, uniform, with_bids = rng.random(), rng.random() < 0.6, rng.random() < 0.5
    for _ in range(count):
        choose = max if uniform else rng.choice
        size, on_board = choose(rules.hand_sizes), choose(rules.board_sizes)
        cards = rng.sample(deck_for(game), size + on_board)
        parts = {"hand": cards[:size], "board": cards[size:]} if on_board else {"hand": cards}
        bid = {"bid": rng.randrange(10 ** rng.randint(1, 12))} if with_bids else {}
        clean.append({name: " ".join(part) for name, part in parts.items()} | bid)
        cells = [spelled(part, random.Random(style) if uniform else rng) for part in parts.values()]
        messy.append(cells + [str(value) for value in bid.values()])
    return game, clean, messy


def random_file(names, rows, rng):
    kind = rng.choice(["plain", "delimited", "json"])
    if kind == "json":
        lines = [json.dumps(dict(zip(names, row, strict=True))) for row in rows]
    elif kind == "plain":
        gap, cards = rng.choice([" ", "\t", "   "]), len(names) - ("bid" in names)
        lines = [gap.join([" | ".join(row[:cards]), *row[cards:]]) for row in rows]
    else:
        file, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        header = [*map(rng.choice([str.upper, str.title]), names)]
        csv.writer(file, delimiter=rng.choice(",;\t"), quoting=quoting).writerows([header, *rows])
        lines = file.getvalue().splitlines()
    for _ in range(rng.choice([0, 0, 3])):
        lines.insert(rng.randrange(len(lines) + 1), rng.choice(["", "  "]))
    end = rng.choice(["\n", "\n", "\r\n", "\r"])
    text = end.join(lines) + rng.choice([end, ""])
    return text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("seed", range(6))
def test_any_hands_in_any_dialect_read_back_the_same(seed, write):
    rng = random.Random(seed)
    for _ in range(50):
        game, clean, messy = random_input(rng)
        data = random_file(list(clean[0]), messy, rng)
        assert cardrank.read_hands(write(data), game).to_dict("records") == clean, data


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 3, 20, 150])):
        at = rng.randrange(len(data))
        new = rng.choice([*b'0129TAJNhcx _,;|."-\t\r\n\0', rng.randrange(256)])
        data[at : at + rng.randrange(2)] = bytes([new]) * rng.randrange(2)
    return bytes(data)


def by_the_general_parsers(path, request):
    """As `every_row`, where the array parsers are made to leave every text to the general ones."""

    def no_numbers(spans, are_lines=False):
        return np.zeros(len(spans.ends), np.int64), np.zeros(len(spans.ends), np.uint8)

    def bids_as_texts(column, decimal):
        texts = Spans.of(map(arrow.as_parser_text, column.to_pylist()))
        return bid_arrays.read_bids(texts, decimal)

    with pytest.MonkeyPatch.context() as patch:
        for module in (card_arrays, bid_arrays, plain):
            patch.setattr(module, "FEW", np.inf)
        patch.setattr(card_arrays, "_FEW_FOR_A_TEMPLATE", np.inf)
        patch.setattr(bid_arrays, "trailing_number", no_numbers)
        patch.setattr(plain, "trailing_number", no_numbers)
        patch.setattr(arrow_cells, "bids_in", bids_as_texts)
        patch.setattr(JsonText, "_read_with_arrow", lambda *_: None)
        return every_row(path, request)


def every_row(path, request):
    """Each row's line, with its seats, board and bid, or with None if it is bad."""
    rows, lines = [], 0
    try:
        for piece in read_all_blocks(sources_of(path), request):
            block = piece.read()
            faults, batch = Listing(request.shape).faults(block.batch, block.faults), block.batch
            if block.fatal:
                return f"line {lines + block.lines[0]}: {faults}"
            for row, line in enumerate(block.lines):
                groups = [
                    bytes(cards).rstrip(b"?") for cards in (*batch[HANDS][row], batch[BOARD][row])
                ]
                cards = b"|".join(groups[:-1]).rstrip(b"|"), groups[-1]  # NO_CARD is "?" as a byte.
                bid = batch[BID][row] if BID in batch else None
                rows.append((lines + line, None if row in faults else (cards, bid)))
            lines += block.line_count
    except (HandError, OSError) as error:
        return str(error)
    return rows


@pytest.mark.parametrize("seed", range(6))
def test_the_array_parsers_agree_with_the_general_one_on_mutated_bytes(seed, write):
    rng, compared = random.Random(seed), 0
    for _ in range(120):
        game, clean, messy = random_input(rng)
        path = write(mutated(random_file(list(clean[0]), messy, rng), rng))
        request = Request(RowShape.of_hand(cardrank.GAMES[game], bids=True))
        in_blocks = request._replace(block_bytes=rng.choice([700, 1 << 20]))
        fast = every_row(path, in_blocks)
        # Of several things that each stop a job, the size of a block decides which is met first.
        same = request if isinstance(fast, list) else in_blocks
        assert fast == by_the_general_parsers(path, same), path.read_bytes()
        compared += isinstance(fast, list)
    assert compared > 60


@pytest.mark.parametrize(
    "form", ["23456 {}", "23456;{}", "23456,{}", '{{"hand": "23456", "bid": "{}"}}']
)
@pytest.mark.parametrize("decimal", [None, ","])
def test_bids_by_array_agree_with_the_general_parser(form, decimal, write):
    rng = random.Random(form)
    bids = [
        "".join(rng.choices("0123456789" * 6 + " .,:/-", k=rng.randint(1, 18))) for _ in range(3000)
    ]
    grouped = (f"{rng.randrange(10 ** rng.randint(1, 14)):,}" for _ in range(1000))
    bids += [bid.replace(",", rng.choice(",,.' "), rng.choice([1, 9])) for bid in grouped]
    bids = [f'"{bid}"' if form == "23456,{}" else bid for bid in bids]
    path = write("\n".join(map(form.format, [*range(99), *bids])))
    request = Request(
        RowShape.of_hand(cardrank.GAMES["camel"], bids=True), ColumnOptions(decimal=decimal)
    )
    fast = every_row(path, request)
    assert fast == by_the_general_parsers(path, request)
    assert 800 < sum(row is not None for _, row in fast) < 3500


@pytest.mark.parametrize("game", ["poker", "holdem", "omaha"])
def test_seats_by_array_agree_with_the_general_parser(game, write):
    rng, rules, lines = random.Random(game), cardrank.GAMES[game], []
    for _ in range(3000):
        in_hands, spell = rules.seat_size * rng.choice([2, 3]), rng.choice(SPELLINGS[:4])
        cards = rng.sample(oracle.DECK, in_hands + rng.choice(rules.board_sizes))
        gaps = rng.choices(
            ["", " ", "|", ",", "\t\t-- _ --\t\t"],
            rng.choice([[9, 1, 0, 0, 0], [1, 19, 1, 1, 1], [0, 30, 1, 0, 3]]),
            k=30,
        )
        gaps[in_hands] = "|" * rules.has_board
        lines.append("".join(gap + spell(*card) for gap, card in zip(gaps, cards, strict=False)))
    path, request = (
        write("hands\n" + "\n".join(lines)),
        Request(RowShape.of_deal(rules, None)),
    )
    fast = every_row(path, request)
    assert fast == by_the_general_parsers(path, request)
    assert 300 < sum(row is not None for _, row in fast) < 2900


@pytest.mark.parametrize("seed", range(3))
def test_card_codes_by_array_agree_with_the_general_parser(seed, write):
    rng = random.Random(seed)
    text = "".join(" ".join(map(str, rng.sample(range(54), 6))) + "\n" for _ in range(500))
    data = text.encode()
    for _ in range(20):
        data = data[:2000] + mutated(data[2000:], rng)
    data = data.decode(errors="replace").encode()  # A byte that is not UTF-8 would stop the job.
    request = Request(
        RowShape.of_hand(cardrank.GAMES["poker-jokers"]), ColumnOptions(notation="ids")
    )
    fast = every_row(write(data), request)
    assert fast == by_the_general_parsers(write(data), request)
    assert 100 < sum(row is not None for _, row in fast) < 480


@pytest.mark.parametrize("seed", range(3))
def test_scored_and_rejected_rows_add_up(seed, write, tmp_path):
    rng, rows = random.Random(seed), camel_rows(2000, seed)
    bad = set(rng.sample(range(2000), 150))
    lines = [f"{hand}{'?' * (at in bad)},{bid}" for at, (hand, bid) in enumerate(rows)]
    output, rejects = tmp_path / "out.csv", tmp_path / "bad.csv"
    path = write("hand,bid\n" + "\n\n".join(lines))
    summary = cardrank.score_file(
        path,
        output=output,
        rejects=rejects,
        order="input",
        memory=blocks_of(rng.choice([300, 5000])),
    )

    good = [row for at, row in enumerate(rows) if at not in bad]
    assert (summary.hands, summary.rejected) == (1850, 150)
    assert summary.total_winnings == oracle.camel_total(*zip(*good, strict=True))
    assert [int(row["row"]) - 1 for row in read_csv(output)] == sorted(set(range(2000)) - bad)
    assert read_csv(rejects) == [
        {"file": str(path), "line": str(2 + 2 * at), "text": lines[at], "reason": "? is not a card"}
        for at in sorted(bad)
    ]


@pytest.mark.parametrize("length", [511, 512, 5000])
def test_many_long_cells(length):
    hands = ["Ah Kh Qh Jh".ljust(length - 2) + "Th"] * 20
    assert cardrank.evaluate(hands)["strength"].tolist() == [7462] * 20


def test_many_long_ranges():
    solver_range = ",".join(f"{a}{b}:0.5" for a, b in combinations(oracle.DECK[:14], 2))
    spots = pd.DataFrame({"hand_1": ["AhAs"] * 20, "hand_2": solver_range, "board": "AdAcKs9d8h"})
    assert cardrank.equity(spots)["equity_1"].tolist() == [1] * 20
