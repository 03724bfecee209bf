"""All that a photo's exported label follows from, in a form that is equal for photos of which the same is said.

Each caption is replaced by its place among the photo's captions. A quarter of a million photos then come to a few
thousand different grounds, and whatever follows from them need be worked out only once for each.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from reviewer_db.bulk import LISTED, listing, numbers
from reviewer_db.prepared import Prepared
from reviewer_db.queries import label_values, sources
from reviewer_db.records import Act, Final, Label, Proposal
from reviewer_db.schema import decisions, finals, proposals, reviewers, standing

_PROPOSED = Prepared(
    select(*proposals.c["photo_id", "source_id", "finding_id", "votes", "fallback", "caption"])
    .where(proposals.c.source_id.in_(numbers("sources")), proposals.c.photo_id.in_(LISTED))
    .order_by(proposals.c.source_id)
)
_FINAL = Prepared(
    select(
        *finals.c["photo_id", "caption", "status", "finding_id", "examined", "caption_state", "reason", "probable"]
    ).where(finals.c.photo_id.in_(LISTED))
)
_ACTS = Prepared(
    select(standing.c.photo_id, *decisions.c["started_caption", "saved_caption", "started_id", "saved_id"])
    .add_columns(reviewers.c.name, standing.c.role, *decisions.c["examined", "reference_id"])
    .select_from(standing.join(decisions).join(reviewers, reviewers.c.id == standing.c.reviewer_id))
    .where(standing.c.photo_id.in_(LISTED), standing.c.role != "blind", standing.c.verdict != "reject")
    .order_by(standing.c.seq)
)

Grounds = tuple[tuple[Any, ...], ...]


class Read(NamedTuple):
    """Grounds as records, whose captions are still places."""

    proposals: dict[int, Proposal]
    final: Final | None
    acts: list[Act]
    """The standing decisions that saved a label, oldest first."""


def of(conn: Connection, photos: Collection[int], ids: Collection[int]) -> dict[int, tuple[Grounds, list[str | None]]]:
    """Each photo's grounds, with the proposals of the sources `ids`, and its captions. The first of those is None."""
    rows: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
    captions: dict[int, dict[str | None, int]] = {id: {None: 0} for id in photos}
    given = listing(photos, sources=list(ids))
    for photo, source, finding, votes, fallback, caption in _PROPOSED.rows(conn, given):
        own = captions[photo]
        rows[photo].append(("proposal", own.setdefault(caption, len(own)), source, finding, votes, fallback))
    for photo, caption, *rest in _FINAL.rows(conn, given):
        own = captions[photo]
        rows[photo].append(("final", own.setdefault(caption, len(own)), *rest))
    for photo, started, saved, *rest in _ACTS.rows(conn, given):
        own = captions[photo]
        rows[photo].append(("act", own.setdefault(started, len(own)), own.setdefault(saved, len(own)), *rest))
    return {id: (tuple(rows[id]), list(own)) for id, own in captions.items()}


def read(conn: Connection, grounds: Grounds) -> Read:
    def label(finding: int, caption: int) -> Label:
        return label_values.label(conn, finding, str(caption) if caption else None)

    proposed, final, acts = {}, None, []
    for kind, caption, *row in grounds:
        if kind == "proposal":
            source, finding, votes, fallback = row
            ballot = sources.ballot(conn, votes)
            proposed[source] = Proposal(source, 0, label(finding, caption), votes=ballot, fallback=fallback)
        elif kind == "final":
            status, finding, examined, *rest = row
            final = Final(0, status, label(finding, caption), tuple(examined.split()), *rest)
        else:
            saved_caption, started, saved, name, role, *rest = row
            acts.append(Act(name, role, label(started, caption), label(saved, saved_caption), *rest))
    return Read(proposed, final, acts)
