"""A small model-written sample for `nsqa demo`."""
