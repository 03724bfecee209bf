"""Photos as the app shows them. Reduced copies of large ones are kept in the project's disposable cache."""

import struct
import threading
import uuid
from contextlib import suppress
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.photos import image_io, scan
from reviewer.photos.roots import Roots
from reviewer.storage.store import Store
from reviewer_db.records import Photo

# A 20-megapixel photo takes 60 MB decoded, and the screen asks for six at once.
_DECODING = threading.BoundedSemaphore(2)
_SIZE = struct.Struct("<II")  # the original's width and height, which come before the JPEG in a cached file


def rendition(store: Store, roots: Roots, photo: Photo, longest: int | None) -> image_io.Rendition:
    """Render a photo for the app. Raises ReviewerError unless its file is the one that was labelled."""
    photo = scan.require_original(store, roots, photo)
    try:
        return _rendered(store.cache, roots.file(photo), photo, longest)
    except ReviewerError:
        scan.inspect_all(store, roots, [photo])
        raise


def _rendered(cache: Path, file: Path, photo: Photo, longest: int | None) -> image_io.Rendition:
    cached = cache / "previews" / str(photo.sha256)[:2] / f"{photo.sha256}-{longest}"
    with suppress(OSError, struct.error):
        data = cached.read_bytes()
        return image_io.Rendition(data[_SIZE.size :], "jpeg", _SIZE.unpack_from(data))
    original = image_io.read(file)  # outside the semaphore, which a folder that hangs would otherwise hold
    if not scan.is_untouched(photo, file):
        raise ReviewerError("photos.fault.changed_while_read")
    if unreduced := image_io.without_reencoding(original, longest):
        return unreduced
    with _DECODING:
        rendered = image_io.render(original, longest)
    if longest and rendered.format == "jpeg":
        with suppress(OSError):  # a full disk must not stop a photo from being shown
            cached.parent.mkdir(parents=True, exist_ok=True)
            scratch = cached.with_name(uuid.uuid4().hex)
            scratch.write_bytes(_SIZE.pack(*rendered.size) + rendered.data)
            scratch.replace(cached)
    return rendered
