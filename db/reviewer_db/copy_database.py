"""Copying every row between SQLite and PostgreSQL."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Connection, DateTime, MetaData, Table, Text, cast, delete, func, select

from reviewer_db.bulk import count_rows, insert_rows, streamed
from reviewer_db.errors import StorageError


def copy_rows(source: Connection, target: Connection, progress: Callable[[int, int], None]) -> None:
    """`target` has empty tables of the same format, which need not be the current one."""
    found = MetaData()
    found.reflect(source if source.dialect.name == "sqlite" else target)
    tables = [table for table in found.sorted_tables if table.name != "alembic_version"]
    counts = {table: count_rows(source, table) for table in tables}
    done, total = 0, sum(counts.values())
    target.execute(delete(found.tables["project"]))
    for table in tables:
        # JSON stays the text that it was, and times take the form that SQLAlchemy gives them in SQLite.
        query = select(*(cast(its, Text) if isinstance(its.type, JSON) else its for its in table.c))
        timed = any(isinstance(its.type, DateTime) for its in table.c)
        for rows in streamed(source, query.order_by(*table.primary_key)):
            insert_rows(target, table, table.c.keys(), list(map(_with_times_as_text, rows)) if timed else rows)
            progress(done := done + len(rows), total)
        if count_rows(target, table) != counts[table]:
            raise StorageError(f"The copy of {table.name} came out short, so it was thrown away. Try again.")
        if target.dialect.name == "postgresql" and counts[table]:
            _go_on_numbering(target, table)
            target.exec_driver_sql(f"ANALYZE {table.name}")


def _with_times_as_text(row: Sequence[Any]) -> list[Any]:
    return [its.isoformat(" ", "microseconds") if isinstance(its, datetime) else its for its in row]


def _go_on_numbering(conn: Connection, table: Table) -> None:
    key = next(iter(table.primary_key))
    if sequence := conn.scalar(select(func.pg_get_serial_sequence(table.name, key.name))):
        conn.execute(select(func.setval(sequence, select(func.max(key)).scalar_subquery())))
