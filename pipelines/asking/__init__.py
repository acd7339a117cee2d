"""Answering questions from papers."""
