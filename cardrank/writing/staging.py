"""Makes outputs appear whole or not at all.

Each is written in a hidden folder beside its place. Only when the job is done is it synced to disk
and renamed.
"""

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
_SUFFIXES_OF_OTHER_FORMATS = """7z arrow br bz2 db feather gz json jsonl lz4 lzma ndjson ods orc pq
    tar tgz tsv xls xlsx xz zip zst"""
_DISPOSABLE_FILE = re.compile(r"part-\d+\.parquet|\.DS_Store|Thumbs\.db|desktop\.ini")
"""What the folder of an earlier result may hold: its parts, and what file browsers leave there."""


class Staging:
    """The outputs of one job. Leaving the context renames them, or after an error removes them."""

    def __init__(self, inputs: Sequence[Path | None] = (), folders: Collection[Path] = ()) -> None:
        """`inputs` are the job's files, with None for standard input. No output may replace one.

        `folders` are the real paths of its input folders, in which no Parquet file may be put.
        """
        self._inputs = inputs
        self._input_folders = folders
        self._staged: dict[Path, Path] = {}  # Where each output is written, by its final path.
        self._scratch_folders = ExitStack()

    def __enter__(self) -> "Staging":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with uninterrupted(), self._scratch_folders:
            moves = list(reversed(self._staged.items())) if error is None else []
            for target, staged in moves:
                with naming(target):
                    _sync(staged)
            # The main result was staged last, and so moves first. If that fails, nothing has moved.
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
        staged = self.scratch(name) / "new"
        self._staged[target] = staged
        if folder:
            staged.mkdir()
        return staged

    def scratch(self, beside: Path | None = None) -> Path:
        """Make a hidden folder that is removed at the end.

        It is private and in the system's temporary folder, unless it is to be `beside` an output.
        It then has the permissions of that output's folder, so that a cluster's workers can use it.
        """
        from tempfile import TemporaryDirectory, gettempdir

        place = beside.resolve() if beside else Path(gettempdir(), "cardrank")
        with naming(beside or place.parent):
            temporary = TemporaryDirectory(
                prefix=f".{place.name[:40]}.",
                suffix=".tmp",
                dir=place.parent,
                ignore_cleanup_errors=True,
            )
            folder = Path(self._scratch_folders.enter_context(temporary))
            if beside:
                folder.chmod(stat.S_IMODE(place.parent.stat().st_mode) | stat.S_IRWXU)
        return folder

    def _require_replaceable(self, target: Path, name: Path) -> None:
        """Refuse an output that would destroy or pollute something. `target` is its real path."""
        if target in self._staged:
            raise UsageError(f"{name} is given for two outputs")
        if target.exists() and any(_overlaps(target, path) for path in self._inputs):
            raise UsageError(f"{name} is an input, and cardrank never overwrites one")
        would_be_read = target.suffix.lower() == ".parquet" and target.name[0] not in "._"
        if would_be_read and target.parent in self._input_folders:
            raise UsageError(
                f"{name} is inside an input folder, where the next run would read it as a part"
            )
        if target.is_dir() and not _is_earlier_result(target):
            raise UsageError(f"{name} is a folder, and not one that holds only an earlier result")


def _is_earlier_result(folder: Path) -> bool:
    if folder.suffix.lower() != ".parquet":
        return False
    return all(_DISPOSABLE_FILE.fullmatch(file.name) for file in folder.iterdir())


class WholeWrites(io.FileIO):
    """An open descriptor whose `write` takes all that it is given, or raises.

    One system call may take only a part: after a signal, on a full pipe that does not block, or in
    a file that cannot grow.
    """

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)

    def write(self, data: Any) -> int:
        whole = memoryview(data).cast("B")
        rest = whole
        while rest:
            written: int | None = super().write(rest)
            if written is None:  # The pipe is full, so wait until it takes more.
                from select import select

                select([], [self], [])
            rest = rest[written or 0 :]
        return len(whole)


@contextmanager
def open_output(path: Path) -> Iterator[BinaryIO]:
    """Open a file to add to it. A path such as /dev/stdout is written through its descriptor.

    Opening that path again would give it a position of its own, and overwrite other output.
    """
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
    """The open file descriptor that a path stands for, if it stands for one."""
    if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", path.as_posix()):
        return int(numbered[1])
    return {"/dev/stdout": 1, "/dev/stderr": 2}.get(path.as_posix())


def misnamed(name: Path | None, kind: str) -> tuple[str, ...]:
    """A note, if a file's name promises a format that it does not get."""
    if name and name.suffix.lower()[1:] in _SUFFIXES_OF_OTHER_FORMATS.split():
        return (printable(f"{name} is written as plain {kind}, whatever its name says"),)
    return ()


def _sync(path: Path) -> None:
    """Flush a file, or a folder of files, to disk, so that a power cut cannot leave it empty."""
    for part in path.iterdir() if path.is_dir() else [path]:
        with part.open("ab") as file:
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
    """Move a staged file or folder to its place, with the permissions of the one that was there."""
    if target.exists() and target.is_dir() == staged.is_dir():
        staged.chmod(stat.S_IMODE(target.stat().st_mode))
    if not (target.exists() and (target.is_dir() or staged.is_dir())):
        staged.replace(target)
        return
    # One rename cannot put a folder in a file's place or replace a folder, so this takes two.
    previous = target.rename(staged.with_name("old"))
    try:
        staged.rename(target)
    except OSError:
        previous.rename(target)
        raise


def _overlaps(target: Path, source: Path | None) -> bool:
    """Whether `target` is this input, or a folder that holds it. None is standard input."""
    with suppress(OSError, ValueError, AttributeError):
        if source is None:
            return os.path.samestat(target.stat(), os.fstat(sys.stdin.fileno()))
        return target in source.resolve().parents or target.samefile(source)
    return False
