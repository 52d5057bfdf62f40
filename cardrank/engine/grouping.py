"""Rows that belong together: bringing them together, and making deals of seats."""

from typing import Any

import numpy as np

from cardrank.columnar.batches import Batch, take_rows
from cardrank.columnar.ordering import places_among_equals
from cardrank.engine.store import Chunk
from cardrank.errors import Faults
from cardrank.reading.blocks import BidFault, Block
from cardrank.rules.cards import NO_CARD, UNKNOWN, Ints
from cardrank.rules.deals import no_cards
from cardrank.rules.games import MOST_SEATS

_SHARED = {"board": "boards", "dead": "dead cards", "on_board": "streets"}


def waiting_rows(block: Block, file: str | None) -> Batch:
    """A block as a batch, with all that it takes to report a row later."""
    import pyarrow as pa

    from cardrank.columnar import arrow

    rows = np.arange(block.batch.length)
    files = pa.DictionaryArray.from_arrays(
        arrow.from_numpy(np.zeros_like(rows, np.int32)), arrow.from_strings([file or ""])
    )
    batch = block.batch.adding(
        row=rows + 1, line=block.lines_of(rows), file=files, text=block.texts(rows).cast("string")
    )
    if not block.faults:
        return batch
    reasons = [block.faults.get(row, "") for row in rows.tolist()]
    is_lesser = np.array([isinstance(reason, BidFault) for reason in reasons])
    return batch.adding(fault=arrow.from_strings(reasons), is_lesser=is_lesser)


def whole_groups(chunk: Chunk) -> Block:
    """The way back, for a chunk that has all the rows of each of its keys. They get a `group`."""
    from cardrank.columnar import arrow

    batch, faults = chunk.gather(), Faults()
    if "fault" in batch and "is_lesser" in batch:
        reasons = zip(batch["fault"].to_pylist(), batch["is_lesser"].tolist(), strict=True)
        faults = {
            row: BidFault(why) if is_lesser else why
            for row, (why, is_lesser) in enumerate(reasons)
            if why
        }
    texts, groups = batch["text"], arrow.to_numpy(batch["key"].dictionary_encode().indices)
    rest = batch.adding(
        group=groups, **dict.fromkeys(["key", "bucket", "text", "line", "fault", "is_lesser"])
    )
    return Block(rest, faults, lambda rows: texts.take(arrow.from_numpy(rows)), batch["line"], 0)


class Seats:
    """Rows that are a seat each, and the deals that their groups make."""

    def __init__(self, rows: Batch) -> None:
        self._rows, self._group = rows, rows["group"].astype(np.intp)
        place = places_among_equals(self._group) - 1
        self._seat = np.minimum(rows.get("seat", place), MOST_SEATS - 1)
        firsts = np.empty(self._group.max(initial=-1) + 1, np.intp)
        firsts[self._group[place == 0]] = np.flatnonzero(place == 0)

        cards = rows["hands"][:, 0].T.copy()
        cards[0, cards[0] == NO_CARD] = UNKNOWN  # A seat with no cards was still in the deal.
        hands = no_cards(len(firsts), self._seat.max(initial=0) + 1, len(cards))
        hands[self._group, self._seat] = cards.T
        shared = Batch({name: rows[name] for name in ("group", *_SHARED) if name in rows})
        self.deals = shared.take(firsts).adding(hands=hands, ranges=self._ranges(len(firsts)))

        self.faults = dict.fromkeys(
            self._group[place == MOST_SEATS].tolist(), f"more than {MOST_SEATS} rows have its key"
        )
        for name in _SHARED.keys() & rows.keys():
            ours, first = rows[name], take_rows(self.deals[name], self._group)
            odd = np.flatnonzero((ours != first).any(axis=1) if ours.ndim > 1 else ours != first)
            if ours.ndim > 1:  # The same cards in another order agree.
                odd = odd[(np.sort(ours[odd]) != np.sort(first[odd])).any(axis=1)]
            self.faults |= dict.fromkeys(
                self._group[odd].tolist(), f"the {_SHARED[name]} of its deal differ"
            )

    def _ranges(self, deals: int) -> Any:
        if "ranges" not in self._rows:
            return None
        from cardrank.columnar.arrow import from_strings

        found: list[list[str]] = [[] for _ in range(deals)]
        for group, text in zip(self._group.tolist(), self._rows["ranges"].to_pylist(), strict=True):
            found[group] += [text] if text else []
        return from_strings(map("|".join, found))

    def spread_faults(self, of_rows: Faults, of_deals: Faults) -> tuple[Faults, Ints]:
        """One bad row makes its whole deal bad. Gives the faults by row, and the good deals."""
        by_deal = of_deals | self.faults
        by_deal |= {
            int(self._group[row]): f"another seat of its deal is bad: {why}"
            for row, why in of_rows.items()
        }
        is_bad = np.zeros(self.deals.length, np.bool_)
        is_bad[list(by_deal)] = True
        bad = np.flatnonzero(is_bad[self._group])
        faults = dict(
            zip(bad.tolist(), map(by_deal.__getitem__, self._group[bad].tolist()), strict=True)
        )
        return faults | of_rows, np.flatnonzero(~is_bad)

    def spread(self, evaluated: Batch) -> Batch:
        """The rows of these deals, each with its own seat's part of what was found."""
        deal_of = np.full(self.deals.length, -1)
        deal_of[evaluated["group"]] = np.arange(evaluated.length)
        kept = np.flatnonzero(deal_of[self._group] >= 0)
        rows = self._rows if len(kept) == self._rows.length else self._rows.take(kept)
        deal, seat = deal_of[self._group[kept]], self._seat[kept]
        found = {
            name: each[deal, seat, None]
            for name, each in evaluated.items()
            if name not in self.deals and each.ndim == 2
        }
        return rows.adding(board=take_rows(evaluated["board"], deal), **found)
