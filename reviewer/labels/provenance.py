"""What is kept of how a model's source came about: keys of a source's `origin`, and of a proposal's `raw`."""

MODEL, ADAPTER, KIND, CLASSES = "model", "adapter", "kind", "classes"
TRAINING = "training"
"""Set where the photos that the model was trained on are known: to its export, or to empty text for none."""
REPLY = "reply"
HEAD = "{} head"
