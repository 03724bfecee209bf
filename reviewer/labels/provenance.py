"""The keys of a source's `origin` and of a proposal's `raw`, which record how a model made them."""

MODEL, ADAPTER, KIND, CLASSES, PROMPT = "model", "adapter", "kind", "classes", "prompt"
TRAINING = "training"
"""The export that the model was trained on, or empty text for none. It is absent where that is not known."""
TASK = "task"
"""For a source that council members made: council, caption, questions or judge."""
REPLY = "reply"
HEAD_OUTPUT = "{} head"
