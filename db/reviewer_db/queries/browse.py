"""What the Browse page searches. Words are matched by the caller, so that both databases fold their case alike."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Select, Text, cast, func, select, union

from reviewer_db.bulk import among, streamed
from reviewer_db.queries import events as event_queries
from reviewer_db.queries import imports, tags
from reviewer_db.records import Status, Verdict
from reviewer_db.schema import contents, decisions, events, finals, photos, project, proposals, queue, standing, undos


def stream_names(conn: Connection) -> Iterator[Sequence[tuple[int, str, str | None]]]:
    """Yield batches of each photo's id, path and metadata, the last as JSON, in the order of the ids."""
    query = select(*photos.c["id", "path"], cast(photos.c.metadata, Text)).where(~photos.c.undone)
    return streamed(conn, query.order_by(photos.c.id))


def stream_written(conn: Connection, after: int) -> Iterator[Sequence[tuple[int, str | None, str | None]]]:
    """Yield batches of the decisions since an event that hold a note or a changed caption: number, note and caption."""
    caption = func.nullif(decisions.c.saved_caption, decisions.c.started_caption)
    query = select(*decisions.c["seq", "note"], caption).where(decisions.c.seq > after)
    return streamed(conn, query.where(decisions.c.note.is_not(None) | caption.is_not(None)))


def stream_captions(conn: Connection, sources: Collection[int]) -> Iterator[Sequence[tuple[int, str]]]:
    """Yield batches of these sources' captions, each after its photo."""
    query = select(*proposals.c["photo_id", "caption"]).where(proposals.c.caption.is_not(None))
    return streamed(conn, query.where(among(proposals.c.source_id, sources), imports.stands(proposals.c.import_seq)))


def photos_of_standing(conn: Connection, numbers: Collection[int]) -> str:
    """Return the photos of those of these decisions that stand, with commas between."""
    return _joined(conn, select(standing.c.photo_id).where(among(standing.c.seq, numbers)))


def decided(conn: Connection, reviewer: str | None, verdict: Verdict | None) -> str:
    """Return the photos on which such an answer, ruling or check of the caption stands, with commas between."""
    query = select(standing.c.photo_id).where(standing.c.role != "blind")
    if reviewer:
        query = query.where(standing.c.reviewer_id == event_queries.reviewer_id(reviewer))
    return _joined(conn, query.where(standing.c.verdict == verdict) if verdict else query)


def tagged(conn: Connection, tag: int) -> str:
    return _joined(conn, tags.carrying([tag]))


def sent(conn: Connection) -> str:
    return _joined(conn, select(queue.c.photo_id).where(queue.c.sent))


def final_groups(conn: Connection, ids: Collection[int] | None) -> Sequence[tuple[Status, int, str]]:
    """Return each status and label value of these photos' final labels, or of all, with its photos."""
    # Without `+ 0`, SQLite would walk that column's index and visit the rows out of order.
    query = select(finals.c.status, (finals.c.finding_id + 0).label("value"), finals.c.photo_id)
    rows = (query if ids is None else query.where(among(finals.c.photo_id, ids))).subquery()
    joined = func.aggregate_strings(cast(rows.c.photo_id, Text), ",")
    return conn.execute(select(rows.c.status, rows.c.value, joined).group_by(rows.c.value, rows.c.status)).all()


def decided_since(conn: Connection, seq: int) -> Sequence[int] | None:
    """Return the photos whose decisions have changed since an event, or None if more than that may have happened."""
    target = events.alias()
    kinds = union(
        select(events.c.kind).where(events.c.seq > seq),
        select(target.c.kind).join(undos, undos.c.undone_seq == target.c.seq).where(undos.c.seq > seq),
    )
    if not set(conn.scalars(kinds)) <= {"decision", "undo", "skip", "tag", "tagging"}:
        return None
    made = select(decisions.c.photo_id).where(decisions.c.seq > seq)
    undone = select(decisions.c.photo_id).join(undos, undos.c.undone_seq == decisions.c.seq).where(undos.c.seq > seq)
    return conn.scalars(union(made, undone)).all()


def hashed(conn: Connection) -> int:
    """Return a number that rises when photos get a fingerprint."""
    return int(conn.execute(select(project.c.hashed)).scalar_one())


def fingerprints(conn: Connection, ids: Collection[int]) -> dict[int, bytes]:
    query = select(photos.c.id, contents.c.fingerprint).join(contents, contents.c.sha256 == photos.c.sha256)
    return dict(conn.execute(query.where(among(photos.c.id, ids))).all())


def _joined(conn: Connection, query: Select[*tuple[Any, ...]]) -> str:
    return conn.scalar(select(func.aggregate_strings(cast(query.subquery().c[0], Text), ","))) or ""
