"""A guess accounts for all that looks like cards, or says what it left. Its advice works."""

import re
import shlex

import numpy as np
import pytest
from support import CASES, EXAMPLE_TEXT, blocks_of, workbook

import cardrank
from cardrank import HandError

ROYAL = {"royal flush": 1}


@pytest.mark.parametrize(
    ("name", "command", "status", "message"),
    [
        ("one_card_seats.csv", "showdown --game holdem", 1, "line 2.*seat 1 has 1 card"),
        ("mistyped_hole_cards.txt", "score --game holdem", 1, "line 1.*Kx is not a card"),
        ("classes_for_hole_cards.txt", "score --game holdem", 1, "line 1.*AKs is a range.*equity"),
        ("first_row_without_cards.csv", "score --game poker", 1, "line 1.*no cards"),
        ("unused_card_column.csv", "showdown --game holdem", 1, "column hero"),
        ("showdown_on_the_flop.txt", "showdown --game holdem", 0, "still to come: 1"),
        ("second_header.csv", "score --rejects bad.csv", 1, "line 4.*columns change"),
        ("ditto_marks.tsv", "score --rejects bad.csv", 1, "line 3.*swallows lines that are rows"),
    ],
)
def test_worked_messages(name, command, status, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli(*command.split(), CASES / "deals" / name)
    assert outcome.status == status
    assert re.search(message, outcome.err)
    assert "would read" not in outcome.err


def test_worked_answers(tmp_path):
    folder, rejects = CASES / "deals", tmp_path / "bad.csv"
    found = cardrank.score_file(
        folder / "empty_first_rows.csv", "poker", hand="flop,turn,river", rejects=rejects
    )
    assert (found.categories, found.rejected) == ({"one pair": 1}, 5)
    found = cardrank.score_file(folder / "street_names.csv", "holdem", hand="holding")
    assert found.categories == {"one pair": 1, "three of a kind": 1}
    found = cardrank.score_file(folder / "cards_start_late.csv", "holdem")
    assert found.categories == {"high card": 70, "royal flush": 1}


@pytest.mark.parametrize("game", ["holdem", "poker"])
@pytest.mark.parametrize(
    "text",
    [
        "Kh Kx,Kc 7d 9h Jh 3c",
        "AKs\t2c 7d 9h Jh 3c",
        "99 | 2c 7d 9h Jh 3c\nAKo | 2c 7d 9h Jh 3c",
        "Kh 1h;Kc 7d 9h Jh 3c",
        "mine,table\nKhKx,Kc7d9hJh3c",
    ],
)
def test_the_board_alone_is_never_quietly_the_hand(text, game, cli, write):
    outcome = cli("score", write(text), "--game", game)
    assert outcome.status == 1 or (game == "poker" and "looks like cards" in outcome.err)
    assert "would read" not in outcome.err


@pytest.mark.parametrize(
    "text",
    [
        "hole,cards\nmucked,{}",
        "hand,cards\nAKs,{}",
        "hero,cards\nAh Kx,{}",
        "AhKh,{0}\n,{0}",
        "c1,c2,c3\nAh,Kh,{0}\n,,{0}",
        "fold,{}",
    ],
)
def test_nor_is_it_where_hole_cards_are_missing(text, cli, write):
    outcome = cli("score", write(text.format("2c 7d 9h Js 3s")), "--game", "holdem")
    assert re.search("could be|no hole cards|not used|hole cards cannot be read", outcome.err)


@pytest.mark.parametrize(
    ("command", "text", "expected"),
    [
        (
            "score --game holdem",
            "hole,flop,a,b\n" + "2c3d,5h9sKd,,\n" * 70 + "AhKh,Qh2c3d,Jh,Th",
            '"royal flush": 1',
        ),
        (
            "score --game holdem",
            "hole,flop,a\n" + "2c3d,5h9sKd,NA\n" * 70 + "AhKh,QhJh3d,Th",
            '"royal flush": 1',
        ),
        (
            "score --game poker",
            "hand,bet\n" + "2c3d5h9sKd,\n" * 70 + "AhKhQhJhTh,7",
            '"total_winnings": 7',
        ),
        ("score", "hand;bid\n32T3K;1.000", '"total_winnings": 1,'),
        ("score --game poker", "50 46 42 38 34", '"royal flush": 1'),
        ("score --game poker", "hand,bet\nAhKhQhJhTh,2.50", '"royal flush": 1'),
        ("score", EXAMPLE_TEXT + "oops\n", '"total_winnings": 6440'),
        ("score --game holdem", "hole,x\nAhKh,QhJhTh", '"royal flush": 1'),
    ],
    ids=range(8),
)
def test_the_first_advice_in_a_message_works(
    command, text, expected, cli, write, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    arguments = [*command.split(), write(text), "--json"]
    advice = re.search(r"--[a-z-]+ ('[^']*'|[\w,.]*\w|\.)", cli(*arguments).err)
    outcome = cli(*arguments, *shlex.split(advice[0]), "--rejects", "bad.csv")
    assert expected in outcome.out, outcome.err


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("1,10,1,11,1,13,1,12,1,1", "13 the king"),
        ("Ann,folded\nBob,Ah Kh Qh Jh Th 2c", "line 1: taken for the header"),
        ('hand,note\nAhKhQhJhTh,"see\n2c3c4c5c7d,x\n"', "read as part of a quoted field: 1"),
    ],
    ids=range(3),
)
def test_what_is_left_or_assumed_gets_a_note(text, note, write):
    assert note in " ".join(cardrank.score_file(write(text), "holdem").notes)


def test_rows_without_cards_under_an_unusual_header_are_rows(write, tmp_path):
    path = write("Friday\n\nwho,holding\nAnn,\nCy,folded\nBob,Ah Kh Qh Jh Th\n")
    found = cardrank.score_file(path, "poker", rejects=tmp_path / "bad.csv")
    assert (found.categories, found.rejected, len(found.notes)) == (ROYAL, 2, 2)


@pytest.mark.parametrize("size", [9, 1 << 20])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("hand bid\n32T3K 765\nbid hand\n23456 22222\n", "line 3.*second header"),
        ("hand,bid,id,at\n32T3K,5,1,x\nhand,id,bid,at\n", "line 3.*second header"),
        ('hand,bid,note\n32T3K,5,"a\nKK677,1,b\nKK67X,1,e"', "line 2.*swallows"),
        ("32T3K,765\nbid,hand\n23456,22222\n", "line 2.*second header"),
        ("hand;bid;id\n32T3K;765;1\nCards;Id;Bet\n23456;2;9\n", "line 3.*second header"),
        (
            workbook(a=[["hand", "bid", "id"], ["32T3K", 1, 2], ["hand", "id", "bid"]]),
            "line 3.*second header",
        ),
        ('hand,bid,note\n32T3K,1,"big\nT55J5,2,x\nKK677,3,pot"\n', "line 2.*swallows"),
        ('hand,bid,note\n32T3K,1,"open\n' + "T55J5,2,x\n" * 99, "line 2.*never closed"),
        ("hand,bid,a,b\n" + "32T3K,1,a,b\n" * 100 + '32T3K,1,a","b\n' * 300, "line 102.*quote"),
        ('note,hand,bid\n"big,32T3K,1\npot",KK677,3\n', "line 2.*swallows"),
        ('note,hand,bid\nx,23456,1\n",32T3K,1\n",KK677,3\n', "line 3.*swallows"),
    ],
    ids=range(11),
)
def test_doubt_about_the_structure_stops_even_with_rejects(data, message, size, write, tmp_path):
    with pytest.raises(HandError, match=message):
        cardrank.score_file(write(data), rejects=tmp_path / "bad.csv", memory=blocks_of(size))


@pytest.mark.parametrize("lines", [30, 3000])
def test_long_quoted_notes(lines, write):
    note = "a note, with commas\n" * lines
    path = write(
        "hand,bid,note\n"
        + "".join(f'{line.replace(" ", ",")},"{note}"\n' for line in EXAMPLE_TEXT.splitlines())
    )
    assert cardrank.score_file(path).total_winnings == 6440


def test_a_run_that_rejects_every_row_says_so(cli, write, tmp_path):
    outcome = cli("score", write("2345X 1\n2345 2\n"), "--rejects", tmp_path / "bad.csv")
    assert (outcome.status, "every row of 2 is bad" in outcome.err) == (1, True)


@pytest.mark.parametrize("as_given", [np.asarray, np.ndarray.tolist])
def test_card_codes_come_back_as_they_went(as_given):
    codes = as_given(cardrank.encode(["45678", "99TTJ"], "camel"))
    with pytest.raises(HandError, match="faces or card codes"):
        cardrank.evaluate(codes, "camel")
    assert cardrank.evaluate(codes, "camel", notation="ids").equals(
        cardrank.evaluate(["45678", "99TTJ"], "camel")
    )
    hands = ["Ah Kh Qh Jh Th", "2c 2d 5h 9s Kd Ks 3c"] * 20
    assert cardrank.evaluate(as_given(cardrank.encode(hands)), notation="ids").equals(
        cardrank.evaluate(hands)
    )


@pytest.mark.parametrize(
    ("bid", "point", "comma"),
    [("1.000", 1, 1000), ("2,000", 2000, 2), ("1.234.567", 1234567, 1234567)],
)
def test_the_decimal_mark(bid, point, comma, write):
    for path in (write(f"hand;bid\n23456;{bid}", "a"), write(f"23456 {bid}", "b")):
        assert [cardrank.score_file(path, decimal=mark).total_winnings for mark in ".,"] == [
            point,
            comma,
        ]
    with pytest.raises(HandError, match="whole number"):
        cardrank.score_file(write(workbook(a=[["hand", "bid"], ["23456", 1.234]])), decimal=",")
    mixed = '{"hand": "23456", "bid": 1.234}\n{"hand": "23456", "bid": "1"}'
    with pytest.raises(HandError, match="whole number"):
        cardrank.score_file(write(mixed), decimal=",")


@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("plo", "omaha"),
        ("7-card stud", "stud"),
        ("Texas Hold'em", "holdem"),
        ("texas", "holdem"),
        ("PLO8", "omaha-hi-lo"),
    ],
)
def test_another_name_for_a_game(name, game):
    with pytest.raises(cardrank.UsageError, match=rf"Did you mean {game}\?"):
        cardrank.evaluate([], name)


def test_best_five_needs_an_output(cli, write):
    assert "nowhere to go" in cli("score", write(EXAMPLE_TEXT), "--best-five").err


@pytest.mark.parametrize("note", ["a\nb", "a,b\r\nc,d\r\n", "\nso", "as in\nx,AAAAA,1\nabove"])
@pytest.mark.parametrize("columns", ["note,hand,bid", "bid,note,hand", "hand,note,bid"])
def test_a_note_of_several_lines_may_stand_in_any_column(note, columns, write):
    rows = [("c", "23456", 0), (f'"{note}"', "32T3K", 765), (f'"{note}"', "KK677", 28)]
    line = ",".join(f"{{{name}}}" for name in columns.split(",")) + "\n"
    text = "".join(line.format(note=note, hand=hand, bid=bid) for note, hand, bid in rows)
    found = cardrank.score_file(write(f"{columns}\n{text}"))
    assert (found.hands, found.total_winnings) == (3, 2 * 765 + 3 * 28)


@pytest.mark.parametrize("hole", ["Dh Ds", "DhBs", "1h 1s", "Ap Kp", "dh ds"])
@pytest.mark.parametrize("game", ["poker", "holdem"])
def test_cards_in_unknown_letters_are_not_passed_over(game, hole, cli, write):
    outcome = cli("score", write(f"{hole} | Ac 7d 9h 2h 3c\n"), "--game", game)
    assert outcome.status == 1
    assert "is not a card" in outcome.err
    assert "This would read it" not in outcome.err


@pytest.mark.parametrize(
    "hands", [["Ah Kh Qh Jh Th"], [("AhKhQhJhTh", 5)], [{"id": 1, "cards": "A♠ 10♥ Kd 7c 4h"}]]
)
def test_poker_hands_without_a_game_are_told_to_name_one(hands):
    with pytest.raises(cardrank.HandError, match="name the game, as in game='poker'"):
        cardrank.rank(hands)


@pytest.mark.parametrize("name", ["jokers", "Joker", "camel_joker"])
def test_jokers_suggests_camel_jokers(name, cli):
    assert "Did you mean camel-jokers?" in cli("score", "x.txt", "--game", name).err


@pytest.mark.parametrize("header", ["hero,villain,board", "hero,villain_1,villain_2"])
def test_a_header_of_hero_and_villains_over_no_rows(header, cli, write):
    assert cli("equity", write(header + "\n"), "--json").json["spots"] == 0


def test_other_doubts_that_stop(cli, write):
    codes = write("0,1,2,3,4\n50,46,42,38,34\n")
    assert "header" in cli("score", codes, "--game", "poker", "--notation", "ids").err
    sheets = write(workbook(jan=[["32T3K", 765]], feb=[["T55J5", 684]]), "book.xlsx")
    assert "--sheet. They are: jan, feb" in cli("score", sheets).err
    assert cli("score", sheets, "--sheet", "feb", "--json").json["total_winnings"] == 684
    foreign = write("mine,shared\nAs de coeur,2h 7h 9d 4s Qc\n")
    assert "--hand shared" in cli("score", foreign, "--game", "holdem").err
    streets = write("deal,hand,board,street\n1,AhKh,2h7h9d4s,flop\n1,QsQd,2h7h9d4s,flop\n")
    assert "--street river" in cli("equity", streets, "--by", "deal").err
    assert cli("equity", streets, "--by", "deal", "--street", "flop").status == 0


@pytest.mark.parametrize("again", ["hand,bid", "\ufeffHand,Bid", '"hand","bid"'])
def test_a_repeated_header_is_no_row(again, write):
    found = cardrank.score_file(write(f"hand,bid\n32T3K,765\n{again}\nT55J5,684\n"))
    assert (found.hands, found.rejected, found.total_winnings) == (2, 0, 2133)


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("hand,cards,bid\n32T3K,AAAAA,1\nT55J5,23456,2", 5),
        ("hand,cards,bid\n23456,AAAAA,1\n23457,2345A,2", 4),
        ("wager,hand,Bid\n9,32T3K,1", 1),
        ("bid,hand,stake\nyes,32T3K,7", 7),
    ],
)
def test_of_two_usual_names_values_and_then_the_roles_own_word_decide(text, total, write):
    assert cardrank.score_file(write(text)).total_winnings == total


@pytest.mark.parametrize(
    "header",
    [
        "hand_b,hand_a,name_a",
        "Hand B,Hand A,x",
        "player_b_cards,player_a_cards,player_a",
        "villain_cards,hero_cards,hero",
        "cards_2,cards_1,player_1",
    ],
)
def test_seats_by_their_names(header, write):
    path = write(f"{header}\nAhKhQhJhTh,2c2d5h9sKd,JC\n")
    assert cardrank.showdown_file(path).wins == [0, 1]


@pytest.mark.parametrize("cell", ["mucked", "14s 14h", "7"])
@pytest.mark.parametrize("header", ["hero,villain,villain_2", "hand_1,hand_2,hand_3"])
def test_a_named_column_keeps_its_role_whatever_is_in_it(header, cell, write):
    with pytest.raises(HandError, match=r"line 2.*is not a"):
        cardrank.equity_file(write(f"{header}\nQsQh,9c9d,{cell}\n"))


@pytest.mark.parametrize(
    "text",
    [
        "hand_x,hand_y\nAhKhQhJhTh,2c2d5h9sKd",
        "handL,handR\nAhKhQhJhTh,2c2d5h9sKd",
        "cash,hash\nAhKhQhJhTh,2c2d5h9sKd",
        "Spieler,Blatt\nAnn,Herz Dame\nBob,Pik As",
    ],
)
def test_an_unknown_header_is_told_as_such(text, cli, write):
    outcome = cli("showdown", write(text))
    assert "the header has no usual name" in outcome.err
    assert "not a card" not in outcome.err


def test_renaming(cli, write, tmp_path):
    paths = [
        write("March\nMano;Amount;Who\n32T3K;765;ada\n", "a.csv"),
        write('{"hand": "T55J5", "bid": 684, "player": "ben"}', "b.jsonl"),
    ]
    flags = ["--rename", "mano=hand,amount=bid", "--rename", "who=player"]
    rows = cli("score", *paths, *flags, "-o", "-").out.splitlines()
    assert [row.split(",")[-2:] for row in rows[1:]] == [["765", '"ada"'], ["1368", '"ben"']]
    swapped = {"hand": ["KK677", "32T3K"], "bid": [1, 2], "a": [30, 40]}
    ranked = cardrank.rank(swapped, rename={"a": "bid", "bid": "a"})
    assert ranked[["bid", "a"]].to_dict("list") == {"bid": [40, 30], "a": [2, 1]}
    with pytest.raises(HandError, match="two columns the name bid"):
        cardrank.rank(swapped, rename="a=bid")
    assert cli("score", *paths, "--rename", "amount").status == 2
    with pytest.raises(TypeError, match="unexpected keyword argument 'renames'"):
        cardrank.rank(swapped, renames="a=bid")


def test_a_hint_keeps_the_users_inputs_and_flags(cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a b.csv", "c.csv"):
        write("mine,board\nAhKh,QhJhTh\n", name)
    flags = ["--game=poker", "--hand", "mine", "--json", "-o", "out.csv"]
    hint = cli("score", "a b.csv", "c.csv", *flags).err.partition("would read it: cardrank ")[2]
    assert shlex.split(hint) == ["score", "a b.csv", "c.csv", *flags[1:], "--game", "holdem"]
    assert cli(*shlex.split(hint)).json["hands"] == 2
    with pytest.raises(HandError) as caught:
        cardrank.score_file(["a b.csv", "c.csv"], "poker", hand="mine")
    assert str(caught.value).endswith("_file(['a b.csv', 'c.csv'], game='holdem', hand='mine')")
