import pandas as pd
import pytest
from support import blocks_of, read_csv

import cardrank


@pytest.fixture
def settle(write, tmp_path):
    def settle(text, game="holdem", size=1 << 20):
        output, rejects = tmp_path / "out.parquet", tmp_path / "bad.csv"
        summary = cardrank.showdown_file(
            write(text), game, output=output, rejects=rejects, memory=blocks_of(size)
        )
        rows = pd.read_parquet(output)
        winners = list(rows[rows["share"] == 1][["hand_id", "run", "seat"]].itertuples(False, None))
        return winners, rows, read_csv(rejects), summary.notes

    return settle
