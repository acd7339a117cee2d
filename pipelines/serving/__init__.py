"""The feature service and its page."""
