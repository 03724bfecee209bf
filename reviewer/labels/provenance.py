"""What is kept of how a model's source came about: keys of a source's `origin`, and of a proposal's `raw`."""

MODEL, ADAPTER, KIND, CLASSES, PROMPT = "model", "adapter", "kind", "classes", "prompt"
TRAINING = "training"
"""Set where the photos that the model was trained on are known: to its export, or to empty text for none."""
TASK = "task"
"""Set where members made the source: to council, caption, questions or judge."""
REPLY = "reply"
HEAD = "{} head"
