"""Statements over thousands of values.

SQLAlchemy's handling of each parameter costs more than the database's work on it, so a list is one parameter, and
rows go straight to the driver.
"""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import BindParameter, ColumnElement, Connection, Dialect, Select, String, Table, bindparam, func, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import UserDefinedType

_ROWS_PER_STATEMENT = 500


class _List(UserDefinedType[Any]):
    """JSON for SQLite, and an array for PostgreSQL."""

    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Any:
        return (lambda values: json.dumps(list(values))) if dialect.name == "sqlite" else list


class _Numbers(FunctionElement[Any]):
    inherit_cache = True
    array = "bigint[]"


class _Texts(_Numbers):
    inherit_cache = True
    array = "text[]"


@compiles(_Numbers)
def _as_rows(element: _Numbers, compiler: SQLCompiler, **options: Any) -> str:
    listed = compiler.process(element.clauses, **options)
    if compiler.dialect.name == "sqlite":
        return f"json_each({listed})"
    return f"(SELECT unnest(CAST({listed} AS {element.array})) AS value)"


def _rows(listed: BindParameter[Any], kind: type[_Numbers] = _Numbers) -> Select[Any]:
    return select(kind(listed).table_valued("value").c.value)


def among(column: ColumnElement[Any], values: Iterable[int | str]) -> ColumnElement[bool]:
    """`column IN values`, with one parameter however many they are."""
    kind = _Texts if isinstance(column.type, String) else _Numbers
    return column.in_(_rows(bindparam(None, list(values), _List()), kind))


def numbers(name: str) -> Select[Any]:
    """As `among`, for a statement that is built once: building one takes longer than running it."""
    return _rows(bindparam(name, type_=_List()))


LISTED = numbers("listed")


def listing(values: Iterable[int], **others: object) -> dict[str, object]:
    """The parameters of a statement that holds `LISTED`."""
    return {"listed": list(values), **others}


def streamed(conn: Connection, query: Select[*tuple[Any, ...]], size: int = 5000) -> Iterator[Sequence[Any]]:
    """Batches of rows. PostgreSQL's driver would otherwise hold them all."""
    return conn.execute(query, execution_options={"yield_per": size}).partitions()


def count_rows(conn: Connection, table: Table) -> int:
    return conn.execute(select(func.count()).select_from(table)).scalar_one()


def insert_rows(
    conn: Connection, table: Table, columns: Sequence[str], rows: Sequence[Sequence[object]], *, if_new: bool = False
) -> int:
    """Insert plain values, and count those inserted. JSON columns take text, from `as_json`."""
    unless = " ON CONFLICT DO NOTHING" if if_new else ""
    names = ", ".join(f'"{table.c[column].name}"' for column in columns)
    mark = "?" if conn.dialect.name == "sqlite" else "%s"
    marks = f"({', '.join([mark] * len(columns))})"
    added = 0
    for first in range(0, len(rows), _ROWS_PER_STATEMENT):
        some = rows[first : first + _ROWS_PER_STATEMENT]
        statement = f"INSERT INTO {table.name} ({names}) VALUES {', '.join([marks] * len(some))}{unless}"
        added += conn.exec_driver_sql(statement, tuple(chain.from_iterable(some))).rowcount
    return added


def hash_id(value: object) -> int:
    """A key made from a row's content."""
    return hash_text(json.dumps(value, sort_keys=True))


def hash_text(text: str) -> int:
    """63 bits that are the same on every machine."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def digest(text: str | None) -> int:
    """Tells one photo's captions apart without their being read. 0 for none."""
    return zlib.crc32(text.encode(errors="surrogatepass")) | 1 if text else 0


def as_json(value: object) -> str | None:
    """An empty value is stored as NULL."""
    return json.dumps(value) if value else None
