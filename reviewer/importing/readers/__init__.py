"""Kinds of file: each reader yields the cells of its rows, and knows nothing of what they mean."""
