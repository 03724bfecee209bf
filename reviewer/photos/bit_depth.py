"""Photos with more than 8 bits a sample. Their files seldom say which value is white, so the samples decide."""

import re
import sys
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

RESCALED = "rescaled"
"""The key in an image's `info` that says that its pixels are no longer those of its file."""

_USUAL_WHITES = tuple(2**bits - 1 for bits in (1, 8, 10, 12, 14, 16, 24, 31, 32))
_DEEP_COLOUR = re.compile(r"(?P<bands>RGB[AX]?);16(?P<order>[BLN])")
_OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
_MEASURED_SAMPLES = 10**6
_FLOAT_FILL = 1e30
_SIGNED = 2  # as a TIFF's SampleFormat


def rescale(image: Image.Image, stream: IO[bytes]) -> None:
    """Stretch a deep image, just opened from `stream`, to the range that its mode is shown in."""
    if image.mode.startswith(("I", "F")):
        _rescale_grey(image)
    elif image.format in ("PNG", "TIFF") and _DEEP_COLOUR.fullmatch(_raw_mode(image)):
        _rescale_colour(image, stream)


def _rescale_grey(image: Image.Image) -> None:
    stored = samples = np.asarray(image)
    if image.mode == "I" and image.getexif().get(ExifTags.Base.SampleFormat) != _SIGNED:
        samples = stored.view(np.uint32)  # Pillow reads unsigned samples as signed
    top = 65535 if image.mode.startswith("I;16") else 255
    _replace(image, _scaled(samples, _white(samples), top).astype(stored.dtype))


def _rescale_colour(image: Image.Image, stream: IO[bytes]) -> None:
    """Rescale 16-bit colour. Pillow keeps only the high bytes, and decoding in the other byte order gives the low."""
    high = np.asarray(image)
    if _white(high[..., :3].astype(np.uint16) * 257) == 65535:
        return
    stream.seek(0)
    low = Image.open(stream, formats=[str(image.format)])
    mode = _DEEP_COLOUR.sub(lambda match: f"{match['bands']};16{_OTHER_BYTE_ORDER[match['order']]}", _raw_mode(low))
    low.tile = [
        tile._replace(args=(mode, *tile.args[1:]) if isinstance(tile.args, tuple) else mode) for tile in low.tile
    ]
    samples = high.astype(np.uint16) << 8 | np.asarray(low)
    colour_and_alpha = [part for part in np.split(samples, [3], axis=2) if part.size]
    _replace(image, np.dstack([_scaled(part, _white(part), 255).astype(np.uint8) for part in colour_and_alpha]))


def _raw_mode(image: Image.Image) -> str:
    arguments = next((tile.args for tile in getattr(image, "tile", ())), "")
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _white(samples: NDArray[Any]) -> float:
    """Return the usual white just above the brightest samples or, where that would leave them dark, their own value.

    The brightest thousandth is not counted, because one stuck pixel would turn the rest black. Nor is the largest
    value that a sample can hold, which cameras and mosaics write where they have no data.
    """
    fill = _FLOAT_FILL if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max
    measured = samples.flat[:: samples.size // _MEASURED_SAMPLES | 1]
    measured = measured[np.isfinite(measured) & (measured > 0) & (measured < fill)]
    brightest = float(np.quantile(measured, 0.999, method="lower")) if measured.size else 1
    return next((white for white in _USUAL_WHITES if white / 4 < brightest <= white), brightest)


def _scaled(samples: NDArray[Any], white: float, top: int) -> NDArray[np.float32]:
    scaled = np.nan_to_num(samples.astype(np.float32), copy=False)
    scaled.clip(0, white, out=scaled)
    scaled *= top / white
    return scaled.round(out=scaled)


def _replace(image: Image.Image, samples: NDArray[Any]) -> None:
    image.frombytes(samples.tobytes())
    image.info.pop("transparency", None)  # it names a value in the old scale
    image.info[RESCALED] = True
