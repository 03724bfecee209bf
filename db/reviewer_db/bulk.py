"""Statements over thousands of values.

SQLAlchemy's handling of each parameter costs more than SQLite's work on it, so these hand values straight to the
driver. They are the only SQLite-specific SQL outside the engine.
"""

import hashlib
import json
import zlib
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, bindparam, func, select

_ROWS_PER_STATEMENT = 500


def among(column: ColumnElement[Any], values: Iterable[int | str]) -> ColumnElement[bool]:
    """`column IN values`, with one parameter however many they are."""
    return column.in_(select(func.json_each(json.dumps(list(values))).table_valued("value").c.value))


LISTED = select(func.json_each(bindparam("listed")).table_valued("value").c.value)
"""As `among`, for a statement that is built once: building one takes longer than running it."""


def listing(values: Iterable[int | str], **others: object) -> dict[str, object]:
    """The parameters of a statement that holds `LISTED`."""
    return {"listed": json.dumps(list(values)), **others}


def insert_rows(
    conn: Connection, table: Table, columns: Sequence[str], rows: Sequence[Sequence[object]], *, if_new: bool = False
) -> int:
    """Insert plain values, and count those inserted. JSON columns take text, from `as_json`."""
    added, unless = 0, " ON CONFLICT DO NOTHING" if if_new else ""
    names = ", ".join(table.c[column].name for column in columns)
    marks = f"({', '.join('?' * len(columns))})"
    for first in range(0, len(rows), _ROWS_PER_STATEMENT):
        some = rows[first : first + _ROWS_PER_STATEMENT]
        statement = f"INSERT INTO {table.name} ({names}) VALUES {', '.join([marks] * len(some))}{unless}"
        added += conn.exec_driver_sql(statement, tuple(chain.from_iterable(some))).rowcount
    return added


def hash_id(value: object) -> int:
    """A key made from a row's content: 63 bits that are the same on every machine."""
    return int.from_bytes(hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=8).digest()) >> 1


def digest(text: str | None) -> int:
    """Tells one photo's captions apart without their being read. 0 for none."""
    return zlib.crc32(text.encode(errors="surrogatepass")) | 1 if text else 0


def as_json(value: object) -> str | None:
    """An empty value is stored as NULL."""
    return json.dumps(value) if value else None
