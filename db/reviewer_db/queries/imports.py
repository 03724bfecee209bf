"""Runs of an import, and what they left out."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select, update

from reviewer_db.bulk import count_rows
from reviewer_db.queries import events
from reviewer_db.records import LeftOutRow
from reviewer_db.schema import imports, left_out


def begin(conn: Connection, file: str, fingerprint: str) -> int:
    """Return the number of the interrupted import of this content, or else of a new one."""
    seq = conn.scalar(select(imports.c.seq).where(imports.c.fingerprint == fingerprint, ~imports.c.finished))
    if seq is None:
        seq = events.append(conn, "import")
        conn.execute(insert(imports), {"seq": seq, "file": file, "fingerprint": fingerprint, "finished": False})
    return int(seq)


def finish(conn: Connection, fingerprint: str) -> None:
    conn.execute(update(imports).where(imports.c.fingerprint == fingerprint, ~imports.c.finished).values(finished=True))


def was_finished(conn: Connection, fingerprint: str) -> bool:
    return bool(conn.scalar(select(imports.c.seq).where(imports.c.fingerprint == fingerprint, imports.c.finished)))


def forget_left_out(conn: Connection, file: str) -> None:
    conn.execute(delete(left_out).where(left_out.c.file == file))


def add_left_out(conn: Connection, rows: Sequence[LeftOutRow]) -> None:
    conn.execute(insert(left_out), [row._asdict() for row in rows])


def list_left_out(conn: Connection, limit: int | None = None) -> list[LeftOutRow]:
    query = select(*left_out.c["file", "row", "value", "reason"]).order_by(left_out.c.id).limit(limit)
    return [LeftOutRow(**row._mapping) for row in conn.execute(query)]


def count_left_out(conn: Connection) -> int:
    return count_rows(conn, left_out)
