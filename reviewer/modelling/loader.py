"""Photos on their way to a model: decoded ahead of it, in batches, and embedded only once."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image

from reviewer.errors import ReviewerError
from reviewer.photos import image_io, scan
from reviewer.photos.roots import Roots
from reviewer.storage.store import Store
from reviewer_db.queries import copies, embeddings
from reviewer_db.records import Photo
from reviewer_models.prefetch import ahead

if TYPE_CHECKING:
    from reviewer_models.backbones import Backbone

_THREADS = min(8, os.cpu_count() or 1)
_MOST = 256
"""Photos in a batch, with those that need no work."""


class Shot(NamedTuple):
    id: int
    file: Path
    sha256: str | None = None
    """Under which its embedding is stored. None for a file that has changed since it was hashed."""
    value: Any = None
    """What the last step made of it."""
    fault: str | None = None


def read(file: Path, side: int) -> Image.Image:
    """Half as large again as the model takes, so that its own scaling decides what it sees."""
    return image_io.reduced(file, side * 3 // 2)


def of_photos(store: Store, pages: Iterable[Sequence[Photo]]) -> Iterator[Shot]:
    """Any that is not known to be sound and unchanged is inspected first. A changed photo gets a fault."""
    for page in filter(None, pages):
        with store.read() as conn:
            roots = Roots(store, conn)
        unsure = [its for its in page if its.condition != "ok" or not scan.is_as_it_was(its, roots.file(its))]
        found = scan.inspect_all(store, roots, unsure, threads=min(4, _THREADS)) if unsure else {}
        for photo in page:
            now = found.get(photo.id, photo)
            fault = None if now.stamp else now.fault or scan.CHANGED
            yield Shot(photo.id, roots.file(photo), None if fault else now.sha256, fault=fault)


def decoded(shots: Iterable[Shot], side: int, prepare: Callable[[Image.Image], Any], size: int) -> Iterator[list[Shot]]:
    """Batches with `size` prepared photos each. A shot that has a value or a fault already goes along as it is."""

    def work(shot: Shot) -> tuple[Shot, bool]:
        if shot.fault or shot.value is not None:
            return shot, False
        try:
            return shot._replace(value=prepare(read(shot.file, side))), True
        except ReviewerError as error:
            return shot._replace(fault=str(error)), False

    batch, fresh = [], 0
    for shot, is_fresh in ahead(work, shots, _THREADS, 2 * size):
        batch.append(shot)
        fresh += is_fresh
        if fresh == size or len(batch) >= max(size, _MOST):
            yield batch
            batch, fresh = [], 0
    if batch:
        yield batch


def embedded(store: Store | None, backbone: "Backbone", shots: Iterable[Shot]) -> Iterator[list[Shot]]:
    """Batches whose values are embeddings. Those of a backbone that is not tuned are kept in the project."""
    key, has_new = backbone.key, False
    for batch in decoded(_recalled(store, key, iter(shots)), backbone.side, backbone.prepare, backbone.batch_size):
        if fresh := [at for at, shot in enumerate(batch) if isinstance(shot.value, dict)]:
            for at, vector in zip(fresh, backbone.embed([batch[at].value for at in fresh]), strict=True):
                batch[at] = batch[at]._replace(value=vector)
            if store and key:
                new = {sha256: batch[at].value.tobytes() for at in fresh if (sha256 := batch[at].sha256)}
                with store.write(durable=False) as conn:
                    embeddings.add(conn, key, new)
                has_new = True
        yield batch
    if store and has_new:
        with store.write(durable=False) as conn:
            copies.ask_for_search(conn)


def _recalled(store: Store | None, key: str | None, shots: Iterator[Shot]) -> Iterator[Shot]:
    if not (store and key):
        yield from shots
        return
    while page := list(islice(shots, _MOST)):
        with store.read() as conn:
            known = embeddings.of_hashes(conn, key, [shot.sha256 for shot in page if shot.sha256])
        for shot in page:
            vector = known.get(shot.sha256 or "")
            yield shot._replace(value=np.frombuffer(vector, np.float16)) if vector and not shot.fault else shot


def with_values(batch: Sequence[Shot], step: Callable[[list[Any]], Iterable[object]]) -> list[Shot]:
    """After one more step, which takes the values of those that have no fault."""
    sound = [shot.value for shot in batch if not shot.fault]
    made = iter(step(sound) if sound else ())
    return [shot if shot.fault else shot._replace(value=next(made)) for shot in batch]
