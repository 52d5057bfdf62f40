"""Text as people save and type it: the clean file's result, or a message that names the cause."""

import re

import pandas as pd
import pytest
from support import CASES, EXAMPLE, EXAMPLE_TEXT, blocks_of, read_csv

import cardrank
from cardrank import HandError

WORDS = {"six": "6", "three": "3", "two": "2", "this deck": "the short-deck deck"}


def lines(template, header=""):
    rows = (template.format(hand=hand, bid=bid, at=at) for at, (hand, bid) in enumerate(EXAMPLE))
    return header + "".join(row + "\n" for row in rows)


@pytest.mark.parametrize("case", read_csv(CASES / "files.csv"), ids=lambda case: case["file"])
def test_worked_files(case, cli, tmp_path):
    expected, output = case["right result"], tmp_path / "out.csv"
    command = [*case["command"].split(), CASES / "files" / case["file"], "--json", "-o", output]
    outcome = cli(*command)
    if error := re.fullmatch(r"error: (line \d+), ([^(]+).*", expected):
        cause = re.sub("|".join(WORDS), lambda word: WORDS[word[0]], error[2]).strip()
        assert outcome.status == 1
        assert re.search(f'{case["file"]}, {error[1]}: ".+": {cause}', outcome.err)
        assert not output.exists()
    elif total := re.match(r"total (\d+)", expected):
        assert outcome.json["total_winnings"] == int(total[1])
        for other, ties in re.findall(r"(\d+) with --ties (\w+)", expected):
            assert cli(*command, "--ties", ties).json["total_winnings"] == int(other)
        if "Player" in expected:
            assert {row["Player"] for row in read_csv(output)} == {"Zoë"}
    elif expected == "8 royal flushes":
        assert outcome.json["categories"] == {"royal flush": 8}
    else:
        rows = sorted(read_csv(output), key=lambda row: row["row"])
        assert ", ".join(row["category"] for row in rows) == expected


@pytest.mark.parametrize(
    "text",
    [
        EXAMPLE_TEXT.replace("\n", "\r"),
        EXAMPLE_TEXT.replace("\n", "\r\r\n"),
        EXAMPLE_TEXT.replace(" ", "\xa0"),
        EXAMPLE_TEXT.replace("T", "10"),
        EXAMPLE_TEXT + "\x1a",
        "\n" * 100_000 + EXAMPLE_TEXT,
        lines("{hand} {bid}", "hand bid\n"),
        lines("{hand}   {bid}.0 ", "Camel Cards\n\nHAND   BID\n"),
        lines("{hand} {bid}", "Round 1\n"),
        lines("{hand} {bid}", "# Advent of Code 2023, day 7\n"),
        lines("{hand} {bid},"),
        lines('"{hand} {bid}"'),
        lines("{bid} {hand}"),
        lines("Ann {hand} {bid}", "player hand bid\n"),
        lines("{hand},{bid}"),
        lines("{hand};{bid};"),
        lines("{hand}\t{bid}"),
        lines("{hand}|{bid}", "hand|bid\n"),
        lines('"{hand}","{bid}"'),
        lines("{bid},{hand}"),
        lines("{at},{hand},{bid}"),
        lines("{at},{hand},{bid}", ",0,1\n"),
        lines("Ann,{hand},{bid}"),
        lines("{hand};{bid},00", "sep=;\nHand;Bet\n"),
        lines("{hand}:{bid}", "sep=:\n"),
        lines('{hand}, {bid}, "Lee, Ann"', "hand, bid, who\n"),
        lines("{hand},{bid},", "hand,bid\n"),
        lines("{hand},{bid}", "hand,bid,note\n"),
        lines("{hand},{bid}\n,\n  ", "hand,bid\n"),
        lines("{hand},{bid}", "Hands, Friday\nExported,2026-01-02\n\nhand,bid\n"),
        lines("{at},{hand},{bid}", "hand,cards,bid\n"),
        lines("{hand},{bid}", "Blatt,bid\n"),
        lines('{hand},{bid},"two\nlines, ""quoted"""', "hand,bid,note\n"),
        lines('{hand},{bid},5" disk', "hand,bid,note\n"),
        lines("{hand[4]},{hand[3]},{hand[2]},{hand[1]},{hand[0]},{bid}", "c5,c4,c3,c2,c1,bid\n"),
        lines("{hand[0]},{hand[1]},{hand[2]},{hand[3]},{hand[4]},{bid}"),
        lines("{hand[0]} {hand[1]} {hand[2]} {hand[3]} {hand[4]} {bid}"),
        lines('{{"bid": {bid}.0, "Hand": "{hand}"}}'),
    ],
    ids=lambda text: ascii(text.lstrip()[:40]),
)
@pytest.mark.parametrize("size", [7, 1 << 20])
def test_ordinary_files_give_the_clean_result(text, size, write):
    summary = cardrank.score_file(
        write(text), memory=blocks_of(size if len(text) < 1000 else 1 << 20)
    )
    assert (summary.hands, summary.total_winnings) == (5, 6440)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(encoding, write, tmp_path):
    path = write(lines("Zoë €,{hand},{bid}", "who,hand,bid\n").encode(encoding))
    options = {"output": tmp_path / "out.parquet", "encoding": "windows-1252"}
    cardrank.score_file(path, memory=blocks_of(9), **options)
    assert pd.read_parquet(tmp_path / "out.parquet")["who"].tolist() == ["Zoë €"] * 5


@pytest.mark.parametrize(
    ("line", "bid"),
    [
        ("23456 1,000", 1000),
        ("23456 +12", 12),
        ("23456 007", 7),
        ("23456 ７６５", 765),
        ("23456 1000000000000", 10**12),
        ('hand,bid\n23456,"1,234,567.00"', 1234567),
        ("hand;bid\n23456;1.234.567", 1234567),
        ("hand;bid\n23456;1.234,00", 1234),
        ("hand;bid\n23456;1\u202f234", 1234),
        ("hand;bid\n23456;1'234", 1234),
        ("hand,bid\n23456.0,7.65E+02", 765),
    ],
)
def test_bids(line, bid, write):
    assert cardrank.score_file(write(line)).total_winnings == bid


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("32T3K -5\n", 1, "whole number"),
        ("32T3K 0x10\n", 1, "whole number"),
        ("32T3K 2.5\n", 1, "whole number"),
        ("32T3K 1,00,0\n", 1, "whole number"),
        ("32T3K 1000000000001\n", 1, "whole number"),
        ("32T3K 10000000000000000000007\n", 1, "whole number"),
        ("32T3K 1.000\n", 1, "ambiguous"),
        ("hand;bid\n32T3K;1,000\n", 2, "ambiguous"),
        ("hand,bid\n32T3K,NA\n", 2, "no bid"),
        ("32T3K,765\nT55J5,1,000\n", 2, "3 fields"),
        ("hand,bid,\n32T3K,765,\nT55J5,1,000\nKK677,28,\n", 3, "3 fields"),
        ("hand,bid,note\n32T3K,765,\nKK677,28,\nT55J5,1,000,\n", 4, "4 fields"),
        ("XXXXX 765\nT55J5 684\n", 1, "X is not a card"),
        ("XXXXX,765\nT55J5,684\n", 1, "X is not a card"),
        ("32T3 765\nT55J5 684\n", 1, "4 cards"),
        ("32T3K\nT55J5 684\n", 1, "no bid"),
        ("kk67x\nT55J5 684\n", 1, "x is not a card"),
        ("23456\n", 1, "no bid"),
        ("2345\nT55J5 684\n", 1, "4 cards"),
        ("hand,bid,type\n32T3,1,card\n32T3K,765,a\n", 2, "4 cards"),
        ("hand,bid\nx,1\nhand,bid\n32T3K,765\n", 2, "x is not a card"),
        ('{"hand": "32T3K", "bid": [1, 200]}', 1, "whole number"),
        ("nothing to see\n", 1, "not a card"),
        ("32T3K 765\r\r\rT55J5 x", 4, "whole number"),
        ('hand,bid,note\n32T3K,1,"a\nb"\n\nT55JX,2,c\n', 5, "X is not a card"),
        ('hand,bid,note\n32T3K,1,"open\nT55J5,2,c\n', 2, "never closed"),
        ('hand,bid,note\n32T3K,1,"open\nT55J5,2,"c"\n', 2, "never closed"),
        ('hand,bid,note\n32T3K,1,c\nT55J5,2,"open', 3, "never closed"),
        ("hand,bid\n32T3K,765\nTotal,765\n", 3, "not a card"),
        ('{"hand": "32T3K", "bid": 1}\n\n{"hand": "T55J5", \n', 3, "not a JSON object"),
        ('{"hand": "32T3K", "bid": 1, "bid": 2}\n{"hand": "32T3K", "bid": 1}', 1, "repeated"),
    ],
)
@pytest.mark.parametrize("size", [5, 1 << 20])
def test_bad_rows_name_their_physical_line(text, line, reason, size, write):
    with pytest.raises(HandError, match=f"line {line}: .*{reason}"):
        cardrank.score_file(write(text), memory=blocks_of(size))


@pytest.mark.parametrize(
    "first", ["Ah Kx Tc 5s 5d", "Xx Yy Zz Qq Pp", "AhKdTc5s5", "Ah,Kd,Tc,5s,5d,9x", "Ah Kd Tc 5s"]
)
@pytest.mark.parametrize("rest", ["", "2c 3c 4c 5c 7d\n"])
def test_a_mistyped_first_hand_is_no_header(first, rest, write):
    with pytest.raises(HandError, match="line 1"):
        cardrank.score_file(write(f"{first}\n{rest}"), "poker")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("ace_of_hearts king_of_hearts Queen of Hearts, jack hearts, ten of hearts", {}),
        ("A♥️ K♥️ Q♥️ J♥️ 10♥️", {}),
        ("♡A ♡K ♡Q ♡J ♡10", {}),
        ("['Ah' 'Kh' 'Qh' 'Jh' 'Th']", {}),
        ("Ah-Kh-Qh-Jh-Th", {}),
        ('{"cards": ["Ah", "Kh", "Qh", "Jh", "Th"]}', {}),
        ("c1,c2,c3,c4,c5,c6\nAh,Kh,Qh,Jh,Th,NA", {}),
        ("Ann,Ah,Kh,Qh,Jh,Th", {}),
        ("Ann\tAh Kh Qh Jh Th\t12", {}),
        ("1,10,1,11,1,13,1,12,1,1,9", {}),
        ("1,10,1,11,1,13,1,12,1,1", {}),
        ("S1,C1,S2,C2,S3,C3,S4,C4,S5,C5,CLASS\n1,10,1,11,1,13,1,12,1,1,9", {}),
        (",S1,C1,S2,C2,S3,C3,S4,C4,S5,C5\n0,1,10,1,11,1,13,1,12,1,1", {}),
        ("50 46 42 38 34", {"notation": "ids"}),
        ("id,card_1,card_2,card_3,card_4,card_5\n3,50,46,42,38,34", {"notation": "ids"}),
        ("AhKh | QhJh2c | 3d | Th", {"game": "holdem"}),
        ("Ah Kh Qh Jh Th 2c 3d", {"game": "holdem"}),
        ("hand board\nAhKh2c2d | QhJhTh", {"game": "omaha"}),
        ("River,Turn,Flop,Hole Cards\nTh,2c,Qh Jh 3d,Ah Kh", {"game": "holdem"}),
        ("board hand\nQhJhTh AhKh2c2d", {"game": "omaha"}),
        ("hand board\nAhKh2c2d QhJhTh", {"game": "omaha"}),
        ("flop turn river hand\nQhJh2c 3d Th AhKh", {"game": "holdem"}),
        ("hand,board,turn,river\nAhKh,QhJh2c,3d,Th", {"game": "holdem"}),
        ("hand,board,4th\nAhKh,QhJh2c,Th", {"game": "holdem"}),
        ("5th street,4th street,hole,flop\nTh,3d,AhKh,QhJh2c", {"game": "holdem"}),
        ("hand,board,turn\nAhKh,QhJhTh,12", {"game": "holdem"}),
        ("Ah,Kh,Qh,Jh,Th,royal flush", {}),
        ("[np.str_('Ah'), np.str_('Kh'), np.str_('Qh'), np.str_('Jh'), np.str_('Th')]", {}),
        ("hand,stake\nAhKhQhJhTh,NL50", {}),
        ("hand,bet\nAhKhQhJhTh,2.50", {"bid": ""}),
        (",0,1,2,3,4\n50,50,46,42,38,34", {"notation": "ids"}),
        ("id,C1,S1,C2,S2,C3,S3,C4,S4,C5,S5,C6,S6\n1,2,2,10,1,11,1,12,1,13,1,1,1", {}),
        ("AhKh2c2d,QhJhTh", {"game": "omaha", "hand": 1, "board": 2}),
        ("a,b,c\nAh Kh,Qh Jh,Th", {"game": "holdem", "hand": "A", "board": "b,c"}),
    ],
)
def test_spellings_of_a_royal_flush(text, options, write):
    summary = cardrank.score_file(write(text), **{"game": "poker"} | options)
    assert summary.categories == {"royal flush": 1}


@pytest.mark.parametrize(
    ("text", "game", "message"),
    [
        ("hand,id\n32T3K,765", "camel", r"--bid\. The columns are: hand, id"),
        ("hand,wager,bet\n32T3K,1,2", "camel", "wager or bet: choose with --bid"),
        ("32T3K 765 12\nT55J5 684 31", "camel", "choose with --bid"),
        ("mine,yours,bid\n32T3K,T55J5,1", "camel", r"--hand\. The columns are: mine, yours"),
        ("hole,cards,bid\n32T3K,T55J5,1", "camel", "hole or cards: choose with --hand"),
        ("hole,flop,next\nAh Kh,2c 3c 4c,9d", "holdem", "--board"),
        (",0\n0,32T3K\n1,T55J5", "camel", "needs a bid"),
        ("hand,bet\nAhKhQhJhTh,2.50", "poker", "--bid ''"),
        ("Ah Kh 2c 2d Qh Jh Th", "omaha", "no board"),
        ("50 46 42 38 34", "poker", "--notation"),
        ("hole,board\nAh Kh,Qh Jh Th", "poker", "--game holdem"),
        ("Ah Kh Qh Jh Th 5\n2c 3c 4c 5c 7d", "poker", "line 2.*no bid"),
    ],
)
def test_ambiguity_names_the_flag_that_settles_it(text, game, message, cli, write):
    assert re.search(message, cli("score", write(text), "--game", game).err)
    with pytest.raises(HandError, match=r"\w=|no bid") as caught:
        cardrank.score_file(write(text), game)
    assert " --" not in str(caught.value)


def test_card_codes_under_unusual_names_need_a_flag(write):
    with pytest.raises(HandError, match="hand="):
        cardrank.score_file(write("id,a,b,c,d,e\n1,5,9,13,17,21"), "poker", notation="ids")


@pytest.mark.parametrize(
    ("game", "header", "short", "full"),
    [
        ("holdem", "hand,board,turn,river", "AhKh,QhJh2c,,", "AhKh,QhJh2c,3d,Th"),
        ("poker", "a,b,c,d,e,f", "Ah,Kh,Qh,Jh,2c,", "Ah,Kh,Qh,Jh,2c,Th"),
    ],
)
def test_a_column_that_is_empty_at_first_still_counts(game, header, short, full, write):
    summary = cardrank.score_file(write("\n".join([header, *[short] * 99, full])), game)
    assert summary.categories == {"high card": 99, "royal flush": 1}


@pytest.mark.parametrize("copies", [1, 40])
@pytest.mark.parametrize(
    "line",
    [
        "AhKdQsJs9c8c 7c7d6c6d5c5h | 2d3h2h",
        "A♥K♦Q♠J♠9♣10♣ 7♣7♦6♣6♦5♣5♥ | 2♦3♥2♥",
    ],
)
def test_seats_that_the_text_marks_are_not_cut_anew(line, copies, write):
    path = write(f"{line}\n" * copies)
    with pytest.raises(HandError, match=r"6 cards together(?s:.*)game='omaha', seat_size=6"):
        cardrank.showdown_file(path, "omaha")
    assert cardrank.showdown_file(path, "omaha", seat_size=6).wins == [0, copies]


@pytest.mark.parametrize("copies", [1, 40])
@pytest.mark.parametrize(
    "line",
    [
        "Ah Kd Qs Js 9c 8c | 7c 7d 6c 6d 5c 5h | 2d 3h 2h",
        "Ah Kd Qs Js 9c 10c | 7c 7d 6c 6d 5c 5h | 2d 3h 2h | 4s | 9s",
        '{"hands": [["AhKd", "QsJs", "9c8c"], ["7c7d", "6c6d", "5c5h"]], "board": "2d3h2h"}',
    ],
)
def test_marked_seats_have_their_own_size_unless_one_is_asked_for(line, copies, write):
    path = write(f"{line}\n" * copies)
    assert cardrank.showdown_file(path, "omaha").wins == [0, copies]
    with pytest.raises(HandError, match="seat 1 has 6 cards"):
        cardrank.showdown_file(path, "omaha", seat_size=4)


@pytest.mark.parametrize(
    ("text", "game", "wins"),
    [
        ("1,32T3K,KK677,22222\n2,KK677,AAAAK,33333", "camel", [0, 0, 2]),
        ("ann,AhKd2c3c4d,bob,QsQc5d6h2h", "poker", [0, 1]),
        ("card1_p1,card2_p1,card1_p2,card2_p2,board\nAh,Kd,Qs,Qc,5d6h2h", "holdem", [0, 1]),
        ("AhKdQsQc | 5d6h2h | 7s | As\n" * 20, "holdem", [20, 0]),
    ],
)
def test_showdown_layouts(text, game, wins, write):
    assert cardrank.showdown_file(write(text), game).wins == wins


def test_titles_are_reported(cli, write):
    outcome = cli("score", write(lines("{hand},{bid}", "\nFriday \x1b[2J\nhand,bid\n")), "--json")
    assert outcome.json["hands"] == 5
    assert outcome.err.endswith('line 2: skipped as a title: "Friday \\x1b[2J"\n')


def test_other_columns_come_through_intact(write, tmp_path):
    values = ["007", "1.50", "NA", "", " padded ", "2026-01-02", "=1+1", "-0.25", "@x", "-a"]
    path = write("=id,hand,bid\n" + "".join(f"{value},23456,1\n" for value in values))
    cardrank.score_file(path, output=tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["=id"].tolist() == values
    cardrank.score_file(path, output=tmp_path / "out.csv")
    guarded = [*values[:6], "'=1+1", "-0.25", "'@x", "'-a"]
    assert [row["'=id"] for row in read_csv(tmp_path / "out.csv")] == guarded
