"""Tensors only: logic rules, the readers, span decoding."""
