"""Imports as they are written, and what they left out. `import_history` lists and undoes them."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from reviewer_db.bulk import among, insert_rows
from reviewer_db.queries import events
from reviewer_db.records import ImportKind, LeftOutRow
from reviewer_db.schema import (
    import_changes,
    import_events,
    imports,
    left_out,
    photos,
    proposals,
    source_imports,
    sources,
)

LAST_CHANGE = select(func.coalesce(func.max(import_changes.c.seq), 0))
"""The event that last undid or restored an import."""

_STANDING = select(imports.c.seq).where(~imports.c.undone)
_UNDONE_NUMBERS = select(imports.c.number).where(imports.c.undone)
_READ_AGAIN = exists().where(imports.c.file == left_out.c.file, imports.c.number > left_out.c.number, ~imports.c.undone)
_SHOWN = left_out.c.number.not_in(_UNDONE_NUMBERS) & (
    left_out.c.replaced_by.is_(None) | (left_out.c.replaced_by.in_(_UNDONE_NUMBERS) & ~_READ_AGAIN)
)


def stands(import_seq: ColumnElement[int]) -> ColumnElement[bool]:
    """Return the condition that the import in this column is not undone."""
    return import_seq.not_in(events.UNDONE_IMPORTS)


def begin(
    conn: Connection, file: str, fingerprint: str, kind: ImportKind = "run", title: str = "", number: int | None = None
) -> int:
    """Return the id of the interrupted import of this content, or else of a new one, which may join `number`."""
    seq = unfinished(conn, fingerprint)
    if seq is None:
        seq = events.append(conn, "import")
        number = number or (conn.scalar(select(func.max(imports.c.number))) or 0) + 1
        row = {"seq": seq, "file": file, "fingerprint": fingerprint, "kind": kind, "title": title or file}
        conn.execute(insert(imports).values(number=number, finished=False), row)
    return seq


def unfinished(conn: Connection, fingerprint: str) -> int | None:
    seq: int | None = conn.scalar(_STANDING.where(imports.c.fingerprint == fingerprint, ~imports.c.finished))
    return seq


def begin_run_of(conn: Connection, source: int) -> int:
    """Return the id of the run that is making this version of a source."""
    name, fingerprint = conn.execute(select(*sources.c["name", "fingerprint"]).where(sources.c.id == source)).one()
    return begin(conn, name, fingerprint)


def number_of(conn: Connection, seq: int) -> int:
    return int(conn.execute(select(imports.c.number).where(imports.c.seq == seq)).scalar_one())


def add_events(conn: Connection, seq: int, made: Collection[int]) -> None:
    """Record that an import made these events, which are then undone with it."""
    insert_rows(conn, import_events, ("seq", "import_seq"), [(event, seq) for event in made], if_new=True)


def add_to_batch(conn: Connection, seq: int, source: int, proposals: int = 0) -> None:
    """Record that an import writes to a source."""
    insert_rows(conn, source_imports, ("source_id", "import_seq", "proposals"), [(source, seq, 0)], if_new=True)
    batch = update(source_imports).where(source_imports.c.source_id == source, source_imports.c.import_seq == seq)
    conn.execute(batch.values(proposals=source_imports.c.proposals + proposals))


def sources_that_brought(conn: Connection, ids: Collection[int], standing: Collection[int]) -> set[int]:
    """Return the sources that added one of these photos, or were the first of the `standing` ones to label one.

    A photo may have been added by a bare folder, or by an import that was undone.
    """
    added = source_imports.c.import_seq.in_(select(photos.c.import_seq).where(among(photos.c.id, ids)))
    labelled = proposals.c.source_id.in_(standing) & among(proposals.c.photo_id, ids)
    first = select(func.min(proposals.c.source_id)).where(labelled).group_by(proposals.c.photo_id)
    return set(conn.scalars(first.union(select(source_imports.c.source_id).where(added))))


def count_new_photos(conn: Connection, seq: int, photos: int) -> None:
    conn.execute(update(imports).where(imports.c.seq == seq).values(photos=imports.c.photos + photos))


def finish(conn: Connection, fingerprint: str) -> None:
    """End the import, if one was begun. A reference that this transaction has pinned is its doing."""
    if seq := unfinished(conn, fingerprint):
        add_events(conn, seq, events.appended(conn, "reference"))
        conn.execute(update(imports).where(imports.c.seq == seq).values(finished=True))


def was_finished(conn: Connection, fingerprint: str) -> bool:
    return bool(conn.scalar(_STANDING.where(imports.c.fingerprint == fingerprint, imports.c.finished)))


def latest_of_files(conn: Connection, files: Collection[str]) -> int:
    """Return the number of the last standing import that read one of these files or left rows of one out, or 0."""
    read = select(func.max(imports.c.number)).where(among(imports.c.file, files), ~imports.c.undone)
    listed = select(func.max(left_out.c.number)).where(among(left_out.c.file, files), _SHOWN)
    return int(max(conn.scalar(read) or 0, conn.scalar(listed) or 0))


def replace_left_out(conn: Connection, files: Collection[str], number: int) -> None:
    """Put aside what was left out of these files before. Undoing the import `number` brings it back."""
    of_files = among(left_out.c.file, files)
    conn.execute(delete(left_out).where(of_files, left_out.c.number == number))
    conn.execute(update(left_out).where(of_files, _SHOWN).values(replaced_by=number))


def add_left_out(conn: Connection, rows: Sequence[LeftOutRow], number: int) -> None:
    conn.execute(insert(left_out).values(number=number), [row._asdict() for row in rows])


def list_left_out(conn: Connection, limit: int | None = None) -> list[LeftOutRow]:
    query = select(*left_out.c["file", "row", "value", "reason"]).where(_SHOWN).order_by(left_out.c.id).limit(limit)
    return [LeftOutRow(**row._mapping) for row in conn.execute(query)]


def count_left_out(conn: Connection) -> int:
    return conn.execute(select(func.count()).select_from(left_out).where(_SHOWN)).scalar_one()
