"""Text to cards and bids: one general parser, and array parsers that agree with it."""
