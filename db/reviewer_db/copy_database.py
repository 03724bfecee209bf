"""Copying every row between SQLite and PostgreSQL."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Connection, DateTime, MetaData, Table, Text, cast, delete, func, select

from reviewer_db.bulk import count_rows, insert_rows, streamed
from reviewer_db.errors import StorageError

RowProgress = Callable[[int, int], None]
"""Called with the number of rows copied, and the total."""


def copy_rows(source: Connection, target: Connection, progress: RowProgress) -> None:
    """Fill `target`, which has empty tables of the same format. That need not be the current format."""
    reflected = MetaData()
    reflected.reflect(source if source.dialect.name == "sqlite" else target)
    tables = [table for table in reflected.sorted_tables if table.name != "alembic_version"]
    counts = {table: count_rows(source, table) for table in tables}
    done, total = 0, sum(counts.values())
    target.execute(delete(reflected.tables["project"]))
    for table in tables:
        # JSON stays the text that it was, and times take the form that SQLAlchemy gives them in SQLite.
        query = select(*(cast(column, Text) if isinstance(column.type, JSON) else column for column in table.c))
        has_times = any(isinstance(column.type, DateTime) for column in table.c)
        for rows in streamed(source, query.order_by(*table.primary_key)):
            insert_rows(target, table, table.c.keys(), list(map(_with_times_as_text, rows)) if has_times else rows)
            progress(done := done + len(rows), total)
        if count_rows(target, table) != counts[table]:
            raise StorageError("storage.copy_incomplete", table=table.name)
        if target.dialect.name == "postgresql" and counts[table]:
            _advance_sequence(target, table)
            target.exec_driver_sql(f"ANALYZE {table.name}")


def _with_times_as_text(row: Sequence[Any]) -> list[Any]:
    return [cell.isoformat(" ", "microseconds") if isinstance(cell, datetime) else cell for cell in row]


def _advance_sequence(conn: Connection, table: Table) -> None:
    key = next(iter(table.primary_key))
    if sequence := conn.scalar(select(func.pg_get_serial_sequence(table.name, key.name))):
        conn.execute(select(func.setval(sequence, select(func.max(key)).scalar_subquery())))
