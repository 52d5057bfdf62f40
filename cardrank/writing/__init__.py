"""Parquet, CSV and plain lines out, never half-written. Nothing here knows how hands rank."""
