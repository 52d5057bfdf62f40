"""Runs an operation over the blocks of an input, on threads or on Dask."""
