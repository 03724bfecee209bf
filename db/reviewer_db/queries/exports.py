"""The exports that were made, with all that it takes to make each again."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, insert, select

from reviewer_db.bulk import insert_rows
from reviewer_db.records import ExportRecord
from reviewer_db.schema import export_parts, exports


def add_part(conn: Connection, id: str, place: int, rows: bytes) -> None:
    """Store a part before its export is added. An id is a hash of the parts, so one that exists is the same."""
    insert_rows(conn, export_parts, ("export_id", "place", "rows"), [(id, place, rows)], if_new=True)


def add(conn: Connection, id: str, folder: str, manifest: Mapping[str, Any], card: str, sum: str, state: bytes) -> int:
    """Record an export and return its number, which is that of an identical earlier export if there is one."""
    row = {"id": id, "folder": folder, "manifest": manifest, "card": card, "checksum": sum, "state": state}
    added = insert(exports).values(at=datetime.now(UTC).replace(tzinfo=None)).returning(exports.c.number)
    return int(conn.scalar(select(exports.c.number).where(exports.c.id == id)) or conn.execute(added, row).scalar_one())


def list_all(conn: Connection) -> list[ExportRecord]:
    rows = conn.execute(
        select(*exports.c["number", "id", "at", "folder", "manifest", "checksum"]).order_by(exports.c.number)
    )
    return [ExportRecord(**row._mapping)._replace(at=row.at.replace(tzinfo=UTC)) for row in rows]


def card(conn: Connection, id: str) -> str:
    return str(conn.scalar(select(exports.c.card).where(exports.c.id == id)))


def state(conn: Connection, id: str) -> bytes:
    return bytes(conn.execute(select(exports.c.state).where(exports.c.id == id)).scalar_one())


def parts(conn: Connection, id: str) -> Iterator[bytes]:
    query = select(export_parts.c.rows).where(export_parts.c.export_id == id).order_by(export_parts.c.place)
    return iter(conn.scalars(query))
