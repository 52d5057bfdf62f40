"""What each command does with its arguments."""

import sys
from argparse import Namespace
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace

from cardrank.api import files
from cardrank.cli import report
from cardrank.cli.flags import CommandLine, as_flag
from cardrank.cli.progress import ProgressBar
from cardrank.engine.threads import Threads
from cardrank.errors import UsageError, naming
from cardrank.rules.choosing import find_game, with_house_rules
from cardrank.storage import Locator
from cardrank.writing.descriptors import STANDARD_OUTPUT
from cardrank.writing.signals import exiting_on_termination
from cardrank.writing.staging import Staging, misnamed

_NOT_DEALT = (".gz", ".bz2", ".zst", ".xlsx", ".json", ".jsonl")
_NOT_KEYWORDS = ("command", "run", "words", "flags_of", "json")


def games(arguments: Namespace) -> None:
    print(report.games())


def compare(arguments: Namespace) -> None:
    from cardrank.cli.compare import compare

    compare(arguments)


def census(arguments: Namespace) -> None:
    from cardrank.cli.census import census

    census(arguments)


def job(arguments: Namespace) -> None:
    """Run a command on files, such as `score` by `score_file`, and print its notes and summary."""
    keywords = {
        name: value
        for name, value in vars(arguments).items()
        if name not in _NOT_KEYWORDS and value is not None
    }
    outputs = [keywords[name] for name in ("output", "rejects", "plot") if name in keywords]
    run = getattr(files, f"{arguments.command}_file")
    with ProgressBar() as bar:
        try:
            caller = CommandLine(arguments.words, arguments.flags_of)
            summary = run(**keywords, progress=bar.show, caller=caller)
        except BrokenPipeError:  # The reader may leave early without harm, if nothing else is lost.
            if arguments.output == "-" and len(outputs) == 1:
                raise
            raise OSError("an output's pipe was closed before the job was done") from None
    notes = [
        f"{as_flag(name, '')} adds a column, which has nowhere to go without -o"
        for name in ("best_five", "describe")
        if keywords.get(name) and not (arguments.output or keywords.get("top"))
    ]
    summary = replace(summary, notes=(*notes, *summary.notes))
    for note in summary.notes:
        print(f"cardrank: {note}", file=sys.stderr)
    with redirect_stdout(sys.stderr) if "-" in outputs else nullcontext():
        if arguments.json:
            print(report.as_json(summary))
        else:
            print(report.summary(summary, arguments.output, arguments.rejects))


def deal(arguments: Namespace) -> None:
    from cardrank.rules.dealer import Dealer

    game = with_house_rules(find_game(arguments.game), vars(arguments))
    dealer = Dealer(game, arguments.rows, arguments.seats, arguments.seat_size, arguments.seed)
    location = Locator()(STANDARD_OUTPUT if arguments.output in (None, "-") else arguments.output)
    suffix = location.suffix
    if suffix in _NOT_DEALT:
        raise UsageError(f"deal writes .parquet, .csv or plain text, not {suffix}")
    with exiting_on_termination(), Staging(force=arguments.force) as staging, Threads() as threads:
        draft = staging.output(location, "dealt input")
        if suffix in (".parquet", ".csv"):
            from cardrank.api.dealing import dealt_columns, dealt_tables
            from cardrank.writing.table_files import TableWriter

            columns = dealt_columns(dealer)
            with TableWriter(draft.open(), location, columns.schema, columns.kinds) as writer:
                for table in dealt_tables(dealer, threads):
                    writer.write(table)
        else:
            from cardrank.writing.lines import plain_lines

            for note in misnamed(location, "text"):
                print(f"cardrank: {note}", file=sys.stderr)
            blocks = threads.map(lambda at: plain_lines(*dealer.deal(at), game), dealer.blocks())
            shown_name = "standard output" if location.path == STANDARD_OUTPUT else location
            with naming(shown_name), draft.open() as file:
                file.writelines(blocks)
