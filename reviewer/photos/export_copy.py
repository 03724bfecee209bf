"""A photo as it may leave the project: upright, and with no metadata that could name a person or a place."""

import hashlib
import io
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

from reviewer.errors import ReviewerError
from reviewer.photos import image_io, strip_metadata

RULES_VERSION = 2
"""The version of the rules by which photos are written. An export records it, so that it can be made again."""

_SUFFIXES = {"jpeg": ".jpg", "png": ".png", "webp": ".webp"}
_PADDING = 8  # bytes after a JPEG's end that are too few to say anything


class ExportedPhoto(NamedTuple):
    data: bytes
    suffix: str
    sha256: str


def read_original(file: Path, sha256: str | None) -> bytes:
    """Return the file's own bytes. Raises ReviewerError unless it still has this hash."""
    data = image_io.read(file)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise ReviewerError("photos.fault.changed_since_check")
    return data


def read(file: Path, sha256: str | None, rules: int) -> ExportedPhoto:
    """Return the photo as an export holds it. Raises ReviewerError unless the file still has this hash."""
    source = read_original(file, sha256)
    data, format, *_ = _by_rules_version_1(source) if rules == 1 else image_io.render(source)
    return ExportedPhoto(data, _SUFFIXES[format], str(sha256) if data == source else hashlib.sha256(data).hexdigest())


def _by_rules_version_1(source: bytes) -> tuple[bytes, str]:
    """Return the bytes and format. These rules removed metadata only along with a position, and rescaled nothing."""
    with image_io.opened(io.BytesIO(source), rescale=False) as image:
        format = "jpeg" if image.format == "MPO" else str(image.format).lower()
        readable = format in _SUFFIXES and image_io.is_plain(image)
        has_position = readable and _may_have_position(image, source)
    stripped, appended = strip_metadata.split_jpeg(source) if readable and format == "jpeg" else (b"", b"")
    if readable and not has_position and len(appended.strip(b"\0\xff")) <= _PADDING:
        return source, format
    return (stripped, format) if stripped else image_io.reencode(source, rescale=False)


def _may_have_position(image: Image.Image, data: bytes) -> bool:
    """Whether EXIF or XMP has a position, or one could hide in a second EXIF block or in one of ImageMagick's."""
    if ExifTags.Base.GPSInfo in image.getexif() or data.count(b"Exif\0\0") > 1 or b"Raw profile type" in data:
        return True
    return b"Latitude" in data or "Latitude" in str(image.info.get("xmp"))  # a PNG can hold it compressed
