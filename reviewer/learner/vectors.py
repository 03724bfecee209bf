"""The photos' embeddings, as the learner reads them: a batch at a time, so that memory does not grow with them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from reviewer.batches import batched
from reviewer.learner.vector_cache import VectorCache
from reviewer.photos.similarity import scale_to_unit
from reviewer.snapshot.snapshot import Array
from reviewer.storage.store import Store
from reviewer_db.hashes import hash_text
from reviewer_db.queries import embeddings, project
from reviewer_db.queries.embeddings import EmbeddingSet

_READ_AT_ONCE = 4000


@dataclass(frozen=True)
class Vectors:
    """The embeddings of one backbone or table."""

    has: Array
    """By photo, whether it has one."""
    _source: Array | Callable[[Array], Array]
    """A matrix with a row for each photo, or a function that reads such rows."""

    def rows(self, photos: Array) -> Array:
        """Return the photos' vectors as float32, of length 1, or of zeros where there is none."""
        stored = self._source(photos) if callable(self._source) else self._source[photos]
        return scale_to_unit(stored.astype(np.float32))


def load(store: Store, size: int) -> Vectors | None:
    """Return the embeddings that are in use, for the photos whose ids are below `size`."""
    versions = np.zeros(size, np.int32)
    with store.read() as conn:
        if (chosen := embeddings.in_use(conn)) is None:
            return None
        for batch in embeddings.versions(conn, chosen):
            ids, numbers = np.fromiter(chain.from_iterable(batch), np.int32).reshape(-1, 2).T
            np.maximum.at(versions, ids[ids < size], numbers[ids < size])
        name = f"{hash_text(project.uid(conn) + chosen.key):x}"
    cache = VectorCache(store.cache / "embeddings" / name, chosen.length)
    return Vectors(versions > 0, partial(_read, store, chosen, cache, versions)) if versions.any() else None


def _read(store: Store, chosen: EmbeddingSet, cache: VectorCache, versions: Array, photos: Array) -> Array:
    """A vector that has come since `versions` was read is left out, so that a photo's row stays the same in a fit."""
    unique, places = np.unique(photos, return_inverse=True)
    rows, is_cached = cache.read(unique, versions[unique])
    rows[~is_cached] = 0
    for missing in batched(np.flatnonzero(~is_cached & (versions[unique] > 0)), _READ_AT_ONCE):
        with store.read() as conn:
            stored = embeddings.of_set(conn, chosen, unique[missing].tolist())
        if len(found := missing[np.isin(unique[missing], list(stored))]):
            ids = unique[found]
            rows[found] = np.frombuffer(b"".join([stored[id] for id in ids.tolist()]), np.float16).reshape(len(ids), -1)
            cache.write(ids, versions[ids], rows[found])
    return rows[places]
