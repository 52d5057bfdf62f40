"""Formats and dialects in, blocks of card codes out. Nothing here knows how hands rank.

    sources -> streams -> text -> dialects -> plain | delimited | json_lines -> blocks
            -> parquet | xlsx                 cells, card_arrays, spellings

Modules that need pyarrow are imported only when an input calls for them.
"""
