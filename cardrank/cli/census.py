"""`cardrank census`: how likely each category of a game is."""

import json
from argparse import Namespace
from typing import Any

from cardrank.cli.pictures import staged_picture
from cardrank.cli.report import aligned
from cardrank.engine.threads import warm_heap
from cardrank.errors import printable
from cardrank.operations.census import Census, take_census
from cardrank.operations.summaries import Table, share
from cardrank.rules.choosing import choose_game


def census(arguments: Namespace) -> None:
    game, _ = choose_game(arguments.game, "poker", vars(arguments))
    warm_heap()
    with staged_picture(arguments.plot, arguments.force) as save:
        found = take_census(game, arguments.seat_size, arguments.samples, arguments.seed)
        if save:
            from cardrank.api.plot import census_figure

            save(census_figure(found))
    estimated = f"estimated from {found.total:,} samples, with seed {arguments.seed or 0}"
    notes = [estimated] if found.is_sampled else []
    if arguments.json:
        print(json.dumps(_as_object(found) | {"notes": notes}))
        return
    title = [printable(game.name), _cards(found), *(notes or [f"all {found.total:,} hands"])]
    print("; ".join(title), "", *aligned(_table(found)), sep="\n")


def _as_object(found: Census) -> dict[str, Any]:
    columns = found.columns()
    categories = {
        category: {name: values[at].item() for name, values in columns.items()}
        for at, category in enumerate(found.hands)
    }
    about = {"game": found.game.name, "seat_size": found.seat_size, "hands": found.total}
    return about | {"categories": categories}


def _cards(found: Census) -> str:
    game = found.game
    board = f" and a board of {max(game.board_sizes)}" if game.has_board else ""
    decks = f", from {game.decks} decks" if game.decks > 1 else ""
    return f"{found.seat_size} cards{board}{decks}"


def _table(found: Census) -> Table:
    table = Table([["category", "samples" if found.is_sampled else "hands", "chance", "one in"]])
    for name, count in found.hands.items():
        one_in = f"{found.total / count:,.1f}" if count else "-"
        table.rows.append([name, f"{count:,}", share(count, found.total), one_in])
    return table
