"""Opens one file of the input: unpacks it, decodes it, and tells its format."""
