"""The queue, and the copies that head it, as plain rows. Listing them takes no lease."""

from collections.abc import Iterator, Sequence

import numpy as np

from reviewer.batches import batched
from reviewer.errors import ReviewerError
from reviewer.labels import canonical, source_list
from reviewer.labels.cells import LABEL_COLUMNS, label_cells
from reviewer.photos.roots import Roots
from reviewer.ranking import filters
from reviewer.ranking.ranker import Ranked
from reviewer.results import Table
from reviewer.review.queue_reasons import why
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import photos, queue
from reviewer_db.records import Label

ORDERS = ("doubt", "audit")
_BATCH = 500


def table(
    store: Store, conn: Connection, ranked: Ranked, wanted: filters.Filter, order: str, limit: int | None
) -> Table:
    """In the audit's order no label is listed, so that the list can be given to an expert as it is."""
    if order not in ORDERS:
        raise ReviewerError(f"There is no order called {order!r}. Choose from: {', '.join(ORDERS)}.")
    if limit is not None and limit < 0:
        raise ReviewerError(f"The limit is a number of photos, not {limit}.")
    lineup, roots, snapshot = source_list.load(conn), Roots(store, conn).names, ranked.snapshot
    passes = filters.matching(wanted, snapshot, lineup, ranked.decided)
    passes[[id for id in photos.broken(conn) if id < snapshot.size]] = False
    if wanted.status == "skipped":
        passes &= np.isin(np.arange(snapshot.size), queue.skipped_by_any(conn))
    if order == "audit" and wanted.status in filters.IN_QUEUE:
        passes &= np.isin(np.arange(snapshot.size), queue.in_random_order(conn, None))
    in_order = snapshot.shuffled if order == "audit" else ranked.ranking.order
    ids = in_order[passes[in_order]][:limit].tolist()
    if not ids and wanted.narrows:
        filters.require_known(wanted, snapshot, lineup, ranked.decided)

    def rows() -> Iterator[Sequence[object]]:
        for batch in batched(ids, _BATCH):
            found = photos.get(conn, batch)
            proposed = canonical.proposals(conn, lineup, batch) if order == "doubt" else {}
            for id in batch:
                about: tuple[object, ...] = ()
                if order == "doubt":
                    basis = lineup.basis(proposed[id])
                    reference = proposed[id].get(basis.reference or 0)
                    shown = [(lineup.titles[its], proposed[id][its]) for its in basis.seen]
                    reason = why(id, reference, shown, ranked)
                    reason = reason if wanted.status in filters.IN_QUEUE else wanted.status
                    about = (*label_cells(reference.label if reference else Label())[:3], reason)
                yield found[id].path, *about, found[id].split, roots[found[id].root]

    described = (*(f"proposed_{name}" for name in LABEL_COLUMNS[:3]), "why") if order == "doubt" else ()
    return Table(("image", *described, "split", "root"), rows())


def copies(store: Store, conn: Connection, ranked: Ranked) -> Table:
    """Each photo that has a copy, group by group."""
    roots, group = Roots(store, conn).names, ranked.snapshot.arrays["copy of"]
    ids = np.flatnonzero(group)
    ids = ids[np.argsort(group[ids], kind="stable")]

    def rows() -> Iterator[Sequence[object]]:
        for part in batched(ids, _BATCH):
            found = photos.get(conn, batch := part.tolist())
            for photo in map(found.__getitem__, batch):
                about = (bool(ranked.conflicting[photo.id]), photo.split, roots[photo.root], photo.sha256)
                yield int(group[photo.id]), photo.path, *about

    return Table(("group", "image", "conflicting", "split", "root", "sha256"), rows())
