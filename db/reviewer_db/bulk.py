"""Statements over thousands of values.

SQLAlchemy's handling of each parameter costs more than SQLite's work on it, so these hand values straight to the
driver. They are the only SQLite-specific SQL outside the engine.
"""

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, func, select

_ROWS_PER_STATEMENT = 500


def among(column: ColumnElement[Any], values: Iterable[int | str]) -> ColumnElement[bool]:
    """`column IN values`, with one parameter however many they are."""
    return column.in_(select(func.json_each(json.dumps(list(values))).table_valued("value").c.value))


def insert_rows(conn: Connection, table: Table, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Insert plain values: JSON columns take text, from `as_json`."""
    names = ", ".join(table.c[column].name for column in columns)
    marks = f"({', '.join('?' * len(columns))})"
    for first in range(0, len(rows), _ROWS_PER_STATEMENT):
        some = rows[first : first + _ROWS_PER_STATEMENT]
        statement = f"INSERT INTO {table.name} ({names}) VALUES {', '.join([marks] * len(some))}"
        conn.exec_driver_sql(statement, tuple(chain.from_iterable(some)))


def as_json(value: object) -> str | None:
    """An empty value is stored as NULL."""
    return json.dumps(value) if value else None
