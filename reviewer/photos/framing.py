"""Finding a picture inside the plain border that padding it, or turning it on a larger canvas, has added."""

import numpy as np
from PIL import Image

_SIDE = 128
_PLAIN = 10  # grey levels that compression moves a flat border by
_ANGLES = np.exp(-1j * np.radians(np.arange(-45, 45, 0.5)))


def unframed(grey: Image.Image) -> Image.Image:
    """`grey` itself unless what lies inside its border is a rectangle. A leaf on white paper is none."""
    right, bottom = grey.width - 1, grey.height - 1
    corners = np.array([grey.getpixel(its) for its in ((0, 0), (right, 0), (0, bottom), (right, bottom))])
    if np.ptp(corners) > _PLAIN:
        return grey
    small = grey.copy()
    small.thumbnail((_SIDE, _SIDE))
    inside = abs(np.asarray(small) - corners.mean()) > _PLAIN
    rows = np.flatnonzero(inside.any(axis=1))
    if len(rows) < small.height / 4:
        return grey
    ends = (inside[rows].argmax(axis=1), small.width - 1 - inside[rows, ::-1].argmax(axis=1))
    turned = (np.concatenate(ends) + 0.5 + 1j * (np.tile(rows, 2) + 0.5))[:, None] * _ANGLES
    (left, top), (right_side, foot) = (
        [edge(its, axis=0) for its in (turned.real, turned.imag)] for edge in (np.min, np.max)
    )
    areas = (right_side - left + 1) * (foot - top + 1)
    at = areas.argmin()
    if (ends[1] - ends[0] + 1).sum() < 0.92 * areas[at] or areas[at] > 0.95 * inside.size:
        return grey
    box = ((left, top), (left, foot), (right_side, foot), (right_side, top))
    quad = np.array([x[at] + 1j * y[at] for x, y in box]) / _ANGLES[at]
    return small.transform((_SIDE, _SIDE), Image.Transform.QUAD, quad.view(float).tolist(), Image.Resampling.BICUBIC)
