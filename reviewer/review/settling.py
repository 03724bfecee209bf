"""Keeping the derived tables true to the history."""

from collections.abc import Collection
from dataclasses import replace

from reviewer.labels import reading
from reviewer.labels import vocabulary as vocabularies
from reviewer.progress import Progress
from reviewer.review.final import final_label
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, finals, photos, queue
from reviewer_db.records import Verdict

_BATCH = 500


def settle(conn: Connection, ids: Collection[int]) -> None:
    """Work out again, from their history alone, what stands on these photos."""
    standing = [
        sorted({decision.reviewer: decision for decision in live}.values(), key=lambda decision: decision.seq)
        for live in decisions.live_on(conn, ids).values()
    ]
    vocabulary = vocabularies.load(conn)
    verdicts: dict[int, Verdict] = {}
    settled = []
    for stored in standing:
        group = [reading.decision(vocabulary, decision) for decision in stored]
        verdicts |= {decision.seq: decision.verdict for decision in group}
        final = final_label(group)
        # Kept in the experts' own spelling, so that most final labels need no change when the names do.
        words = [decision.saved for decision in reversed(stored)] + [decision.started for decision in stored]
        same = (label._replace(caption=final.label.caption) for label in words)
        label = next((its for its in same if vocabulary.read(its) == final.label), None)
        settled.append(replace(final, label=label or vocabulary.spelled_as(final.label, words)))
    decisions.set_standing(conn, ids, verdicts)
    finals.replace(conn, ids, settled)
    queue.refresh(conn, ids)


def rebuild(store: Store, progress: Progress) -> None:
    with store.read() as conn:
        last = photos.last_id(conn)
    for first in range(1, last + 1, _BATCH):
        with store.write() as conn:
            settle(conn, range(first, first + _BATCH))
        progress("Rebuilding", min(last, first + _BATCH - 1), last)
