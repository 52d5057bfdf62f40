"""Turns any input into blocks of rows. Nothing here knows how hands rank.

It works in this order:

1. `listing/` decides which files are read, by their names.
2. `files/` opens one, unpacks and decodes it, and tells its format by its first bytes.
3. `opening` gives it the `Reader` of that format, from `text/`, `tables/` or `workbooks/`.
4. `pending` has that reader cut it into blocks, which any thread can parse.

Readers that need pyarrow or pandas are imported only when an input calls for them.
"""
