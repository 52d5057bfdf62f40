"""Where the hands begin in a text that has the layout of PokerStars."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import pairwise

from cardrank.histories.entries import LONGEST_HAND, Entry, too_long, whole_lines
from cardrank.histories.pokerstars.hand import SUMMARY, TOTAL_POT, replay_text
from cardrank.reading.files.streams import Stream

_NUMBER = re.compile(r"#(?<= #)([\w-]++) ?:")  # A search is quick if it starts with a rare sign.
_ACTION = re.compile(r" (posts|folds|checks|calls|bets|raises|shows|mucks|doesn't|sits)\b")
_INDENT = re.compile(r"\n[ \t]+")
# After a summary, such a line shows that another hand has begun, though its title is damaged.
_MORE_OF_A_HAND = re.compile(
    r"\n(?:.++\n)?[ \t>]*+(?:Table '|\*\*\* [A-Z])|\nPokerStars (?:Zoom|Hand|Game)"
)
_KEPT_OF_OTHER_TEXT = 1000  # Enough characters for a damaged title, whose table is yet to come.


def text_entries(stream: Stream, file: str) -> Iterator[Entry]:
    """Every hand, whole or damaged. Text between hands, such as an e-mail's, is passed over."""
    # This is the text from the last hand's start on. At first, it is a line feed before line 1.
    held = "\n"
    line = 0  # The line on which `held` starts.
    parts = whole_lines(stream)
    more: str | None = next(parts)
    while more is not None:
        held = _INDENT.sub("\n", held + more)
        more = next(parts, None)
        starts = _starts(held)
        end = _end_of_what_is_whole(held, starts) if more is not None else len(held)
        at = 0
        for (start, name), (stop, _) in pairwise([*starts, (len(held), None)]):
            if start >= end:
                break
            line += held.count("\n", at, start)
            at, text = start, held[start : min(stop, end)]
            if len(text) > LONGEST_HAND and TOTAL_POT not in text[:LONGEST_HAND]:
                raise too_long(file, line)
            yield Entry(file, line, text, name, partial(replay_text, text, name))
        line += held.count("\n", at, end)
        held = "\n" + held[end:]
        line -= 1


def _end_of_what_is_whole(text: str, starts: list[tuple[int, str | None]]) -> int:
    """How much of a text is done with, when more follows. Its last hand may yet go on."""
    last_start = starts[-1][0] if starts else 0
    if starts and len(text) - last_start <= LONGEST_HAND + _KEPT_OF_OTHER_TEXT:
        return last_start
    return max(len(text) - _KEPT_OF_OTHER_TEXT, 1)


def _starts(text: str) -> list[tuple[int, str | None]]:
    """Where each hand starts, and the number in its title. A damaged title gives None."""
    titles = [(0, None), *_titles(text), (len(text), None)]
    starts: list[tuple[int, str | None]] = []
    for (start, name), (end, _) in pairwise(titles):
        if name:
            starts.append((start, name))
        # What follows a summary is no part of its hand, but may be hands that lost their titles.
        after = text.find(SUMMARY, start, end) + 1 if name else start
        while (after or not name) and (stray := _MORE_OF_A_HAND.search(text, after, end)):
            starts.append((stray.start() + 1, None))
            after, name = text.find(SUMMARY, stray.start(), end) + 1, "damaged"
    return starts


def _titles(text: str) -> Iterator[tuple[int, str]]:
    """The start and the number of each title, such as `Poker Hand #RC12:`."""
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        line_start = text.rfind("\n", max(start - 500, 0), start) + 1
        before = text[line_start : start - 1]
        if not line_start or _ACTION.match(text, end):
            continue  # It is far into a line, or a player with a name such as `BestHand #1` acts.
        if _opens_a_title(before):
            yield line_start, number[1]
        elif (
            before.lower().endswith(("hand", "game"))
            and ' said, "' not in before
            and text.startswith("Table ", text.find("\n", end) + 1)
        ):
            # The title is glued to a line that was cut off, or to the end of another file.
            yield line_start + max(before.rfind("Poker"), 0), number[1]


@lru_cache(64)
def _opens_a_title(words: str) -> bool:
    return bool(re.fullmatch(r"(?i)[\w .!'-]{0,40}(hand|game)", words))
