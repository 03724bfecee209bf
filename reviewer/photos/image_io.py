"""Opening a photo, and rendering it upright and without metadata."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.photos import bit_depth, strip_metadata

MAX_PIXELS = 120_000_000
MAX_BYTES = 500 * 10**6
NOT_A_PHOTO = Message("photos.fault.not_a_photo")

pillow_heif.register_heif_opener()

_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".heic", ".heif", ".avif"),
    *(".tif", ".tiff", ".bmp", ".gif"),
)
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
_BROWSER_FORMATS = {"JPEG": "jpeg", "MPO": "jpeg", "PNG": "png", "WEBP": "webp"}
# By EXIF orientation. ImageOps.exif_transpose also writes the tags back, and fails on cameras' malformed ones.
_TRANSPOSES: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class MissingPhotoError(ReviewerError):
    """The file cannot be reached at present. Any other error from this module means that it is broken."""


class Rendition(NamedTuple):
    """A photo to give out, with no metadata but the colour profile."""

    data: bytes
    format: str
    size: tuple[int, int]  # that of the original, once upright
    untouched: bool = False  # the compressed pixels are the original's own


class Decoded(NamedTuple):
    pixels: Image.Image
    colour_profile: bytes | None
    format: str | None  # that of the file, as Pillow names it


def is_photo_name(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def photo_stem(path: str) -> str:
    """Return a file's name without its folders and, if it has a photo's ending, without that."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] if is_photo_name(name) else name


def unreadable(error: OSError) -> MissingPhotoError:
    return MissingPhotoError("photos.fault.unreadable", cause=error.strerror)


def read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise unreadable(error) from error


@contextmanager
def opened(file: Path | io.BytesIO, *, rescale: bool = True) -> Iterator[Image.Image]:
    """Open a photo. A failure to decode it, in the `with` block too, raises ReviewerError.

    With `rescale`, a photo of more than 8 bits a sample is decoded at once, and stretched so that it can be seen.
    """
    try:
        with (
            file.open("rb") if isinstance(file, Path) else file as stream,
            Image.open(stream, formats=_FORMATS) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if rescale:
                bit_depth.rescale(image, stream)
            yield image
    except Image.DecompressionBombError as error:
        raise ReviewerError("photos.fault.too_large", megapixels=MAX_PIXELS // 10**6) from error
    except UnidentifiedImageError as error:
        raise ReviewerError(NOT_A_PHOTO) from error
    except Exception as error:  # decoders raise all sorts
        if isinstance(error, OSError) and error.errno:
            raise unreadable(error) from error
        raise ReviewerError("photos.fault.damaged", cause=error) from error


def is_plain(image: Image.Image) -> bool:
    """Whether its pixels are stored upright, in colours that any browser or loader reads."""
    return (
        _orientation(image) not in _TRANSPOSES and image.mode in ("RGB", "L") and bit_depth.RESCALED not in image.info
    )


def render(original: bytes, longest: int | None = None) -> Rendition:
    """Return the photo upright and in ordinary colours, with no side longer than `longest`."""
    if rendition := without_reencoding(original, longest):
        return rendition
    return Rendition(*reencode(original, longest), upright_size(original))


def upright_size(original: bytes) -> tuple[int, int]:
    with opened(io.BytesIO(original), rescale=False) as image:
        return (image.height, image.width) if _orientation(image) in (5, 6, 7, 8) else image.size


def without_reencoding(original: bytes, longest: int | None) -> Rendition | None:
    """Return the photo with its compressed pixels untouched, or None if it has to be saved again."""
    with opened(stream := io.BytesIO(original), rescale=False) as image:
        format, size = _BROWSER_FORMATS.get(str(image.format)), image.size
        if not format or max(size) > (longest or max(size)):
            return None
        bit_depth.rescale(image, stream)
        if not is_plain(image):
            return None
        return Rendition(strip_metadata.stripped(original, format), format, size, untouched=True)


def reencode(original: bytes, longest: int | None = None, *, rescale: bool = True) -> tuple[bytes, str]:
    """Return the bytes and format of the photo as `render` would, but always compressed anew."""
    pixels, profile, stored_as = decode(original, longest, rescale=rescale)
    data = io.BytesIO()
    format = "png" if longest is None and stored_as not in ("JPEG", "MPO", "HEIF", "AVIF") else "jpeg"
    pixels.save(data, format, quality=90 if longest else 95, subsampling=0, icc_profile=profile)
    return data.getvalue(), format


def decode(original: bytes, longest: int | None, *, rescale: bool = True) -> Decoded:
    """Return the photo's pixels upright and in RGB, with no side longer than `longest`."""
    with opened(io.BytesIO(original), rescale=rescale) as image:
        orientation, format = _orientation(image), image.format
        scale = min(1.0, (longest or max(image.size)) / max(image.size))
        profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
        image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
        image.load()
        pixels = as_rgb(image)
    if longest:
        pixels.thumbnail((longest, longest))
    if orientation in _TRANSPOSES:
        pixels = pixels.transpose(_TRANSPOSES[orientation])
    pixels.info.clear()
    return Decoded(pixels, profile, format)


def load_reduced(file: Path, least: int) -> Image.Image:
    """Return the photo upright, and shrunk as far as is quick while no side is under `least`."""
    with opened(file) as image:
        orientation = _orientation(image)
        image.draft(None, (least, least))
        pixels = as_rgb(image)
        pixels = pixels.reduce(max(1, min(pixels.size) // least))
    return pixels.transpose(_TRANSPOSES[orientation]) if orientation in _TRANSPOSES else pixels


def _orientation(image: Image.Image) -> object:
    # Pillow turns a TIFF upright by itself.
    return 1 if image.format == "TIFF" else image.getexif().get(ExifTags.Base.Orientation, 1)


def as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # converting alone would clip all but the darkest greys to white
        image = image.convert("I").point(lambda grey: grey / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
