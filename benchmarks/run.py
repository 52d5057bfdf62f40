"""Run the benchmarks' sections, and print, save or compare their times. See --help."""

import argparse
import compileall
import os
import sysconfig
import tempfile
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import report
from harness import HERE, MILLION, MISSING, SCRATCH, Bench, Row, Timing, count
from options import OWN_SECTIONS, PAGE, QUICK_ROWS, SECTIONS, parse


def main() -> None:
    arguments = parse()
    if os.name != "posix":
        raise SystemExit(
            "The benchmarks need a Unix, such as Linux, macOS or WSL: "
            "they measure each process with wait4. cardrank itself does not."
        )
    if not (arguments.save or arguments.compare):
        measure(arguments)
        return
    if not find_spec("pyperf"):
        raise SystemExit("--save and --compare need pyperf: `make peers`, or `pip install pyperf`")
    import comparison
    import saved_runs

    # Both are looked at first, so that a slip in a name costs no time.
    before = saved_runs.load(arguments.compare) if arguments.compare else None
    if arguments.save:
        saved_runs.require_room(arguments.save)
    if not (timings := measure(arguments)):
        raise SystemExit("No job was timed, so there is nothing to save or compare.")
    now = saved_runs.suite(timings, report.machine(), arguments.file)
    if before:
        print(f"\nAgainst {arguments.compare}, by the mean of equally many runs")
        print("\n".join(f"  {line}" for line in comparison.lines(before, now)))
    if arguments.save:
        saved_runs.save(now, arguments.save)
        print(f"\nSaved to {arguments.save}.")


def measure(arguments: argparse.Namespace) -> dict[str, Timing]:
    """Print each section as it goes. The result is cardrank's timings, by section and job."""
    if not arguments.quick:  # Uncompiled packages start up to a second slower.
        for folder in (sysconfig.get_path("purelib"), HERE.parent / "cardrank"):
            compileall.compile_dir(folder, quiet=2)
    print(report.machine())
    size = arguments.rows or (QUICK_ROWS if arguments.quick else MILLION)
    timings, compared = {}, 0
    with tempfile.TemporaryDirectory(prefix=SCRATCH) as folder:
        bench = Bench(Path(folder), size, arguments.quick)
        for name in arguments.sections:
            print(f"\n{name}", flush=True)
            rows = []
            for row in _section(name, bench, arguments):
                print(report.sentence(row, rows[-1] if rows else None), flush=True)
                rows.append(row)
                if isinstance(row, Row):
                    timings[f"{name}: {row.job}"] = row.ours
                    compared += row.theirs is not None
            if arguments.docs and rows:
                report.replace_section(PAGE, name, report.table(rows))
    if arguments.file:
        print(f"\nEach ratio is of answers that agreed, on {arguments.file}." if compared else "")
    else:
        print(f"\nAll {compared} comparisons agreed, at {count(size)} rows for the usual job.")
    if MISSING:
        print(f"To compare with {', '.join(sorted(MISSING))} too, run `make peers` first.")
    if arguments.docs:
        report.replace_section(PAGE, "machine", report.machine())
        report.draw(PAGE)
    return timings


def _section(name: str, bench: Bench, arguments: argparse.Namespace) -> Iterator[Row | list[str]]:
    module, _, function = (OWN_SECTIONS if arguments.file else SECTIONS)[name].partition(".")
    own = (arguments.file, arguments.game) if arguments.file else ()
    return getattr(import_module(module), function)(bench, *own)


if __name__ == "__main__":
    main()
