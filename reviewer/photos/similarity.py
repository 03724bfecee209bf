"""Which photos look alike, by the embeddings that a model left in the project."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from reviewer.batches import batched
from reviewer_db import Connection
from reviewer_db.queries import embeddings

_CELL = 3000
_CLOSE = 0.7
"""A cosine, about the mean embedding. Closeness alone makes no copy: two healthy maize leaves can reach 0.98."""


def nearest_first(conn: Connection, photo: int, others: Sequence[int]) -> list[int]:
    """`others`, by likeness to `photo` as far as embeddings tell it, and else as they are."""
    usable = [its for its in embeddings.of_photos(conn, [photo, *others]).values() if photo in its]
    if not usable:
        return list(others)
    known = max(usable, key=len)
    likeness = dict(zip(known, _unit(known.values()) @ _unit([known[photo]])[0], strict=True))
    return sorted(others, key=lambda id: -likeness.get(id, -2))


def close_pairs(conn: Connection) -> Iterator[tuple[int, int]]:
    """Contents that are each other's nearest.

    A large project is cut into cells around some of its photos, and only those in one cell are compared.
    """
    for encoder in embeddings.encoders(conn):
        total, size, anchors = np.zeros(1, np.float32), 0, list[bytes]()
        for batch in embeddings.all_of(conn, encoder):
            anchors += (vector for at, (_, vector) in enumerate(batch, size) if not at % _CELL)
            total, size = total + _unit(its for _, its in batch).sum(0), size + len(batch)
        # A handful of photos have no mean to speak of: two copies would be each other's opposite.
        mean = (total / (size + 30)).astype(np.float32)
        centres, ids, cells = _unit(anchors, mean), [], []
        for batch in embeddings.all_of(conn, encoder):
            ids.append(np.array([id for id, _ in batch]))
            cells.append((_unit((its for _, its in batch), mean) @ centres.T).argmax(1))
        for cell in range(len(centres)):
            members = np.concatenate(ids)[np.concatenate(cells) == cell]
            for part in batched(members, _CELL):
                yield from _mutual(embeddings.of_contents(conn, encoder, part.tolist()), mean)


def _mutual(vectors: dict[int, bytes], mean: NDArray[np.float32]) -> Iterator[tuple[int, int]]:
    ids, unit = list(vectors), _unit(vectors.values(), mean)
    likeness = unit @ unit.T
    np.fill_diagonal(likeness, -1)
    nearest = likeness.argmax(1).tolist()
    for one, other in enumerate(nearest):
        if ids[one] < ids[other] and nearest[other] == one and likeness[one, other] >= _CLOSE:
            yield ids[one], ids[other]


def _unit(vectors: Iterable[bytes], about: NDArray[np.float32] | None = None) -> NDArray[np.float32]:
    found = np.array([np.frombuffer(its, np.float16) for its in vectors], np.float32)
    found /= np.linalg.norm(found, axis=1, keepdims=True) + 1e-9
    if about is not None:
        found -= about
        found /= np.linalg.norm(found, axis=1, keepdims=True) + 1e-9
    return found
