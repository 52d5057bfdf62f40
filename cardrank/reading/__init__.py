"""A format a file, each a `Reader` of blocks. Nothing here judges a row, or knows how hands rank.

Modules that need pyarrow or pandas are imported only when an input calls for them.
"""
