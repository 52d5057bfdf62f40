"""Makes outputs appear whole or not at all.

Each is written in a hidden folder beside its place. Only when the job is done is it synced to disk
and renamed.
"""

import errno
import os
import re
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from cardrank.columnar.stored import OutputKind, kind_of_file
from cardrank.errors import UsageError, naming, printable
from cardrank.writing.descriptors import descriptor_of
from cardrank.writing.signals import uninterrupted

PART_NAME = "part-{:06}.parquet"
_SUFFIXES_OF_OTHER_FORMATS = """7z arrow br bz2 db feather gz json jsonl lz4 lzma ndjson ods orc pq
    tar tgz tsv xls xlsx xz zip zst"""
_LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")
_UNSUPPORTED = (errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)


class Staging:
    """The outputs of one job. Leaving the context renames them, or after an error removes them."""

    def __init__(self, inputs: Sequence[str | int] = (), folders: Collection[Path] = ()) -> None:
        """`inputs` are the paths or descriptors of the job's files. No output may replace one.

        `folders` are the real paths of its input folders, in which no result may be put.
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

    def output(self, name: Path, kind: OutputKind | None = None, folder: bool = False) -> Path:
        """Where to write the file, or the folder of parts, that will become `name`.

        With a `kind`, it may replace only an earlier output of that kind, or an empty file.
        """
        if descriptor_of(name) is not None:
            return name
        with suppress(FileNotFoundError):
            status = name.stat()
            is_device = not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode))
            if is_device:
                return name  # A stream cannot be replaced, only added to.
        target = name.resolve()
        self._require_replaceable(target, name, kind)
        self._make_folder(target.parent, name)
        staged = self.scratch(name) / "new"
        self._staged[target] = staged
        if folder:
            staged.mkdir()
        return staged

    def _make_folder(self, folder: Path, name: Path) -> None:
        """Make an output's folder, if there is none. It goes again if it ends up empty."""

        def remove_if_empty() -> None:
            with suppress(OSError):
                folder.rmdir()

        if not folder.exists():
            self._make_folder(folder.parent, name)
            with naming(name):
                folder.mkdir(exist_ok=True)
            self._scratch_folders.callback(remove_if_empty)

    def discard(self, *staged: Path | None) -> None:
        """Give up some outputs, so that their earlier files stay."""
        self._staged = {target: path for target, path in self._staged.items() if path not in staged}

    def scratch(self, beside: Path | None = None) -> Path:
        """Make a hidden folder that is removed at the end.

        It is private and in the system's temporary folder, unless it is to be `beside` an output.
        It then has the permissions of that output's folder: a cluster's workers must use it, and on
        Windows a file keeps those of the folder in which it was made.
        """
        if beside:
            place = beside.resolve()
        else:
            from tempfile import gettempdir

            place = Path(gettempdir(), "cardrank")
        folder = place.with_name(f".{place.name[:40]}.{os.urandom(6).hex()}.tmp")
        with naming(beside or place.parent):
            folder.mkdir(0o777 if beside else 0o700)
            self._scratch_folders.callback(_remove, folder)
            if beside:
                with _where_supported(errno.EPERM):
                    folder.chmod(stat.S_IMODE(place.parent.stat().st_mode) | stat.S_IRWXU)
        return folder

    def _require_replaceable(self, target: Path, name: Path, kind: OutputKind | None) -> None:
        """Refuse an output that would destroy or pollute something. `target` is its real path."""
        if target in self._staged:
            raise UsageError(f"{name} is given for two outputs")
        if target.exists() and any(_overlaps(target, path) for path in self._inputs):
            raise UsageError(f"{name} is an input, and cardrank never overwrites one")
        would_be_read = kind == "result" and target.name[0] not in "._"
        if would_be_read and target.parent in self._input_folders:
            raise UsageError(f"{name} is inside an input folder, where the next run would read it")
        if target.is_dir():
            if kind != "result" or not _holds_only_a_result(target):
                raise UsageError(
                    f"{name} is a folder, and not one that holds only an earlier result"
                )
        elif kind and target.exists() and target.stat().st_size and kind_of_file(target) != kind:
            raise UsageError(
                f"{name} exists, and is not an earlier {kind} of cardrank's: "
                "choose another name, or remove it first"
            )


def _remove(folder: Path) -> None:
    """Remove a scratch folder. It is usually empty by now, which spares a job an import."""
    try:
        folder.rmdir()
    except OSError:
        from shutil import rmtree

        rmtree(folder, ignore_errors=True)


def _holds_only_a_result(folder: Path) -> bool:
    files = [file for file in folder.iterdir() if file.name not in _LEFT_BY_FILE_BROWSERS]
    return folder.suffix.lower() == ".parquet" and all(
        re.fullmatch(r"part-\d+\.parquet", file.name)
        and file.is_file()
        and kind_of_file(file) == "result"
        for file in files
    )


def misnamed(name: Path | None, kind: str) -> tuple[str, ...]:
    """A note, if a file's name promises a format that it does not get."""
    if name and name.suffix.lower()[1:] in _SUFFIXES_OF_OTHER_FORMATS.split():
        return (printable(f"{name} is written as plain {kind}, whatever its name says"),)
    return ()


def sync_file(file: BinaryIO) -> None:
    with _where_supported():
        os.fsync(file.fileno())


def _sync(path: Path) -> None:
    """Flush a file, or a folder of files, to disk, so that a power cut cannot leave it empty."""
    for part in path.iterdir() if path.is_dir() else [path]:
        with part.open("ab") as file:
            sync_file(file)
    if path.is_dir():
        _sync_folder(path)


def _sync_folder(folder: Path) -> None:
    """Make the names in a folder last through a power cut, where the system lets us open one."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # As on Windows, or in a folder that may only be written to.
        return
    try:
        with _where_supported():
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _where_supported(*more_errors: int) -> Iterator[None]:
    """Do without a step that some network and container file systems do not offer."""
    try:
        yield
    except OSError as error:
        if error.errno not in (*_UNSUPPORTED, *more_errors):
            raise


def _replace(target: Path, staged: Path) -> None:
    """Move a staged file or folder to its place, with the permissions of the one that was there."""
    if target.exists() and target.is_dir() == staged.is_dir():
        with _where_supported(errno.EPERM):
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


def _overlaps(target: Path, source: str | int) -> bool:
    """Whether `target` is the input with this path or descriptor, or a folder that holds it."""
    with suppress(OSError):
        if isinstance(source, str) and target.is_dir():
            return target in Path(source).resolve().parents
        return os.path.samestat(target.stat(), os.stat(source))  # noqa: PTH116
    return False
