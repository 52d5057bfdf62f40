"""Many small files, and the top of many rows, each against the plain total of one file."""

import zipfile
from collections.abc import Iterator

import pyarrow.parquet as pq
from harness import MILLION, Bench, Row, agree, cardrank, count, process

LINES = 1000
TOP = 10


def files_and_top(bench: Bench) -> Iterator[Row]:
    yield from _small_files(bench)
    yield _top(bench)


def _small_files(bench: Bench) -> Iterator[Row]:
    files = bench.size(1000)
    whole = bench.dealt("camel", files * LINES)
    lines = whole.read_bytes().splitlines(keepends=True)
    folder, archive = bench.folder / "days", bench.folder / "days.zip"
    folder.mkdir()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        for number in range(files):
            # Equal hands rank in input order, so the names have to sort as the rows do.
            part = folder / f"{number:07}.txt"
            part.write_bytes(b"".join(lines[number * LINES : (number + 1) * LINES]))
            zipped.write(part, part.name)
    jobs = (cardrank("score", path, "--json") for path in (whole, folder, archive))
    one, *others = bench.in_turn(*jobs, runs=5)
    for name, ours in zip(("a folder", "a zip"), others, strict=True):
        for key in ("hands", "total_winnings", "categories"):
            agree(one.answer[key], ours.answer[key])
        job = f"{name} of {count(files)} files of {count(LINES)} lines"
        yield Row(job, ours, "the same rows in one file", one, is_peer=False)


def _top(bench: Bench) -> Row:
    rows, ranked = bench.size(10 * MILLION), bench.folder / "top-result.parquet"
    score = cardrank("score", bench.dealt("camel", rows), "--json")
    ours, total = bench.in_turn([*score, "--top", TOP], score, runs=5)
    agree(ours.answer["total_winnings"], total.answer["total_winnings"])

    process([*score, "-o", ranked])
    names = ["row", "hand", "bid", "rank", "winnings"]
    last = pq.read_table(ranked, columns=names, filters=[("rank", ">", rows - TOP)]).to_pylist()
    agree(last[::-1], [{name: row[name] for name in names} for row in ours.answer["top"]])
    ranked.unlink()
    job = f"`score --top {TOP}`, {count(rows)} lines"
    return Row(job, ours, "the total alone", total, is_peer=False)
