"""Tells the strays in a folder, such as a README or a picture, from the files that hold cards.

A stray is passed over, so a doubt must fall the other way: a file that may hold cards is read, and
stops the job if it cannot be. So these patterns take mistyped cards too, and those of any game.
"""

import re
from pathlib import PurePath

from cardrank.layout.samples import SAMPLE_ROWS, at_least_half

_FACE = "(?:10|[2-9TJQKA])"
_GAP = r"""[ \t,;|/'"\[\]-]{1,4}"""
_CARDS = "|".join(
    [
        r"(?![0-9]{5})(?i:[2-9TJQKA]{5})\b",  # Camel Cards.
        rf"(?:{_FACE}{_GAP}){{4}}{_FACE}\b",  # The same, with a card in each cell.
        rf"(?i:{_FACE}[cdhs])(?:(?:{_GAP})?(?i:{_FACE}[cdhs])){{1,80}}\b",
        rf"[cdhsCDHS]{_FACE}(?:{_GAP}[cdhsCDHS]{_FACE})\b",  # The suit first.
        rf"(?i:{_FACE}) ?[♠-♧]|[♠-♧] ?(?i:{_FACE})",
        r"(?i:\w{1,5}[ _]of[ _](?:clubs|diamonds|hearts|spades))",
        r"[2-9TJQKA]{2}[so+](?!\w)",  # A range.
    ]
)
_ANYWHERE = re.compile(rf"(?<!\w)(?:{_CARDS})")
_AS_A_VALUE = re.compile(
    rf"""(?:^|[,;\t|"'\[>]) ?(?:{_CARDS})"""
    # Two ranges such as `AA` or `AK`.
    rf"""|(?:^|[,;\t"])(?![0-9]{{2}})[2-9TJQKA]{{2}}{_GAP}[2-9TJQKA]{{2}}\b"""
    # A hand of digits or a mistyped one, and then a bid.
    r"""|(?:^|[,;\t"])(?:[2-9]{5}|(?=[0-9]{0,5}[A-Z])[0-9A-Z]{4,6})[ \t,;"]{1,3}[0-9]"""
    # Card codes, or the numbers of the UCI layout.
    r"|^[0-9]{1,2}(?:[ \t,;|]{1,3}[0-9]{1,2}){1,80}\r?$"
    # The name of a column.
    r"""|(?:^|[,;\t|"])(?i:(?:hand|hero|hole|hole.?cards|cards|card.?1|c1)(?:.?1)?)(?:[,;\t|"]|\r?$)""",
    re.MULTILINE,
)
_DATA_SUFFIXES = """.txt .csv .tsv .json .jsonl .ndjson .dat .data .log .phh .phhs .parquet .pq
    .xlsx .ods .orc .avro .feather .npy .npz .pkl .pickle .h5 .db .duckdb .zip .tar .tgz .gz .bz2
    .zst .lz4"""


def has_cards(text: str) -> bool:
    """Whether cards start any line or cell of a text, or stand somewhere in most of its lines.

    >>> has_cards("hand,bid"), has_cards("1 32T3K 765"), has_cards("Exports of March.")
    (True, True, False)
    """
    if _AS_A_VALUE.search(text):
        return True
    return at_least_half(bool(_ANYWHERE.search(line)) for line in _first_lines(text))


def is_a_known_stray(name: str, text: str) -> bool:
    """Whether a text is a drawing, or a README that at most shows a hand or two among its prose."""
    lower = name.lower()
    is_readme = PurePath(lower).stem == "readme"
    return lower.endswith(".svg") or (is_readme and not all(map(has_cards, _first_lines(text))))


def _first_lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()][:SAMPLE_ROWS]


def is_named_as_data(name: str) -> bool:
    """Whether a binary file, which cannot be searched for cards, may be a table, even damaged."""
    return PurePath(name).suffix.lower() in _DATA_SUFFIXES.split()
