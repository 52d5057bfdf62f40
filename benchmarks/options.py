"""The command line: the sections, the options, and which of them go together."""

import argparse
from pathlib import Path

from harness import HERE

SECTIONS = {
    "files": "files.against_peers",
    "tables": "tables.against_polars",
    "many": "many.files_and_top",
    "input": "messy_input.spellings",
    "histories": "histories.seats_and_histories",
    "evaluators": "in_memory.evaluators",
    "frames": "in_memory.frames",
    "steps": "steps.on_dealt_hands",
    "games": "in_memory.games",
    "census": "in_memory.census",
    "equity": "equities.tables",
    "opponents": "equities.opponents",
    "ranges": "equities.ranges",
    "hands": "equities.by_hand",
    "odds": "equities.beside_equity",
    "stores": "stores.on_s3",
    "large": "large.hundred_million",
    "billion": "large.billion",
}
OWN_SECTIONS = {"files": "own_file.against_peers", "steps": "steps.on_own_hands"}
"""What stands for a section under --file."""
PAGE = HERE.parent / "docs" / "performance.md"
QUICK_ROWS = 1000
ABOUT = (
    "Run the benchmarks, checking every answer. Without a peer, only its comparison is left out."
)


def parse(words: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=ABOUT)
    add = parser.add_argument
    add("sections", nargs="*", help=f"default: all of {', '.join(SECTIONS)}")
    about = "the size of the usual job, which the others follow (default: a million)"
    add("--rows", type=int, metavar="N", help=about)
    add("--file", help="your own hands, for the sections files (the default) and steps")
    add("--game", help="the game of --file (default: as for `cardrank score`)")
    add("--save", type=Path, metavar="JSON", help="keep cardrank's times, in pyperf's format")
    add("--compare", type=Path, metavar="JSON", help="set each job against a saved run")
    about = f"one run of each job, on {QUICK_ROWS:,} rows or on --file: answers, not times"
    add("--quick", action="store_true", help=about)
    add("--docs", action="store_true", help=f"write the figures to {PAGE.name}")
    arguments = parser.parse_intermixed_args(words)
    if fault := _fault(arguments) or (arguments.file is not None and _file_fault(arguments)):
        parser.error(fault)
    default = ["files"] if arguments.file else SECTIONS
    arguments.sections = list(dict.fromkeys(arguments.sections or default))
    return arguments


def _fault(arguments: argparse.Namespace) -> str | None:
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        return f"no such section: {', '.join(unknown)}. The sections are: {', '.join(SECTIONS)}"
    if arguments.rows is not None and arguments.rows < 100:
        return "--rows is 100 or more"
    if arguments.quick and arguments.docs:
        return "--quick checks answers, and has no figures for --docs"
    if arguments.game is not None and arguments.file is None:
        return "--game is the game of --file, so give a --file too"
    if (arguments.save or arguments.compare) and set(arguments.sections) == {"games"}:
        return "the section games has no times to save or compare"
    return None


def _file_fault(arguments: argparse.Namespace) -> str | None:
    path = Path(arguments.file)
    if not arguments.file:
        return "--file needs the name of a file"
    if arguments.file == "-" or (path.exists() and not (path.is_file() or path.is_dir())):
        return "--file is read many times, so it cannot be a pipe: save the hands to a file first"
    if arguments.rows is not None:
        return "--rows sizes dealt hands, and --file is timed whole: give only one"
    if arguments.docs:
        return "--docs publishes figures for dealt hands, so it does not go with --file"
    if others := [name for name in arguments.sections if name not in OWN_SECTIONS]:
        return f"--file goes with {' and '.join(OWN_SECTIONS)}, not with {', '.join(others)}"
    if arguments.save and arguments.save.resolve().is_relative_to(path.resolve()):
        return "--save would change the hands that --file names: save somewhere else"
    return None
