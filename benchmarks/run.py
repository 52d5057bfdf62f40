"""Run the benchmarks, checking every answer. It exits with an error only if answers differ."""

import argparse
import compileall
import sysconfig
import tempfile
from pathlib import Path

import files
import in_memory
import large
import report
from harness import HERE, Bench

import cardrank

SECTIONS = {
    "files": files.against_peers,
    "input": files.ordinary_input,
    "evaluators": in_memory.evaluators,
    "frames": in_memory.frames,
    "games": in_memory.games,
    "census": in_memory.census,
    "large": large.hundred_million,
    "billion": large.billion,
}
PAGE = HERE.parent / "docs" / "performance.md"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"default: all of {', '.join(SECTIONS)}")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="tiny inputs: answers, not times")
    mode.add_argument("--docs", action="store_true", help=f"write the figures to {PAGE.name}")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")

    if not arguments.quick:  # Uncompiled packages start up to a second slower.
        for folder in (sysconfig.get_path("purelib"), *cardrank.__path__):
            compileall.compile_dir(folder, quiet=2)
    print(report.machine())
    with tempfile.TemporaryDirectory(prefix="cardrank-benchmarks-") as folder:
        for name in arguments.sections or SECTIONS:
            print(f"\n{name}", flush=True)
            rows = []
            for row in SECTIONS[name](Bench(Path(folder), arguments.quick)):
                rows.append(row)
                texts = report.cells(row)
                print(f"ran: {texts[0]}" if arguments.quick else report.line(texts), flush=True)
            if arguments.docs:
                report.replace_section(PAGE, name, report.table(rows))
    if arguments.docs:
        report.replace_section(PAGE, "machine", report.machine())
        report.draw(PAGE)


if __name__ == "__main__":
    main()
