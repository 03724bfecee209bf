"""The one exception that this package raises for what is no bug."""


class StorageError(Exception):
    """The database cannot be opened, read or written. The message says why, and the next step."""


BUSY = "The project is busy with a long job, so this was not saved. Try again in a moment."
PATIENCE_S = 30
"""How long a writer waits for its turn."""


def full(place: object) -> str:
    return f"The disk that holds {place} is full. All that was saved before is safe. Free some space, and try again."
