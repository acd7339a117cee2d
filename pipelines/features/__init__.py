"""Writing and reading the Parquet shards."""
