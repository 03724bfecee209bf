"""A project in a PostgreSQL database of its own. As with SQLite, there is one writer at a time."""

from collections.abc import Iterator
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from reviewer_db.errors import BUSY, PATIENCE_S, StorageError, full

_WRITER = int.from_bytes(b"reviewer")
_WRITING = f"""BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{PATIENCE_S}s';
SET LOCAL synchronous_commit = {{}}; SELECT pg_advisory_xact_lock({_WRITER})"""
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
            raise StorageError("A database's URL has the form postgresql://USER@HOST/DATABASE. Correct it.")
        if url.password or {"password", "sslpassword"} & url.query.keys():
            raise StorageError("The database's URL holds a password. Take it out, and put it in PGPASSWORD.")
        self.name = address
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            isolation_level="AUTOCOMMIT",  # transactions are begun below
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
        conn.exec_driver_sql(_WRITING.format("on" if durable else "off"))

    def begin_migrating(self, conn: Connection) -> None:
        self.begin_writing(conn)

    def adopt(self, conn: Connection) -> None:
        if (encoding := conn.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
            raise StorageError(f"{self.name} is encoded as {encoding}. Make the database with `createdb -E UTF8`.")

    def faults(self, conn: Connection) -> Iterator[str]:
        """The server holds the links between rows itself, and its pages are for `pg_amcheck` to read."""
        return iter(())

    def explain(self, error: BaseException) -> str:
        if isinstance(error, psycopg.errors.DiskFull):
            return full(self.name)
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return BUSY
        return f"{self.name} cannot be used: {str(error).strip().splitlines()[0].rstrip('.')}."


class _WithoutNul(StrDumperUnknown):
    """PostgreSQL's text cannot hold the character U+0000, which a model's reply or a JSON file can."""

    def dump(self, obj: str) -> Buffer | None:
        return obj.replace("\0", "\ufffd").encode()


def _prepare(connection: psycopg.Connection[Any], _record: object) -> None:
    connection.adapters.register_dumper(str, _WithoutNul)
    connection.execute(_SESSION)
