"""PHH, the Poker Hand History format."""
