"""A project in one SQLite file."""

import shutil
import sqlite3
import time
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event

from reviewer_db.errors import LOCK_TIMEOUT_S, StorageError

_FULL_BELOW_BYTES = 1 << 20
_OLDEST = (3, 35)  # the first with RETURNING


class SQLite:
    Error = sqlite3.Error

    def __init__(self, file: Path, name: str | None = None) -> None:
        require_version()
        self.file, self.name = file, name or str(file)
        url = URL.create("sqlite", database=str(file))
        self.engine = create_engine(
            url, connect_args={"timeout": LOCK_TIMEOUT_S}, pool_size=10, max_overflow=-1, pool_use_lifo=True
        )
        event.listen(self.engine, "connect", _set_pragmas)

    def begin_reading(self, conn: Connection) -> None:
        conn.connection.cursor().execute("BEGIN")

    def begin_writing(self, conn: Connection, *, durable: bool = True) -> None:
        """Ask for the lock every few milliseconds.

        SQLite's own wait backs off to ten tries a second, and so misses the gaps between a long job's transactions.
        """
        deadline, driver = time.monotonic() + LOCK_TIMEOUT_S, conn.connection.cursor()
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
        finally:
            driver.execute(f"PRAGMA busy_timeout = {LOCK_TIMEOUT_S * 1000}")

    def begin_migrating(self, conn: Connection) -> None:
        """Turn foreign keys off: SQLite alters a table by making it anew, which they would prevent."""
        conn.exec_driver_sql("PRAGMA foreign_keys = OFF")
        self.begin_writing(conn)

    def configure(self, conn: Connection) -> None:
        """Turn on the write-ahead log, which a copy lacks. This changes the file, so its format must be known."""
        conn.exec_driver_sql("PRAGMA journal_mode = WAL")

    def find_damage(self, conn: Connection) -> StorageError | None:
        verdict = conn.exec_driver_sql("PRAGMA integrity_check(1)").scalar()
        return broken_link(conn) if verdict == "ok" else StorageError("common.text", text=verdict)

    def explain(self, error: BaseException) -> StorageError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # With no room for its log or the log's index, SQLite reports a plain failure to write or to open.
        failed = code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and self.file.parent.is_dir()
        if code == sqlite3.SQLITE_FULL or (failed and shutil.disk_usage(self.file.parent).free < _FULL_BELOW_BYTES):
            return StorageError("storage.disk_full", place=self.file.parent)
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return StorageError("storage.corrupt", database=self.name, cause=str(error))
        if code == sqlite3.SQLITE_READONLY:
            return StorageError("storage.database_read_only", database=self.name)
        if _is_busy(error):
            return StorageError("storage.busy")
        return StorageError("storage.unusable", database=self.name, cause=str(error))


def require_version() -> None:
    if sqlite3.sqlite_version_info < _OLDEST:
        raise StorageError("storage.sqlite_too_old", needed="{}.{}".format(*_OLDEST), version=sqlite3.sqlite_version)


def broken_link(conn: Connection) -> StorageError | None:
    link = conn.exec_driver_sql('SELECT "table", parent FROM pragma_foreign_key_check').first()
    return StorageError("storage.damage.links", table=link.table, parent=link.parent) if link else None


def _is_busy(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def _set_pragmas(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the `begin_` methods start transactions, and the driver must not
    connection.execute("PRAGMA synchronous = FULL")
    # On macOS, a plain fsync leaves the data in the drive's cache. Other systems ignore these two.
    connection.execute("PRAGMA fullfsync = ON")
    connection.execute("PRAGMA checkpoint_fullfsync = ON")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute("PRAGMA journal_size_limit = 67108864")
