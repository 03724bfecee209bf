"""A project's database: opening it, its transactions, and copying it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection, Engine, column, exists, inspect, select, table, update
from sqlalchemy.exc import DBAPIError

from reviewer_db import copy_database, hurry, schema
from reviewer_db.errors import BUSY, PATIENCE_S, StorageError
from reviewer_db.idle import Idle
from reviewer_db.prepared import Prepared
from reviewer_db.sqlite import SQLite, broken_links

REVISION = "0006"
"""The newest migration. Named here so that opening a current project does not have to load Alembic."""

_MOVED = "moved"
_VERSION = table("alembic_version", column("version_num"))
_REVISION = Prepared(select(_VERSION))

Counted = Callable[[int, int], None]


class Backend(Protocol):
    name: str
    engine: Engine

    @property
    def Error(self) -> type[Exception]: ...
    def begin_reading(self, conn: Connection) -> None: ...
    def begin_writing(self, conn: Connection, *, durable: bool = True) -> None: ...
    def begin_migrating(self, conn: Connection) -> None: ...
    def adopt(self, conn: Connection) -> None: ...
    def faults(self, conn: Connection) -> Iterator[str]: ...
    def explain(self, error: BaseException) -> str: ...


class Database:
    """An SQLite file or a PostgreSQL URL. Safe to share between threads and processes."""

    def __init__(self, place: Path | str, name: str | None = None) -> None:
        """`name` is what messages call a file, where that is a temporary copy of the user's."""
        self._backend = SQLite(place, name) if isinstance(place, Path) else _postgresql(place)
        self._writing = threading.Lock()  # threads that each polled for the database's lock would starve its holder
        # Apart, because a connection to SQLite loses its cache of pages when another writes.
        self._readers, self._writers = Idle(self._backend.engine), Idle(self._backend.engine)

    def revision(self) -> str | None:
        """None where it has no tables yet."""
        with self.read() as conn:
            return _revision(conn)

    def upgrade(self, back_up: Callable[[str], None] = lambda revision: None, to: str | None = None) -> None:
        """Make or migrate the tables. `back_up` is called before any that are there change, while nobody can write."""
        to = to or REVISION
        if (now := self.revision()) != to:
            self._require_known(now)
        with self._transaction(self._backend.adopt):
            if now == to:
                return
        from reviewer_db import migrate

        with self._transaction(self._backend.begin_migrating) as conn:
            if (now := _revision(conn)) != to:  # or another process has been quicker
                if now:
                    back_up(now)
                migrate.upgrade(conn, now, to)
                if conn.dialect.name == "sqlite" and broken_links(conn):
                    raise StorageError(f"{self._backend.name} was left as it is: upgrading it would break its links.")
        self.close()  # so that no connection lives on without its foreign keys

    def read(self) -> AbstractContextManager[Connection]:
        """A consistent view that blocks nobody."""
        return self._transaction(self._backend.begin_reading, idle=self._readers)

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Connection]:
        """The only writer until the block ends, when all of it is on disk or none is. Keep it short.

        What is not `durable` does not wait for the disk, and can be lost, whole, to a power cut.
        """
        if not self._writing.acquire(blocking=False):
            hurry.require_time()
            if not self._writing.acquire(timeout=PATIENCE_S):
                raise StorageError(BUSY)
        try:
            with self._transaction(partial(self._backend.begin_writing, durable=durable), idle=self._writers) as conn:
                if (now := _REVISION.value(conn)) != REVISION:  # it was moved or upgraded while this was open
                    raise self._unreadable(now)
                yield conn
        finally:
            self._writing.release()

    def copy(self, file: Path, progress: Counted = lambda done, total: None) -> None:
        """Write the database as it stands to a new SQLite file, while others go on using it."""
        with closing(Database(file)) as copy:
            if isinstance(self._backend, SQLite):
                with self._transaction(lambda conn: None, copy._backend) as conn:
                    conn.exec_driver_sql("VACUUM INTO ?", (str(file),))
                return
            with self.read() as source:
                copy.upgrade(to=_revision(source))
                with copy._transaction(copy._backend.begin_writing) as target:
                    copy_database.copy_rows(source, target, progress)

    def move(self, url: str, back_up: Callable[[], None], progress: Counted) -> None:
        """Copy all into an empty PostgreSQL database, and shut this one to every process that has it open."""
        with closing(Database(url)) as new, self.write() as source:
            new.upgrade(lambda revision: _refuse_taken(url))
            with new.write() as target:
                if target.scalar(select(exists(schema.events.select()) | exists(schema.reviewers.select()))):
                    _refuse_taken(url)
                back_up()
                copy_database.copy_rows(source, target, progress)
            source.execute(update(_VERSION).values(version_num=_MOVED))

    def faults(self) -> list[str]:
        """Damage to the stored rows themselves."""
        with self.read() as conn:
            return list(self._backend.faults(conn))

    def require_known(self) -> None:
        """That it is a project which this version can open. Nothing is written."""
        if (now := self.revision()) is None:
            raise StorageError(f"{self._backend.name} holds no project.")
        self._require_known(now)

    def close(self) -> None:
        self._readers.close()
        self._writers.close()
        self._backend.engine.dispose()

    def _require_known(self, revision: str | None) -> None:
        if revision:
            from reviewer_db import migrate

            if not migrate.is_known(revision):
                raise self._unreadable(revision)

    def _unreadable(self, revision: str) -> StorageError:
        if revision == _MOVED:
            next_step = "See that reviewer.toml names that database, and start the app again."
            return StorageError(f"{self._backend.name} has been moved to PostgreSQL. {next_step}")
        return StorageError(f"{self._backend.name} was saved by a newer Crop Reviewer. Upgrade to open it.")

    @contextmanager
    def _transaction(
        self, begin: Callable[[Connection], None], blamed: Backend | None = None, idle: Idle | None = None
    ) -> Iterator[Connection]:
        if is_remote := not isinstance(self._backend, SQLite):
            hurry.require_time()
        try:
            with idle.lend() if idle else self._backend.engine.connect() as conn, conn.begin():
                begin(conn)
                yield conn
        except (DBAPIError, self._backend.Error) as error:
            if is_remote:  # if it has restarted, every idle connection would fail in turn
                self.close()
            cause = getattr(error, "orig", error)
            # A broken rule is a bug here. And while copying, trouble can be the other database's.
            is_bug = isinstance(cause, self._backend.engine.dialect.loaded_dbapi.IntegrityError)
            if is_bug or not isinstance(cause, self._backend.Error):
                raise
            raise StorageError((blamed or self._backend).explain(cause)) from error


def _postgresql(url: str) -> Backend:
    try:
        from reviewer_db.postgresql import PostgreSQL
    except ImportError as error:
        raise StorageError('PostgreSQL needs its driver. Install it with: pip install "psycopg[binary]"') from error
    return PostgreSQL(url)


def _refuse_taken(url: str) -> None:
    raise StorageError(f"{url} already holds a project, and nothing was moved. Name an empty database.")


def _revision(conn: Connection) -> str | None:
    revision: str | None = _REVISION.value(conn) if inspect(conn).has_table(_VERSION.name) else None
    return revision
