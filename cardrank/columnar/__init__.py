"""Rows as named arrays, in numpy and in Arrow."""
