"""How hands rank: one classifier, and the tables that it fills in."""
