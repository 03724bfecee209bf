"""Edits of the classes' reference descriptions."""

from sqlalchemy import Connection, insert, select

from reviewer_db.queries import events
from reviewer_db.records import Diagnosis, Part
from reviewer_db.schema import descriptions, reviewers
from reviewer_db.schema import events as event_rows


def add(conn: Connection, reviewer: str | None, said: Diagnosis, part: Part, text: str, key: str | None = None) -> None:
    seq = events.append(conn, "description", key, reviewer)
    conn.execute(insert(descriptions), {"seq": seq, **said._asdict(), "part": part, "text": text})


def list_all(conn: Connection) -> list[tuple[Diagnosis, Part, str, str | None]]:
    """The oldest first, each with its author."""
    query = select(descriptions, reviewers.c.name).select_from(descriptions.join(event_rows).outerjoin(reviewers))
    rows = conn.execute(query.order_by(descriptions.c.seq))
    return [(Diagnosis(crop, problem), part, text, author) for _, crop, problem, part, text, author in rows]
