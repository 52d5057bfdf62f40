"""A hand counts once, however often and in whatever order it was saved."""

import io
import re
import zipfile
from itertools import permutations

import pytest
from sample_hands import ALL_IN, ANN_ALL_IN, CALLED, HISTORIES, amounts, nets
from support import blocks_of, read_csv

import cardrank


def test_a_hand_counts_once_for_every_question():
    folder = HISTORIES / "overlap"
    summary = cardrank.players_file(folder)
    assert (summary.hands, nets(summary), summary.notes[0][-3:]) == (2, {"$": -10}, ": 1")
    assert cardrank.showdown_file(folder, "holdem").deals == cardrank.equity_file(folder).spots == 2
    assert len(cardrank.showdown(cardrank.read_hands(folder, "holdem"), "holdem")) == 4
    regrouped = cardrank.showdown_file(folder, "holdem", by="hand_id,run")
    assert (regrouped.deals, regrouped.notes) == (2, summary.notes)


def test_what_is_and_is_not_a_copy(write, tmp_path):
    other_site = CALLED.replace("PokerStars", "Poker")
    zoom = CALLED.replace("PokerStars", "PokerStars Zoom")
    assert cardrank.players_file(write(f"{CALLED}\n{other_site}\n{zoom}")).hands == 2
    nameless = (HISTORIES / "muck_first.phh").read_text()
    assert cardrank.players_file([write(nameless, name) for name in "ab"]).hands == 2
    numbered = f"{nameless}\nhand = 123456789\nvenue = 'Room'\n"
    assert cardrank.players_file([write(numbered, name) for name in "ab"]).hands == 1

    without_venue = f"{nameless}\nhand = 123456789\n"
    assert cardrank.players_file([write(without_venue, name) for name in "ab"]).hands == 2
    assert cardrank.players(HISTORIES / "same_name")["hand_id"].nunique() == 2

    cut_off_first = write(f"{CALLED[:400]}\n\n{CALLED}")
    assert cardrank.players_file(cut_off_first, errors="coerce").hands == 1


def test_a_folder_of_overlapping_zips(cli, tmp_path):
    names = ["overlap/whole_week.txt", "two_games.txt", "kinds_of_money.txt", "newest_first.txt"]
    (folder := tmp_path / "exports").mkdir()
    for first in (0, 1):
        with zipfile.ZipFile(folder / f"{first}.zip", "w") as archive:
            for name in names[first : first + 3]:
                archive.write(HISTORIES / name, name)
            archive.writestr("summary.txt", "Tournament #23456, Buy-in: $5\nYou finished 3rd.\n")
    outcome = cli("players", folder, "--plot", tmp_path / "graph.png")
    assert outcome.out.startswith(f"Ann: net {-10 + 4 + 10 + 20:.2f}")


@pytest.mark.parametrize(
    "other",
    [
        ALL_IN.replace("$", "€").replace("USD", "EUR"),
        ALL_IN.replace("2c", "4s"),
        ALL_IN.replace("Rake $2", "Rake $3").replace("$198", "$197"),
        ALL_IN.replace("Bob", "Cy"),
        ALL_IN.replace("Ann", "x")
        .replace("Bob", "Ann")
        .replace("x:", "Bob:")
        .replace("x ", "Bob "),
        ALL_IN.replace("Ad Kd", "Ad Ks"),
    ],
    ids=["currency", "board", "rake", "player", "winner", "cards"],
)
@pytest.mark.parametrize("job", [cardrank.players_file, cardrank.showdown_file])
def test_hands_that_disagree_under_one_number_are_all_bad(other, job, write, tmp_path):
    for hands in permutations([ALL_IN, other.replace("6-maBob", "6-max"), ALL_IN]):
        path = write("\n\n".join([*hands, CALLED]))
        summary = job(path, rejects=tmp_path / "bad.csv", memory=blocks_of(500))
        assert (summary.scored()[0], summary.rejected) == (1, 3)
        assert all("has this number" in row["reason"] for row in read_csv(tmp_path / "bad.csv"))


def test_the_copy_that_shows_most_is_used_in_any_order():
    def seen_by(player, cards):
        text = re.sub(r"Dealt to .*\n|Bob: shows.*\n|Seat 2: Bob .*showed.*\n", "", CALLED)
        return text.replace("CARDS ***\n", f"CARDS ***\nDealt to {player} [{cards}]\n")

    less, more = seen_by("Ann", "Qs Qh"), seen_by("Bob", "Ad Kd")
    other_clock = more.replace("20:00:00", "21:00:00")
    results = [
        cardrank.players(io.StringIO("\n\n".join(hands)))
        for hands in permutations([less, more, other_clock])
    ]
    assert results[0]["hand"].tolist() == ["Qs Qh", "Ad Kd"]
    assert all(each.equals(results[0]) for each in results)
    with pytest.raises(cardrank.HandError, match="has this number"):
        amounts("\n\n".join([less, more, seen_by("Bob", "Ad Ks")]))


def test_a_copy_with_a_mistyped_card_still_counts_once():
    mistyped, changes = re.subn(r"(shows \[|showed \[|Dealt to \w+ \[)A", r"\1X", ALL_IN)
    assert changes
    assert amounts(f"{ALL_IN}\n\n{mistyped}") == amounts(f"{mistyped}\n\n{ALL_IN}") == ANN_ALL_IN
