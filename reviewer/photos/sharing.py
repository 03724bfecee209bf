"""A photo as it may leave the project: upright, and without the place where it was taken."""

import hashlib
import io
import re
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

from reviewer.errors import ReviewerError
from reviewer.photos import pixels

_SUFFIXES = {"jpeg": ".jpg", "png": ".png", "webp": ".webp"}
_MARKER = re.compile(rb"\xff([^\x00\x01\xd0-\xd8\xff])")  # those that have a length, and the end
_END = 0xD9
_NEEDED_NOTES = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")  # they say how to read the colours


class Shared(NamedTuple):
    data: bytes
    suffix: str
    sha256: str


def read(file: Path, sha256: str | None) -> Shared:
    """The file's own bytes where they will do. Raises ReviewerError unless it still has this hash."""
    try:
        original = file.read_bytes()
    except OSError as error:
        raise pixels.missing(error) from error
    if hashlib.sha256(original).hexdigest() != sha256:
        raise ReviewerError("it has changed since it was checked")
    with pixels.opened(io.BytesIO(original)) as image:
        format = "jpeg" if image.format == "MPO" else str(image.format).lower()
        readable = format in _SUFFIXES and pixels.is_plain(image)
        if readable and image.format != "MPO" and not _is_located(image, original):
            return Shared(original, _SUFFIXES[format], str(sha256))
    if readable and format == "jpeg":
        data = _bare(original)
    else:
        data, format = pixels.encoded(io.BytesIO(original))
    return Shared(data, _SUFFIXES[format], hashlib.sha256(data).hexdigest())


def _is_located(image: Image.Image, data: bytes) -> bool:
    """In EXIF, or as text in XMP, which a PNG can hold compressed."""
    texts = (data, *(str(image.info.get(key, "")).encode() for key in ("xmp", "Raw profile type xmp")))
    return ExifTags.Base.GPSInfo in image.getexif() or any(b"Latitude" in text for text in texts)


def _bare(jpeg: bytes) -> bytes:
    """The same compressed pixels, without metadata and without the further pictures or video that phones append."""
    kept, at = [], 0
    while (marker := _MARKER.search(jpeg, at)) and marker[1][0] != _END:
        end = marker.end() + int.from_bytes(jpeg[marker.end() : marker.end() + 2])
        is_note = marker[1][0] >= 0xE0 and not jpeg.startswith(_NEEDED_NOTES, marker.end() + 2)
        kept.append(jpeg[at : marker.start() if is_note else end])
        at = end
    return b"".join((*kept, jpeg[at : marker.end() if marker else None]))
