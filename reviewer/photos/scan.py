"""The pass that follows an import: hash each photo, see that it decodes, and take its fingerprint. It resumes."""

import errno
import hashlib
import os
import stat
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path

from PIL import ExifTags

from reviewer.batches import batched
from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.photos import image_io
from reviewer.photos.copies import fingerprint
from reviewer.photos.roots import Roots
from reviewer.storage.store import Store
from reviewer_db.queries import copies, photos, queue
from reviewer_db.records import Condition, Content, Inspection, Photo

BATCH = 100
_RECORD_WAIT_S = 0.1
CHANGED = "the file has changed since it was labelled: put it back, or run `reviewer check --accept-changed`"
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


def fault(photo: Photo, file: Path | str, sha256: str | None) -> str | None:
    """Return "missing" or "changed" unless the file has this hash now. Nothing is recorded."""
    now = photo if is_as_it_was(photo, file) else hashed(photo, file)
    return "missing" if now.condition == "missing" else "changed" if now.sha256 != sha256 else None


def hashed(photo: Photo, file: Path | str) -> Inspection:
    """Not yet decoded, and so "ok" only in that the file is there."""
    try:
        stamp = _stamp(file)  # first, so that a file replaced meanwhile does not pass for the one that was hashed
        return Inspection(photo.id, "ok", None, content_hash(file), None, stamp)
    except OSError as error:
        return _unusable(photo, image_io.missing(error))


def inspect_all(
    store: Store, roots: Roots, batch: Sequence[Photo], *, accept: bool = False, threads: int = 1
) -> dict[int, Inspection]:
    """Inspect and record. Broken and changed photos leave the queue; missing ones stay, since storage comes back.

    Labels were given to a file as it was first hashed. One that differs keeps that hash, and loses its stamp, unless
    the change is accepted.
    """
    inspections, contents = _inspect(store, roots, batch, accept=accept, threads=threads)
    _record(store, batch, inspections, contents, durable=accept)
    return inspections


def confirmed(store: Store, roots: Roots, photo: Photo) -> Photo:
    """Return the photo with its hash and stamp, or raise ReviewerError if its file is not the one that was labelled.

    The file is read only if its size or time has changed, or it has not been hashed: whoever sees it first fixes which
    picture the decisions are about.
    """
    file = roots.file(photo)
    if photo.stamp and is_as_it_was(photo, file):
        return photo
    if photo.condition == "unchecked" and not photo.sha256 and (first := hashed(photo, file)).stamp:
        # Decoding it is left to the background pass, since somebody is waiting.
        inspections, contents = {photo.id: first._replace(condition="unchecked")}, list[Content]()
    else:
        inspections, contents = _inspect(store, roots, [photo], accept=False, threads=1)

    def record() -> None:
        with suppress(ReviewerError):  # a full disk must not stop a photo from being shown
            _record(store, [photo], inspections, contents, durable=False)

    result = inspections[photo.id]
    if not result.stamp:
        record()
        raise ReviewerError(result.fault or CHANGED)
    recording = threading.Thread(target=record, daemon=True)
    recording.start()
    recording.join(_RECORD_WAIT_S)  # nor must another writer
    return photo._replace(sha256=result.sha256, stamp=result.stamp)


def look_for_originals(store: Store, seen: Mapping[int, str], progress: Progress) -> dict[int, str]:
    """Inspect the changed photos whose files were replaced since the call that returned `seen`."""
    with store.read() as conn:
        changed, roots = photos.changed(conn), Roots(store, conn)
    stamps = {}
    for id, file in roots.files(changed).items():
        with suppress(OSError):
            stamps[id] = _stamp(file)
    replaced = [photo for photo in changed if stamps.get(photo.id) != seen.get(photo.id)]
    for number, batch in enumerate(batched(replaced, BATCH)):
        progress("Looking for originals", number * BATCH, len(replaced))
        inspect_all(store, roots, batch)
    return stamps


def _inspect(
    store: Store, roots: Roots, batch: Sequence[Photo], *, accept: bool, threads: int
) -> tuple[dict[int, Inspection], list[Content]]:
    """Return each photo's state, and the contents that the project has not met before."""
    files = roots.files(batch)
    with ThreadPoolExecutor(threads) as pool:
        each = pool.map if threads > 1 else map  # a pool's thread that hangs would keep the program from ending
        # Handing a small file to a thread takes longer than hashing it, so each thread is given a share.
        shares = (batch[first::threads] for first in range(threads))
        hashes = each(lambda share: [hashed(its, files[its.id]) for its in share], shares)
        found = {its.photo: its for its in sorted(chain(*hashes))}
        sound = {its.sha256: id for id, its in found.items() if its.condition == "ok" and its.sha256}
        with store.read() as conn:
            taken = copies.decoded(conn, sound)
        unread = {sha256: Path(files[id]) for sha256, id in sound.items() if sha256 not in taken}
        read = dict(zip(unread, each(_decoded, unread, unread.values()), strict=True))
    new = [its for its in read.values() if isinstance(its, Content)]
    taken |= {its.sha256: its.taken for its in new}
    for photo in batch:
        its = found[photo.id]
        if its.condition != "ok" or not its.sha256:
            continue
        if isinstance(error := read.get(its.sha256), ReviewerError):
            # A file that was hashed and has never decoded is no original, so a mended one is no change.
            never_sound = photo.condition == "unchecked" and photo.sha256 == its.sha256
            found[photo.id] = _unusable(photo._replace(sha256=None) if never_sound else photo, error)
        elif photo.sha256 in (None, its.sha256) or accept:
            found[photo.id] = its._replace(taken=taken[its.sha256])
        else:
            found[photo.id] = Inspection(photo.id, "ok", None, photo.sha256, photo.taken)
    return found, new


def _record(
    store: Store,
    batch: Sequence[Photo],
    inspections: Mapping[int, Inspection],
    contents: Sequence[Content],
    *,
    durable: bool,
) -> None:
    before = {photo.id: photo for photo in batch if inspections[photo.id][1:] != photo[5:]}
    if not before:
        return
    with store.write(durable=durable) as conn:
        # What another process has recorded meanwhile stands, if it is another hash or a fuller check.
        stored = photos.get(conn, before)
        updates = [inspections[id] for id in before if stored[id].sha256 in (before[id].sha256, inspections[id].sha256)]
        updates = [update for update in updates if update.condition != "unchecked" or not stored[update.photo].sha256]
        photos.record_inspections(conn, updates)
        if contents or any(_decoded_hash(update) != _decoded_hash(stored[update.photo]) for update in updates):
            copies.add_contents(conn, contents)
        if moved := [update.photo for update in updates if _is_withheld(update) != _is_withheld(stored[update.photo])]:
            queue.refresh(conn, moved)


def _decoded_hash(photo: Photo | Inspection) -> str | None:
    return None if photo.condition == "unchecked" else photo.sha256


def _is_withheld(photo: Photo | Inspection) -> bool:
    """Whether it is broken or changed, as `photos.WITHHELD` says in SQL."""
    return photo.condition == "broken" or (photo.condition == "ok" and bool(photo.sha256) and not photo.stamp)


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
    if not stat.S_ISREG(found.st_mode):  # opening a pipe would wait for ever
        raise OSError(errno.EINVAL, "it is not an ordinary file")
    return f"{found.st_size}:{found.st_mtime_ns}"


def _decoded(sha256: str, file: Path) -> Content | ReviewerError:
    try:
        with image_io.opened(file) as image:
            taken = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
            image.draft(None, (fingerprint.SIDE, fingerprint.SIDE))  # a JPEG is still read to its end
            day = str(taken)[:10].replace(":", "-")
            return Content(sha256, day if day[:2] in ("19", "20") else None, fingerprint.of(image_io.as_rgb(image)))
    except ReviewerError as error:
        return error


def _unusable(photo: Photo, error: ReviewerError) -> Inspection:
    condition: Condition = "missing" if isinstance(error, image_io.MissingPhotoError) else "broken"
    return Inspection(photo.id, condition, str(error), photo.sha256, photo.taken)
