"""One run against an earlier one: a ratio for each job, and whether it is more than noise."""

import re
from collections.abc import Iterator
from statistics import mean

from pyperf import Benchmark, BenchmarkSuite

# The t-test of `pyperf compare_to` has no public name. That command's wrapper is no use here: it
# calls a difference significant whenever the test cannot be made.
from pyperf._utils import is_significant
from report import duration
from saved_runs import INPUT, MARK, PACKAGES

FEWEST_RUNS = 3
SIZE = re.compile(r"(\d+(?:,\d{3})*M?)(?= (?:[\w'-]+ )?(?:lines|rows|hands|seats|spots|files)\b)")
CAUTIONS = {
    MARK: "The machine differs, so the ratios are not of cardrank alone.",
    PACKAGES: "The packages differ.",
    INPUT: "The input differs.",
}


def lines(before: BenchmarkSuite, now: BenchmarkSuite) -> Iterator[str]:
    for key, caution in CAUTIONS.items():
        if (then := before.get_metadata()[key]) != now.get_metadata()[key]:
            yield f"{caution} Saved: {then}"
    names = now.get_benchmark_names()
    unmatched = [name for name in before.get_benchmark_names() if name not in names]
    for name in names:
        saved = name if name in before.get_benchmark_names() else None
        if not saved:  # The same job may have had another number of rows.
            saved = next((old for old in unmatched if _sizeless(old) == _sizeless(name)), None)
            unmatched = [old for old in unmatched if old != saved]
        if saved:
            yield f"{name}: {_change(before.get_benchmark(saved), now.get_benchmark(name))}"
        else:
            yield f"{name}: only in this run"
    for name in unmatched:
        yield f"{name}: only in the saved run"


def _rows(job: str) -> int | None:
    """The number of rows in a job's name, such as `camel total, 1M lines`."""
    if not (found := SIZE.findall(job)):
        return None
    return int(found[-1].replace(",", "").replace("M", "000000"))


def _sizeless(job: str) -> str:
    return SIZE.sub("", job)


def _change(before: Benchmark, now: Benchmark) -> str:
    """The test wants samples of one size, and the ratio is of the very runs that it tests."""
    runs = min(before.get_nvalue(), now.get_nvalue())
    rows = [_rows(each.get_name()) for each in (before, now)]
    then, today = (
        [seconds / (size or 1) for seconds in each.get_values()[:runs]]
        for each, size in zip((before, now), rows, strict=True)
    )
    if all(rows):
        change = f"{1 / mean(then):,.0f} -> {1 / mean(today):,.0f} rows a second"
    else:
        change = f"{duration(mean(then))} -> {duration(mean(today))}"
    unit = "the time a row" if all(rows) else "the time"
    return f"{change}, {mean(today) / mean(then):.2f}× {unit}, {_verdict(then, today)}"


def _verdict(then: list[float], today: list[float]) -> str:
    if len(then) < FEWEST_RUNS:
        return f"too few runs to tell ({len(then)})"
    try:
        significant, score = is_significant(then, today)
    except ZeroDivisionError:
        return "no spread to tell noise by"
    if not significant:
        return "within the noise"
    return f"{'faster' if score > 0 else 'slower'} by more than noise"
