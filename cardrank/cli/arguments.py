"""The commands, their flags and their help."""

import re
from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter, _ArgumentGroup
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn, get_args

from cardrank.api.file_runs import DEFAULT_MEMORY
from cardrank.cli import commands
from cardrank.cli.flags import WrongArguments, terminal_width
from cardrank.engine.job import Errors
from cardrank.layout.requests import Mark, Notation
from cardrank.operations.hand_columns import Street
from cardrank.operations.ranking import Ties
from cardrank.operations.score import Order
from cardrank.storage import without_secrets
from cardrank.version import VERSION

_GAME_HELP = "a name from `cardrank games`, or a .toml file of your own"
_EXAMPLES = {
    "cardrank": """
  cardrank deal --game camel --rows 1000000 -o hands.txt
  cardrank score hands.txt -o ranked.parquet
  cardrank deal --game holdem --rows 100000 --seats 6 | cardrank showdown - --game holdem

exit status: 0 done, 1 bad data or failed I/O, 2 wrong usage, 130 interrupted""",
    "score": """
  cardrank score hands.txt                          lines such as: 32T3K 765
  cardrank score hands.txt --game camel-jokers -o ranked.parquet
  cardrank score days.zip --origin --top 10
  cardrank score hands.txt --game badugi --expected     was it a fair deal?
  cardrank score month/ --totals player --max-rejects 1% --rejects bad.csv -o ranked.parquet
  cardrank score hands.csv --game holdem --hand hole --board flop,turn,river
  cardrank score messy.xlsx --game poker --rejects bad.csv --json""",
    "showdown": """
  cardrank showdown poker.txt                       ten cards a line: two seats of five
  cardrank showdown deals.txt --game holdem         lines such as: AhKd QsQc | 5d6h2h3hJs
  cardrank showdown plo5.csv --game omaha --seat-size 5 --best-five -o pots.csv
  cardrank showdown seats.csv --game holdem --by hand_id -o -
  cardrank showdown histories/ --describe -o showdowns.parquet""",
    "equity": """
  cardrank equity spots.txt -o equity.parquet       lines such as: AhKh QsQd | 2s7s9d
  cardrank equity hands.txt --opponents 2 --samples 1000   lines such as: AhKh | 2s7s9d
  cardrank equity ranges.csv --hand button,blind --dead folded -o equity.csv
  cardrank equity razz.txt --game razz --samples 100000""",
    "odds": """
  cardrank odds hands.txt -o odds.csv               lines such as: AhKh | 2h7h9d
  cardrank odds hands.csv --game omaha --street flop --dead folded --plot odds.png
  cardrank odds stud.txt --game stud""",
    "players": """
  cardrank players histories/                       PokerStars or GGPoker text, or PHH
  cardrank players histories/ -o seats.parquet --plot graph.png --player Hero
  cardrank players plo.txt --game omaha --rejects bad.csv --json""",
    "compare": """
  cardrank compare AhKh vs QsQd
  cardrank compare AsKs QdQh --board 2s 7s 9d 3c
  cardrank compare As2s3d4h5c 2c3c4d6h7s --game razz
  cardrank compare AhKh --opponents 1 --board 2s7s9d
  cardrank compare AhKh --board 2h7h9d              one hand alone: the odds of each category
  cardrank compare AhKh QQ+,AK --json
  cardrank compare 15% '77+ ATs+ KQs AJo+' --board Kd7s2c --by-hand --plot grid.png""",
    "census": """
  cardrank census --game three-card
  cardrank census --game holdem --decks 2 --plot census.png
  cardrank census --game omaha --seat-size 6 --samples 1000000""",
    "deal": """
  cardrank deal --game camel --rows 5 --seed 1
  cardrank deal --game holdem --rows 1000000 --seats 6 -o deals.parquet""",
    "games": """
  cardrank games""",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = " ".join(map(without_secrets, message.split(" ")))
        with suppress(SystemExit):
            super().error(message)
        raise WrongArguments(message)


def parser(first_word: str | None = None) -> ArgumentParser:
    """If `first_word` is a command, the others are left out, which saves a job's start-up time."""
    top = _Parser("cardrank", **_described("cardrank", "Score files of card hands."))
    top.set_defaults(run=lambda _: top.print_help(), flags_of=_flags_of)
    top.add_argument("--version", action="version", version=f"cardrank {VERSION}")
    verbs = top.add_subparsers(dest="command", metavar="COMMAND")
    for name in [first_word] if first_word in _COMMANDS else _COMMANDS:
        summary, add_arguments = _COMMANDS[name]
        description = f"{summary[0].upper()}{summary[1:]}."
        add_arguments(verbs.add_parser(name, help=summary, **_described(name, description)))
    return top


def _flags_of(command: str) -> set[str]:
    _, add_arguments = _COMMANDS[command]
    add_arguments(alone := ArgumentParser())
    return set(re.findall(r"--[a-z-]+", alone.format_usage().replace("[-o ", "[--output ")))


def _described(name: str, description: str) -> dict[str, Any]:
    return {
        "description": description,
        "epilog": "examples:" + _EXAMPLES[name],
        "formatter_class": partial(RawDescriptionHelpFormatter, width=terminal_width() - 2),
        "allow_abbrev": False,
    }


def _score(command: ArgumentParser) -> None:
    command.set_defaults(run=commands.job)
    _add_game(command, "that of a result, or else camel")
    command.add_argument(
        "--ties",
        choices=get_args(Ties),
        help="how equal hands rank (default: as in a result, or else first, in input order)",
    )
    command.add_argument(
        "--order", choices=get_args(Order), default="rank", help="of the output (default: rank)"
    )
    command.add_argument(
        "--top",
        type=_count,
        metavar="N",
        help="keep only the N strongest rows; list them without -o",
    )
    inputs = _add_inputs(command)
    inputs("--bid", metavar="COL", help="the column of the bid; '' reads no bids")
    inputs("--decimal", choices=get_args(Mark), metavar=".|,", help="settles bids such as 1.000")
    inputs("--by", metavar="COLS", help="rank each group of rows with equal keys on its own")
    outputs = _add_outputs(command)
    _add_result_options(outputs)
    outputs.add_argument(
        "--expected", action="store_true", help="set the counts beside those of a fair deal"
    )
    _add_resources(command)


def _showdown(command: ArgumentParser) -> None:
    command.set_defaults(run=commands.job)
    _add_game(command, "that of a result or of hand histories, or else poker")
    _add_seat_size(command)
    _add_job_on_deals(command)


def _equity(command: ArgumentParser) -> None:
    command.set_defaults(run=commands.job)
    _add_game(command, "that of a result or of hand histories, or else holdem")
    _add_seat_size(command)
    _add_dead(command)
    _add_equity_options(command)
    _add_job_on_deals(command)


def _odds(command: ArgumentParser) -> None:
    command.set_defaults(run=commands.job)
    _add_game(command, "that of a result, or else holdem")
    _add_seat_size(command)
    _add_dead(command)
    _add_sampling(command)
    _add_inputs(command)
    _add_outputs(command)
    _add_resources(command)


def _players(command: ArgumentParser) -> None:
    command.set_defaults(run=commands.job)
    command.add_argument(
        "paths",
        nargs="+",
        metavar="FILE",
        help="hand histories, or folders or zip files of them; - is standard input",
    )
    _add_file_options(command.add_argument)
    _add_game(command, "every game", has_decks=False)
    output = _add_outputs(command, plot_help="draw one player's running net to a .png or .svg")
    output.add_argument(
        "--player",
        metavar="NAME",
        help="whom to lead with and plot (default: the one whose histories they are)",
    )
    _add_resources(command)


def _compare(command: ArgumentParser) -> None:
    command.set_defaults(run=commands.compare)
    add = command.add_argument
    add("hands", nargs="*", metavar="HAND", help="cards, a range such as QQ+,AK or 15%%, or random")
    add("--board", nargs="+", metavar="CARDS")
    add("--dead", nargs="+", metavar="CARDS", help="cards that cannot come")
    _add_game(command, "judged from the cards")
    _add_seat_size(command)
    _add_equity_options(command)
    add("--by-hand", action="store_true", help="add the equity of each class of the first range")
    add("--json", action="store_true", help="print one JSON object")
    _add_picture(command, "draw the first range as a 13 by 13 grid, to a .png or .svg")


def _census(command: ArgumentParser) -> None:
    command.set_defaults(run=commands.census)
    _add_game(command, "poker")
    _add_seat_size(command)
    _add_sampling(command)
    command.add_argument("--json", action="store_true", help="print one JSON object")
    _add_picture(command, "draw the chances to a .png or .svg")


def _add_picture(command: ArgumentParser, plot_help: str) -> None:
    command.add_argument("--plot", metavar="FILE", help=plot_help)
    command.add_argument("--force", action="store_true", help="replace a file that is no picture")


def _deal(command: ArgumentParser) -> None:
    command.set_defaults(run=commands.deal)
    add = command.add_argument
    add("--game", required=True, help=_GAME_HELP)
    _add_decks(command)
    add("--rows", type=_count, required=True, metavar="N")
    add("--seats", type=_count, default=1, metavar="K", help="hands in each row")
    _add_seat_size(command)
    add("--seed", type=_count, metavar="S", help="the same seed gives the same rows")
    add("-o", "--output", metavar="FILE", help=".parquet, .csv or text (default: standard output)")
    add("--force", action="store_true", help="replace the file, even if it is not empty")


def _games(command: ArgumentParser) -> None:
    command.set_defaults(run=commands.games)


_COMMANDS: dict[str, tuple[str, Callable[[ArgumentParser], None]]] = {
    "score": ("rank one hand a row, and total the winnings", _score),
    "showdown": ("settle the pot among several hands a row", _showdown),
    "equity": ("find each seat's chances, with cards still to come", _equity),
    "odds": ("find each hand's chance of ending as each category", _odds),
    "players": ("total each player's winnings and luck in hand histories", _players),
    "compare": ("answer one spot: who is ahead, and by how much", _compare),
    "census": ("count how many of all hands fall in each category", _census),
    "deal": ("write random input", _deal),
    "games": ("list the games and their rules", _games),
}


def _add_game(command: ArgumentParser, without_one: str, has_decks: bool = True) -> None:
    add = command.add_argument
    add("--game", help=f"{_GAME_HELP} (default: {without_one})")
    add("--no-wheel", action="store_true", help="house rule: A-2-3-4-5 is no straight")
    add("--trips-beat-straight", action="store_true", help="house rule, common in short deck")
    if has_decks:
        _add_decks(command)


def _add_decks(command: ArgumentParser) -> None:
    command.add_argument("--decks", type=_count, metavar="N", help="deal from 1 to 8 decks at once")


def _add_seat_size(command: ArgumentParser) -> None:
    command.add_argument(
        "--seat-size", type=_count, metavar="N", help="cards in a seat (default: the game's)"
    )


def _add_dead(command: ArgumentParser) -> None:
    command.add_argument("--dead", metavar="COLS", help="the columns of cards that cannot come")


def _add_equity_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--opponents", type=_count, default=0, metavar="N", help="add N seats of random cards")
    _add_sampling(command)


def _add_sampling(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--samples", type=_count, metavar="N", help="estimate from N deals (default: exact)")
    add("--seed", type=_count, metavar="S", help="of the samples (default: 0)")


def _add_job_on_deals(command: ArgumentParser) -> None:
    inputs = _add_inputs(command)
    inputs("--by", metavar="COLS", help="each row is a seat, and rows with equal keys are a deal")
    _add_result_options(_add_outputs(command))
    _add_resources(command)


def _add_inputs(command: ArgumentParser) -> Callable[..., object]:
    """Returns the function that adds one more argument to this group."""
    add = command.add_argument_group("input").add_argument
    add(
        "paths",
        nargs="+",
        metavar="FILE",
        help="text, CSV, Parquet, Arrow, JSON, xlsx, npy or hand histories; a folder, a zip file "
        "or a pattern; a URL such as s3://bucket/days/; - is standard input",
    )
    _add_file_options(add)
    add(
        "--sheet",
        action="append",
        metavar="NAME",
        help="of a workbook; may be repeated (default: the one that holds hands)",
    )
    add(
        "--rename",
        action="append",
        metavar="OLD=NEW,...",
        help="rename these columns, in each input that has them",
    )
    add("--hand", metavar="COLS", help="the columns of the hand, comma-separated")
    add("--board", metavar="COLS", help="the columns of the board; '' says that there is none")
    add("--street", choices=get_args(Street), help="use only the board up to this street")
    add("--faces", metavar="LIST", help="how the input writes the 13 faces, from deuce to ace")
    add("--suits", metavar="LIST", help="how it writes clubs, diamonds, hearts and spades")
    add(
        "--notation",
        choices=get_args(Notation),
        default="auto",
        help="uci: suit and rank numbers; ids: card codes (default: auto)",
    )
    return add


def _add_file_options(add: Callable[..., object]) -> None:
    add(
        "--exclude",
        action="append",
        metavar="PATTERN",
        help="pass over the files whose name or path matches; may be repeated",
    )
    add("--encoding", metavar="NAME", help="of text without a byte-order mark (default: UTF-8)")


def _add_result_options(output: _ArgumentGroup) -> None:
    output.add_argument(
        "--totals", metavar="COLS", help="a leaderboard: total the rows of each key"
    )
    output.add_argument(
        "--best-five", action="store_true", help="add the cards that play to the result"
    )
    output.add_argument(
        "--describe", action="store_true", help="add each hand in words to the result"
    )


def _add_outputs(
    command: ArgumentParser, plot_help: str = "draw the summary to a .png or .svg"
) -> "_ArgumentGroup":
    group = command.add_argument_group("output")
    add = group.add_argument
    add(
        "-o",
        "--output",
        metavar="FILE",
        help="every row's result: .parquet, .csv, or - for CSV on standard output",
    )
    add(
        "--rejects",
        metavar="FILE",
        help="go on past bad rows, and list them in this CSV file, or - for standard output",
    )
    add(
        "--errors",
        choices=get_args(Errors),
        default="raise",
        help="coerce: a bad row stays in the result, with nulls and an error",
    )
    add(
        "--max-rejects",
        metavar="N|P%",
        help="with --rejects or --errors coerce: fail if more rows than this are bad",
    )
    add("--origin", action="store_true", help="add each row's file and line to the result")
    add("--json", action="store_true", help="print the summary as one JSON object")
    add("--plot", metavar="FILE", help=plot_help)
    add(
        "--force",
        action="store_true",
        help="replace a file that is no earlier output, or a result with an empty one",
    )
    return group


def _add_resources(command: ArgumentParser) -> None:
    add = command.add_argument_group("resources").add_argument
    add("--threads", type=_count, metavar="N", help="default: one a core, up to 8")
    add(
        "--memory",
        default=DEFAULT_MEMORY,
        metavar="SIZE",
        help=f"spill a result's rows to TMPDIR beyond this (default: {DEFAULT_MEMORY})",
    )
    add("--scheduler", metavar="local|ADDRESS", help="run on Dask, at tcp://HOST:PORT or locally")


def _count(text: str) -> int:
    if not (text.isascii() and text.replace("_", "").isdigit()):
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)
