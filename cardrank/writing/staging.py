"""Outputs are written under temporary names, and take their own only when the job is done."""

import errno
import io
import os
import re
import stat
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from cardrank.errors import UsageError, naming, printable
from cardrank.writing.signals import uninterrupted

STANDARD_OUTPUT = Path("/dev/stdout")
PART_NAME = "part-{:06}.parquet"
_OTHER_SUFFIXES = """7z arrow br bz2 db feather gz json jsonl lz4 lzma ndjson ods orc pq tar tgz
    tsv xls xlsx xz zip zst"""
_IS_PART = re.compile(r"part-\d+\.parquet|\.DS_Store|Thumbs\.db|desktop\.ini")


class Staging:
    """Leaving the context renames every output into place or, after an error, removes them."""

    def __init__(self, inputs: Sequence[Path | None] = (), folders: Collection[Path] = ()) -> None:
        """None among the inputs stands for standard input. `folders` are the real input folders."""
        self._inputs, self._input_folders = inputs, folders
        self._moves: dict[Path, Path] = {}
        self._folders = ExitStack()

    def __enter__(self) -> "Staging":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with uninterrupted(), self._folders:
            moves = list(reversed(self._moves.items())) if error is None else []
            for target, staged in moves:
                with naming(target):
                    _sync(staged)
            # The main result was staged last. If it cannot be replaced, nothing else is.
            for target, staged in moves:
                with naming(target):
                    _replace(target, staged)
                    _sync_folder(target.parent)

    def output(self, name: Path, folder: bool = False) -> Path:
        """Where to write the file, or the folder of parts, that will become `name`."""
        if _descriptor(name) is not None:
            return name
        with suppress(FileNotFoundError):
            status = name.stat()
            is_device = not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode))
            if is_device:
                return name  # A stream cannot be replaced, only added to.
        target = name.resolve()
        self._require_replaceable(target, name)
        self._moves[target] = staged = self.scratch(name) / "new"
        if folder:
            staged.mkdir()
        return staged

    def scratch(self, beside: Path | None = None) -> Path:
        """A hidden folder, removed at the end: a private one, or one shared as `beside` is."""
        from tempfile import TemporaryDirectory, gettempdir

        place = beside.resolve() if beside else Path(gettempdir(), "cardrank")
        with naming(beside or place.parent):
            made = TemporaryDirectory(
                ".tmp", f".{place.name[:40]}.", place.parent, ignore_cleanup_errors=True
            )
            folder = Path(self._folders.enter_context(made))
            if beside:
                folder.chmod(stat.S_IMODE(place.parent.stat().st_mode) | stat.S_IRWXU)
        return folder

    def _require_replaceable(self, target: Path, name: Path) -> None:
        if target in self._moves:
            raise UsageError(f"{name} is given for two outputs")
        if target.exists() and any(_overlaps(target, path) for path in self._inputs):
            raise UsageError(f"{name} is an input, and cardrank never overwrites one")
        would_be_read = target.suffix.lower() == ".parquet" and target.name[0] not in "._"
        if would_be_read and target.parent in self._input_folders:
            raise UsageError(
                f"{name} is inside an input folder, where the next run would read it as a part"
            )
        if target.is_dir() and not (
            target.suffix.lower() == ".parquet"
            and all(_IS_PART.fullmatch(part.name) for part in target.iterdir())
        ):
            raise UsageError(f"{name} is a folder, and not one that holds only an earlier result")


class WholeWrites(io.FileIO):
    """An open descriptor whose `write` takes all that it is given, or raises.

    One system call may take only a part: after a signal, on a full pipe that does not block, or in
    a file that cannot grow.
    """

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        while rest:
            written: int | None = super().write(rest)
            if written is None:
                from select import select

                select([], [self], [])
            rest = rest[written or 0 :]
        return len(whole)


@contextmanager
def open_output(path: Path) -> Iterator[BinaryIO]:
    """Opening /dev/stdout again would give it an offset of its own, so its descriptor is used."""
    descriptor = _descriptor(path)
    if descriptor == 1 and hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        try:
            descriptor = sys.stdout.fileno()
        except io.UnsupportedOperation:  # The program that calls us holds its output in memory.
            yield sys.stdout.buffer
            return
    with path.open("ab") if descriptor is None else WholeWrites(descriptor) as file:
        yield file


def _descriptor(path: Path) -> int | None:
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", path.as_posix())
    return (
        int(numbered[1]) if numbered else {"/dev/stdout": 1, "/dev/stderr": 2}.get(path.as_posix())
    )


def misnamed(name: Path | None, kind: str) -> tuple[str, ...]:
    """A note, if a file's name promises a format that it does not get."""
    if name and name.suffix.lower()[1:] in _OTHER_SUFFIXES.split():
        return (printable(f"{name} is written as plain {kind}, whatever its name says"),)
    return ()


def _sync(path: Path) -> None:
    """Otherwise a power cut after the rename could leave an empty file under the name."""
    for each in path.iterdir() if path.is_dir() else [path]:
        with each.open("ab") as file:
            os.fsync(file.fileno())
    if path.is_dir():
        _sync_folder(path)


def _sync_folder(folder: Path) -> None:
    """Make the names in a folder last through a power cut, where the system lets us open one."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # As on Windows, or in a folder that may only be written to.
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # Some network file systems cannot sync a folder.
            raise
    finally:
        os.close(descriptor)


def _replace(target: Path, staged: Path) -> None:
    if target.exists() and target.is_dir() == staged.is_dir():
        staged.chmod(stat.S_IMODE(target.stat().st_mode))
    if not (target.exists() and (target.is_dir() or staged.is_dir())):
        staged.replace(target)
        return
    previous = target.rename(staged.with_name("old"))  # No rename can replace a folder.
    try:
        staged.rename(target)
    except OSError:
        previous.rename(target)
        raise


def _overlaps(target: Path, source: Path | None) -> bool:
    with suppress(OSError, ValueError, AttributeError):
        if source is None:
            return os.path.samestat(target.stat(), os.fstat(sys.stdin.fileno()))
        return target in source.resolve().parents or target.samefile(source)
    return False
