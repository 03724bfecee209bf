"""A project in one SQLite file."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event

from reviewer_db import hurry
from reviewer_db.errors import BUSY, PATIENCE_S, StorageError, full

_NO_ROOM = 1 << 20
_OLDEST = (3, 35)  # the first with RETURNING


class SQLite:
    Error = sqlite3.Error

    def __init__(self, file: Path, name: str | None = None) -> None:
        require_version()
        self.file, self.name = file, name or str(file)
        url = URL.create("sqlite", database=str(file))
        self.engine = create_engine(
            url, connect_args={"timeout": PATIENCE_S}, pool_size=10, max_overflow=-1, pool_use_lifo=True
        )
        event.listen(self.engine, "connect", _set_pragmas)

    def begin_reading(self, conn: Connection) -> None:
        conn.connection.cursor().execute("BEGIN")

    def begin_writing(self, conn: Connection, *, durable: bool = True) -> None:
        """Ask for the lock every few milliseconds.

        SQLite's own wait backs off to ten tries a second, and so misses the gaps between a long job's transactions.
        """
        deadline, driver = time.monotonic() + PATIENCE_S, conn.connection.cursor()
        driver.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        driver.execute("PRAGMA busy_timeout = 2")
        try:
            while True:
                try:
                    driver.execute("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    if not _is_busy(error) or time.monotonic() > deadline:
                        raise
                hurry.require_time()
        finally:
            driver.execute(f"PRAGMA busy_timeout = {PATIENCE_S * 1000}")

    def begin_migrating(self, conn: Connection) -> None:
        """SQLite alters a table by making it anew, which it refuses while other tables' keys point at it."""
        conn.exec_driver_sql("PRAGMA foreign_keys = OFF")
        self.begin_writing(conn)

    def adopt(self, conn: Connection) -> None:
        """This changes the file, and so waits until its format is known. A copy comes without a write-ahead log."""
        conn.exec_driver_sql("PRAGMA journal_mode = WAL")

    def faults(self, conn: Connection) -> Iterator[str]:
        yield from (its for its in conn.exec_driver_sql("PRAGMA integrity_check(5)").scalars() if its != "ok")
        yield from broken_links(conn)

    def explain(self, error: BaseException) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # With no room for its log or the log's index, SQLite reports a plain failure to write or to open.
        failed = code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and self.file.parent.is_dir()
        if code == sqlite3.SQLITE_FULL or (failed and shutil.disk_usage(self.file.parent).free < _NO_ROOM):
            return full(self.file.parent)
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return f"{self.name} cannot be used: {error}. Keep it, and bring back a backup with `reviewer restore`."
        if code == sqlite3.SQLITE_READONLY:
            return f"{self.name} is read-only, so nothing was saved. Make it and its folder writable, and try again."
        return BUSY if _is_busy(error) else f"{self.name} cannot be used: {error}."


def require_version() -> None:
    if sqlite3.sqlite_version_info < _OLDEST:
        raise StorageError(
            f"Crop Reviewer needs SQLite {_OLDEST[0]}.{_OLDEST[1]} or later, and this Python has "
            f"{sqlite3.sqlite_version}. Run it with a Python that brings its own, such as uv's or conda-forge's."
        )


def broken_links(conn: Connection) -> list[str]:
    found = conn.exec_driver_sql('SELECT DISTINCT "table", parent FROM pragma_foreign_key_check')
    return [f"rows of {table} point at rows of {parent} that are gone" for table, parent in found]


def _is_busy(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def _set_pragmas(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # transactions are begun above
    connection.execute("PRAGMA synchronous = FULL")
    # On macOS, a plain fsync leaves the data in the drive's cache. Other systems ignore these two.
    connection.execute("PRAGMA fullfsync = ON")
    connection.execute("PRAGMA checkpoint_fullfsync = ON")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute("PRAGMA journal_size_limit = 67108864")
