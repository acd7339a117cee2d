"""Ontologies and thesauri: one small reader for each format."""
