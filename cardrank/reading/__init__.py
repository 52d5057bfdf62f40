"""Turns any input into blocks of rows. Nothing here knows how hands rank.

`discovery` finds the input's files, and `pending` lists their blocks, for threads to parse. A table
has a `Reader`, which `opening` chooses by its format. The `histories` of a job are read together.
Readers that need pyarrow or pandas are imported only when an input calls for them.
"""
