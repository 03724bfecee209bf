"""Which photos look alike, by their embeddings."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from reviewer.batches import batched
from reviewer_db import Connection
from reviewer_db.queries import embeddings

_CELL = 3000
_MIN_COSINE = 0.7
"""Measured about the mean embedding. Closeness alone proves nothing: two healthy maize leaves can reach 0.98."""


def nearest_first(conn: Connection, photo: int, others: Sequence[int]) -> list[int]:
    """Return `others` with the most similar to `photo` first. Those without an embedding keep their order, last."""
    known = embeddings.of_photos(conn, [photo, *others])
    if photo not in known:
        return list(others)
    cosines = dict(zip(known, _unit_vectors(known.values()) @ _unit_vectors([known[photo]])[0], strict=True))
    return sorted(others, key=lambda id: -cosines.get(id, -2))


def close_pairs(conn: Connection) -> Iterator[tuple[int, int]]:
    """Yield the contents that are each other's nearest. Only those in one cell of about `_CELL` photos are compared."""
    for encoder in embeddings.encoders(conn):
        total, size, anchors = np.zeros(1, np.float32), 0, list[bytes]()
        for batch in embeddings.stream_vectors(conn, encoder):
            anchors += (vector for at, (_, vector) in enumerate(batch, size) if not at % _CELL)
            total, size = total + _unit_vectors(vector for _, vector in batch).sum(0), size + len(batch)
        # A handful of photos have no mean to speak of: two copies would be each other's opposite.
        mean = (total / (size + 30)).astype(np.float32)
        centres, ids, cells = _unit_vectors(anchors, mean), [], []
        for batch in embeddings.stream_vectors(conn, encoder):
            ids.append(np.array([id for id, _ in batch]))
            cells.append((_unit_vectors((vector for _, vector in batch), mean) @ centres.T).argmax(1))
        for cell in range(len(centres)):
            members = np.concatenate(ids)[np.concatenate(cells) == cell]
            for part in batched(members, _CELL):
                yield from _mutual_neighbours(embeddings.of_contents(conn, encoder, part.tolist()), mean)


def _mutual_neighbours(vectors: dict[int, bytes], mean: NDArray[np.float32]) -> Iterator[tuple[int, int]]:
    ids, unit = list(vectors), _unit_vectors(vectors.values(), mean)
    cosines = unit @ unit.T
    np.fill_diagonal(cosines, -1)
    nearest = cosines.argmax(1).tolist()
    for one, other in enumerate(nearest):
        if ids[one] < ids[other] and nearest[other] == one and cosines[one, other] >= _MIN_COSINE:
            yield ids[one], ids[other]


def scale_to_unit(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale the rows to length 1, in place. One that overflowed in a backbone's float16 becomes zeros."""
    lengths = np.sqrt(np.einsum("pd,pd->p", rows, rows))
    overflowed = ~np.isfinite(lengths)
    rows[overflowed] = lengths[overflowed] = 0
    rows /= lengths[:, None] + np.float32(1e-9)
    return rows


def _unit_vectors(vectors: Iterable[bytes], mean: NDArray[np.float32] | None = None) -> NDArray[np.float32]:
    unit = scale_to_unit(np.array([np.frombuffer(vector, np.float16) for vector in vectors], np.float32))
    return unit if mean is None else scale_to_unit(unit - mean)
