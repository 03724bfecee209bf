"""A project in a PostgreSQL database of its own. As with SQLite, there is one writer at a time."""

from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from reviewer_db.errors import LOCK_TIMEOUT_S, StorageError

_WRITE_LOCK = int.from_bytes(b"reviewer")
_BEGIN_WRITING = f"""BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{LOCK_TIMEOUT_S}s';
SET LOCAL synchronous_commit = {{}}; SELECT pg_advisory_xact_lock({_WRITE_LOCK})"""
# A writer whose machine has dropped off the network would otherwise hold everybody up until TCP gives up on it.
_SESSION = "SET jit = off; SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3"


class PostgreSQL:
    Error = psycopg.Error

    def __init__(self, address: str) -> None:
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            url = None
        if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
            raise StorageError("storage.url_malformed")
        if url.password or {"password", "sslpassword"} & url.query.keys():
            raise StorageError("storage.url_has_password")
        self.name = address
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            isolation_level="AUTOCOMMIT",  # the `begin_` methods start transactions
            connect_args={"client_encoding": "utf8"}
            | ({} if "connect_timeout" in url.query else {"connect_timeout": 10}),
            pool_size=10,
            max_overflow=-1,
            pool_use_lifo=True,
        )
        event.listen(self.engine, "connect", _prepare)

    def begin_reading(self, conn: Connection) -> None:
        conn.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def begin_writing(self, conn: Connection, *, durable: bool = True) -> None:
        conn.exec_driver_sql(_BEGIN_WRITING.format("on" if durable else "off"))

    def begin_migrating(self, conn: Connection) -> None:
        self.begin_writing(conn)

    def configure(self, conn: Connection) -> None:
        if (encoding := conn.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
            raise StorageError("storage.not_utf8", database=self.name, encoding=encoding)

    def find_damage(self, conn: Connection) -> None:
        """Check nothing: the server enforces the links between rows, and `pg_amcheck` verifies its pages."""

    def explain(self, error: BaseException) -> StorageError:
        if isinstance(error, psycopg.errors.DiskFull):
            return StorageError("storage.disk_full", place=self.name)
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return StorageError("storage.busy")
        cause = str(error).strip().splitlines()[0].rstrip(".")
        return StorageError("storage.unusable", database=self.name, cause=cause)


class _WithoutNul(StrDumperUnknown):
    """PostgreSQL's text cannot hold the character U+0000, which a model's reply or a JSON file can."""

    def dump(self, obj: str) -> Buffer | None:
        return obj.replace("\0", "\ufffd").encode()


def _prepare(connection: psycopg.Connection[Any], _record: object) -> None:
    connection.adapters.register_dumper(str, _WithoutNul)
    connection.execute(_SESSION)
