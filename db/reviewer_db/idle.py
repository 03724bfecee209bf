"""Connections that are kept between transactions, and what is cached on them.

Taking one from SQLAlchemy's pool takes as long as a small transaction does.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from sqlalchemy import Connection, Engine

from reviewer_db.hurry import WouldWaitError

T = TypeVar("T")
_MOST = 4


class Idle:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._kept: list[Connection] = []

    @contextmanager
    def lend(self) -> Iterator[Connection]:
        kept = self._kept
        try:
            conn = kept.pop()
        except IndexError:
            conn = self._engine.connect()
        try:
            yield conn
        except BaseException as error:
            if not (conn.invalidated or isinstance(error, WouldWaitError)):
                conn.info.clear()  # what was cached from rows that are now rolled back
            conn.close()
            raise
        if kept is self._kept and len(kept) < _MOST:
            kept.append(conn)
        else:
            conn.close()

    def close(self) -> None:
        kept, self._kept = self._kept, []
        with suppress(IndexError):
            while True:
                kept.pop().close()


def cached(conn: Connection, name: str, stamp: object, read: Callable[[], T]) -> T:
    """What `read` gave on this connection, for as long as `stamp` stays the same."""
    if conn.info.get(name, (None,))[0] != stamp:
        conn.info[name] = (stamp, read())
    found: T = conn.info[name][1]
    return found
