"""Giving labels out: exports for training, and plain tables."""
