"""Connections, transactions and bringing a file up to the current format."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError, IntegrityError, OperationalError

REVISION = "0004"
"""The newest migration. Named here so that opening a current project does not have to load Alembic."""

MIGRATIONS = Path(__file__).parent / "migrations"
_PATIENCE_S = 30


class StorageError(Exception):
    """The database cannot be opened, read or written."""


def _set_pragmas(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # Database._transaction issues BEGIN itself
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute("PRAGMA journal_size_limit = 67108864")


def _begin(conn: Connection) -> None:
    conn.exec_driver_sql("BEGIN")


def _begin_writing(conn: Connection, *, durable: bool = True) -> None:
    """Ask for the lock every few milliseconds.

    SQLite's own wait backs off to ten tries a second, and so misses the gaps between a long job's transactions.
    """
    deadline = time.monotonic() + _PATIENCE_S
    driver = conn.connection.cursor()
    driver.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
    driver.execute("PRAGMA busy_timeout = 2")
    try:
        while True:
            try:
                conn.exec_driver_sql("BEGIN IMMEDIATE")
                return
            except OperationalError as error:
                if "locked" not in str(error.orig) or time.monotonic() > deadline:
                    raise
    finally:
        driver.execute(f"PRAGMA busy_timeout = {_PATIENCE_S * 1000}")


def _begin_migrating(conn: Connection) -> None:
    """SQLite alters a table by making it anew, which it refuses while other tables' keys point at it."""
    conn.exec_driver_sql("PRAGMA foreign_keys = OFF")
    _begin_writing(conn)


class Database:
    """One SQLite file, created or migrated on opening. Safe to share between threads and processes."""

    def __init__(self, file: Path) -> None:
        self._file = file
        url = URL.create("sqlite", database=str(file))
        self._engine = create_engine(url, connect_args={"timeout": _PATIENCE_S}, max_overflow=-1)
        event.listen(self._engine, "connect", _set_pragmas)
        with self.read() as conn:
            current = _revision(conn) == REVISION
        if not current:
            with self._transaction(_begin_migrating) as conn:
                self._migrate(conn)
            self._engine.dispose()  # so that no connection lives on without its foreign keys

    def read(self) -> AbstractContextManager[Connection]:
        """A consistent view that blocks nobody."""
        return self._transaction(_begin)

    def write(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        """The only writer until the block ends, when all of it is on disk or none is. Keep it short.

        What is not `durable` does not wait for the disk, and can be lost, whole, to a power cut.
        """
        return self._transaction(partial(_begin_writing, durable=durable))

    def copy(self, file: Path) -> None:
        """Write the database as it stands to a new file, while others go on using it."""
        with self._transaction(lambda conn: None) as conn:
            conn.exec_driver_sql("VACUUM INTO ?", (str(file),))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: Callable[[Connection], None]) -> Iterator[Connection]:
        try:
            with self._engine.begin() as conn:
                begin(conn)
                yield conn
        except IntegrityError:
            raise  # a broken rule is a bug here, not trouble with the file
        except DatabaseError as error:
            raise StorageError(f"{self._file} cannot be used: {error.orig}.") from error

    def _migrate(self, conn: Connection) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config(attributes={"connection": conn})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        if _revision(conn) not in {None, *known}:
            raise StorageError(f"{self._file} was saved by a newer Crop Reviewer. Upgrade to open it.")
        command.upgrade(config, "head")
        if conn.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise StorageError(f"{self._file} was left as it is, because upgrading it would break its links.")


def _revision(conn: Connection) -> str | None:
    if not inspect(conn).has_table("alembic_version"):
        return None
    revision: str | None = conn.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
