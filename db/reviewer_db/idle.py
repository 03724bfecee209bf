"""Connections that are kept between transactions.

Taking one from SQLAlchemy's pool takes as long as a small transaction does.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, Engine

from reviewer_db.hurry import WouldWaitError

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
