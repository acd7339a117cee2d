"""Words and the graph: sources, normalising, the DuckDB store, matching two texts."""
