"""Sources, their proposals, and which of them is the reference."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy import Connection, Text, cast, func, insert, select, update

from reviewer_db.bulk import LISTED, among, as_json, insert_rows, listing, numbers, streamed
from reviewer_db.prepared import Prepared
from reviewer_db.queries import events, label_values
from reviewer_db.records import Alternative, Kind, Label, Proposal, Source
from reviewer_db.schema import decisions, proposals, reference_changes, source_findings, sources, trained_photos

_ALL = Prepared(select(sources).order_by(sources.c.id))
_PINS = Prepared(select(reference_changes).order_by(reference_changes.c.seq.desc()))
_STAMP = Prepared(
    select(
        *sources.c["id", "photos"],
        cast(sources.c.ready, Text),
        cast(sources.c.fields, Text),
        select(func.max(reference_changes.c.seq)).scalar_subquery(),
    ).order_by(sources.c.id)
)
_PROPOSALS = Prepared(
    select(proposals)
    .where(proposals.c.source_id.in_(numbers("sources")), proposals.c.photo_id.in_(LISTED))
    .order_by(proposals.c.source_id, proposals.c.photo_id)
)

Stored = tuple[int, int, str | None, bool, float | None, str | None, str | None]
"""A photo, finding, votes, fallback, confidence, alternatives as JSON, and caption."""


def list_all(conn: Connection) -> list[Source]:
    """Every version of every source, oldest first, those still being imported included."""
    return [
        Source(id, name, version, kind, fingerprint, origin, tuple(fields), photos, ready, tuple(members), quorum)
        for id, name, version, kind, fingerprint, origin, fields, photos, ready, members, quorum in _ALL.rows(conn)
    ]


def stamp(conn: Connection) -> object:
    """Differs whenever the sources or the references do."""
    return _STAMP.rows(conn)


def add(
    conn: Connection,
    name: str,
    kind: Kind,
    fingerprint: str,
    origin: Mapping[str, str],
    members: Sequence[str],
    quorum: int,
) -> int:
    """Begin the next version of `name`. It is not ready, and so not shown, until `finish`."""
    version = (conn.scalar(select(func.max(sources.c.version)).where(sources.c.name == name)) or 0) + 1
    row = {"name": name, "version": version, "kind": kind, "fingerprint": fingerprint, "origin": origin}
    add_row = (
        insert(sources).values(fields=[], photos=0, ready=False, members=members, quorum=quorum).returning(sources.c.id)
    )
    return int(conn.execute(add_row, row).scalar_one())


def finish(conn: Connection, source: int, given: Collection[str]) -> None:
    fields = [field for field in (*Label._fields, "questions", "scores") if field in given]
    conn.execute(update(sources).where(sources.c.id == source).values(fields=fields, ready=True))


def add_proposals(conn: Connection, source: int, import_seq: int, new: Sequence[Proposal]) -> None:
    others = [a.label for p in new for a in p.alternatives] + [vote for p in new for vote in p.votes]
    used = label_values.store(conn, [p.label for p in new] + others)
    used -= set(conn.scalars(select(source_findings.c.finding_id).where(source_findings.c.source_id == source)))
    if used:
        conn.execute(insert(source_findings), [{"source_id": source, "finding_id": id} for id in used])
    rows = [
        (
            *(source, photo, import_seq, label_values.id_of(label), label.caption, confidence, _as_json(others)),
            *(as_json(raw), " ".join(str(label_values.id_of(vote)) for vote in votes) if votes else None, fallback),
        )
        for _, photo, label, confidence, others, raw, votes, fallback, _ in new
    ]
    insert_rows(conn, proposals, proposals.c.keys(), rows)
    conn.execute(update(sources).where(sources.c.id == source).values(photos=sources.c.photos + len(new)))


def photos_covered(conn: Connection, source: int, photos: Collection[int]) -> set[int]:
    query = select(proposals.c.photo_id).where(proposals.c.source_id == source, among(proposals.c.photo_id, photos))
    return set(conn.scalars(query).all())


def proposals_for(conn: Connection, photos: Collection[int], of: Collection[int]) -> dict[int, dict[int, Proposal]]:
    """The proposals of the sources `of`, by photo and then by source. A photo with none maps to {}."""
    rows = _PROPOSALS.rows(conn, listing(photos, sources=of))
    found: dict[int, dict[int, Proposal]] = defaultdict(dict)
    for source, photo, _, finding, caption, confidence, alternatives, raw, votes, fallback in rows:
        others = tuple(Alternative(label_values.label(conn, id), share) for id, share in alternatives or ())
        label = label_values.label(conn, finding, caption)
        found[photo][source] = Proposal(source, photo, label, confidence, others, raw, ballot(conn, votes), fallback)
    return found


def stored(conn: Connection, source: int) -> Iterator[Sequence[Stored]]:
    """Batches of all that a source proposed."""
    own = proposals.c
    query = select(*own["photo_id", "finding_id", "votes", "fallback", "confidence"], cast(own.alternatives, Text))
    return streamed(conn, query.add_columns(own.caption).where(own.source_id == source).order_by(own.photo_id))


def captions(conn: Connection, source: int) -> Iterator[tuple[int, str]]:
    query = select(proposals.c.photo_id, proposals.c.caption).where(proposals.c.source_id == source)
    return iter(conn.execute(query.where(proposals.c.caption.is_not(None))))


def decided_before(conn: Connection, source: int) -> Sequence[int]:
    """Photos on which an expert had answered by the time that the source was imported."""
    imported = select(proposals.c.import_seq).where(proposals.c.source_id == source).limit(1).scalar_subquery()
    return conn.scalars(select(decisions.c.photo_id).where(decisions.c.seq < imported)).all()


def add_trained(conn: Connection, source: int, photos: Collection[int]) -> None:
    insert_rows(conn, trained_photos, trained_photos.c.keys(), [(source, id) for id in photos], if_new=True)


def trained(conn: Connection, source: int) -> Sequence[int]:
    """The photos that its model was trained on, as far as that is known."""
    return conn.scalars(select(trained_photos.c.photo_id).where(trained_photos.c.source_id == source)).all()


def findings_of(conn: Connection, source: int) -> list[Label]:
    """All that it proposes, as alternatives and votes too."""
    ids = conn.scalars(select(source_findings.c.finding_id).where(source_findings.c.source_id == source)).all()
    return [label_values.label(conn, id) for id in ids]


def ballot(conn: Connection, votes: str | None) -> tuple[Label, ...]:
    return tuple(label_values.label(conn, int(id)) for id in votes.split()) if votes else ()


def pinned(conn: Connection) -> tuple[list[int], list[int]]:
    """The ids of the sources that have been the reference, and the captions' reference, the latest first."""
    rows = _PINS.rows(conn)
    labels, captions = ([source for _, source, for_captions in rows if for_captions == its] for its in (False, True))
    return labels, captions


def pin(conn: Connection, source: int, *, for_captions: bool) -> None:
    row = {"seq": events.append(conn, "reference"), "source_id": source, "for_captions": for_captions}
    conn.execute(insert(reference_changes), row)


def _as_json(alternatives: Sequence[Alternative]) -> str | None:
    return as_json([(label_values.id_of(label), share) for label, share in alternatives]) if alternatives else None
