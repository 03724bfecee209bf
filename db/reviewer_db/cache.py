"""Values that are kept with a pooled connection, so that each transaction need not read them again."""

from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import Connection

T = TypeVar("T")


def cached(conn: Connection, name: str, stamp: object, read: Callable[[], T]) -> T:
    """Return what `read` gave on this connection, calling it again only when `stamp` has changed."""
    if conn.info.get(name, (None,))[0] != stamp:
        conn.info[name] = (stamp, read())
    value: T = conn.info[name][1]
    return value
