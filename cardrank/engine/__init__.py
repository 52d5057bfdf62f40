"""The one driver: blocks through an operation, on threads or on Dask."""
