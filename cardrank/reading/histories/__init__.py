"""Hand histories: PHH, and the text layout of PokerStars."""
