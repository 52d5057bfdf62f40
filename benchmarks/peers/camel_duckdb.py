"""Camel Cards in one DuckDB query.

Usage: camel_duckdb.py FILE
"""

import sys
from itertools import combinations

import duckdb

# The number of pairs of equal cards rises with the type: 0, 1, 2, 3, 4, 6, 10.
PAIRS = " + ".join(f"(c{i} = c{j})::tinyint" for i, j in combinations(range(1, 6), 2))
CARDS = ", ".join(f"ascii(sortable[{i}]) as c{i}" for i in range(1, 6))
LINES = """read_csv($1, delim = ' ', header = false, auto_detect = false,
                    columns = {'hand': 'varchar', 'bid': 'bigint'})"""
CSV = "read_csv($1, header = true, types = {'hand': 'varchar', 'bid': 'bigint'})"
SOURCES = {".parquet": "read_parquet($1)", ".csv": CSV, ".csv.gz": CSV}
QUERY = f"""
with lines as (
    select translate(hand, 'TJQKA', 'abcde') as sortable, bid, row_number() over () as line
    from {{source}}
),
cards as (select *, {CARDS} from lines),
ranked as (select bid, row_number() over (order by {PAIRS}, sortable, line) as place from cards)
select sum(bid * place) from ranked
"""

if __name__ == "__main__":
    duckdb.execute("set enable_progress_bar = false")
    # A user's file must not set off a download.
    duckdb.execute("set autoinstall_known_extensions = false")
    source = next((sql for end, sql in SOURCES.items() if sys.argv[1].endswith(end)), LINES)
    print(duckdb.execute(QUERY.format(source=source), [sys.argv[1]]).fetchall()[0][0])
