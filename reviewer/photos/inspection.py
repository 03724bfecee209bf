"""The pass that follows an import: hash each photo and see that it decodes. It resumes where it stopped."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import ExifTags

from reviewer.photos import pixels
from reviewer.photos.roots import Roots
from reviewer.store import Store
from reviewer_db.queries import photos, queue
from reviewer_db.records import Condition, Inspection, Photo

BATCH = 100


def content_hash(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def inspect(photo: Photo, file: Path) -> Inspection:
    try:
        with pixels.opened(file) as image:
            taken = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
            image.draft(None, (1, 1))  # a JPEG is read to its end either way, and this is several times quicker
            image.load()
            day = str(taken)[:10].replace(":", "-")
            return Inspection(photo.id, "ok", None, content_hash(file), day if day[:2] in ("19", "20") else None)
    except pixels.MissingPhotoError as error:
        return Inspection(photo.id, "missing", str(error), photo.sha256, photo.taken)
    except pixels.BrokenPhotoError as error:
        return Inspection(photo.id, "broken", str(error), photo.sha256, photo.taken)


def inspect_all(store: Store, roots: Roots, batch: Sequence[Photo]) -> dict[int, Inspection]:
    """Inspect and record. Broken photos leave the queue; missing ones stay, since storage comes back."""
    found = {photo.id: inspect(photo, roots.file(photo)) for photo in batch}
    if changed := [photo for photo in batch if found[photo.id][1:3] != (photo.condition, photo.fault)]:
        with store.write() as conn:
            photos.record_inspections(conn, [found[photo.id] for photo in changed])
            queue.refresh(conn, [p.id for p in changed if "broken" in (p.condition, found[p.id].condition)])
    return found


def run(store: Store, conditions: Sequence[Condition] = ("broken", "missing", "unchecked")) -> Iterator[int]:
    """Inspect every photo in one of `conditions`, yielding how many each step did."""
    for condition in conditions:
        last = 0
        while True:
            with store.read() as conn:
                batch, roots = photos.after(conn, last, BATCH, condition), Roots(store, conn)
            if not batch:
                break
            inspect_all(store, roots, batch)
            last = batch[-1].id
            yield len(batch)
