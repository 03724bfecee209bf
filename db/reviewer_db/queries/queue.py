"""The photos that await review, and each reviewer's skips."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, Select, delete, exists, func, insert, select

from reviewer_db.bulk import among
from reviewer_db.queries import events as event_queries
from reviewer_db.schema import events, finals, photos, queue, skips


def refresh(conn: Connection, ids: Collection[int]) -> None:
    """Make the queue hold exactly those of `ids` that await review and are not broken."""
    conn.execute(delete(queue).where(among(queue.c.photo_id, ids)))
    _add_waiting(conn, among(photos.c.id, ids))


def add_new(conn: Connection, ids: range) -> None:
    """Queue those of `ids` that an import has added and not yet put in line."""
    queued = exists().where(queue.c.photo_id == photos.c.id)
    _add_waiting(conn, photos.c.id.between(ids.start, ids.stop - 1) & ~queued)


def _add_waiting(conn: Connection, which: ColumnElement[bool]) -> None:
    decided = exists().where(finals.c.photo_id == photos.c.id, finals.c.status != "awaiting review")
    waiting = select(photos.c.id, photos.c.draw).where(which, photos.c.condition != "broken", ~decided)
    conn.execute(insert(queue).from_select(["photo_id", "place"], waiting))


def upcoming(conn: Connection, reviewer: str, limit: int, besides: Collection[int]) -> list[int]:
    """The first photos in line that the reviewer has not skipped."""
    query = select(queue.c.photo_id).where(
        queue.c.photo_id.not_in(besides), queue.c.photo_id.not_in(_skipped(reviewer))
    )
    return list(conn.scalars(query.order_by(queue.c.place, queue.c.photo_id).limit(limit)))


def skipped(conn: Connection, reviewer: str) -> list[int]:
    """Photos that the reviewer skipped and that still await review, the longest skipped first."""
    query = _skipped(reviewer).where(exists().where(queue.c.photo_id == skips.c.photo_id))
    return list(conn.scalars(query.group_by(skips.c.photo_id).order_by(func.max(skips.c.seq))))


def size(conn: Connection) -> int:
    return conn.execute(select(func.count()).select_from(queue)).scalar_one()


def skip(conn: Connection, photo: int, reviewer: str, key: str) -> None:
    conn.execute(insert(skips), {"seq": event_queries.append(conn, "skip", key, reviewer), "photo_id": photo})


def _skipped(reviewer: str) -> Select[int]:
    # A correlated look-up, so that the search starts from the few skips and not from the many events.
    own = exists().where(
        events.c.seq == skips.c.seq, events.c.reviewer_id == event_queries.id_of(reviewer), event_queries.not_undone()
    )
    return select(skips.c.photo_id).where(own)
