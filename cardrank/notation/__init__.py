"""Parsers from text to cards and bids.

The *general parsers*, `spellings` and `bids`, read one text at a time and define what is valid.
The *array parsers* read the common forms from many texts at once, and leave the rest to them.
"""
