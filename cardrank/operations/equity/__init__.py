"""Equity: each seat's mean share of the pot, over all the ways in which the cards can fall.

`operation` is the question as the engine sees it, and `problems` sorts a batch's rows by how they
can be answered. `spots` holds the cards. Every method works on many rows at once.

    exact           picks the cheapest way to count known cards and `random` seats:
      enumeration     deals every run-out, and settles it as a showdown. This is the general way.
      by_faces        counts 6,188 multisets of faces in place of 1,712,304 boards.
      by_opponent     counts 91 pairs of faces in place of a `random` seat's 990 hands.
      spot_cache      counts once the spots that differ only in the names of their suits.
    range_spots     does the same where seats hold `ranges`:
      by_boards       ranks each hand of a range once on each board. Two ranges meet in `duels`.
    sampling        estimates instead. `range_sampling` first draws a hand from each range.
    by_hand         keeps a range's hands apart, in one spot.
"""
