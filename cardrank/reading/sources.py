"""Finds the files and pipes that the user's paths stand for."""

import os
from collections.abc import Sequence
from pathlib import Path
from stat import S_ISREG
from typing import Literal, NamedTuple

from cardrank.errors import InputError, UsageError, counted, printable, shortened
from cardrank.reading.histories.detection import HistoryFormat, UnknownLayout, history_format
from cardrank.reading.streams import Stream, as_utf8, decompressed

PathLike = str | os.PathLike[str]
Paths = PathLike | Sequence[PathLike]
Partition = tuple[tuple[str, str | None], ...]
"""The columns that folder names such as `year=2026` stand for, each with its value."""
FileKind = HistoryFormat | Literal["Parquet", "unknown history"] | None

# Small hand histories share blocks, if they are known to be histories. To know that, each file must
# be opened once more, which pays only if there are more files than this.
_FEW_FILES = 8


class Source(NamedTuple):
    """One file or pipe of the input, as it was when the job began."""

    name: str
    """What messages call it."""
    path: Path | None
    """None for standard input."""
    stamp: tuple[int, int] | None
    """The file's size and the time of its last change. None for a pipe."""
    partition: Partition = ()
    folders: frozenset[Path] = frozenset()
    """If the file was found in a folder, the real paths of that folder and of all within it."""
    note: str = ""
    """A note for the user about the folder, which its first file carries."""
    history: HistoryFormat | None = None
    """The file's format, if it has been looked into and found to be a hand history."""

    @property
    def size(self) -> int:
        return self.stamp[0] if self.stamp else 0

    def require_unchanged(self) -> None:
        if self.path and self.stamp and _stamp(self.path) != self.stamp:
            raise InputError(f"{self.name}: the file changed while it was being read")


def find_sources(paths: Paths) -> list[Source]:
    """A source for each file, in order. A folder stands for its files, and `-` for stdin."""
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    names = [os.fspath(path) for path in given]
    if not names or names.count("-") > 1:
        raise UsageError("give at least one input, and standard input at most once")
    sources = []
    for name in names:
        if name == "-":
            sources.append(Source("standard input", path=None, stamp=None))
        elif Path(name).is_dir():
            sources += _sources_in_folder(Path(name))
        else:
            sources.append(_named_file(name, is_one_of_many=len(names) > _FEW_FILES))
    return sources


def is_history(source: Source) -> bool:
    """Whether a source is a hand history. A pipe cannot be read twice, and so is taken for none."""
    if source.history:
        return True
    if not (source.path and source.stamp):
        return False
    return _as_history_format(_kind_of_file(source.path)) is not None


def _named_file(name: str, is_one_of_many: bool) -> Source:
    path = Path(name).absolute()
    stamp = _stamp(path)
    kind = _kind_of_file(path) if stamp and is_one_of_many else None
    return Source(name, path, stamp, history=_as_history_format(kind))


def _stamp(path: Path) -> tuple[int, int] | None:
    status = path.stat()
    return (status.st_size, status.st_mtime_ns) if S_ISREG(status.st_mode) else None


def _sources_in_folder(folder: Path) -> list[Source]:
    """A folder's Parquet files or, if it has none, its hand histories. A note lists the rest."""
    from cardrank.reading.folders import files_in, partition_of

    visited: set[Path] = set()
    stamps = {path: _stamp(path) for path in files_in(folder, visited)}
    kinds = {path: _kind_of_file(path) if stamp else None for path, stamp in stamps.items()}
    wanted = ["Parquet"] if "Parquet" in kinds.values() else ["PHH", "PokerStars"]
    folders = frozenset(visited)
    working_folder = Path.cwd()
    sources = [
        Source(
            name=str(path),
            path=working_folder / path,
            stamp=stamps[path],
            partition=partition_of(path, folder) if kind == "Parquet" else (),
            folders=folders,
            history=_as_history_format(kind),
        )
        for path, kind in kinds.items()
        if kind in wanted
    ]
    if not sources:
        for path, kind in kinds.items():
            if kind == "unknown history":
                raise UnknownLayout(str(path))
        raise InputError(
            f"{folder}: the folder has no Parquet parts or hand histories; name its files"
        )

    skipped = [str(path.relative_to(folder)) for path, kind in kinds.items() if kind not in wanted]
    if skipped:
        listed = shortened(", ".join(skipped))
        note = f"{folder}: {counted(len(skipped), 'file')} of another kind, not read: {listed}"
        sources[0] = sources[0]._replace(note=printable(note))
    return sources


def _kind_of_file(path: Path) -> FileKind:
    """Whether a file is Parquet or a hand history, the two kinds that a folder may stand for."""
    with path.open("rb") as file:
        stream = decompressed(Stream(file.read), str(path))
        if stream.peek(4) == b"PAR1" or ".parquet" in map(str.lower, path.suffixes[-2:]):
            return "Parquet"
        try:
            return history_format(as_utf8(stream, ""), str(path))
        except UnknownLayout:
            return "unknown history"
        except InputError:
            return None


def _as_history_format(kind: FileKind) -> HistoryFormat | None:
    return kind if kind in ("PHH", "PokerStars") else None
