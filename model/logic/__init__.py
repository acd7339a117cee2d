"""The rule language and its layer."""
