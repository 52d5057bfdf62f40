"""Guesses where an input keeps its cards: its dialect, titles, header and each column's role."""
