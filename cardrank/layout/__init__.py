"""Finds where a table keeps its cards: its titles, its header, and the role of each column.

`roles` has the one way to choose columns: the user's options, then usual names, and values only
where those leave a role open.
"""
