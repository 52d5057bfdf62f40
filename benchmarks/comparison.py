"""One run against an earlier one: a ratio for each job, and whether it is more than noise."""

import re
from collections.abc import Iterator

from pyperf import Benchmark, BenchmarkSuite

# The t-test of `pyperf compare_to` has no public name. That command's wrapper is no use here: it
# calls a difference significant whenever the test cannot be made.
from pyperf._utils import is_significant
from report import duration
from saved_runs import INPUT, MARK, PACKAGES

FEWEST_RUNS = 3
COUNT = re.compile(r"\d+(,\d{3})*M?")
CAUTIONS = {
    MARK: "The machine differs, so the ratios are not of cardrank alone.",
    PACKAGES: "The packages differ.",
    INPUT: "The input differs.",
}


def lines(before: BenchmarkSuite, now: BenchmarkSuite) -> Iterator[str]:
    for key, caution in CAUTIONS.items():
        if (then := before.get_metadata()[key]) != now.get_metadata()[key]:
            yield f"{caution} Saved: {then}"
    earlier, names = before.get_benchmark_names(), now.get_benchmark_names()
    unmatched = [name for name in earlier if name not in names]
    for name in names:
        if name in earlier:
            yield f"{name}: {_change(before.get_benchmark(name), now.get_benchmark(name))}"
        elif resized := [old for old in unmatched if COUNT.sub("", old) == COUNT.sub("", name)]:
            unmatched.remove(resized[0])
            yield f"{name}: no ratio, as it differs in size from the saved {resized[0]!r}"
        else:
            yield f"{name}: only in this run"
    for name in unmatched:
        yield f"{name}: only in the saved run"


def _change(before: Benchmark, now: Benchmark) -> str:
    """Means, as they are what the test is of, and what `pyperf compare_to` shows."""
    times = f"{duration(before.mean())} -> {duration(now.mean())}"
    return f"{times}, {now.mean() / before.mean():.2f}× the time, {_verdict(before, now)}"


def _verdict(before: Benchmark, now: Benchmark) -> str:
    runs = min(before.get_nvalue(), now.get_nvalue())  # The test wants samples of one size.
    if runs < FEWEST_RUNS:
        return f"too few runs to tell ({before.get_nvalue()} and {now.get_nvalue()})"
    try:
        significant, score = is_significant(before.get_values()[:runs], now.get_values()[:runs])
    except ZeroDivisionError:
        return "no spread to tell noise by"
    if not significant:
        return "within the noise"
    return f"{'faster' if score > 0 else 'slower'} by more than noise"
