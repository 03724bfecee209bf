"""Final labels, and the counts over them that agreement is computed from."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, and_, delete, func, insert, literal_column, select

from reviewer_db.bulk import among
from reviewer_db.queries import findings
from reviewer_db.records import CaptionState, Final, Label, Status
from reviewer_db.schema import finals, proposals


class Outcome(NamedTuple):
    """A number of photos that share a final label, less its caption."""

    photos: int
    status: Status
    label: Label
    examined: tuple[str, ...]
    reason: str | None


class Pairing(NamedTuple):
    """An outcome beside what a source, and the reference, said of the same photos."""

    outcome: Outcome
    proposed: Label
    by_reference: Label
    has_caption: bool
    same_caption: bool
    caption_state: CaptionState


def replace(conn: Connection, photos: Collection[int], new: Sequence[Final]) -> None:
    conn.execute(delete(finals).where(among(finals.c.photo_id, photos)))
    if not new:
        return
    findings.store(conn, [final.label for final in new])
    rows = [
        {
            "photo_id": final.photo,
            "status": final.status,
            "finding_id": findings.id_of(final.label),
            "caption": final.label.caption,
            "examined": " ".join(final.examined),
            "caption_state": final.caption_state,
            "reason": final.reason,
            "probable": final.probable,
        }
        for final in new
    ]
    conn.execute(insert(finals), rows)


def get(conn: Connection, photos: Collection[int]) -> dict[int, Final]:
    rows = conn.execute(select(finals).where(among(finals.c.photo_id, photos))).all()
    return {
        photo: Final(photo, status, findings.label(conn, finding, caption), tuple(examined.split()), *rest)
        for photo, status, finding, caption, examined, *rest in rows
    }


def count_by_status(conn: Connection) -> dict[Status, int]:
    return {row[0]: row[1] for row in conn.execute(select(finals.c.status, func.count()).group_by(finals.c.status))}


def count_captions(conn: Connection) -> dict[CaptionState, int]:
    rows = conn.execute(select(finals.c.caption_state, func.count()).group_by(finals.c.caption_state))
    return {row[0]: row[1] for row in rows}


def count_reasons(conn: Connection) -> dict[str, int]:
    query = select(finals.c.reason, func.count()).where(finals.c.status == "rejected").group_by(finals.c.reason)
    return {row[0]: row[1] for row in conn.execute(query.order_by(func.count().desc(), finals.c.reason))}


def pairings(conn: Connection, source: int, reference: int | None) -> list[Pairing]:
    """Every final label beside `source`'s and `reference`'s proposal, equal rows counted together."""
    own, other = proposals.alias(), proposals.alias()
    columns = (
        finals.c.status,
        # As a bare column it has SQLite walk its index, and so visit the proposals out of order, at half the speed.
        finals.c.finding_id + literal_column("0"),
        *finals.c["examined", "reason", "caption_state"],
        own.c.finding_id,
        other.c.finding_id,
        own.c.caption.is_not(None),
        own.c.caption == finals.c.caption,
    )
    query = (
        select(func.count(), *columns)
        .select_from(finals)
        .outerjoin(own, and_(own.c.photo_id == finals.c.photo_id, own.c.source_id == source))
        .outerjoin(other, and_(other.c.photo_id == finals.c.photo_id, other.c.source_id == reference))
        .group_by(*columns)
    )

    def said(finding: int | None) -> Label:
        return Label() if finding is None else findings.label(conn, finding)

    return [
        Pairing(Outcome(n, status, said(final), tuple(examined.split()), why), said(a), said(b), has, bool(same), state)
        for n, status, final, examined, why, state, a, b, has, same in conn.execute(query).all()
    ]
