"""The lead's instructions, and who has read them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, insert, select, update

from reviewer_db.queries import events
from reviewer_db.schema import instructions, users


@dataclass(frozen=True)
class ExamplePhoto:
    photo: int
    note: str


@dataclass(frozen=True)
class Instructions:
    version: int
    text: str
    examples: Sequence[ExamplePhoto]


def current(conn: Connection) -> Instructions:
    """Return the latest version, which is 0 and empty until a lead has written some."""
    row = conn.execute(select(instructions).order_by(instructions.c.version.desc()).limit(1)).first()
    return (
        Instructions(row.version, row.text, [ExamplePhoto(**e) for e in row.examples])
        if row
        else Instructions(0, "", [])
    )


def add(conn: Connection, new: Instructions) -> None:
    conn.execute(insert(instructions), {**asdict(new), "examples": [asdict(example) for example in new.examples]})


def version_read(conn: Connection, name: str) -> int:
    return conn.scalar(select(users.c.instructions_read).where(users.c.reviewer_id == events.reviewer_id(name))) or 0


def mark_read(conn: Connection, name: str, version: int) -> None:
    behind = (users.c.reviewer_id == events.reviewer_id(name), users.c.instructions_read < version)
    conn.execute(update(users).where(*behind).values(instructions_read=version))
