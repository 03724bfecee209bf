"""Statements over thousands of values.

A list is passed as one parameter, because SQLite allows only 32,766 and a statement's text should not depend on it.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import BindParameter, ColumnElement, Connection, Dialect, Select, String, Table, bindparam, func, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import UserDefinedType

_ROWS_PER_STATEMENT = 500


class _ListType(UserDefinedType[Any]):
    """A list parameter: JSON for SQLite, and an array for PostgreSQL."""

    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Any:
        return (lambda values: json.dumps(list(values))) if dialect.name == "sqlite" else list


class _IntegerRows(FunctionElement[Any]):
    inherit_cache = True
    array = "bigint[]"


class _TextRows(_IntegerRows):
    inherit_cache = True
    array = "text[]"


@compiles(_IntegerRows)
def _compile_rows(element: _IntegerRows, compiler: SQLCompiler, **options: Any) -> str:
    parameter = compiler.process(element.clauses, **options)
    if compiler.dialect.name == "sqlite":
        return f"json_each({parameter})"
    return f"(SELECT unnest(CAST({parameter} AS {element.array})) AS value)"


def _select_rows(parameter: BindParameter[Any], kind: type[_IntegerRows] = _IntegerRows) -> Select[Any]:
    return select(kind(parameter).table_valued("value").c.value)


def among(column: ColumnElement[Any], values: Iterable[int | str]) -> ColumnElement[bool]:
    """Return `column IN values`, with one parameter however many values there are."""
    kind = _TextRows if isinstance(column.type, String) else _IntegerRows
    return column.in_(_select_rows(bindparam(None, list(values), _ListType()), kind))


def id_list(name: str) -> Select[Any]:
    """Return the operand for `in_` in a module-level statement, whose parameter `name` is a collection of integers."""
    return _select_rows(bindparam(name, type_=_ListType()))


IDS = id_list("ids")


def streamed(conn: Connection, query: Select[*tuple[Any, ...]], size: int = 5000) -> Iterator[Sequence[Any]]:
    """Yield a query's rows in batches. PostgreSQL's driver would otherwise hold them all in memory."""
    return conn.execute(query, execution_options={"yield_per": size}).partitions()


def count_rows(conn: Connection, table: Table) -> int:
    return conn.execute(select(func.count()).select_from(table)).scalar_one()


def insert_rows(
    conn: Connection, table: Table, columns: Sequence[str], rows: Sequence[Sequence[object]], *, if_new: bool = False
) -> int:
    """Insert rows of plain values, and count those inserted. JSON columns take text, from `as_json`.

    Each statement holds many rows. Writing an import of 100,000 photos takes 1.3 s of CPU this way, 1.7 s with the
    driver's `executemany`, and 2.8 s with SQLAlchemy's `insert`, and reviewers' saves wait for it.
    """
    on_conflict = " ON CONFLICT DO NOTHING" if if_new else ""
    names = ", ".join(f'"{table.c[column].name}"' for column in columns)
    mark = "?" if conn.dialect.name == "sqlite" else "%s"
    marks = f"({', '.join([mark] * len(columns))})"
    added = 0
    for first in range(0, len(rows), _ROWS_PER_STATEMENT):
        batch = rows[first : first + _ROWS_PER_STATEMENT]
        statement = f"INSERT INTO {table.name} ({names}) VALUES {', '.join([marks] * len(batch))}{on_conflict}"
        added += conn.exec_driver_sql(statement, tuple(chain.from_iterable(batch))).rowcount
    return added


def as_json(value: object) -> str | None:
    """Return a value for a JSON column of `insert_rows`. An empty value is stored as NULL."""
    return json.dumps(value) if value else None
