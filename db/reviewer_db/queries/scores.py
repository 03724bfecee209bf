"""Judges' scores, and what experts did with the same texts."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Float, Select, Subquery, and_, cast, func, null, select

from reviewer_db.bulk import insert_rows
from reviewer_db.records import Score, Subject
from reviewer_db.schema import checks, finals, scores, sources, standing

_COLUMNS = ("subject", "target", "digest", "member", "photo_id", "score", "clarity", "relevance", "reason", "text")


class Tally(NamedTuple):
    """How many texts got one score and one verdict. With no member, the score is the mean of all who gave one."""

    member: str | None
    score: float
    kept: bool
    texts: int


def add(conn: Connection, source: int, new: Sequence[Score]) -> None:
    insert_rows(conn, scores, (*_COLUMNS, "source_id"), [(*its, source) for its in new], if_new=True)


def of_source(conn: Connection, source: int) -> Iterator[Score]:
    query = select(*scores.c[*_COLUMNS]).where(scores.c.source_id == source)
    return map(Score._make, conn.execute(query.order_by(*scores.c[*_COLUMNS[:4]])))


def of_description(conn: Connection, target: int, digest: int) -> list[Score]:
    own = scores.c
    found = _latest(own.subject == "descriptions", own.target == target, own.digest == digest)
    return [Score._make(row) for row in conn.execute(select(*found.c[*_COLUMNS]).order_by(found.c.member))]


def means(conn: Connection, subject: Subject, of: Collection[int], below: float) -> Sequence[tuple[int, int, float]]:
    """The photo, digest and mean score of each text that has a photo to raise."""
    own = scores.c
    query = select(own.photo_id, own.digest, _mean(own.score)).group_by(own.target, own.digest, own.photo_id)
    query = query.where(own.subject == subject, own.source_id.in_(of), own.photo_id.is_not(None))
    return [(photo, digest, mean) for photo, digest, mean in conn.execute(query.having(_mean(own.score) < below))]


def beside_captions(conn: Connection) -> list[Tally]:
    """Of captions that an expert was given and examined, on photos that are settled."""
    examined = (finals.c.status == "settled", finals.c.examined.contains("caption"), finals.c.offered_digest != 0)
    found = _latest(scores.c.subject == "captions", scores.c.target.in_(select(finals.c.photo_id).where(*examined)))
    same = and_(finals.c.photo_id == found.c.target, finals.c.offered_digest == found.c.digest)
    kept = (finals.c.caption_state == "confirmed").label("kept")
    return _tallied(conn, select(*found.c["member", "target", "score"], kept).join_from(found, finals, same))


def beside_answers(conn: Connection) -> list[Tally]:
    """By each answer's latest check that stands."""
    last = select(checks.c.exchange_id, func.max(checks.c.seq).label("seq")).where(checks.c.general)
    latest = last.join(standing, standing.c.seq == checks.c.seq).group_by(checks.c.exchange_id).subquery()
    found = _latest(scores.c.subject == "answers")
    query = select(*found.c["member", "target", "score"], (checks.c.action == "confirmed").label("kept"))
    query = query.join_from(found, latest, latest.c.exchange_id == found.c.target)
    return _tallied(
        conn, query.join(checks, and_(checks.c.exchange_id == found.c.target, checks.c.seq == latest.c.seq))
    )


def _mean(score: ColumnElement[int]) -> ColumnElement[float]:
    return func.avg(cast(score, Float))


def _latest(*wanted: ColumnElement[bool]) -> Subquery:
    """A judge's last word on each text, over all finished sources."""
    own = scores.c
    age = func.row_number().over(partition_by=own["target", "digest", "member"], order_by=own.source_id.desc())
    every = select(scores, age.label("age")).join(sources).where(sources.c.ready, *wanted).subquery()
    return select(every).where(every.c.age == 1).subquery()


def _tallied(conn: Connection, rows: Select[*tuple[Any, ...]]) -> list[Tally]:
    own = rows.subquery().c
    panel = select(_mean(own.score).label("score"), own.kept).group_by(own.target, own.kept).subquery().c
    queries = (
        select(own.member, own.score, own.kept, func.count()).group_by(own.member, own.score, own.kept),
        select(null(), panel.score, panel.kept, func.count()).group_by(panel.score, panel.kept),
    )
    return [Tally._make(row) for query in queries for row in conn.execute(query)]
