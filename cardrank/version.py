"""The version of the package, and of the Parquet results that it writes."""

VERSION = "0.1.0"
RESULT_FORMAT = 1
