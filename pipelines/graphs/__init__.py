"""Building, changing and exporting a workspace's graph."""
