"""Hand histories against pokerkit, and a table with a seat in each row."""

from collections.abc import Iterator

from harness import HERE, Bench, Row, agree, agree_in_summary, cardrank, count, installed, peer

from cardrank import read_hands

SAMPLES = HERE.parent / "data" / "histories"


def seats_and_histories(bench: Bench) -> Iterator[Row]:
    yield from _seats_as_rows(bench)
    yield from _text(bench)
    yield from _folder_of_phh(bench)


def _seats_as_rows(bench: Bench) -> Iterator[Row]:
    deals = [
        line.split(" | ")
        for line in bench.dealt("holdem", bench.rows // 2, "--seats", 2).read_text().splitlines()
    ]
    wide = "id,hand_1,hand_2,board\n" + "".join(
        f"{at},{seats[:5]},{seats[6:]},{board}\n" for at, (seats, board) in enumerate(deals)
    )
    long = "id,hand,board\n" + "".join(
        f"{at},{seat},{board}\n"
        for at, (seats, board) in enumerate(deals)
        for seat in (seats[:5], seats[6:])
    )
    showdown = cardrank("showdown", "--game", "holdem", "--json")
    ours, base = bench.in_turn(
        [*showdown, bench.written("long", long), "--by", "id"],
        [*showdown, bench.written("wide", wide)],
        runs=5,
    )
    agree_in_summary(ours.answer, base.answer)
    yield Row(
        f"{count(2 * len(deals))} seats as rows, with `--by`",
        ours,
        "the deals in wide form",
        base,
        is_peer=False,
    )


def _text(bench: Bench) -> Iterator[Row]:
    """Copies of four hands, each of which reaches a showdown."""
    hands = (SAMPLES / "friday.txt").read_text() + "\n\n"
    copies, their_copies = bench.size(12_500), bench.size(250)
    numbered = [hands.replace("Hand #", f"Hand #{copy}") for copy in range(copies)]
    whole = bench.written("all", "".join(numbered))
    part = bench.written("part", "".join(numbered[:their_copies]))
    jobs = [cardrank(verb, whole, "--game", "holdem", "--json") for verb in ("showdown", "players")]
    jobs += [peer("histories_pokerkit", part)] if installed("pokerkit") else []
    showdown, players, *peers = bench.in_turn(*jobs, runs=3)
    agree(showdown.answer["deals"], players.answer["hands"], 4 * copies)
    # pokerkit gives no payoffs for this text, so the nets are held to those that the file states.
    agree(_nets(players.answer), {"Ada": -200 * copies, "Ben": 0, "Cy": 200 * copies})

    theirs = None
    if peers:
        seats = read_hands(part, "holdem")[["player", "board"]]
        agree([[name, board.replace(" ", "")] for name, board in seats.values], peers[0].answer)
        theirs = peers[0].scaled(copies / their_copies)
    against = f"pokerkit (one core, on {count(4 * their_copies)})"
    for verb, ours in (("showdown", showdown), ("players", players)):
        yield Row(f"`{verb}`, {count(4 * copies)} PokerStars hands", ours, against, theirs)


def _folder_of_phh(bench: Bench) -> Iterator[Row]:
    """A file for each hand, as the public sets come."""
    folder, files = bench.folder / "phh", bench.size(10_000)
    folder.mkdir()
    hand = (SAMPLES / "saturday.phh").read_text()
    for number in range(files):
        (folder / f"{number}.phh").write_text(hand)
    players = cardrank("players", folder, "--json")
    ours, theirs = bench.against("pokerkit", players, peer("payoffs_pokerkit", folder), runs=3)
    if theirs:
        agree(_nets(ours.answer), theirs.answer)
    yield Row(
        f"`players`, {count(files)} PHH files of one hand", ours, "pokerkit (one core)", theirs
    )


def _nets(summary: dict) -> dict[str, float]:
    return {each["player"]: round(each["net"], 2) for each in summary["players"]}
