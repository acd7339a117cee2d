"""Paths, manifests, atomic writes and stored runs."""
