"""Reviewing: what is put before an expert, what they decide, and the final label that follows."""
