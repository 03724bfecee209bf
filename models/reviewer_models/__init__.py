"""Running and training models: photos in, predictions out, and no database.

This module, `records`, `checkpoints` and `prefetch` import no torch, so that a missing extra can be explained.
"""


class ModelError(Exception):
    """A model cannot be found, loaded or trained. The message says why, and the next step."""
