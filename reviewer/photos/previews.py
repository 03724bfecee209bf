"""Reduced copies of large photos, kept in the project's disposable cache."""

import hashlib
import os
import threading
import uuid
from contextlib import suppress
from pathlib import Path

from reviewer.photos import pixels

# A 20-megapixel photo takes 60 MB decoded, and the screen asks for six at once.
_DECODING = threading.BoundedSemaphore(2)


def rendition(cache: Path, file: Path, longest: int | None) -> pixels.Rendition:
    """As `pixels.render`. A photo that has changed on disk is rendered again."""
    with pixels.opened(file) as image:
        size, stat = pixels.upright_size(image), file.stat()
    name = hashlib.sha256(os.fsencode(f"{file}:{stat.st_size}:{stat.st_mtime_ns}:{longest}")).hexdigest()
    kept = cache / "previews" / name[:2] / f"{name[2:34]}.jpg"
    with suppress(OSError):
        return pixels.Rendition(kept.read_bytes(), "jpeg", size)
    with _DECODING:
        rendered = pixels.render(file, longest)
    if longest and rendered.data:
        with suppress(OSError):  # a full disk must not stop a photo from being shown
            kept.parent.mkdir(parents=True, exist_ok=True)
            scratch = kept.with_name(uuid.uuid4().hex)
            scratch.write_bytes(rendered.data)
            scratch.replace(kept)
    return rendered
