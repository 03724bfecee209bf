"""Facts about the project as a whole."""

from sqlalchemy import Connection, select, update

from reviewer_db.schema import project


def uid(conn: Connection) -> str:
    return str(conn.scalar(select(project.c.uid)))


def is_simulated(conn: Connection) -> bool:
    return bool(conn.scalar(select(project.c.simulated)))


def mark_simulated(conn: Connection) -> None:
    conn.execute(update(project).values(simulated=True))
