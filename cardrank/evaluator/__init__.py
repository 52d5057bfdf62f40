"""How hands rank: one classifier, and the tables that it fills in. Read them in this order.

classify    the rules: a hand's category and its tie-breakers. `badugi` helps it with one game.
numbering   how a hand becomes the index of a table.
tables      classifies every distinct hand once, and numbers them from 1: their *strengths*.
search      a hand's strength by look-up, with the best choice where not all of its cards play.
shortcuts   more tables, which spare `search` from trying each choice of five.
best_five   the cards that play, in order of importance.
words       a strength as a description.
"""
