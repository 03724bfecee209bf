"""Keeping the derived tables true to the history."""

from collections.abc import Collection

from reviewer.progress import Progress
from reviewer.review.final import final_label
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, finals, photos, queue

_BATCH = 500


def settle(conn: Connection, ids: Collection[int]) -> None:
    """Work out again, from their history alone, what stands on these photos."""
    standing = [
        sorted({decision.reviewer: decision for decision in live}.values(), key=lambda decision: decision.seq)
        for live in decisions.live_on(conn, ids).values()
    ]
    decisions.set_standing(conn, ids, [decision.seq for group in standing for decision in group])
    finals.replace(conn, ids, [final_label(group) for group in standing])
    queue.refresh(conn, ids)


def rebuild(store: Store, progress: Progress) -> None:
    with store.read() as conn:
        last = photos.last_id(conn)
    for first in range(1, last + 1, _BATCH):
        with store.write() as conn:
            settle(conn, range(first, first + _BATCH))
        progress("Rebuilding", min(last, first + _BATCH - 1), last)
