"""Turns any input into blocks of rows. Nothing here knows how hands rank.

`discovery` finds the input's files, `opening` chooses a `Reader` for each by its format, and
`pending` lists their blocks, for threads to parse. The readers are in the folders. Those that need
pyarrow or pandas are imported only when an input calls for them.
"""
