"""The project that a service acts on, and the base of every job's settings."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.jobs.records import JobRecord
from reviewer.jobs.runner import JobRun
from reviewer.messages import Text
from reviewer.results import Result, Table
from reviewer.review import derived_tables
from reviewer.review.queue import ReviewQueue
from reviewer.storage.store import Store, exists
from reviewer_db import Connection

R = TypeVar("R", bound=Result)
StrPath = str | os.PathLike[str]


class ProjectHandle:
    """A project's folder, which is opened on first use. Fronts pass it to services, and leave `store` to them."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = as_path(folder).resolve()
        self.background_jobs: list[JobRun[Result]] = []
        """Those that this process has started. Closing interrupts them."""
        self._queue: ReviewQueue | None = None
        self._opening = threading.Lock()

    def exists(self) -> bool:
        return self._queue is not None or exists(self.folder)

    @property
    def reads_at_once(self) -> bool:
        """Whether the project is open in SQLite, where a small read waits for nobody and is quicker than a thread."""
        return self._queue is not None and not self._queue.store.url

    @property
    def queue(self) -> ReviewQueue:
        if not self.exists():
            raise ReviewerError("common.no_project", folder=self.folder)
        return self._open()

    @property
    def store(self) -> Store:
        return self.queue.store

    def store_if_made(self) -> Store | None:
        return self.store if self.exists() else None

    def create(self) -> Store:
        """Return the store, making the project if there is none."""
        return self._open().store

    def table(self, build: Callable[[Connection], Table]) -> Table:
        """Return a table whose rows are read as they are asked for, in one transaction that ends with the last."""

        def stream() -> Iterator[Any]:
            with self.store.read() as conn:
                table = build(conn)
                yield table
                yield from table.rows

        rows = stream()
        return cast(Table, next(rows))._replace(rows=rows)

    def interrupt_jobs(self) -> None:
        while self.background_jobs:
            self.background_jobs.pop().interrupt()

    def close(self) -> None:
        """Let go of the database. Using the project again reopens it."""
        self.interrupt_jobs()
        if self._queue:
            self._queue.ranker.close()
            self._queue.store.close()
            self._queue = None

    def _open(self) -> ReviewQueue:
        with self._opening:
            if self._queue is None:
                store = Store(self.folder)
                derived_tables.bring_up_to_date(store.for_derived_data())
                self._queue = ReviewQueue(store)
            return self._queue


class Job(ABC, Generic[R]):
    """The settings of one kind of long work, as a frozen dataclass. `services.jobs` stores, runs and resumes it.

    The fields are stored by name, so a new one needs a default. A `Path` is stored in its absolute form.
    """

    kind: ClassVar[str]
    lane: ClassVar[str]
    """The app runs one job of a lane at a time."""
    makes_project: ClassVar[bool] = False

    @abstractmethod
    def run(self, project: ProjectHandle, progress: Progress) -> R:
        """Do the work. Run again after an interruption, it goes on from where it was."""

    def is_recorded(self) -> bool:
        """Return False for a dry run, which changes nothing and so is no job."""
        return not getattr(self, "dry_run", False)

    def summarize(self, result: R) -> Text:
        """Return what the record keeps of a result."""
        return result.message

    def resumed(self, project: ProjectHandle, earlier: JobRecord) -> Self:
        """Return the settings with which to go on from an earlier attempt."""
        return self


def as_path(path: StrPath) -> Path:
    return Path(os.path.expanduser(path))


def optional_path(path: StrPath | None) -> Path | None:
    return as_path(path) if path else None


def path_or_name(given: StrPath) -> Path | str:
    """Return a path where something exists there, and else the text, which may be an id on the Hugging Face Hub."""
    return as_path(given) if given and os.path.exists(as_path(given)) else os.path.expanduser(given)


def several(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
