"""Whether the database is whole, and says what its history does."""

from collections.abc import Iterator
from dataclasses import replace

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.labels import vocabulary
from reviewer.plurals import counted
from reviewer.review import derived_tables
from reviewer.storage.disk import storage_errors
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, events, final_labels, photos, project, queue

_BATCH = 2000


def require_whole(store: Store, progress: Progress) -> None:
    progress("Checking the database", 0, None)
    with storage_errors():
        faults = store.database.faults()
    with store.read() as conn:
        if not faults and (gone := events.last(conn) - events.count(conn)):
            faults = [f"its history lacks {counted(gone, 'event')}"]
    if faults:
        raise ReviewerError(f"The database is damaged: {faults[0]}. Keep it, and `reviewer restore` a backup.")


def require_true_to_history(store: Store, progress: Progress) -> None:
    with store.read() as conn:
        wrong = {*_misderived(conn, progress), *queue.out_of_step(conn)}
        done = sum(count for status, count in final_labels.count_by_status(conn).items() if status != "awaiting review")
        miscounted = project.counts(conn)[1:] != (queue.length(conn), done)
    if wrong or miscounted:
        what = f"The status or final label of {counted(len(wrong), 'photo')}" if wrong else "The count of photos"
        raise ReviewerError(f"{what} does not follow from the decisions. `reviewer check --rebuild` mends that.")


def _misderived(conn: Connection, progress: Progress) -> Iterator[int]:
    last, read = photos.last_id(conn), vocabulary.load(conn).read
    for first in range(1, last + 1, _BATCH):
        ids = range(first, first + _BATCH)
        standing, due = derived_tables.derive(conn, ids)
        yield from (photo for photo, _ in {its[:2] for its in standing} ^ decisions.seated(conn, ids))
        both = (due, final_labels.get(conn, ids).values())
        derived, stored = ({replace(its, label=read(its.label), offered=None) for its in some} for some in both)
        yield from (its.photo for its in derived ^ stored)
        progress("Checking final labels", min(last, ids[-1]), last)
