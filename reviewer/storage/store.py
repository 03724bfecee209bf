"""A project's folder: its database, its settings and its cache."""

import errno
import getpass
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import silent
from reviewer.storage import backups, config
from reviewer.storage.disk import DATABASE, storage_errors
from reviewer_db import Connection, Database
from reviewer_db.read_only import copy_read_only, read_only_part


class Store:
    """An open project folder, made if it is not there.

    A read-only project is read from a temporary copy of its database, which can be migrated. It refuses every write.
    """

    def __init__(self, folder: Path, elsewhere: Path | None = None, read_only: Path | None = None) -> None:
        """With a database file `elsewhere`, nothing is written to the folder."""
        self.folder = self.scratch = folder.resolve()
        """`scratch` is where the cache and temporary files go."""
        self.read_only = read_only
        """The folder or file that keeps the project from being changed, if any does."""
        self.url = None if elsewhere else config.database(self.folder)
        self._elsewhere = elsewhere
        self._temporary: tempfile.TemporaryDirectory[str] | None = None
        try:
            with storage_errors():
                self._open()
        except OSError as error:
            if self.read_only:
                raise ReviewerError(f"The read-only project in {folder} cannot be opened: {error}.") from error
            raise ReviewerError(
                f"No project can be kept in {folder}: {error.strerror}. Name another folder."
            ) from error

    @property
    def cache(self) -> Path:
        return self.scratch / "cache"

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction(self.database.read())

    def write(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        self.require_writable()
        return self._transaction(self.database.write(durable=durable))

    def require_writable(self) -> None:
        """Call this before work that would be wasted, or paid for, if its result could not be saved."""
        if self.read_only:
            raise ReviewerError(
                f"{self.read_only} is read-only, so this project can be reported on, exported and backed up, but not "
                "changed. Make it writable, or `reviewer backup` it to a new folder and work there."
            )

    def for_derived_data(self) -> "Store":
        """This store, for writing what can be worked out again. For a read-only project, that lasts until it closes."""
        writable = object.__new__(Store)  # `copy.copy` would open the database again
        vars(writable).update(vars(self), read_only=None)
        return writable

    def give_way(self) -> None:
        """Leave a gap for reviewers' saves, between transactions that would otherwise follow one another at once."""
        time.sleep(0.005)

    def close(self) -> None:
        self.database.close()
        if self._temporary:
            self._temporary.cleanup()

    def __reduce__(self) -> tuple[type["Store"], tuple[Path, Path | None, Path | None]]:
        """Another process opens the same database for itself."""
        return Store, (self.folder, self._elsewhere, self.read_only)

    def reviewer(self) -> str:
        """The name that this machine's decisions are saved under."""
        return " ".join(str(self.settings().get("reviewer") or getpass.getuser()).split())

    def settings(self) -> dict[str, Any]:
        return config.read(self.folder)

    def _open(self) -> None:
        def back_up(revision: str) -> None:
            if not self._elsewhere:
                place = backups.next_place(self.folder, f"-format-{revision}")
                backups.take(self.folder, self.database, place, silent)

        file = self.folder / DATABASE
        if not (self.url or self._elsewhere) and file.exists():
            self.read_only = read_only_part(file)
            if self.read_only:
                self._elsewhere = self._temporary_folder() / DATABASE
                copy_read_only(file, self._elsewhere)
        self.database = Database(self.url or self._elsewhere or file, name=str(file))
        try:
            if self._elsewhere:
                self.scratch = self._elsewhere.parent
            else:
                self.folder.mkdir(parents=True, exist_ok=True)
                if not os.access(self.folder, os.W_OK):
                    if not self.url:
                        raise PermissionError(errno.EACCES, "it is read-only")
                    self.scratch = self._temporary_folder()
            if self.url and file.exists() and not self.database.revision():
                next_step = f"Take that line out of {config.NAME}, and run `reviewer move`."
                raise ReviewerError(f"{self.url} is empty, and the project is in {DATABASE}. {next_step}")
            self.database.upgrade(back_up)
            if not self._elsewhere:
                config.start(self.folder)
        except BaseException:
            self.close()
            raise

    def _temporary_folder(self) -> Path:
        self._temporary = tempfile.TemporaryDirectory(prefix="crop-reviewer-", ignore_cleanup_errors=True)
        return Path(self._temporary.name)

    @contextmanager
    def _transaction(self, transaction: AbstractContextManager[Connection]) -> Iterator[Connection]:
        with storage_errors(), transaction as conn:
            yield conn


def exists(folder: Path) -> bool:
    return (folder / DATABASE).exists() or bool(config.database(folder))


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
                with storage_errors():
                    store.database.copy(file)
            with closing(Store(self.folder, file)) as rehearsed:
                yield Destination.of(rehearsed)
