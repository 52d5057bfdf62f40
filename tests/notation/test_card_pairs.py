"""Faces and suits that are kept apart, or are written in the user's own words."""

import json
import random

import oracle
import pandas as pd
import pytest

import cardrank

WORDS = {
    "usual": (None, None),
    "numbers": (list(range(2, 15)), [0, 1, 2, 3]),
    "from zero": (list(range(13)), ["C", "D", "H", "S"]),
    "German": (
        [*"23456789", "10", "Bube", "Dame", "König", "Ass"],
        ["Kreuz", "Karo", "Herz", "Pik"],
    ),
    "Dutch": ([*"23456789", "10", *"BVHA"], [*"KRHS"]),
    "Russian": (
        [*"23456789", "десятка", "валет", "дама", "король", "туз"],
        ["трефы", "бубны", "черви", "пики"],
    ),
}


def dealt(words, rows=60):
    """Some hold'em rows in our spelling, the same as pairs in these words, and the options."""
    rng = random.Random(words)
    faces, suits = WORDS[words]
    cards = [rng.sample(oracle.DECK, rng.choice([5, 7])) for _ in range(rows)]
    pairs = [
        [
            (
                str((faces or oracle.FACES)[oracle.FACES.index(face)]),
                str((suits or "cdhs")["cdhs".index(suit)]),
            )
            for face, suit in row
        ]
        for row in cards
    ]
    expected = [[" ".join(row[:2]), " ".join(row[2:])] for row in cards]
    return expected, pairs, {"game": "holdem", "faces": faces, "suits": suits}


def as_table(pairs, face_names, suit_names):
    rows = [
        dict(zip(face_names, [face for face, _ in row], strict=False))
        | dict(zip(suit_names, [suit for _, suit in row], strict=False))
        for row in pairs
    ]
    return pd.DataFrame(rows)


def read(path, **options):
    return cardrank.read_hands(path, **options)[["hand", "board"]].to_numpy().tolist()


@pytest.mark.parametrize("words", WORDS)
@pytest.mark.parametrize(
    "names",
    [
        [f"{{}}_{n}" for n in range(1, 8)],
        [f"Card {n} {{}}" for n in range(1, 8)],
        ["hole_{}1", "hole_{}2", "flop1_{}", "flop2_{}", "flop3_{}", "turn_{}", "river_{}"],
    ],
    ids=lambda names: names[0],
)
def test_columns_that_are_named_as_pairs(words, names, write):
    expected, pairs, options = dealt(words)
    table = as_table(
        pairs, [each.format("value") for each in names], [each.format("suit") for each in names]
    )
    table = table.sample(frac=1, axis=1, random_state=0)
    assert read(write(table.to_csv(index=False)), **options) == expected
    assert read(write(table.to_parquet()), **options) == expected


@pytest.mark.parametrize("words", WORDS)
@pytest.mark.parametrize("step", [1, -1])
def test_pairs_in_either_order_without_names(words, step, write):
    expected, pairs, options = dealt(words)
    rows = [[cell for pair in row for cell in pair[::step]] for row in pairs]
    path = write("".join(",".join(row + [""] * (14 - len(row))) + "\n" for row in rows))
    assert read(path, hand=range(1, 5), board=range(5, 15), **options) == expected
    whole = [at for at, row in enumerate(rows) if len(row) == 14]
    path = write("".join(",".join(rows[at]) + "\n" for at in whole))
    assert read(path, **options) == [expected[at] for at in whole]


@pytest.mark.parametrize("words", WORDS)
def test_cards_as_objects(words, write):
    expected, pairs, options = dealt(words)
    records = [
        {"hand": cards[:2], "board": cards[2:]}
        for cards in ([{"suit": suit, "rank": face} for face, suit in row] for row in pairs)
    ]
    frame = pd.DataFrame(records)
    for content in (json.dumps(records), frame.to_parquet(), frame.to_csv(index=False)):
        assert read(write(content), **options) == expected


@pytest.mark.parametrize("words", ["from zero", "German", "Dutch", "Russian"])
@pytest.mark.parametrize("form", ["{0}{1}", "{1} {0}"])
@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize("rows", [3, 60])
def test_own_words_in_one_cell(words, form, case, rows, write, tmp_path):
    expected, pairs, options = dealt(words, rows)
    lines = [[case(form.format(*pair)) for pair in row] for row in pairs]
    path = write("".join(f"{', '.join(row[:2])} | {', '.join(row[2:])}\n" for row in lines))
    assert read(path, **options) == expected
    cardrank.score_file(path, output=tmp_path / "out.parquet", **options)
    assert cardrank.score_file([path, tmp_path / "out.parquet"], **options).hands == 2 * rows


@pytest.mark.parametrize(("face", "suit"), [("1", "h"), ("12", "spades"), ("K", "3")])
@pytest.mark.parametrize("as_objects", [False, True])
def test_an_unexplained_number_stops_even_with_rejects(face, suit, as_objects):
    pairs = [
        [(each, "c") for each in "2345"] + [last] for last in [("9", "d")] * 99 + [(face, suit)]
    ]
    hands = as_table(pairs, [f"rank{n}" for n in range(5)], [f"suit{n}" for n in range(5)])
    if as_objects:
        hands = pd.DataFrame({"hand": [[{"rank": r, "suit": s} for r, s in row] for row in pairs]})
    with pytest.raises(cardrank.HandError, match=r"faces=.*suits="):
        cardrank.evaluate(hands, errors="coerce")


def test_a_bad_cell_of_a_pair_is_named():
    cells = {
        f"{part}{n}": [value] * 3
        for n in range(1, 6)
        for part, value in (("face", str(n + 1)), ("suit", "h"))
    }
    found = cardrank.evaluate(
        cells | {"face5": ["Z", "9", "9"], "suit5": ["h", "x", None]}, errors="coerce"
    )
    assert found["error"].tolist() == ["z is not a face", "x is not a suit", "a card has no suit"]


@pytest.mark.parametrize(
    "flags", ["--faces 2,3", "--suits a,b,c,A", "--suits 1,2,3,4 --notation ids"]
)
def test_lists_that_make_no_sense(cli, flags):
    assert cli("score", "a.txt", *flags.split()).status == 2
