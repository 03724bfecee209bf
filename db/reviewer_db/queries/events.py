"""The one sequence that orders all history, and the people who appear in it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, ScalarSelect, exists, func, insert, select

from reviewer_db.records import Event
from reviewer_db.schema import events, reviewers, undos


def id_of(reviewer: str) -> ScalarSelect[int]:
    """A reviewer's id, for use inside a query. Letter case does not make another person."""
    return select(reviewers.c.id).where(reviewers.c.folded == reviewer.casefold()).scalar_subquery()


def not_undone() -> ColumnElement[bool]:
    return ~exists().where(undos.c.undone_seq == events.c.seq).correlate(events)


def append_many(conn: Connection, kind: str, entries: Sequence[tuple[str | None, str | None]]) -> range:
    """Add an event per (key, reviewer) and return their numbers."""
    first = (conn.scalar(select(func.max(events.c.seq))) or 0) + 1
    ids = {name: _enrol(conn, name) for name in dict.fromkeys(name for _, name in entries) if name}
    at = datetime.now(UTC).replace(tzinfo=None)
    rows = [
        {"seq": seq, "kind": kind, "key": key, "at": at, "reviewer_id": ids[name] if name else None}
        for seq, (key, name) in enumerate(entries, first)
    ]
    conn.execute(insert(events), rows)
    return range(first, first + len(rows))


def append(conn: Connection, kind: str, key: str | None = None, reviewer: str | None = None) -> int:
    return append_many(conn, kind, [(key, reviewer)])[0]


def find(conn: Connection, key: str) -> Event | None:
    query = select(events.c.seq, events.c.kind, reviewers.c.name).outerjoin(reviewers).where(events.c.key == key)
    row = conn.execute(query).first()
    return Event(*row) if row else None


def is_undone(conn: Connection, seq: int) -> bool:
    return bool(conn.scalar(select(exists().where(undos.c.undone_seq == seq))))


def undo(conn: Connection, undone: Event, key: str | None) -> None:
    seq = append(conn, "undo", key, undone.reviewer)
    conn.execute(insert(undos), {"seq": seq, "undone_seq": undone.seq})


def _enrol(conn: Connection, name: str) -> int:
    known = conn.scalar(select(id_of(name)))
    add = insert(reviewers).returning(reviewers.c.id)
    return known or int(conn.execute(add, {"name": name, "folded": name.casefold()}).scalar_one())
