"""Training and running readers. Nothing here needs spaCy, NLTK or DuckDB."""
