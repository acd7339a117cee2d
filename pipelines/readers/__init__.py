"""Readers from stored runs and from the hub, and the choice among them."""
