"""Members' replies, each kept as it came so that none is paid for twice."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, insert, select

from reviewer_db.bulk import LISTED, insert_rows, listing
from reviewer_db.records import Reply
from reviewer_db.schema import photos, prompts, replies

_COLUMNS = replies.c.keys()[2:]
_ADD = insert(replies)
_SOME = select(*replies.c[*_COLUMNS]).where(replies.c.key.in_(LISTED)).order_by(replies.c.id)
LISTING = ("at", "task", "member", "model", "image", "prompt", "reply", "not_used", "input_tokens", "output_tokens")


def add(conn: Connection, reply: Reply, prompt: str) -> None:
    insert_rows(conn, prompts, ("id", "text"), [(reply.prompt, prompt)], if_new=True)
    conn.execute(_ADD, {"at": datetime.now(UTC).replace(tzinfo=None), **dict(zip(_COLUMNS, reply, strict=True))})


def latest(conn: Connection, keys: Collection[int]) -> dict[int, Reply]:
    return {row.key: Reply._make(row) for row in conn.execute(_SOME, listing(keys))}


def list_all(conn: Connection) -> Iterator[tuple[Any, ...]]:
    """With a cell for each of `LISTING`."""
    own = replies.c
    query = select(*own[*LISTING[:4]], photos.c.path, prompts.c.text, own.text, own.flaw, *own[*LISTING[8:]])
    return map(tuple, conn.execute(query.select_from(replies.join(prompts).outerjoin(photos)).order_by(own.id)))
