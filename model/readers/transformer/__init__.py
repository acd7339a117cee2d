"""Hugging Face encoders: their files, their batches, rules in their attention."""
