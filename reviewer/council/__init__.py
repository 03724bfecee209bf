"""Paid work by the models that `reviewer.toml` names: labels, captions, questions and scores."""
