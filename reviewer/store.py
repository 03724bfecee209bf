"""A project's folder: its database, its settings and its cache."""

import getpass
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewer.errors import ReviewerError
from reviewer_db import Connection, Database, StorageError

DATABASE = "review.db"
SETTINGS = "reviewer.toml"
_NEW_SETTINGS = """\
# Settings of this Crop Reviewer project.

# The name that decisions made in the app are saved under. By default, your login name.
# reviewer = "Your name"

# The models that `council`, `caption`, `questions` and `judge` ask, at any server that speaks OpenAI's protocol.
# [members.gpt]
# base_url = "https://api.openai.com/v1"
# model = "gpt-4o"
# api_key_env = "OPENAI_API_KEY"  # the name of a variable in the environment, and never the key
"""


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        raise ReviewerError(str(error)) from error


class Store:
    """An open project folder, made if it is not there."""

    def __init__(self, folder: Path, elsewhere: Path | None = None) -> None:
        """With a database file `elsewhere`, nothing is written to the folder."""
        self.folder = folder.resolve()
        self.cache = self.folder / "cache"
        try:
            if not elsewhere and not (self.folder / SETTINGS).exists():
                self.folder.mkdir(parents=True, exist_ok=True)
                (self.folder / SETTINGS).write_text(_NEW_SETTINGS, encoding="utf-8")
        except OSError as error:
            raise ReviewerError(
                f"No project can be kept in {folder}: {error.strerror}. Name another folder."
            ) from error
        with _explained():
            self._database = Database(elsewhere or self.folder / DATABASE)

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction(self._database.read())

    def write(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        return self._transaction(self._database.write(durable=durable))

    def copy_database(self, file: Path) -> None:
        with _explained():
            self._database.copy(file)

    def close(self) -> None:
        self._database.close()

    def reviewer(self) -> str:
        """The name that this machine's decisions are saved under."""
        return " ".join(str(self.settings().get("reviewer") or getpass.getuser()).split())

    def settings(self) -> dict[str, Any]:
        file = self.folder / SETTINGS
        try:
            return tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise ReviewerError(f"{file} cannot be read: {error}. Correct it, or delete it.") from error

    @contextmanager
    def _transaction(self, transaction: AbstractContextManager[Connection]) -> Iterator[Connection]:
        with _explained(), transaction as conn:
            yield conn


@dataclass(frozen=True)
class Destination:
    """A project that may not have been made yet."""

    folder: Path
    existing: Callable[[], Store | None]
    open: Callable[[], Store]

    @classmethod
    def of(cls, store: Store) -> "Destination":
        return cls(store.folder, lambda: store, lambda: store)

    def reading(self) -> AbstractContextManager[Connection | None]:
        store = self.existing()
        return store.read() if store else nullcontext()

    @contextmanager
    def rehearsal(self) -> Iterator["Destination"]:
        """The same project on a copy of its database, which is thrown away."""
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, DATABASE)
            if store := self.existing():
                store.copy_database(file)
            with closing(Store(self.folder, file)) as copy:
                yield Destination.of(copy)
