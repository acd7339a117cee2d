"""Papers, from files into typed blocks and passages."""
