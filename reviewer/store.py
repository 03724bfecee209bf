"""A project's folder: its database, its settings and its cache."""

import getpass
import tomllib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer_db import Connection, Database, StorageError

DATABASE = "review.db"
SETTINGS = "reviewer.toml"
_NEW_SETTINGS = """\
# Settings of this Crop Reviewer project.

# The name that decisions made in the app are saved under. By default, your login name.
# reviewer = "Your name"
"""


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        raise ReviewerError(str(error)) from error


class Store:
    """An open project folder, made if it is not there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.cache = self.folder / "cache"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not (self.folder / SETTINGS).exists():
                (self.folder / SETTINGS).write_text(_NEW_SETTINGS, encoding="utf-8")
        except OSError as error:
            raise ReviewerError(
                f"No project can be kept in {folder}: {error.strerror}. Name another folder."
            ) from error
        with _explained():
            self._database = Database(self.folder / DATABASE)

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction(self._database.read())

    def write(self) -> AbstractContextManager[Connection]:
        return self._transaction(self._database.write())

    def close(self) -> None:
        self._database.close()

    def reviewer(self) -> str:
        """The name that this machine's decisions are saved under."""
        file = self.folder / SETTINGS
        try:
            name = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("reviewer") or getpass.getuser()
        except (OSError, ValueError) as error:
            raise ReviewerError(f"{file} cannot be read: {error}. Correct it, or delete it.") from error
        return " ".join(str(name).split())

    @contextmanager
    def _transaction(self, transaction: AbstractContextManager[Connection]) -> Iterator[Connection]:
        with _explained(), transaction as conn:
            yield conn
