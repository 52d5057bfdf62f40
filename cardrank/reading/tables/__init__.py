"""Tables with columns: the parser that all of them share, Parquet files and DataFrames."""
