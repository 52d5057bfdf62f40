"""The text layout of PokerStars, which GGPoker, other rooms and converters share."""
