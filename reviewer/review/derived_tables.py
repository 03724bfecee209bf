"""Keeping the derived tables true to the history."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from reviewer.batches import batched
from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.labels import canonical
from reviewer.labels import vocabulary as vocabularies
from reviewer.review import settings
from reviewer.review.final_label import final_label, is_vote, latest
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, final_labels, photos, project, queue
from reviewer_db.records import Decision, Final, Verdict

_BATCH = 500

Seat = tuple[int, int, Verdict, bool]
"""A standing decision's photo, number and verdict, and whether it is a vote."""


def settle(conn: Connection, ids: Collection[int]) -> None:
    standing, settled = derive(conn, ids)
    decisions.set_standing(conn, ids, [its[1:] for its in standing])
    final_labels.replace(conn, ids, settled)
    queue.refresh(conn, ids)


def derive(conn: Connection, ids: Collection[int]) -> tuple[list[Seat], list[Final]]:
    """What stands on these photos, from their history alone."""
    vocabulary, rules = vocabularies.load(conn), settings.load(conn)
    standing: list[Seat] = []
    settled = []
    for live in decisions.live_on(conn, ids).values():
        stored, replaced = latest(live)
        group = [canonical.decision(vocabulary, decision) for decision in stored]
        standing += [(its.photo, its.seq, its.verdict, its.role == "answer" and is_vote(its)) for its in group]
        if any(its.role in ("answer", "ruling") for its in group):
            first = next(its.seq for its in live if its.role != "blind")
            amended = [canonical.decision(vocabulary, decision) for decision in replaced]
            settled.append(_respelled(vocabulary, final_label(group, rules.overlap_since(first), amended), stored))
    return standing, settled


def _respelled(vocabulary: vocabularies.Vocabulary, final: Final, stored: Sequence[Decision]) -> Final:
    """Kept in the experts' own spelling, so that most final labels need no change when the names do."""
    words = [decision.saved for decision in reversed(stored)] + [decision.started for decision in stored]
    same = (label._replace(caption=final.label.caption) for label in words)
    label = next((its for its in same if vocabulary.read(its) == final.label), None)
    return replace(final, label=label or vocabulary.spelled_as(final.label, words))


def configure(store: Store, audit_share: float | None, overlap: int | None) -> settings.Settings:
    """Change the settings that are given. A lower overlap settles the photos that now have answers enough."""
    if audit_share is not None and not 0 <= audit_share <= 1:
        raise ReviewerError(f"The audit's share is from 0 to 1, not {audit_share}. One photo in five is 0.2.")
    if overlap is not None and overlap not in range(1, settings.MAX_OVERLAP + 1):
        raise ReviewerError(
            f"The overlap is a whole number of experts from 1 to {settings.MAX_OVERLAP}, not {overlap}."
        )
    with store.read() if audit_share is None and overlap is None else store.write() as conn:
        before = settings.load(conn)
        for name, value in (("audit_share", audit_share), ("overlap", overlap)):
            if value is not None and value != getattr(before, name):
                project.set_setting(conn, name, float(value))
        now = settings.load(conn)
        short = final_labels.below_overlap(conn) if overlap else ()
    for batch in batched(short, _BATCH):
        with store.write() as conn:
            settle(conn, batch)
    return now


def bring_up_to_date(store: Store) -> None:
    """Derive again what an earlier release derived by other rules. If this is cut short, the next opening does it."""
    with store.read() as conn:
        if not project.is_outdated(conn):
            return
        ids = [*final_labels.photo_ids(conn), *(photo.id for photo in photos.changed(conn))]
    for batch in batched(ids, _BATCH):
        with store.write(durable=False) as conn:
            settle(conn, batch)
    with store.write() as conn:
        project.mark_up_to_date(conn)


def rebuild(store: Store, progress: Progress) -> None:
    with store.read() as conn:
        last = photos.last_id(conn)
    for first in range(1, last + 1, _BATCH):
        with store.write() as conn:
            settle(conn, range(first, first + _BATCH))
        progress("Rebuilding", min(last, first + _BATCH - 1), last)
    with store.write() as conn:
        project.recount(conn)
