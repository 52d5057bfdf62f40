"""The public functions, on arrays, DataFrames and files."""
