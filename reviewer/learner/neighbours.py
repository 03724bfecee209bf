"""The confirmed photos that look most like another, found in a time and a memory that do not grow with the project."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reviewer.labels.diagnosis import examined_diagnosis
from reviewer.photos.similarity import scale_to_unit
from reviewer.snapshot.final_arrays import FinalArrays
from reviewer.snapshot.snapshot import Array, Snapshot, encode
from reviewer_db import Connection
from reviewer_db.queries import embeddings
from reviewer_db.records import Diagnosis

MOST_CONFIRMED, NEAREST = 4096, 8
_BACKGROUND, _LEAST_BACKGROUND = 256, 32
_ALIKE = 0.9
"""A photo is alike if it is closer than this share of the dataset. Of a few confirmed photos, any is the nearest."""
_SAME_PICTURE = 0.995


class Neighbours(NamedTuple):
    """Confirmed photos, the closest first. Copies count once, and a photo's own copies not at all."""

    alike: Mapping[int, Diagnosis]
    """Those of the `NEAREST` photos of all diagnoses that look like the photo, each with its diagnosis."""
    of_diagnosis: Sequence[int]
    """The `NEAREST` photos of the diagnosis that was asked for, however they look."""


class ConfirmedPhotos:
    """The embeddings of at most `MOST_CONFIRMED` settled photos, shared among their diagnoses as evenly as can be."""

    def __init__(self, conn: Connection, snapshot: Snapshot, finals: FinalArrays) -> None:
        self._set, self._groups = embeddings.in_use(conn), snapshot.arrays["copy of"]
        settled = [examined_diagnosis(o.label, o.examined) if o.status == "settled" else None for o in finals.outcomes]
        self._diagnoses, codes = encode([each if each and each.problem else None for each in settled])
        code_of = np.zeros(snapshot.size, np.int32)
        code_of[finals.photos] = codes[finals.outcome]
        ids = snapshot.shuffled[code_of[snapshot.shuffled] > 0]
        ids = ids[np.sort(np.unique(self._picture(ids), return_index=True)[1])]
        self._ids, self._vectors = self._read(conn, _in_turns(ids, code_of[ids])[:MOST_CONFIRMED])
        self._codes, self._pictures = code_of[self._ids], self._picture(self._ids)
        if not len(self._ids):
            return
        _, background = self._read(conn, snapshot.shuffled[:_BACKGROUND])
        if len(background) < _LEAST_BACKGROUND:  # a large project's first photos are still being embedded
            background = np.concatenate([background, self._vectors[:_BACKGROUND]])
        self._mean = background.mean(axis=0)
        self._vectors = scale_to_unit(self._vectors - self._mean)
        self._background = scale_to_unit(background - self._mean)

    def near(self, conn: Connection, wanted: Mapping[int, Diagnosis]) -> Iterator[tuple[int, Neighbours]]:
        """Yield each of the photos that has an embedding with its neighbours, by the cosine about the mean."""
        ids, vectors = self._read(conn, np.array(list(wanted) if len(self._ids) else [], int))
        if not len(ids):
            return
        vectors = scale_to_unit(vectors - self._mean)
        rows = zip(
            ids.tolist(), self._picture(ids), vectors @ self._vectors.T, vectors @ self._background.T, strict=True
        )
        for id, picture, cosines, usual in rows:
            # The search for copies may not have run yet, so the same picture is also known by its embedding.
            is_other, usual = (
                (self._pictures != picture) & (cosines < _SAME_PICTURE),
                np.sort(usual[usual < _SAME_PICTURE]),
            )
            floor = usual[int(_ALIKE * (len(usual) - 1))] if len(usual) else 1
            alike = _closest(cosines, is_other & (cosines > max(floor, 0)))
            code = self._diagnoses.index(wanted[id]) if wanted[id] in self._diagnoses else 0
            named = {int(self._ids[at]): self._diagnoses[self._codes[at]] for at in alike}
            yield id, Neighbours(named, self._ids[_closest(cosines, is_other & (self._codes == code))].tolist())

    def _picture(self, ids: Array) -> Array:
        """Return a number that a photo shares only with its copies."""
        return np.where(self._groups[ids] > 0, -self._groups[ids].astype(np.int64), ids)

    def _read(self, conn: Connection, ids: Array) -> tuple[Array, Array]:
        """Return those of the photos that have an embedding, and those embeddings."""
        stored = embeddings.of_set(conn, self._set, ids.tolist()) if self._set and len(ids) else {}
        rows = np.frombuffer(b"".join(stored.values()), np.float16).reshape(-1, self._set.length if self._set else 1)
        return np.array(list(stored), int), scale_to_unit(rows.astype(np.float32))


def _in_turns(ids: Array, codes: Array) -> Array:
    """Return the first photo of every diagnosis, then the second of each, and so on."""
    by_code = np.argsort(codes, kind="stable")
    turn = np.arange(len(ids)) - np.searchsorted(codes[by_code], codes[by_code])
    return np.asarray(ids[by_code][np.argsort(turn, kind="stable")])


def _closest(cosines: Array, allowed: Array) -> Array:
    places = np.flatnonzero(allowed)
    return places[np.argsort(-cosines[places])[:NEAREST]]
