"""A project's folder: its database, its settings and its cache."""

import getpass
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.keeping import backups, settings_file
from reviewer.keeping.disk import DATABASE, explained
from reviewer.progress import silent
from reviewer_db import Connection, Database


class Store:
    """An open project folder, made if it is not there."""

    def __init__(self, folder: Path, elsewhere: Path | None = None) -> None:
        """With a database file `elsewhere`, nothing is written to the folder."""
        self.folder = folder.resolve()
        self.cache = self.folder / "cache"
        self.url = None if elsewhere else settings_file.database(self.folder)
        try:
            if not elsewhere:
                self.folder.mkdir(parents=True, exist_ok=True)
            with explained():
                self.database = Database(self.url or elsewhere or self.folder / DATABASE)
                self._open()
            if not elsewhere:
                settings_file.start(self.folder)
        except OSError as error:
            raise ReviewerError(
                f"No project can be kept in {folder}: {error.strerror}. Name another folder."
            ) from error

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction(self.database.read())

    def write(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        return self._transaction(self.database.write(durable=durable))

    def give_way(self) -> None:
        """Leave a gap for reviewers' saves, between transactions that would otherwise follow one another at once."""
        time.sleep(0.005)

    def close(self) -> None:
        self.database.close()

    def __reduce__(self) -> tuple[type["Store"], tuple[Path]]:
        """Another process opens the folder for itself."""
        return Store, (self.folder,)

    def reviewer(self) -> str:
        """The name that this machine's decisions are saved under."""
        return " ".join(str(self.settings().get("reviewer") or getpass.getuser()).split())

    def settings(self) -> dict[str, Any]:
        return settings_file.read(self.folder)

    def _open(self) -> None:
        def back_up(revision: str) -> None:
            backups.take(self.folder, self.database, backups.next_place(self.folder, f"-format-{revision}"), silent)

        try:
            if self.url and (self.folder / DATABASE).exists() and not self.database.revision():
                next_step = f"Take that line out of {settings_file.NAME}, and run `reviewer move`."
                raise ReviewerError(f"{self.url} is empty, and the project is in {DATABASE}. {next_step}")
            self.database.upgrade(back_up)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def _transaction(self, transaction: AbstractContextManager[Connection]) -> Iterator[Connection]:
        with explained(), transaction as conn:
            yield conn


def exists(folder: Path) -> bool:
    return (folder / DATABASE).exists() or bool(settings_file.database(folder))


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
                with explained():
                    store.database.copy(file)
            with closing(Store(self.folder, file)) as copy:
                yield Destination.of(copy)
