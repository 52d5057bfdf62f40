"""Tables with columns: the parser that all of them share, and Parquet files."""
