"""Inputs that several test files need."""

import csv
import io
import random
from pathlib import Path

import openpyxl
import oracle
import pandas as pd
import pyarrow.parquet as pq

import cardrank
from cardrank.engine.store import Budget
from cardrank.reading.listing.inputs import found_input

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
DEFAULTS = CASES / "defaults"
EXAMPLE = [("32T3K", 765), ("T55J5", 684), ("KK677", 28), ("KTJJT", 220), ("QQQJA", 483)]
EXAMPLE_TEXT = "".join(f"{hand} {bid}\n" for hand, bid in EXAMPLE)
FRAME = pd.DataFrame(EXAMPLE, columns=["hand", "bid"])


def blocks_of(size, memory=10**9):
    """A `memory` under which a small file has many blocks and, if it is small too, many chunks."""
    return Budget(memory, size, least_chunk_bytes=2000)


def sources_of(paths):
    with found_input(paths) as found:
        return found.sources


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def camel_rows(count, seed=0, faces=oracle.FACES, highest_bid=1000):
    """Few faces make many equal hands."""
    rng = random.Random(seed)
    return [("".join(rng.choices(faces, k=5)), rng.randint(0, highest_bid)) for _ in range(count)]


def camel_text(rows):
    return "".join(f"{hand} {bid}\n" for hand, bid in rows)


def camel_total(rows, **options):
    return oracle.camel_total(*zip(*rows, strict=True), **options)


def deck_for(game):
    if game == "short-deck":
        return oracle.DECK[16:]
    return oracle.DECK + ["joker"] * 2 * (game == "poker-jokers")


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def seat_rows(deals, seed=0):
    """Hold'em deals with a seat a row, and each seat's share by the oracle."""
    rng, rows = random.Random(seed), []
    for deal in range(deals):
        cards = rng.sample(oracle.DECK, 5 + 2 * rng.randint(2, 5))
        seats = [cards[at : at + 2] for at in range(5, len(cards), 2)]
        for seat, share in zip(seats, oracle.shares(seats, cards[:5], "holdem"), strict=True):
            rows.append((deal, " ".join(seat), " ".join(cards[:5]), str(float(share))))
    return pd.DataFrame(rows, columns=["deal", "hand", "board", "expected"])


def carried(path, name, output="out.parquet", **options):
    """The values of one of the input's own columns, as they come out in a result."""
    output = path.parent / output
    cardrank.score_file(path, output=output, order="input", **options)
    return (
        pq.read_table(output)[name].to_pylist()
        if output.suffix == ".parquet"
        else [row[name] for row in read_csv(output)]
    )


RUN_KINDS = [
    *'1aA \t,;:|(["\x27-#\n',
    "0,",
    "1.",
    "Ah",
    '"]',
    ".a",
    "/1",
    "\u0316\u0301",
    "AA,",
    "AA ",
]


RUN_LENGTH = 120_000


def outcomes_of_long_runs(job, text, seed):
    """Whether a job reads or refuses a text, with a long run of some character put anywhere."""
    rng, outcomes = random.Random(seed), set()
    for kind in RUN_KINDS * 2:
        at = rng.randrange(len(text))
        try:
            job(io.StringIO(text[:at] + kind * (RUN_LENGTH // len(kind)) + text[at:]))
            outcomes.add("read")
        except (cardrank.HandError, OSError):
            outcomes.add("refused")
    return outcomes
