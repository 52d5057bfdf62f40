"""The right answer, or a message that names the cause, for random tables in every format."""

import json
import random

import oracle
import pandas as pd
import pytest
from support import blocks_of, read_csv, workbook

import cardrank

FORMATS = {
    "csv": lambda frame: frame.to_csv(index=False).encode(),
    "tsv": lambda frame: frame.to_csv(index=False, sep="\t", na_rep="NA").encode(),
    "jsonl": lambda frame: "\n".join(
        json.dumps(row.dropna().to_dict()) for _, row in frame.iterrows()
    ).encode(),
    "json": lambda frame: frame.to_json(orient="records").encode(),
    "parquet": lambda frame: frame.to_parquet(),
    "xlsx": lambda frame: workbook(
        a=[list(frame), *frame.astype(object).where(frame.notna(), None).values.tolist()]
    ),
}


def random_table(rng):
    """The table; each row's shares by seat, or None if it is bad; and columns that may be named."""
    seats, rows, late = rng.randint(2, 5), rng.choice([5, 90]), rng.choice([0, 70])
    streets = rng.choice(
        [
            ["flop", "turn", "river"],
            ["board_flop", "board_turn", "board_river"],
            ["flop", "then", "last"],
        ]
    )
    seat_name, extra = rng.choice(["hand_{}", "Seat {}", "p{}_cards"]), rng.choice(["id", "hero"])
    records, expected = [], []
    for row in range(rows):
        cards = rng.sample(oracle.DECK, 17)
        board = cards[: 3 if row < late else rng.choice([3, 4, 5, 5])]
        taken = sorted(
            rng.sample(range(seats - (row < late and seats > 2)), 2)
            + rng.sample(range(seats), row >= late)
        )
        hands = {seat: cards[5 + 2 * seat : 7 + 2 * seat] for seat in taken}
        record = {
            seat_name.format(seat + 1): " ".join(hands[seat]) if seat in hands else None
            for seat in range(seats)
        }
        record |= dict(zip(streets, [" ".join(board[:3]), *board[3:], None, None], strict=False))
        record[extra] = f"#{row}" if extra == "id" else None if row < late else "".join(cards[15:])
        shares = dict(
            zip(
                hands, map(float, oracle.shares(list(hands.values()), board, "holdem")), strict=True
            )
        )
        if rng.random() < 0.05:
            name = rng.choice([seat_name.format(taken[0] + 1), streets[0]])
            record[name], shares = record[name][:-1] + "x", None
        records.append(record)
        expected.append(shares)
    frame = pd.DataFrame(records, dtype="string")
    unusual = [
        name for name in ("then", "last", "hero") if name in frame and frame[name].notna().any()
    ]
    return frame, expected, unusual


@pytest.mark.parametrize("kind", FORMATS)
def test_the_oracles_answer_or_a_message_that_names_the_cause(kind, write, tmp_path):
    rng, output, rejects, answered = (
        random.Random(kind),
        tmp_path / "out.csv",
        tmp_path / "bad.csv",
        0,
    )
    for _ in range(25):
        frame, expected, unusual = random_table(rng)
        options = {
            "output": output,
            "rejects": rejects,
            "memory": blocks_of(rng.choice([500, 1 << 20])),
        }
        try:
            summary = cardrank.showdown_file(write(FORMATS[kind](frame)), "holdem", **options)
        except cardrank.HandError as error:
            assert any(name in str(error).partition("The columns are")[0] for name in unusual), (
                error
            )
            continue
        assert not unusual
        found = {
            int(row["row"]): {
                int(name[6:]) - 1: float(value)
                for name, value in row.items()
                if name.startswith("share_") and value
            }
            for row in read_csv(output)
        }
        assert found == {row: shares for row, shares in enumerate(expected, 1) if shares}
        assert (summary.deals, summary.rejected) == (len(found), len(read_csv(rejects)))
        assert summary.deals + summary.rejected == len(frame)
        answered += 1
    assert answered > 6
