"""Where a table keeps its cards: dialect, titles, header and the roles of columns."""
