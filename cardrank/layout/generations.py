"""Names the columns that pass from an input to its result, even if that input is a result too.

A *generation* is the columns that one run of cardrank made. Scoring a result again keeps its latest
generation, as `rank_input` and so on, and drops the older ones, so that the columns do not pile up
night after night. A generation is known by its order as well as by its names, since the user may
have a column called `rank` too.
"""

import re
from collections.abc import Hashable, Iterable, Sequence

from cardrank.rules.games import FIVE_OF_A_KIND, POKER_ORDER

_EARLIER = "\ufdd2"  # A noncharacter. It keeps our old `rank` apart from the `rank` of a user.
_SUFFIX = "_input"
_GENERATION = re.compile(
    r"(?<![^,])row,(?:(?:hand|board|dead|bid|category|strength|best_five|description|low_strength),)*+"
    r"(?:rank,(?:winnings,)?|(?:share,)++(?:winner|place),|(?:equity,win,tie,(?:std_error,)?"
    r"(?:hand,)?(?:best_five,)?(?:description,)?)++"
    rf"|run_outs,(?:(?:{'|'.join([*POKER_ORDER, FIVE_OF_A_KIND])}),)++(?:std_error,)?)"
    r"(?:error,)?(?:file,line,)?"
)
_KEEP_THEIR_OLDEST = ("error", "file", "line")
"""These say where a row first came from and what was wrong with it, which no later run can tell."""


def carried_columns(names: Sequence[str], unused: Sequence[int]) -> dict[str, list[int]]:
    """The columns to carry from a result, by name. Of several, a row's first value counts."""
    stems = [_stem(name) for name in names]
    words = ",".join(re.sub(r"_\d{1,2}$|,", "", stem) for stem in stems) + ","
    generations = [
        range(words.count(",", 0, found.start()), words.count(",", 0, found.end()))
        for found in _GENERATION.finditer(words)
    ]
    if not generations or generations[0].start:
        return {names[column]: [column] for column in unused}
    latest, *older = generations
    carried = {_EARLIER + names[column]: [column] for column in latest if column in unused}
    for column in (column for generation in older for column in generation):
        if stems[column] in _KEEP_THEIR_OLDEST:
            carried.setdefault(_EARLIER + stems[column], []).insert(0, column)

    ours = {column for generation in generations for column in generation}
    latest_names = {names[column] for column in latest}
    for column in unused:
        if column not in ours:
            # A user's column takes its own name back, to join that column of the other inputs.
            own_name = names[column].removesuffix(_SUFFIX)
            carried[own_name if own_name in latest_names else names[column]] = [column]
    return carried


def _stem(name: str) -> str:
    end = len(name)
    while name.endswith(_SUFFIX, 0, end):
        end -= len(_SUFFIX)
    return name[:end]


def is_earlier(name: Hashable) -> bool:
    """Whether a carried column is of an earlier generation. Those stand before the user's own."""
    return isinstance(name, str) and name.startswith(_EARLIER)


def free_names(names: Sequence[Hashable], taken: Iterable[str]) -> list[Hashable]:
    """Names for the carried columns. A name that is `taken` gets the suffix `_input`.

    >>> free_names(["id", "rank", "rank_input"], ["hand", "rank"])
    ['id', 'rank_input_input', 'rank_input']
    """
    ours = set(taken)
    used: set[Hashable] = {*ours, *names}
    free = list(names)
    for at in sorted(range(len(names)), key=lambda at: is_earlier(names[at])):
        if names[at] in ours or is_earlier(names[at]):
            name = str(names[at]).removeprefix(_EARLIER)
            while name in used:
                name += _SUFFIX
            used.add(name)
            free[at] = name
    return free
