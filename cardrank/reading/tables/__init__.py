"""Tables with columns: the parser that all of them share, and the binary formats."""
