"""Notices a header in the middle of a file, as when two files were joined."""

import re
from collections.abc import Sequence

import numpy as np

from cardrank.columnar.blocks import Block
from cardrank.columnar.columns import BID
from cardrank.layout.names import names_a_hand, role_in_header
from cardrank.layout.requests import Request, name_key
from cardrank.layout.samples import count_cards_in

_HEADER_WORDS = ["hand", "card", "hole", "pocket", "board", "flop", "seat"]
_MOST_WORDS = 20


def without_second_headers(block: Block, header: Sequence[str], request: Request) -> Block:
    """Drop the bad rows of a block that only repeat the file's `header`.

    Another header makes the block fatal, as the rows under it would be read by the wrong columns.
    """
    if not block.faults or block.fatal:
        return block
    import pyarrow.compute as pc

    from cardrank.columnar import arrow

    rows = np.sort(np.fromiter(block.faults, np.intp))
    texts = block.texts(rows)
    first_keys = _keys(header)
    is_plain_with_bids = not first_keys and BID in block.batch
    harmless = ["hand", "bid"] if is_plain_with_bids else first_keys

    # There may be very many bad rows, so Arrow picks out those that are worth a closer look.
    words = "|".join([*_HEADER_WORDS, *re.findall(r"[^\W_]+", " ".join(header))[:_MOST_WORDS]])
    suspects = pc.indices_nonzero(pc.match_substring_regex(texts, words, ignore_case=True))
    repeats = []
    for index in arrow.to_numpy(suspects).tolist():
        text = texts[index].as_py()
        cells = re.split(r"[,;\t|]" if re.search(r"[,;\t|]", text) else " ", text)
        if first_keys and _keys(cells) == first_keys:
            repeats.append(rows[index])
        elif _keys(cells) != harmless and _is_header(cells, first_keys, request):
            reason = "a second header, under which the columns change: make each table a file"
            return Block.stopping_at(int(block.lines_of(rows)[index]), text, reason)
    return block.take(np.delete(np.arange(block.batch.length), repeats)) if repeats else block


def _keys(names: Sequence[str]) -> list[str]:
    return [key for key in map(name_key, names) if key]


def _is_header(cells: Sequence[str], first_keys: list[str], request: Request) -> bool:
    """Whether a row has no data, and two names that are usual or are in the first header."""
    keys = _keys(cells)
    new_keys = set(keys) - set(first_keys)
    if len(keys) < 2 or any(key.isdigit() or count_cards_in(key, request) > 1 for key in new_keys):
        return False
    if len(set(keys) & set(first_keys)) > 1:
        return True
    with_roles = [cell for cell in cells if role_in_header(cell, request)]
    return len(with_roles) > 1 and names_a_hand(cells, request)
