"""The pass that follows an import: hash each photo, see that it decodes, and take its fingerprint. It resumes."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from PIL import ExifTags

from reviewer.errors import ReviewerError
from reviewer.photos import fingerprint, pixels
from reviewer.photos.roots import Roots
from reviewer.progress import Progress
from reviewer.store import Store
from reviewer_db.queries import copies, photos, queue
from reviewer_db.records import Condition, Content, Inspection, Photo

BATCH = 100
UNSOUND: tuple[Condition, ...] = ("broken", "missing", "unchecked")
_THREADS = min(4, os.cpu_count() or 1)  # each can hold a whole decoded photo


def content_hash(file: Path | str) -> str:
    with open(file, "rb", buffering=0) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_as_it_was(photo: Photo, file: Path | str) -> bool:
    """By its size and time, without its being read."""
    try:
        return _stamp(file) == photo.stamp
    except OSError:
        return False


def hashed(photo: Photo, file: Path | str) -> Inspection:
    """Not yet decoded, and so "ok" only in that the file is there."""
    try:
        return Inspection(photo.id, "ok", None, content_hash(file), None, _stamp(file))
    except OSError as error:
        return _unusable(photo, pixels.missing(error))


def inspect_all(
    store: Store, roots: Roots, batch: Sequence[Photo], *, accept: bool = False, threads: int = 1
) -> dict[int, Inspection]:
    """Inspect and record. Broken photos leave the queue; missing ones stay, since storage comes back.

    Labels were given to a file as it was first hashed. One that differs keeps that hash, and loses its stamp, unless
    the change is accepted.
    """
    files = roots.files(batch)
    with ThreadPoolExecutor(threads) as pool:
        # Handing a small file to a thread takes longer than hashing it, so each thread is given a share.
        shares = (batch[first::threads] for first in range(threads))
        hashes = pool.map(lambda share: [hashed(its, files[its.id]) for its in share], shares)
        found = {its.photo: its for its in sorted(chain(*hashes))}
        sound = {its.sha256: id for id, its in found.items() if its.condition == "ok" and its.sha256}
        with store.read() as conn:
            taken = copies.decoded(conn, sound)
        unread = {sha256: Path(files[id]) for sha256, id in sound.items() if sha256 not in taken}
        read = dict(zip(unread, pool.map(_decoded, unread, unread.values()), strict=True))
    new = [its for its in read.values() if isinstance(its, Content)]
    taken |= {its.sha256: its.taken for its in new}
    for photo in batch:
        its = found[photo.id]
        if its.condition != "ok" or not its.sha256:
            continue
        if isinstance(error := read.get(its.sha256), ReviewerError):
            found[photo.id] = _unusable(photo, error)
        elif photo.sha256 in (None, its.sha256) or accept:
            found[photo.id] = its._replace(taken=taken[its.sha256])
        else:
            found[photo.id] = Inspection(photo.id, "ok", None, photo.sha256, photo.taken)
    if changed := [photo for photo in batch if found[photo.id][1:] != photo[5:]]:
        with store.write(durable=accept) as conn:
            photos.record_inspections(conn, [found[photo.id] for photo in changed])
            if new or any(found[photo.id].sha256 != photo.sha256 for photo in changed):
                copies.add_contents(conn, new)
            if mended_or_broken := [p.id for p in changed if "broken" in (p.condition, found[p.id].condition)]:
                queue.refresh(conn, mended_or_broken)
    return found


def run(
    store: Store, conditions: Sequence[Condition] = UNSOUND, *, accept: bool = False, fast: bool = False
) -> Iterator[int]:
    """Inspect every photo in one of `conditions`, yielding how many each step did. `fast` takes several cores."""
    for condition in conditions:
        for batch, roots in _batches(store, condition, BATCH * (5 if fast else 1)):
            inspect_all(store, roots, batch, accept=accept, threads=_THREADS if fast else 1)
            yield len(batch)


def check(store: Store, conditions: Sequence[Condition], progress: Progress, *, accept: bool = False) -> None:
    """As `run`, for somebody who waits."""
    with store.read() as conn:
        counts = photos.count_by_condition(conn)
    done, total = 0, sum(counts.get(its, 0) for its in conditions)
    for step in run(store, conditions, accept=accept, fast=True):
        done = min(total, done + step)
        progress("Checking photos", done, total)


def verify(store: Store, progress: Progress, *, thorough: bool) -> None:
    """See that the sound photos still are. Unless `thorough`, a file of the same size and time is not read."""
    with store.read() as conn:
        done, total = 0, photos.count_by_condition(conn).get("ok", 0)
    for batch, roots in _batches(store, "ok", 5 * BATCH):
        if unsure := [its for its in batch if thorough or not is_as_it_was(its, roots.file(its))]:
            inspect_all(store, roots, unsure, threads=_THREADS)
        done = min(total, done + len(batch))
        progress("Looking for changed photos", done, total)


def _batches(store: Store, condition: Condition, size: int) -> Iterator[tuple[list[Photo], Roots]]:
    """Each is read in a transaction of its own, so that none stays open while files are."""
    last = 0
    while True:
        with store.read() as conn:
            batch, roots = photos.after(conn, last, size, condition), Roots(store, conn)
        if not batch:
            return
        yield batch, roots
        last = batch[-1].id


def _stamp(file: Path | str) -> str:
    found = os.stat(file)
    return f"{found.st_size}:{found.st_mtime_ns}"


def _decoded(sha256: str, file: Path) -> Content | ReviewerError:
    try:
        with pixels.opened(file) as image:
            taken = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
            image.draft(None, (fingerprint.SIDE, fingerprint.SIDE))  # a JPEG is still read to its end
            day = str(taken)[:10].replace(":", "-")
            return Content(sha256, day if day[:2] in ("19", "20") else None, fingerprint.of(pixels.as_rgb(image)))
    except ReviewerError as error:
        return error


def _unusable(photo: Photo, error: ReviewerError) -> Inspection:
    condition: Condition = "missing" if isinstance(error, pixels.MissingPhotoError) else "broken"
    return Inspection(photo.id, condition, str(error), photo.sha256, photo.taken)
