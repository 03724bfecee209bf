"""The exception that this package raises for a failure that is not a bug."""

LOCK_TIMEOUT_S = 30
"""How long a writer waits for its turn before it fails with `storage.busy`."""


class StorageError(Exception):
    """The database cannot be opened, read or written. `key` names an entry of the product's message catalogue."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key, self.values = key, values
