"""What a Python caller passes as hands: a table, or a column of hands or of whole lines."""
