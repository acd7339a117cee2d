"""The paper's experiments, with controls."""
