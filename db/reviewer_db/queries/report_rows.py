"""All final labels and standing decisions at once, for the report and the ranking.

Equal rows are grouped by the database, because Python takes longer to read 50,000 rows than a page may take to open.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, bindparam, case, cast, func, literal_column, select

from reviewer_db.queries import label_values
from reviewer_db.queries.photos import spans
from reviewer_db.records import CaptionState, Label, Role, Served, Status, Verdict
from reviewer_db.schema import decisions, events, finals, reviewers, standing


class Outcome(NamedTuple):
    """A final label, less its caption."""

    status: Status
    label: Label
    examined: tuple[str, ...]
    reason: str | None
    caption_state: CaptionState = "absent"
    below_overlap: bool = False


class Activity(NamedTuple):
    """Standing decisions that one reviewer made in one hour."""

    reviewer: str
    hour: str
    role: Role
    served: Served
    verdict: Verdict
    decisions: int
    timed: int
    seconds: float


class Said(NamedTuple):
    """Standing decisions of one reviewer that say the same."""

    reviewer: str
    role: Role
    saved: Label
    examined: tuple[str, ...]
    reason: str | None
    photos: str
    """Their ids, with commas between."""
    numbers: str


def _joined(column: ColumnElement[Any]) -> ColumnElement[str]:
    return func.aggregate_strings(cast(column, Text), ",")


def outcomes(conn: Connection) -> Iterator[tuple[Outcome, str, str, str]]:
    """Outcomes, some more than once, with photos, their captions' digests and those offered, joined by commas."""
    own = finals.c
    # A bare finding_id has SQLite walk its index, and so visit the rows out of order, at half the speed.
    keys = (own.finding_id + literal_column("0"), *own["status", "examined", "reason", "caption_state"], own.lacking)
    query = select(*keys, *map(_joined, own["photo_id", "caption_digest", "offered_digest"])).group_by(*keys)
    query = query.where(own.photo_id.between(bindparam("first"), bindparam("last")))
    rows = (row for span in spans(conn) for row in conn.execute(query, span).all())
    for finding, status, examined, reason, state, lacking, photos, captions, offered in rows:
        label = label_values.label(conn, finding)
        yield Outcome(status, label, tuple(examined.split()), reason, state, bool(lacking)), photos, captions, offered


def activity(conn: Connection, longest: float) -> list[Activity]:
    """A decision counts for at most `longest` seconds: past that the expert had walked away."""
    hour = func.substr(cast(events.c.at, Text), 1, 13)
    seconds = case((decisions.c.seconds > longest, longest), else_=decisions.c.seconds)
    keys = (standing.c.reviewer_id + 0, hour, standing.c.role, decisions.c.served, standing.c.verdict)
    query = select(*keys, func.count(), func.count(seconds), func.coalesce(func.sum(seconds), 0))
    rows = conn.execute(query.select_from(standing).join(decisions).join(events).group_by(*keys)).all()
    names = _names(conn)
    return [Activity._make((names[reviewer], *rest)) for reviewer, *rest in rows]


def said_twice(conn: Connection) -> list[Said]:
    """Blind answers, and answers on photos that have more than one standing decision."""
    shared = select(standing.c.photo_id).group_by(standing.c.photo_id)
    shared = shared.having((func.count() > 1) | (func.max(standing.c.role) == "blind"))
    keys = (standing.c.reviewer_id, standing.c.role, *decisions.c["saved_id", "examined", "reason"])
    query = select(*keys, _joined(standing.c.photo_id), _joined(standing.c.seq)).join_from(standing, decisions)
    query = query.where(standing.c.photo_id.in_(shared), standing.c.role.in_(("answer", "blind"))).group_by(*keys)
    names = _names(conn)
    return [
        Said(names[reviewer], role, label_values.label(conn, saved), tuple(examined.split()), *rest)
        for reviewer, role, saved, examined, *rest in conn.execute(query).all()
    ]


def ruled(conn: Connection) -> list[int]:
    """The photos on which a ruling stands."""
    return list(conn.scalars(select(standing.c.photo_id).where(standing.c.role == "ruling")))


def _names(conn: Connection) -> dict[int, str]:
    return dict(conn.execute(select(reviewers.c.id, reviewers.c.name)).all())
