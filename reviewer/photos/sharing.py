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
_PADDING = 8  # bytes after a JPEG's end that are too few to say anything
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
        located = readable and _may_be_located(image, original)
    data, appended = _bare(original) if readable and format == "jpeg" else (b"", 0)
    if readable and not located and appended <= _PADDING:
        return Shared(original, _SUFFIXES[format], str(sha256))
    if not data:
        data, format = pixels.encoded(io.BytesIO(original))
    return Shared(data, _SUFFIXES[format], hashlib.sha256(data).hexdigest())


def _may_be_located(image: Image.Image, data: bytes) -> bool:
    """In EXIF, as text in XMP, or where it cannot be seen: in a second EXIF block, or one that ImageMagick encoded."""
    if ExifTags.Base.GPSInfo in image.getexif() or data.count(b"Exif\0\0") > 1 or b"Raw profile type" in data:
        return True
    return b"Latitude" in data or "Latitude" in str(image.info.get("xmp"))  # a PNG can hold it compressed


def _bare(jpeg: bytes) -> tuple[bytes, int]:
    """The same compressed pixels without metadata, and how much follows them: phones append pictures and video."""
    kept, at = [], 0
    while (marker := _MARKER.search(jpeg, at)) and marker[1][0] != _END:
        end = marker.end() + int.from_bytes(jpeg[marker.end() : marker.end() + 2])
        is_note = marker[1][0] >= 0xE0 and not jpeg.startswith(_NEEDED_NOTES, marker.end() + 2)
        kept.append(jpeg[at : marker.start() if is_note else end])
        at = end
    end = marker.end() if marker else len(jpeg)
    return b"".join((*kept, jpeg[at:end])), len(jpeg[end:].strip(b"\0\xff"))
