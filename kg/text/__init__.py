"""Tokens, sentences, lemmas and abbreviations."""
