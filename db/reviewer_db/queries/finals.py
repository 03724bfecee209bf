"""Final labels, and the counts over them that agreement is computed from."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, FromClause, Select, and_, delete, func, insert, literal_column, select

from reviewer_db.bulk import among
from reviewer_db.queries import findings
from reviewer_db.queries.sources import ballot
from reviewer_db.records import CaptionState, Final, Label, Proposal, Status
from reviewer_db.schema import finals, proposals

_SOURCES_PER_PASS = 3  # more make too many different rows to be worth grouping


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
    proposed: Proposal
    """Of no one photo, and without its caption."""
    by_reference: Proposal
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


def pairings(conn: Connection, sources: Sequence[int], reference: int | None) -> dict[int, list[Pairing]]:
    """For each source, every final label beside its proposal and the reference's, equal rows counted together."""

    @cache
    def said(source: int | None, finding: int | None, votes: str | None, fallback: bool | None) -> Proposal:
        label = Label() if finding is None else findings.label(conn, finding)
        return Proposal(source or 0, 0, label, votes=ballot(conn, votes), fallback=bool(fallback))

    others = [source for source in sources if source != reference]
    found = {}
    for first in range(0, len(others) or 1, _SOURCES_PER_PASS):
        joined = [reference, *others[first : first + _SOURCES_PER_PASS]]
        rows = conn.execute(_beside(joined)).all()
        for place, source in enumerate(joined):
            counts: Counter[tuple[Any, ...]] = Counter()
            for row in rows:
                counts[row[1:6], row[6:9], row[6 + 5 * place : 11 + 5 * place]] += row[0]
            if source is not None:
                found[source] = [
                    Pairing(
                        Outcome(n, status, findings.label(conn, final), tuple(examined.split()), why),
                        said(source, *own),
                        said(reference, *theirs),
                        has,
                        bool(same),
                        state,
                    )
                    for ((status, final, examined, why, state), theirs, (*own, has, same)), n in counts.items()
                ]
    return found


def _beside(sources: Sequence[int | None]) -> Select[*tuple[Any, ...]]:
    """A count and five columns of the final label, then five columns for each source."""
    # A bare finding_id has SQLite walk its index, and so visit the proposals out of order, at half the speed.
    finding = finals.c.finding_id + literal_column("0")
    columns: list[ColumnElement[Any]] = [finals.c.status, finding, *finals.c["examined", "reason", "caption_state"]]
    joined: FromClause = finals
    for source in sources:
        own = proposals.alias()
        joined = joined.outerjoin(own, and_(own.c.photo_id == finals.c.photo_id, own.c.source_id == source))
        columns += [
            *own.c["finding_id", "votes", "fallback"],
            own.c.caption.is_not(None),
            own.c.caption == finals.c.caption,
        ]
    return select(func.count(), *columns).select_from(joined).group_by(*columns)
