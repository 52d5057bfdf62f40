"""Run the benchmarks, checking every answer. Without a peer, only its comparison is left out."""

import argparse
import compileall
import sysconfig
import tempfile
from importlib import import_module
from pathlib import Path

import report
from harness import HERE, MILLION, MISSING, Bench, Row, count

SECTIONS = {
    "files": "files.against_peers",
    "input": "messy_input.spellings",
    "histories": "histories.seats_and_histories",
    "evaluators": "in_memory.evaluators",
    "frames": "in_memory.frames",
    "games": "in_memory.games",
    "census": "in_memory.census",
    "equity": "equities.tables",
    "opponents": "equities.opponents",
    "large": "large.hundred_million",
    "billion": "large.billion",
}
PAGE = HERE.parent / "docs" / "performance.md"
QUICK_ROWS = 1000


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"default: all of {', '.join(SECTIONS)}")
    about = "the size of the usual job, which the others follow (default: a million)"
    parser.add_argument("--rows", type=int, metavar="N", help=about)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--quick", action="store_true", help=f"one run on {QUICK_ROWS:,} rows: answers, not times"
    )
    mode.add_argument("--docs", action="store_true", help=f"write the figures to {PAGE.name}")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    if arguments.rows is not None and arguments.rows < 100:
        parser.error("--rows is 100 or more")
    return arguments


def main() -> None:
    arguments = parse()
    if not arguments.quick:  # Uncompiled packages start up to a second slower.
        for folder in (sysconfig.get_path("purelib"), HERE.parent / "cardrank"):
            compileall.compile_dir(folder, quiet=2)
    print(report.machine())
    size, compared = arguments.rows or (QUICK_ROWS if arguments.quick else MILLION), 0
    with tempfile.TemporaryDirectory(prefix="cardrank-benchmarks-") as folder:
        for name in arguments.sections or SECTIONS:
            print(f"\n{name}", flush=True)
            module, _, function = SECTIONS[name].partition(".")
            rows = []
            for row in getattr(import_module(module), function)(
                Bench(Path(folder), size, arguments.quick)
            ):
                print(report.sentence(row, rows[-1] if rows else None), flush=True)
                rows.append(row)
                compared += isinstance(row, Row) and row.theirs is not None
            if arguments.docs and rows:
                report.replace_section(PAGE, name, report.table(rows))
    print(f"\nAll {compared} comparisons agreed, at {count(size)} rows for the usual job.")
    if MISSING:
        print(f"To compare with {', '.join(sorted(MISSING))} too, run `make peers` first.")
    if arguments.docs:
        report.replace_section(PAGE, "machine", report.machine())
        report.draw(PAGE)


if __name__ == "__main__":
    main()
