"""Finding a picture inside the plain border that padding it, or turning it on a larger canvas, has added."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SIDE = 128
_PLAIN = 10  # grey levels that compression moves a flat border by
_ANGLES = np.exp(-1j * np.radians(np.arange(-45, 45, 0.5)))


def unframed(grey: Image.Image) -> Image.Image:
    """`grey` itself unless what lies inside its border is a rectangle. A leaf on white paper is none."""
    if (located := _locate(grey)) is None:
        return grey
    small, quad = located
    return small.transform((_SIDE, _SIDE), Image.Transform.QUAD, quad.view(float).tolist(), Image.Resampling.BICUBIC)


def frame(grey: Image.Image) -> NDArray[np.float64]:
    """The affine map from the unframed picture to `grey`, each measured from 0 to 1."""
    if (located := _locate(grey)) is None:
        return np.eye(3)
    small, quad = located
    top_left, bottom_left, _, top_right = quad.view(float).reshape(4, 2) / small.size
    return np.vstack((np.column_stack((top_right - top_left, bottom_left - top_left, top_left)), (0, 0, 1)))


def _locate(grey: Image.Image) -> tuple[Image.Image, NDArray[np.complex128]] | None:
    """A thumbnail and the corners of the picture in it, anticlockwise from the top left. None without a border."""
    right, bottom = grey.width - 1, grey.height - 1
    corners = np.array([grey.getpixel(its) for its in ((0, 0), (right, 0), (0, bottom), (right, bottom))])
    if np.ptp(corners) > _PLAIN:
        return None
    small = grey.copy()
    small.thumbnail((_SIDE, _SIDE))
    inside = abs(np.asarray(small) - corners.mean()) > _PLAIN
    rows = np.flatnonzero(inside.any(axis=1))
    if len(rows) < small.height / 4:
        return None
    ends = (inside[rows].argmax(axis=1), small.width - 1 - inside[rows, ::-1].argmax(axis=1))
    turned = (np.concatenate(ends) + 0.5 + 1j * (np.tile(rows, 2) + 0.5))[:, None] * _ANGLES
    (left, top), (right_side, foot) = (
        [edge(its, axis=0) for its in (turned.real, turned.imag)] for edge in (np.min, np.max)
    )
    areas = (right_side - left + 1) * (foot - top + 1)
    at = areas.argmin()
    if (ends[1] - ends[0] + 1).sum() < 0.92 * areas[at] or areas[at] > 0.95 * inside.size:
        return None
    box = ((left, top), (left, foot), (right_side, foot), (right_side, top))
    return small, np.array([x[at] + 1j * y[at] for x, y in box]) / _ANGLES[at]
