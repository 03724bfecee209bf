"""Statements that run on every decision.

SQLAlchemy takes about ten times as long to run a small statement as SQLite does, and saving a decision and dealing
the next photo take dozens. So SQLAlchemy compiles these once, and from then on they go straight to the driver.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Dialect
from sqlalchemy.sql.compiler import SQLCompiler

Given = Mapping[str, object]
_NOTHING: Given = {}


class _Compiled:
    def __init__(self, statement: Any, keys: Sequence[str], dialect: Dialect) -> None:
        compiled: SQLCompiler = statement.compile(dialect=dialect, column_keys=list(keys))
        self.sql, self._dialect, self._order = str(compiled), dialect, compiled.positiontup
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self._fixed = {name: bind.effective_value for name, bind in binds.items() if not bind.required}
        writers = {name: bind.type.dialect_impl(dialect).bind_processor(dialect) for name, bind in binds.items()}
        self._writers = [(name, write) for name, write in writers.items() if write]
        self._types = [column.type.dialect_impl(dialect) for column in getattr(statement, "exported_columns", ())]
        self._readers: list[tuple[int, Callable[[Any], Any]]] | None = None

    def parameters(self, given: Given) -> Any:
        values = {**self._fixed, **given}
        for name, write in self._writers:
            values[name] = write(values[name])
        return values if self._order is None else [values[name] for name in self._order]

    def rows(self, cursor: Any) -> list[Any]:
        if self._readers is None:
            codes = (column[1] for column in cursor.description)
            found = (its.result_processor(self._dialect, code) for its, code in zip(self._types, codes, strict=True))
            self._readers = [(place, read) for place, read in enumerate(found) if read]
        rows: list[Any] = cursor.fetchall()
        if self._readers:
            rows = list(map(list, rows))
            for row in rows:
                for place, read in self._readers:
                    row[place] = read(row[place])
        return rows


class Prepared:
    """Its rows are plain sequences. It takes the same parameters each time, and none that expands, as `in_` does."""

    def __init__(self, statement: Any) -> None:
        self._statement = statement
        self._compiled: dict[str, _Compiled] = {}

    def rows(self, conn: Connection, given: Given = _NOTHING) -> list[Any]:
        compiled, cursor = self._on(conn, given), conn.connection.cursor()
        cursor.execute(compiled.sql, compiled.parameters(given))
        return compiled.rows(cursor)

    def values(self, conn: Connection, given: Given = _NOTHING) -> list[Any]:
        """Its first column."""
        return [row[0] for row in self.rows(conn, given)]

    def value(self, conn: Connection, given: Given = _NOTHING) -> Any:
        """The first of `values`, or None."""
        rows = self.rows(conn, given)
        return rows[0][0] if rows else None

    def run(self, conn: Connection, given: Given = _NOTHING) -> int:
        """How many rows it changed."""
        compiled, cursor = self._on(conn, given), conn.connection.cursor()
        cursor.execute(compiled.sql, compiled.parameters(given))
        return cursor.rowcount

    def run_each(self, conn: Connection, each: Iterable[Given]) -> None:
        if listed := list(each):
            compiled = self._on(conn, listed[0])
            conn.connection.cursor().executemany(compiled.sql, list(map(compiled.parameters, listed)))

    def _on(self, conn: Connection, given: Given) -> _Compiled:
        name = conn.dialect.name
        if name not in self._compiled:
            self._compiled[name] = _Compiled(self._statement, list(given), conn.dialect)
        return self._compiled[name]
