"""The photos that look most like one: by embeddings where it has one, and else by the fingerprints that find copies.

Each photo has a signature of 512 bits, the signs of random projections (Charikar 2002). The nearest by those are
then compared in full.
"""

from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

import numpy as np

from reviewer.batches import batched
from reviewer.browse.index import Index
from reviewer.learner import vectors
from reviewer.photos.copies import fingerprint
from reviewer.snapshot.snapshot import Array
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import browse, embeddings

Method = Literal["embeddings", "fingerprints", "nothing"]
MOST = 240
_SHORTLIST, _FOR_MEAN, _BITS = 1500, 4000, 512
_BATCH = 500  # OpenBLAS keeps for good a buffer as large as the largest matrix that it has multiplied


class _Signatures(NamedTuple):
    has: Array
    bits: Array


def nearest(store: Store, conn: Connection, index: Index, photo: int, among: Array) -> tuple[Array, Method]:
    """Return the flagged photos that are most like one, the nearest first, and what they were compared by."""
    size = len(among)
    if embeddings.of_photos(conn, [photo]) and (found := _embedded(store, conn, index, size)):
        embedded, signed = found
        own = embedded.rows(np.array([photo]))[0]
        return _nearest(signed, photo, among, lambda ids: embedded.rows(ids) @ own), "embeddings"
    if view := _views(conn, [photo]).get(photo):

        def correlation(ids: Array) -> Array:
            views = _views(conn, ids.tolist())
            return fingerprint.compare([view] * len(ids), [views.get(id, view) for id in ids.tolist()]).correlation

        return _nearest(_fingerprinted(conn, index, size), photo, among, correlation), "fingerprints"
    return np.zeros(0, np.int64), "nothing"


def prepare(store: Store, conn: Connection, index: Index, among: Array) -> None:
    """Make the signatures that a search for any of the flagged photos would need."""
    found = _embedded(store, conn, index, len(among))
    if not found or (among & ~found[1].has).any():
        _fingerprinted(conn, index, len(among))


def _embedded(store: Store, conn: Connection, index: Index, size: int) -> tuple[vectors.Vectors, _Signatures] | None:
    def read() -> tuple[vectors.Vectors, _Signatures] | None:
        embedded = vectors.load(store, size)
        return (embedded, _of_vectors(embedded)) if embedded else None

    return index.cache.get("embeddings", (size, embeddings.stamp(conn)), read)


def _fingerprinted(conn: Connection, index: Index, size: int) -> _Signatures:
    return index.cache.get("fingerprints", (size, browse.hashed(conn)), lambda: _of_fingerprints(conn, size))


def _nearest(signed: _Signatures, photo: int, among: Array, similarity: Callable[[Array], Array]) -> Array:
    ids = np.flatnonzero(among & signed.has)
    if len(ids) > _SHORTLIST:
        distances = np.bitwise_count(signed.bits ^ signed.bits[photo]).sum(axis=1, dtype=np.uint16)[ids]
        ids = np.sort(ids[np.argpartition(distances, _SHORTLIST)[:_SHORTLIST]])
    return ids[np.lexsort((-similarity(ids), ids != photo))][:MOST] if len(ids) else ids


def _of_vectors(embedded: vectors.Vectors) -> _Signatures:
    ids, bits = np.flatnonzero(embedded.has), np.zeros((len(embedded.has), _BITS // 64), np.uint64)
    # A backbone's vectors all point much the same way, so the planes go through their mean.
    mean = embedded.rows(ids[:: len(ids) // _FOR_MEAN + 1]).mean(axis=0)
    planes = np.random.default_rng(0).standard_normal((len(mean), _BITS), np.float32)
    for batch in batched(ids, _BATCH):
        bits[batch] = np.packbits((embedded.rows(batch) - mean) @ planes > 0, axis=1).view(np.uint64)
    return _Signatures(embedded.has, bits)


def _of_fingerprints(conn: Connection, size: int) -> _Signatures:
    signed = _Signatures(np.zeros(size, bool), np.zeros((size, _BITS // 64), np.uint64))
    for batch in batched(range(1, size), _BATCH):
        if views := _views(conn, batch):
            signed.has[list(views)], signed.bits[list(views)] = True, fingerprint.signatures(list(views.values()))
    return signed


def _views(conn: Connection, ids: Collection[int]) -> dict[int, bytes]:
    """Return each photo's first fingerprint. One with no detail has none."""
    return {id: fingerprint.split_views(stored)[0] for id, stored in browse.fingerprints(conn, ids).items() if stored}
