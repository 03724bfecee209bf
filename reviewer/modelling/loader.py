"""Photos on their way to a model: decoded ahead of it, in batches, and embedded only once."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image

from reviewer.errors import ReviewerError
from reviewer.importing.records import left_out
from reviewer.messages import Message, Text
from reviewer.photos import image_io, scan
from reviewer.photos.roots import Roots
from reviewer.results import LeftOut
from reviewer.storage.store import Store
from reviewer_db.queries import copies, embeddings
from reviewer_db.records import Photo
from reviewer_models.prefetch import map_ahead

if TYPE_CHECKING:
    from reviewer_models.backbones import Backbone

_THREADS = min(8, os.cpu_count() or 1)
_LONGEST_BATCH = 256
"""This counts the photos that need no work too."""


class Item(NamedTuple):
    """One photo, as it passes from step to step."""

    id: int
    file: Path
    sha256: str | None = None
    """The key of its embedding. None for a file that has changed since it was hashed."""
    value: Any = None
    """What the last step made of it."""
    fault: Text | None = None

    @property
    def left_out(self) -> LeftOut:
        return left_out(self.file, None, self.file.name, self.fault or "")


def read(file: Path, side: int) -> Image.Image:
    """Return a photo half as large again as the model takes, so that the model's own scaling decides what it sees."""
    return image_io.load_reduced(file, side * 3 // 2)


def inspected_items(store: Store, pages: Iterable[Sequence[Photo]]) -> Iterator[Item]:
    """Yield an item for each photo, after inspecting any that is not known to be sound and unchanged."""
    for page in filter(None, pages):
        with store.read() as conn:
            roots = Roots(store, conn)
        unsure = [photo for photo in page if photo.condition != "ok" or not scan.is_untouched(photo, roots.file(photo))]
        inspections = scan.inspect_all(store, roots, unsure, threads=min(4, _THREADS)) if unsure else {}
        for photo in page:
            now = inspections.get(photo.id, photo)
            fault = None if now.stamp else Message.from_stored(now.fault) if now.fault else scan.CHANGED
            yield Item(photo.id, roots.file(photo), None if fault else now.sha256, fault=fault)


def decoded_batches(
    items: Iterable[Item], side: int, prepare: Callable[[Image.Image], Any], size: int
) -> Iterator[list[Item]]:
    """Yield batches with `size` prepared photos each. An item that has a value or a fault goes along as it is."""

    def decode(item: Item) -> tuple[Item, bool]:
        if item.fault or item.value is not None:
            return item, False
        try:
            return item._replace(value=prepare(read(item.file, side))), True
        except ReviewerError as error:
            return item._replace(fault=error.message), False

    batch, prepared = [], 0
    for item, is_prepared in map_ahead(decode, items, _THREADS, 2 * size):
        batch.append(item)
        prepared += is_prepared
        if prepared == size or len(batch) >= max(size, _LONGEST_BATCH):
            yield batch
            batch, prepared = [], 0
    if batch:
        yield batch


def embedded_batches(store: Store | None, backbone: "Backbone", items: Iterable[Item]) -> Iterator[list[Item]]:
    """Yield batches whose values are embeddings. Those of a backbone that is not tuned are kept in the project."""
    key, has_new = backbone.key, False
    items = _with_stored_embeddings(store, key, iter(items)) if store and key else items
    for batch in decoded_batches(items, backbone.side, backbone.prepare, backbone.batch_size):
        if fresh := [index for index, item in enumerate(batch) if isinstance(item.value, dict)]:
            for index, vector in zip(fresh, backbone.embed([batch[index].value for index in fresh]), strict=True):
                batch[index] = batch[index]._replace(value=vector)
            if store and key:
                new = {sha256: batch[index].value.tobytes() for index in fresh if (sha256 := batch[index].sha256)}
                with store.write(durable=False) as conn:
                    embeddings.add(conn, key, new)
                has_new = True
        yield batch
    if store and has_new:
        with store.write(durable=False) as conn:
            copies.ask_for_search(conn)


def map_values(batch: Sequence[Item], step: Callable[[list[Any]], Iterable[object]]) -> list[Item]:
    """Return the batch after one more step, which takes the values of all the items that have no fault."""
    values = [item.value for item in batch if not item.fault]
    results = iter(step(values) if values else ())
    return [item if item.fault else item._replace(value=next(results)) for item in batch]


def _with_stored_embeddings(store: Store, key: str, items: Iterator[Item]) -> Iterator[Item]:
    while page := list(islice(items, _LONGEST_BATCH)):
        with store.read() as conn:
            vectors = embeddings.of_hashes(conn, key, [item.sha256 for item in page if item.sha256])
        for item in page:
            vector = vectors.get(item.sha256 or "")
            yield item._replace(value=np.frombuffer(vector, np.float16)) if vector and not item.fault else item
