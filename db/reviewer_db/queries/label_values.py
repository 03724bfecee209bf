"""Labels less their captions, each stored once.

A finding's id is a hash of its fields, so it can be cached for good and a rolled-back insert cannot mislead.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, bindparam, exists, func, insert, or_, select

from reviewer_db.bulk import LISTED, hash_id, listing
from reviewer_db.prepared import Prepared
from reviewer_db.queries.photos import spans
from reviewer_db.records import Label
from reviewer_db.schema import decisions, finals, findings, proposals, source_findings, sources, standing

_FIELDS = Label._fields[:-1]
_KNOWN = Prepared(select(findings.c.id).where(findings.c.id.in_(LISTED)))
_NEWEST = Prepared(
    select(*findings.c["met", "id"])
    .where(findings.c.met == select(func.max(findings.c.met)).scalar_subquery())
    .limit(1)
)


@lru_cache(maxsize=65536)
def _hash(values: tuple[Any, ...]) -> int:
    # Fields that are not given stay out of the hash, so that a field added later leaves every id as it is.
    return hash_id({field: value for field, value in zip(_FIELDS, values, strict=True) if value})


def id_of(label: Label) -> int:
    return _hash(label[:-1])


def store(conn: Connection, labels: Iterable[Label]) -> set[int]:
    """Add the findings that are new, and return the ids of all."""
    wanted = {_hash(values): values for values in {label[:-1] for label in labels}}
    known = set(_KNOWN.values(conn, listing(wanted)))
    if new := [{"id": id, **dict(zip(_FIELDS, wanted[id], strict=True))} for id in wanted.keys() - known]:
        conn.execute(insert(findings).values(met=newest(conn)[0] + 1), new)
    return set(wanted)


def label(conn: Connection, id: int, caption: str | None = None) -> Label:
    cache: dict[int, Label] = conn.info.setdefault("findings", {})
    if id not in cache:
        row = conn.execute(select(findings).where(findings.c.id == id)).one()
        cache[id] = Label(row.crop, row.disease, row.pest, tuple(row.further), row.stage, row.severity)
    return cache[id]._replace(caption=caption) if caption else cache[id]


def newest(conn: Connection) -> tuple[int, int]:
    """The `met` and id of the last finding stored, which change whenever a name may have been added."""
    return next(((met, id) for met, id in _NEWEST.rows(conn)), (0, 0))


def met(conn: Connection) -> list[tuple[int, Label]]:
    """Every finding after the number of its batch, earliest first."""
    rows = conn.execute(select(*findings.c["met", *_FIELDS]).order_by(findings.c.met, findings.c.id))
    return [
        (met, Label(crop, disease, pest, tuple(further), *rest)) for met, crop, disease, pest, further, *rest in rows
    ]


def count_uses(conn: Connection) -> list[tuple[Label, int]]:
    """How many proposals and final labels hold each finding."""
    final = conn.execute(select(finals.c.finding_id, func.count()).group_by(finals.c.finding_id)).all()
    sizes = conn.execute(select(*sources.c["id", "photos"])).all()
    proposed = [its for source, size in sizes for its in _proposed(conn, source, size).items()]
    return [(label(conn, id), count) for id, count in (*proposed, *final)]


def _proposed(conn: Connection, source: int, size: int) -> Counter[int]:
    """Counted once for each size that the source has: proposals are only ever added."""
    cache: dict[int, Counter[int]] = conn.info.setdefault("proposed", {})
    if source not in cache or cache[source].total() != size:
        own = proposals.c
        within = own.photo_id.between(bindparam("first"), bindparam("last"))
        query = select(own.finding_id, func.count()).where(own.source_id == source, within).group_by(own.finding_id)
        cache[source] = sum((Counter(dict(conn.execute(query, span).all())) for span in spans(conn)), Counter[int]())
    return cache[source]


def decided(conn: Connection) -> list[Label]:
    """Findings that a settled final label holds."""
    query = select(finals.c.finding_id).where(finals.c.status == "settled").distinct()
    return [label(conn, id) for id in conn.scalars(query).all()]


def in_use(conn: Connection) -> list[Label]:
    """Findings that a source proposed or that a final label holds: a name that was undone is not among them."""
    proposed = findings.c.id.in_(select(source_findings.c.finding_id))
    final = exists().where(finals.c.finding_id == findings.c.id)
    return [label(conn, id) for id in conn.scalars(select(findings.c.id).where(or_(proposed, final))).all()]


def disputed(conn: Connection) -> list[Label]:
    """What experts answered where they differ. A dispute's final label holds none of it."""
    disputes = select(finals.c.photo_id).where(finals.c.status == "disputed")
    query = select(decisions.c.saved_id).join(standing).where(standing.c.photo_id.in_(disputes))
    return [label(conn, id) for id in conn.scalars(query.distinct()).all()]
