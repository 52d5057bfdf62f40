"""The one listing of folders, zip files and patterns. It goes by names, and opens no file.

A *pattern* here is the parts of a path that are still to be matched, such as `("**", "*.csv")`. The
empty pattern matches everything, so a folder or a zip file is listed with that.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch

from cardrank.errors import InputError
from cardrank.reading.listing.passed_over import MARKER, is_excluded, reason_to_pass_over
from cardrank.storage.locations import Tree

Pattern = tuple[str, ...]
EVERYTHING: Pattern = ()
_TABLE_FORMATS = {"_delta_log": "a Delta", ".hoodie": "a Hudi"}


class Walker:
    """Lists the files under some folders of one tree, and remembers what it did."""

    def __init__(self, tree: Tree, exclude: Sequence[str], passed_over: dict[str, str]) -> None:
        """`passed_over` collects the name of each thing that is passed over, with the reason."""
        self._tree = tree
        self._exclude = exclude
        self._passed_over = passed_over
        self._entered: dict[str, list[tuple[str, set[Pattern]]]] = {}  # By the real path.

    def files(self, folder: str, shown: str, pattern: Pattern) -> Iterator[tuple[str, str]]:
        """The path of each file under a folder that matches, and what messages are to call it.

        `shown` is what they call the folder.
        """
        real_path = self._tree.real_path(folder)
        for parent in _parents(real_path):
            with suppress(PermissionError):
                # A parent may hold millions of other things, so it is not listed.
                marks = (*_TABLE_FORMATS, "metadata")
                found = {each: True for each in marks if self._tree.is_folder(f"{parent}/{each}")}
                self._require_no_table_format(parent, parent, found)
        return self._walk(folder, shown, {pattern}, within=())

    def would_list(self, real_path: str) -> bool:
        """Whether the same walks would give a file at this path, which need not exist yet."""
        for folder in _parents(real_path):
            *folders, name = real_path[len(folder) :].strip("/").split("/")
            for shown, patterns in self._entered.get(folder, ()):
                for each in folders:
                    shown = posixpath.join(shown, each)
                    patterns, _ = self._step(patterns, shown, is_folder=True)
                if self._step(patterns, posixpath.join(shown, name), is_folder=False)[0]:
                    return True
        return False

    def _walk(
        self, folder: str, shown: str, patterns: set[Pattern], within: tuple[str, ...]
    ) -> Iterator[tuple[str, str]]:
        real_path = self._tree.real_path(folder)
        if real_path in within:
            raise InputError(f"{shown}: this link leads back to a folder that holds it")
        self._entered.setdefault(real_path, []).append((shown, patterns))
        children = self._tree.children(folder)
        self._require_no_table_format(folder, shown or ".", children)
        steps = {
            name: self._step(patterns, posixpath.join(shown, name), children[name])
            for name in in_name_order(children)
        }
        entered = [name for name, (rest, _) in steps.items() if rest and children[name]]
        self._tree.will_list([posixpath.join(folder, name) for name in entered])
        for name, (rest, reason) in steps.items():
            path, shown_path = posixpath.join(folder, name), posixpath.join(shown, name)
            if reason and reason != MARKER:
                self._passed_over[shown_path] = reason
            if rest and children[name]:
                yield from self._walk(path, shown_path, rest, (*within, real_path))
            elif rest:
                yield path, shown_path

    def _step(
        self, patterns: set[Pattern], shown: str, is_folder: bool
    ) -> tuple[set[Pattern], str | None]:
        """What is left of the patterns that match a path's last name, or why it is passed over."""
        name = posixpath.basename(shown)
        matches = [
            (part, rest)
            for pattern in patterns
            for part, rest in _matches(pattern, name)
            if is_folder or not rest
        ]
        if not matches:
            return set(), None
        if self._exclude and is_excluded(shown, self._exclude):
            return set(), "excluded"
        reason = reason_to_pass_over(name, is_folder)
        if reason:  # A pattern such as `_day*` or `*.part` asks for such names itself.
            matches = [
                each for each in matches if reason_to_pass_over(each[0], is_folder) == reason
            ]
        return {rest for _, rest in matches}, None if matches else reason

    def _require_no_table_format(self, folder: str, shown: str, children: dict[str, bool]) -> None:
        """Refuse a table whose files include deleted rows, which only its own log tells apart."""
        kinds = [kind for name, kind in _TABLE_FORMATS.items() if name in children]
        if children.get("metadata"):
            names = self._tree.children(posixpath.join(folder, "metadata"))
            kinds += ["an Iceberg" for name in names if name.endswith(".metadata.json")]
        if kinds:
            raise InputError(
                f"{shown}: this is {kinds[0]} table, whose folder also holds deleted rows: "
                "read it with its own library, and pass on the table"
            )


def split_pattern(path: str) -> tuple[str, Pattern]:
    """The folder in which a path's wildcards begin, and the pattern from there on.

    >>> split_pattern("in/day=*/*.csv"), split_pattern("*/")
    (('in/', ('day=*', '*.csv')), ('', ('*', '**')))
    """
    before_wildcards = re.split(r"[*?[]", path)[0]
    root = before_wildcards[: before_wildcards.rfind("/") + 1]
    parts = [part for part in path[len(root) :].split("/") if part not in ("", ".")]
    return root, (*parts, "**") if path.endswith("/") else tuple(parts)


def _matches(pattern: Pattern, name: str) -> Iterator[tuple[str, Pattern]]:
    """For each way in which a pattern can take a name: the part that matches it, and the rest."""
    if pattern in (EVERYTHING, ("**",)):
        yield "*", EVERYTHING
    elif pattern[0] == "**":  # It stands for any number of folders, or none.
        yield "*", pattern
        yield from _matches(pattern[1:], name)
    elif name == pattern[0] or fnmatch(name, pattern[0]):
        yield pattern[0], pattern[1:]


def _parents(path: str) -> Iterator[str]:
    while path != (parent := posixpath.dirname(path)) and parent:
        yield (path := parent)


def in_name_order(names: Iterable[str]) -> list[str]:
    """Names sorted with 2 before 10.

    >>> in_name_order(["day10.txt", "day2.txt", "day2"])
    ['day2', 'day2.txt', 'day10.txt']
    """

    def key(name: str) -> tuple[list[tuple[str, int, str]], str]:
        parts = re.findall(r"(\D*)0*(\d*)", name)
        return [(text, len(digits), digits) for text, digits in parts], name

    return sorted(names, key=key)
