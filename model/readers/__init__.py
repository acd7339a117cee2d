"""The reader protocol, its two kinds, and the search for spans."""
