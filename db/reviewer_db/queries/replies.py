"""Members' replies, each kept as it came so that none is paid for twice."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, insert, select

from reviewer_db.bulk import IDS, insert_rows
from reviewer_db.records import Reply
from reviewer_db.schema import photos, prompts, replies

_RENAMED = (replies.c.photo_id.label("photo"), replies.c.prompt_id.label("prompt"))
_PLAIN = [field for field in Reply._fields if field not in ("photo", "prompt")]
_SOME = select(*replies.c[*_PLAIN], *_RENAMED).where(replies.c.key.in_(IDS)).order_by(replies.c.id)
TABLE_COLUMNS = (
    "at",
    "task",
    "member",
    "model",
    "image",
    "prompt",
    "reply",
    "not_used",
    "input_tokens",
    "output_tokens",
)


def add(conn: Connection, reply: Reply, prompt: str) -> None:
    insert_rows(conn, prompts, ("id", "text"), [(reply.prompt, prompt)], if_new=True)
    row = {"at": datetime.now(UTC).replace(tzinfo=None), "photo_id": reply.photo, "prompt_id": reply.prompt}
    conn.execute(insert(replies), row | {field: getattr(reply, field) for field in _PLAIN})


def latest(conn: Connection, keys: Collection[int]) -> dict[int, Reply]:
    return {row.key: Reply(**row._mapping) for row in conn.execute(_SOME, {"ids": keys})}


def list_all(conn: Connection) -> Iterator[tuple[Any, ...]]:
    """Yield a row for each reply, with a cell for each of `TABLE_COLUMNS`."""
    query = select(*replies.c["at", "task", "member", "model"], photos.c.path, prompts.c.text)
    query = query.add_columns(*replies.c["text", "flaw", "input_tokens", "output_tokens"]).order_by(replies.c.id)
    return map(tuple, conn.execute(query.select_from(replies.join(prompts).outerjoin(photos))))
