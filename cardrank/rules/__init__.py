"""Cards, games and deals: what could be on a table, before anyone asks who wins."""
