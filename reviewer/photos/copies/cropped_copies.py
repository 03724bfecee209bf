"""Where one photo may be a part of another, wherever it was cut and however it was stretched."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from reviewer.photos.copies.alignment import Transform, box
from reviewer.photos.copies.fingerprint import SIDE, edges

_PASSES = ((SIDE // 2, 5, 0.7), (SIDE, 10, 0.85))
"""A quick pass and then a close one: the pixels a side, the sizes tried each way, and the correlation that passes."""
_SMALLEST = 0.55


def locate(part: Image.Image, whole: Image.Image) -> Transform | None:
    """Return a rough transform from `part` to `whole`, which are grey squares, or None if it fits nowhere."""
    part, whole = part.reduce(2), whole.reduce(2)
    for side, sizes, least in _PASSES:
        correlation, place = _best_placement(part, whole, side, sizes)
        if correlation < least:
            return None
    return place


def _best_placement(part: Image.Image, whole: Image.Image, side: int, sizes: int) -> tuple[float, Transform]:
    """Return the highest correlation of their edges over the part's width, height and place, and its transform."""
    field = _edges(whole, side, side)
    best, place = 0.0, np.eye(3)
    margin = side // 16  # the part may reach a little beyond the whole
    waves, power = np.fft.rfft2(field), np.pad((field**2).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    for width, height in product(np.rint(np.linspace(_SMALLEST, 1, sizes) * side).astype(int).tolist(), repeat=2):
        piece = _edges(part, width, height)[margin:-margin, margin:-margin]
        rows, columns = piece.shape
        under = power[rows:, columns:] - power[:-rows, columns:] - power[rows:, :-columns] + power[:-rows, :-columns]
        products = np.fft.irfft2(waves * np.fft.rfft2(piece, field.shape).conj())[: len(under), : under.shape[1]]
        correlations = products / np.sqrt(under.clip(0) * (piece**2).sum() + 1)
        if correlations.max() > best:
            top, left = divmod(int(correlations.argmax()), under.shape[1])
            best = float(correlations.max())
            place = box((left - margin) / side, (top - margin) / side, width / side, height / side)
    return best, place


def _edges(grey: Image.Image, width: int, height: int) -> NDArray[Any]:
    return edges(np.asarray(grey.resize((width, height), Image.Resampling.BILINEAR), np.float32))
