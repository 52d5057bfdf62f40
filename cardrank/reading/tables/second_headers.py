"""A header in the middle of a file, as when two files were joined."""

import re
from collections.abc import Sequence

import numpy as np

from cardrank.layout.names import name_key, names_a_hand, role_by_name
from cardrank.layout.requests import Request
from cardrank.layout.samples import count_cards_in
from cardrank.reading.blocks import Block


def stop_at_second_header(block: Block, header: Sequence[str], request: Request) -> Block:
    """One that repeats the first is only a bad row. Under any other, no row can be trusted."""
    if not block.faults or block.fatal:
        return block
    import pyarrow.compute as pc

    from cardrank.columnar import arrow

    rows = np.sort(np.fromiter(block.faults, np.intp))
    texts, keys = block.texts(rows), [key for key in map(name_key, header) if key]
    words = ["hand", "card", "hole", "pocket", "board", "flop", "seat", *filter(str.isalpha, keys)]
    suspects = pc.indices_nonzero(
        pc.match_substring_regex(texts, "|".join(words), ignore_case=True)
    )
    for at in arrow.to_numpy(suspects).tolist():
        text = texts[at].as_py()
        cells = re.split(r"[,;\t|]" if re.search(r"[,;\t|]", text) else " ", text)
        found = [key for key in map(name_key, cells) if key]
        if found == keys or any(
            key.isdigit() or count_cards_in(key, request) > 1 for key in {*found} - {*keys}
        ):
            continue
        has_roles = (
            names_a_hand(cells, request)
            and sum(bool(role_by_name(cell, request)) for cell in cells) > 1
        )
        is_plain_order = not keys and found == ["hand", "bid"] and "bid" in block.batch
        if len(found) > 1 and (has_roles or len({*found} & {*keys}) > 1) and not is_plain_order:
            reason = "a second header, under which the columns change: make each table a file"
            return Block.stopping_at(int(block.lines_of(rows)[at]), text, reason)
    return block
