"""Listing imports, undoing and restoring them, and what depends on each."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, Select, case, delete, exists, func, insert, select, union, update

from reviewer_db.bulk import among, insert_rows
from reviewer_db.queries import events as event_queries
from reviewer_db.queries import imports as import_queries
from reviewer_db.queries import named_photos as named_queries
from reviewer_db.queries import project
from reviewer_db.queries.sources import fields_in_order
from reviewer_db.records import ImportKind
from reviewer_db.schema import (
    conversations,
    decisions,
    events,
    finals,
    import_changes,
    import_events,
    imports,
    moved_findings,
    name_changes,
    named_photos,
    photos,
    proposals,
    skips,
    source_findings,
    source_imports,
    sources,
    split_assignments,
    standing,
)

_PENDING = select(*imports.c["number", "pending"]).where(imports.c.pending.is_not(None))


class ImportRecord(NamedTuple):
    """All the inputs of one number together."""

    number: int
    seq: int
    at: datetime
    title: str
    kinds: set[ImportKind]
    sources: list[int]
    photos: int
    labels: int
    decisions: int
    finished: bool
    undone: bool


class Dependents(NamedTuple):
    """What undoing an import would do to the photos that it names."""

    leaving: int
    decided: int
    """Photos that would leave, but for a decision."""
    named: int
    """Photos that it brought, and that other imports name too."""
    imports: list[int]
    """The numbers of those imports."""
    decisions: int
    """The standing decisions on its photos that it did not make."""


def list_all(conn: Connection) -> list[ImportRecord]:
    """Return the imports, the latest first."""
    inputs, batches = defaultdict(list), defaultdict(list)
    for row in conn.execute(select(imports, events.c.at).join(events).order_by(imports.c.seq)):
        inputs[row.number].append(row)
    for row in conn.execute(select(imports.c.number, source_imports).join_from(source_imports, imports)):
        batches[row.number].append(row)
    made = select(imports.c.number, func.count()).join_from(import_events, imports)
    made = made.join(decisions, decisions.c.seq == import_events.c.seq).group_by(imports.c.number)
    decided = dict(conn.execute(made).all())
    return [
        ImportRecord(
            number=number,
            seq=rows[0].seq,
            at=rows[0].at.replace(tzinfo=UTC),
            title=rows[0].title,
            kinds={row.kind for row in rows},
            sources=sorted({batch.source_id for batch in batches[number]}),
            photos=sum(row.photos for row in rows),
            labels=sum(batch.proposals for batch in batches[number]),
            decisions=decided.get(number, 0),
            finished=all(row.finished for row in rows),
            undone=rows[0].undone,
        )
        for number, rows in sorted(inputs.items(), reverse=True)
    ]


def last_change(conn: Connection) -> int:
    """Return the event that last undid or restored an import, or 0."""
    return int(conn.execute(import_queries.LAST_CHANGE).scalar_one())


def changed_since_decided(conn: Connection, photo: int) -> bool:
    """Return whether an import was undone or restored after a decision on the photo, which may have unsettled it."""
    return bool(conn.scalar(select(exists().where(decisions.c.photo_id == photo, decisions.c.seq < last_change(conn)))))


def is_undone(conn: Connection, number: int) -> bool:
    return bool(conn.scalar(select(exists().where(imports.c.number == number, imports.c.undone))))


def change(conn: Connection, number: int, *, undone: bool) -> None:
    """Undo or restore an import. Its photos and the final labels are then `pending`."""
    seq = event_queries.append(conn, "import change")
    conn.execute(insert(import_changes), {"seq": seq, "number": number, "undone": undone})
    conn.execute(update(imports).where(imports.c.number == number).values(pending=seq))
    refresh(conn)


def refresh(conn: Connection) -> None:
    """Derive afresh which imports are undone, and what that leaves of the sources and the names."""
    latest = select(import_changes.c.undone).where(import_changes.c.number == imports.c.number)
    latest = latest.order_by(import_changes.c.seq.desc()).limit(1)
    conn.execute(update(imports).values(undone=func.coalesce(latest.scalar_subquery(), False)))
    _refresh_sources(conn)
    _refresh_label_values(conn)
    project.add_to_counts(conn, edition=1)


def pending(conn: Connection) -> dict[int, int]:
    """Return the change that each import's photos have yet to follow, by its number."""
    return dict(conn.execute(_PENDING).all())


def mark_followed(conn: Connection, change: int) -> None:
    conn.execute(update(imports).where(imports.c.pending == change).values(pending=None))
    project.add_to_counts(conn, edition=1)


def affected_photos(conn: Connection, number: int) -> list[int]:
    """Return the photos whose presence, split, metadata or final label can depend on an import."""
    seqs, made = _inputs(number), select(import_events.c.seq).where(import_events.c.import_seq.in_(_inputs(number)))
    at_risk = photos.c.import_seq.in_(seqs) | ~import_queries.stands(photos.c.import_seq)
    parts = [
        select(photos.c.id).where(at_risk, named_queries.named_by(imports.c.number == number)),
        select(named_photos.c.photo_id).where(named_photos.c.import_seq.in_(seqs)),
        *(select(table.c.photo_id).where(table.c.seq.in_(made)) for table in (decisions, skips, split_assignments)),
    ]
    if conn.scalar(select(exists().where(name_changes.c.seq.in_(made)))):
        parts.append(select(finals.c.photo_id))
        parts.append(select(standing.c.photo_id))
    return sorted(conn.scalars(union(*parts)))


def dependents(conn: Connection, number: int) -> Dependents:
    own, others = imports.c.number == number, (imports.c.number != number) & ~imports.c.undone
    made = exists().where(import_events.c.seq == decisions.c.seq, import_events.c.import_seq.in_(_inputs(number)))
    brought = photos.c.import_seq.in_(_inputs(number)) | ~import_queries.stands(photos.c.import_seq)
    its = (~photos.c.undone, brought, named_queries.named_by(own))
    fate = case((named_queries.named_by(others), "named"), (named_queries.DECIDED.where(~made), "decided"), else_="")
    fates = select(fate.label("fate")).select_from(photos).where(*its).subquery().c.fate
    counts = dict(conn.execute(select(fates, func.count()).group_by(fates)).all())
    candidates = conn.scalars(select(imports.c.number).where(others).distinct()).all() if "named" in counts else ()
    naming = [
        other
        for other in sorted(candidates)
        if conn.scalar(select(photos.c.id).where(*its, named_queries.named_by(imports.c.number == other)).limit(1))
    ]
    work = select(func.count()).select_from(standing.join(decisions).join(photos, photos.c.id == standing.c.photo_id))
    decided = conn.execute(work.where(named_queries.named_by(own), ~made)).scalar_one()
    return Dependents(counts.get("", 0), counts.get("decided", 0), counts.get("named", 0), naming, decided)


def successors(conn: Connection, number: int) -> Sequence[int]:
    """Return the standing imports that have taken an undone one's place, so that the two cannot both stand.

    They hold the same content, the same version of a source, or that source's labels or questions for a same photo.
    """
    seqs, old = _inputs(number), imports.alias()
    undone_at = select(func.max(import_changes.c.seq)).where(import_changes.c.number == number).scalar_subquery()
    same_content = imports.c.fingerprint.in_(select(old.c.fingerprint).where(old.c.number == number))
    own_sources = select(source_imports.c.source_id).where(source_imports.c.import_seq.in_(seqs)).correlate(None)
    is_gone = (sources.c.undone & sources.c.id.in_(own_sources)).label("is_gone")
    versions = conn.execute(select(*sources.c["id", "name", "version", "undone"], is_gone)).all()
    gone = [(row.id, row.name, row.version) for row in versions if row.is_gone]
    rivals = [
        other.id
        for other in versions
        for id, name, version in gone
        if not other.undone and other.name.casefold() == name.casefold()
        if other.name != name or other.version == version or (other.id > id) != (other.version > version)
    ]
    parts = [select(source_imports.c.import_seq).where(source_imports.c.source_id.in_(rivals))]
    for table, keys in ((proposals, ("photo_id",)), (conversations, ("photo_id", "key"))):
        mine = table.alias()
        overlap = exists().where(*(mine.c[key] == table.c[key] for key in ("source_id", *keys)))
        overlap = overlap.where((mine.c.import_seq + 0).in_(seqs))
        parts.append(select(table.c.import_seq).where(table.c.source_id.in_(own_sources), overlap))
    clashes = imports.c.seq.in_(union(*parts)) | (same_content & (imports.c.seq > undone_at))
    query = select(imports.c.number).where(~imports.c.undone, clashes).distinct()
    return conn.scalars(query.order_by(imports.c.number)).all()


def standing_periods(conn: Connection, record: ImportRecord) -> list[tuple[int, bool]]:
    """Return each event at which an import came or went, and whether it stood from then on."""
    changes = select(*import_changes.c["seq", "undone"]).where(import_changes.c.number == record.number)
    return [(record.seq, True), *((seq, not undone) for seq, undone in sorted(conn.execute(changes)))]


def _inputs(number: int) -> Select[int]:
    return select(imports.c.seq).where(imports.c.number == number).correlate(None)


def _refresh_sources(conn: Connection) -> None:
    batches = defaultdict(list)
    for row in conn.execute(select(source_imports, imports.c.undone).join_from(source_imports, imports)):
        batches[row.source_id].append(row)
    gone = [source for source, rows in batches.items() if all(row.undone for row in rows)]
    conn.execute(update(sources).where(among(sources.c.id, gone)).values(undone=True))
    for source in batches.keys() - gone:  # one that is gone keeps its fields, for the decisions that are on their way
        rows = [row for row in batches[source] if not row.undone]
        given: list[Collection[str]] = [row.fields for row in rows if row.fields is not None]
        values = {"photos": sum(row.proposals for row in rows), "fields": fields_in_order(*given), "ready": bool(given)}
        conn.execute(update(sources).where(sources.c.id == source).values(undone=False, **values))


def _refresh_label_values(conn: Connection) -> None:
    """Move each value whose first use is undone to its first that stands, so that names go by what is left."""
    uses = [
        (
            source_findings.c.finding_id,
            source_findings.c.import_seq,
            ~import_queries.stands(source_findings.c.import_seq),
        ),
        *(
            (id, decisions.c.seq, event_queries.left_with_import(decisions.c.seq))
            for id in decisions.c["started_id", "saved_id"]
        ),
    ]
    first: dict[int, int] = {}
    first_standing: dict[int, int] = {}
    for id, seq, undone in uses:
        query = select(id, func.min(seq), func.min(case((~undone, seq)))).group_by(id)
        for value, used, stands in conn.execute(query):
            first[value] = min(used, first.get(value, used))
            if stands:
                first_standing[value] = min(stands, first_standing.get(value, stands))
    conn.execute(delete(moved_findings).where(among(moved_findings.c.finding_id, first)))
    rows = [(id, first_standing.get(id, 0)) for id, seq in first.items() if first_standing.get(id) != seq]
    insert_rows(conn, moved_findings, ("finding_id", "seq"), rows)
