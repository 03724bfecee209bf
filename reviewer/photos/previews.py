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
    """Render the picture that the project holds labels for. Raises ReviewerError if its file is any other."""
    photo = scan.confirmed(store, roots, photo)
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
    if not scan.is_as_it_was(photo, file):
        raise ReviewerError("the file changed while it was read")
    if unreduced := image_io.passed_on(original, longest):
        return unreduced
    with _DECODING:
        rendered = image_io.render(original, longest)
    if longest and rendered.format == "jpeg":
        _keep(cached, _SIZE.pack(*rendered.size) + rendered.data)
    return rendered


def _keep(file: Path, data: bytes) -> None:
    with suppress(OSError):  # a full disk must not stop a photo from being shown
        file.parent.mkdir(parents=True, exist_ok=True)
        scratch = file.with_name(uuid.uuid4().hex)
        scratch.write_bytes(data)
        scratch.replace(file)
