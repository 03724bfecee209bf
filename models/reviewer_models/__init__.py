"""Running and training models: photos in, predictions out, and no database.

This module, `records`, `checkpoints` and `prefetch` import no torch, so that a missing extra can be explained.
"""


class ModelError(Exception):
    """A model cannot be found, loaded, trained or asked. The key and values are those of the product's catalogue."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key, self.values = key, values
