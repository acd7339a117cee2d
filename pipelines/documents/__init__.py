"""Papers, from files into text."""
