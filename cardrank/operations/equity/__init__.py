"""Equity: each seat's mean share of the pot, over all the ways in which the cards can fall.

`operation` is the question as the engine sees it, and `spots` holds the cards. `exact` picks among
the ways to count: `enumeration`, which is general, and the shortcuts `by_faces` and `by_opponent`.
`sampling` estimates instead. Where seats hold `ranges`, `range_spots` picks the way to count, and
`range_sampling` estimates. `problems` sorts a batch's rows among all these.
"""
