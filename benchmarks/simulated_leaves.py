"""Simulated classes, mistakes and embeddings for `benchmarks.learner_scale`, and the refit of its repeated arrays.

The worker imports this module, so it imports nothing that the ranker's own worker does not.
"""

from dataclasses import replace
from unittest.mock import patch

import numpy as np

from reviewer.batches import batched
from reviewer.ranking import ranker
from reviewer.snapshot import final_arrays
from reviewer.snapshot.snapshot import copies_by_group
from reviewer_db.queries import embeddings as queries

CROPS, DISEASES, DIMENSIONS = 20, 10, 768
CLASSES = CROPS * DISEASES
_CENTRES = np.random.default_rng(0).standard_normal((CROPS + CLASSES, DIMENSIONS), np.float32)


def diagnosis(number):
    return f"crop {chr(97 + number // DISEASES) * 3}", f"disease {chr(97 + number % DISEASES) * 3}"


def true_classes(count):
    """The commonest class has about 20 times the photos of the rarest."""
    draw = np.random.default_rng(1)
    shares = draw.permutation(1 / np.arange(10, 10 + CLASSES))
    return draw.choice(CLASSES, count, p=shares / shares.sum())


def mistaken(classes, share, draw):
    """Replace that share of the classes: four in five by a draw from the same crop, and the rest from any."""
    of_crop = classes // DISEASES * DISEASES + draw.integers(DISEASES, size=len(classes))
    other = np.where(draw.random(len(classes)) < 0.8, of_crop, draw.integers(CLASSES, size=len(classes)))
    return np.where(draw.random(len(classes)) < share, other, classes)


def embeddings(classes, draw):
    """Return vectors around a centre for each crop and a weaker one for each class, so that classes overlap."""
    vectors = draw.standard_normal((len(classes), DIMENSIONS), np.float32)
    vectors += 0.3 * _CENTRES[classes // DISEASES] + 0.1 * _CENTRES[CROPS + classes]
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)


def repeated_snapshot(original, times):
    def repeat(name, array):
        if name == "signals":  # its columns are the photos
            return np.hstack([array[:, :1], np.tile(array[:, 1:], times)])
        return np.concatenate([array[:1], *[array[1:]] * times])

    arrays = {name: repeat(name, array) for name, array in original.arrays.items()}
    arrays["draw"] = np.random.default_rng(2).permutation(len(arrays["draw"]))
    arrays["copies by group"] = copies_by_group(arrays["copy of"])
    return replace(original, arrays=arrays)


def repeated_finals(finals, photos, times):
    columns = {name: np.tile(getattr(finals, name), times) for name in finals._fields if name != "outcomes"}
    columns["photos"] += np.repeat(np.arange(times) * photos, len(finals.photos))
    return finals._replace(**columns)


def stored_embeddings(size, truth=None):
    """Answer the queries for embeddings as a database of this size would. Without `truth`, they must be cached."""
    draw, in_use = np.random.default_rng(5), queries.EmbeddingSet(f"repeated {size}", "", DIMENSIONS, size - 1, (1,))
    return patch.multiple(
        queries,
        in_use=lambda conn: in_use,
        versions=lambda conn, chosen: ([(id, 1) for id in ids] for ids in batched(range(1, size), 20_000)),
        of_set=lambda conn, chosen, ids: dict(zip(ids, map(bytes, embeddings(truth[list(ids)], draw)), strict=True)),
    )


def refit(store, stamp, finals, size, progress):
    """Do what the ranker's worker does, with these final labels and the cached embeddings."""
    with stored_embeddings(size), patch.object(final_arrays, "load", return_value=finals):
        return ranker._fit_from_cache(store, stamp, captions=False, progress=progress)
