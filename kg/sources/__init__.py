"""Each source of edges, read into one record."""
