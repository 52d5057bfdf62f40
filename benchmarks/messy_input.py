"""Whole processes on input as people have it, against the same hands in a clean file."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from harness import Bench, Row, agree, agree_in_summary, cardrank, count, peer, process

FACES = "Two Three Four Five Six Seven Eight Nine Ten Jack Queen King Ace"
WORDS = {
    face + suit[0].lower(): f"{word} of {suit}"
    for face, word in zip("23456789TJQKA", FACES.split(), strict=True)
    for suit in ("Clubs", "Diamonds", "Hearts", "Spades")
}


def spellings(bench: Bench) -> Iterator[Row]:
    camel, poker = bench.dealt("camel", bench.rows), bench.dealt("poker", bench.rows)
    rows = [line.split() for line in camel.read_text().splitlines()]
    text = poker.read_text()

    def lines(name: str, texts: Iterable[str], header: str = "") -> Path:
        return bench.written(name, header + "".join(line + "\n" for line in texts))

    def noted(odd: str) -> Path:
        notes = (odd if at % 20_000 == 19 else ",x" for at in range(len(rows)))
        return lines(
            "messy",
            (",".join(row) + note for row, note in zip(rows, notes, strict=True)),
            "hand,bid,note\n",
        )

    def records(name: str, **more: Any) -> Path:
        return lines(
            name, (json.dumps({"hand": hand, "bid": int(bid), **more}) for hand, bid in rows)
        )

    def compared(name: str, messy: Path, clean: Path, *flags: Any, base: str = "clean text") -> Row:
        game = ["--json", "--game", "poker" if clean == poker else "camel"]
        ours, theirs = bench.in_turn(
            cardrank("score", messy, *game, *flags), cardrank("score", clean, *game), runs=5
        )
        if flags:
            agree(
                ours.answer["total_winnings"],
                process(peer("camel_counter", lines("good", map(" ".join, rows[::10])))).answer,
            )
        else:
            agree_in_summary(ours.answer, theirs.answer)
        return Row(f"{name}, {count(len(rows))} rows", ours, base, theirs, is_peer=False)

    yield compared(
        "lower case with CRLF",
        bench.written("messy", camel.read_text().lower().replace("\n", "\r\n")),
        camel,
    )
    yield compared("CSV with a header", lines("messy", map(",".join, rows), "hand,bid\n"), camel)
    yield compared("CSV, a quoted line break in 20,000", noted(',"a\nb"'), camel)
    yield compared("CSV, a short row in 20,000", noted(""), camel)
    thousands = lines("clean", (f"{hand} {bid}000" for hand, bid in rows))
    yield compared(
        'CSV with bids such as `"1,000"`',
        lines("messy", (f'{hand},"{int(bid) * 1000:,}"' for hand, bid in rows)),
        thousands,
    )
    yield compared("Parquet", bench.dealt("camel", bench.rows, suffix=".parquet"), camel)
    yield compared("JSON Lines", plain := records("clean"), camel)
    yield compared(
        "JSON Lines with an unused list",
        records("messy", tags=[1.5, 2]),
        plain,
        base="plain JSON Lines",
    )
    mistyped = (
        f"{hand[:2]}{'X' if at % 10 else hand[2]}{hand[3:]} {bid}"
        for at, (hand, bid) in enumerate(rows)
    )
    yield compared(
        "nine in ten bad, with `--rejects`",
        lines("messy", mistyped),
        camel,
        "--rejects",
        bench.folder / "bad-result.csv",
    )
    symbols = text.replace("T", "10").translate(str.maketrans("cdhs", "♣♦♥♠"))
    yield compared("poker as `10♥ J♠`", bench.written("messy", symbols), poker)
    yield compared(
        "poker as `hT sJ`", bench.written("messy", re.sub(r"(\w)(\w)", r"\2\1", text)), poker
    )
    yield compared(
        "poker as `Ten of Hearts`",
        lines("messy", (", ".join(map(WORDS.get, each.split())) for each in text.splitlines())),
        poker,
    )
