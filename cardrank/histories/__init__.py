"""Hand histories: each is replayed, and becomes a table with a row for each seat.

This package is a client of the engine, and nothing below it knows of histories. A job goes so:

1. `recognition` tells a history from other text.
2. `pokerstars/` and `phh/` split a file into hands. Both drive one `replay`, which checks them.
3. `reader` makes a `seat_table` of each few hundred hands, and `replayed` stores all of those.
4. `copies` finds the hands that were saved more than once. The job's game is now known too.
5. `selection` keeps the rows that the question is about, and `jobs` gives them to the engine,
   with an operation from `players` or `deals`.
"""
