"""Whether one photo is a part of another, wherever it was cut and however it was stretched."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from reviewer.photos.fingerprint import SIDE, edges

SOURCE_SIDE = 2 * SIDE
_LOOKS = ((SIDE // 2, 5, 0.7), (SIDE, 10, 0.85))
"""A quick look and then a close one: the pixels a side, the sizes tried each way, and the correlation that passes.

Different leaves of one shape on white paper reach 0.82 in the close one.
"""
_SMALLEST = 0.55


def found(one: Image.Image, other: Image.Image) -> bool:
    greys = [its.convert("L").resize((SOURCE_SIDE, SOURCE_SIDE), Image.Resampling.BILINEAR) for its in (one, other)]
    return any(
        all(_best(part, whole, side, sizes) >= least for side, sizes, least in _LOOKS)
        for part, whole in (greys, greys[::-1])
    )


def _best(part: Image.Image, whole: Image.Image, side: int, sizes: int) -> float:
    """The highest correlation of their edges, over the part's width, height and place."""
    field = _edges(whole, side, side)
    best = 0.0
    margin = side // 16  # the part may reach a little beyond the whole
    waves, power = np.fft.rfft2(field), np.pad((field**2).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    for width, height in product(np.rint(np.linspace(_SMALLEST, 1, sizes) * side).astype(int).tolist(), repeat=2):
        piece = _edges(part, width, height)[margin:-margin, margin:-margin]
        rows, columns = piece.shape
        under = power[rows:, columns:] - power[:-rows, columns:] - power[rows:, :-columns] + power[:-rows, :-columns]
        products = np.fft.irfft2(waves * np.fft.rfft2(piece, field.shape).conj())[: len(under), : under.shape[1]]
        best = max(best, float((products / np.sqrt(under.clip(0) * (piece**2).sum() + 1)).max()))
    return best


def _edges(grey: Image.Image, width: int, height: int) -> NDArray[Any]:
    return edges(np.asarray(grey.resize((width, height), Image.Resampling.BILINEAR), np.float32))
