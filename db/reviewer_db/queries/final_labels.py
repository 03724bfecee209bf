"""Final labels."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, func, insert, select

from reviewer_db.bulk import LISTED, among, digest, listing
from reviewer_db.prepared import Prepared
from reviewer_db.queries import label_values, project
from reviewer_db.records import Final, Label, Status
from reviewer_db.schema import finals

_REMOVE = Prepared(delete(finals).where(finals.c.photo_id.in_(LISTED)).returning(finals.c.status))
_ADD = Prepared(insert(finals))
_SOME = select(
    *finals.c["photo_id", "status", "finding_id", "caption", "examined", "caption_state", "reason", "probable"],
    finals.c.lacking,
).where(finals.c.photo_id.in_(LISTED))


def photo_ids(conn: Connection) -> Sequence[int]:
    """The photos on which some expert's answer stands."""
    return conn.scalars(select(finals.c.photo_id).order_by(finals.c.photo_id)).all()


def replace(conn: Connection, photos: Collection[int], new: Sequence[Final]) -> None:
    before = sum(status != "awaiting review" for status in _REMOVE.values(conn, listing(photos)))
    project.count(conn, done=sum(final.status != "awaiting review" for final in new) - before)
    if not new:
        return
    label_values.store(conn, [final.label for final in new])
    rows = [
        {
            "photo_id": final.photo,
            "status": final.status,
            "finding_id": label_values.id_of(final.label),
            "caption": final.label.caption,
            "examined": " ".join(final.examined),
            "caption_state": final.caption_state,
            "reason": final.reason,
            "probable": final.probable,
            "lacking": final.lacking,
            "caption_digest": digest(final.label.caption),
            "offered_digest": digest(final.offered),
        }
        for final in new
    ]
    _ADD.run_each(conn, rows)


def get(conn: Connection, photos: Collection[int]) -> dict[int, Final]:
    """Without `offered`, of which only the digest is kept."""
    return {
        photo: Final(photo, status, label_values.label(conn, finding, caption), tuple(examined.split()), *rest)
        for photo, status, finding, caption, examined, *rest in conn.execute(_SOME, listing(photos)).all()
    }


def settled(conn: Connection, photos: Collection[int]) -> dict[int, Label]:
    """The labels of those that are settled."""
    return {photo: final.label for photo, final in get(conn, photos).items() if final.status == "settled"}


def offered(conn: Connection, photos: Collection[int]) -> dict[int, int]:
    """The digest of the machine's caption that each photo's experts were given."""
    query = select(finals.c.photo_id, finals.c.offered_digest).where(among(finals.c.photo_id, photos))
    return dict(conn.execute(query).all())


def count_by_status(conn: Connection) -> dict[Status, int]:
    return {row[0]: row[1] for row in conn.execute(select(finals.c.status, func.count()).group_by(finals.c.status))}


def below_overlap(conn: Connection) -> Sequence[int]:
    query = select(finals.c.photo_id).where(finals.c.status == "awaiting review", finals.c.lacking.is_not(None))
    return conn.scalars(query).all()


def examples(conn: Connection, labels: Collection[Label], limit: int) -> list[int]:
    """Photos settled as one of `labels`, which no expert was unsure of."""
    query = select(finals.c.photo_id).where(
        among(finals.c.finding_id, map(label_values.id_of, labels)), ~finals.c.probable
    )
    # Through `concat`, so that SQLite takes the index of findings and not that of statuses.
    return list(conn.scalars(query.where(finals.c.status.concat("") == "settled").limit(limit)))
