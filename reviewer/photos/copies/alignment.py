"""Laying one photo exactly over another. A transform is a 3 by 3 affine matrix, in coordinates from 0 to 1.

Here and in `pixel_comparison`, sums over pixels avoid matrix products. Those start the linear algebra library's
threads, which on a busy machine made a comparison thirty times slower.
"""

from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from reviewer.photos.copies import fingerprint

Transform = NDArray[np.float64]

SIDE = 256
_LEVELS = (64, 128)
_STEPS, _DAMPING = 8, 0.8
_SETTLED = 0.1  # pixels
_FROM_CENTRE = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])


class Picture:
    """A photo made ready for comparing."""

    def __init__(self, image: Image.Image) -> None:
        self._image, self.size = image, image.size
        self.colour = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        self.grey = self.colour.convert("L")

    @cached_property
    def frame(self) -> Transform:
        """The transform from the picture inside any plain border to the whole."""
        return fingerprint.frame(self._image.convert("L"))

    @cached_property
    def views(self) -> list[tuple[bytes, Transform]]:
        """Return each fingerprint, with the part of the photo that it covers."""
        width, height = (min(self.size) / side for side in self.size)
        parts = (self.frame, box((1 - width) / 2, (1 - height) / 2, width, height))
        return [view for view in zip(fingerprint.of_views(self._image.convert("L")), parts, strict=False) if view[0]]


def box(left: float, top: float, width: float, height: float) -> Transform:
    return np.array([[width, 0, left], [0, height, top], [0, 0, 1]], float)


def by_fingerprints(one: Picture, other: Picture) -> Transform | None:
    """Return a rough transform from `one` to `other`, or None if either has no detail."""
    pairs = list(product(one.views, other.views))
    if not pairs:
        return None
    match = fingerprint.compare([own[0] for own, _ in pairs], [theirs[0] for _, theirs in pairs])
    best = match.correlation.argmax()
    (_, own_view), (_, other_view) = pairs[best]
    cos, sin, flip = np.cos(match.angle[best]), np.sin(match.angle[best]), -1 if match.flipped[best] else 1
    turn = np.array([[cos, sin, 0], [-flip * sin, flip * cos, 0], [0, 0, 1]])
    return np.asarray(other_view @ _FROM_CENTRE @ turn @ np.linalg.inv(own_view @ _FROM_CENTRE))


def refined(one: Picture, other: Picture, rough: Transform) -> Transform:
    """Return the transform near `rough` at which their edges agree best, by the method of Lucas and Kanade (1981)."""
    placed = rough @ one.frame
    for side in _LEVELS:
        own, theirs = (picture.grey.reduce(SIDE // side) for picture in (one, other))
        target = _edges(sampled(own, one.frame))
        down, across = np.gradient(target, 1 / side)
        shared = inside(other, placed, side, 3)
        slopes = np.concatenate((across * _grid(side), down * _grid(side)))[:, shared]
        solver = _DAMPING * np.linalg.pinv(np.einsum("ip,jp", slopes, slopes).astype(float))
        for _ in range(_STEPS):
            step = solver @ np.einsum("ip,p", slopes, (target - _edges(sampled(theirs, placed)))[shared])
            placed = placed @ (np.eye(3) + np.append(step, (0, 0, 0)).reshape(3, 3))
            if abs(step).max() * side < _SETTLED:
                break
    return np.asarray(placed @ np.linalg.inv(one.frame))


def sampled(square: Image.Image, placed: Transform) -> NDArray[np.float32]:
    """Return the part of `square` that `placed` maps to, at the size of the whole."""
    matrix = (placed[:2] * (1, 1, square.width)).ravel().tolist()
    return np.asarray(square.transform(square.size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR), "f4")


def inside(picture: Picture, placed: Transform, side: int, margin: int) -> NDArray[np.bool_]:
    """Return which pixels of a sampled square lie `margin` or more within both it and the picture's frame."""
    grid, to_frame = _grid(side), (np.linalg.inv(picture.frame) @ placed)[:2].astype(np.float32)
    places = np.concatenate((grid[:2], np.einsum("ij,jyx->iyx", to_frame, grid)))
    return np.asarray((abs(places - 0.5) < 0.5 - margin / side).all(axis=0))


def blurred(planes: NDArray[np.float32], variance: int) -> NDArray[np.float32]:
    """Blur along the last two axes, by a binomial filter with this variance in pixels."""
    sides = [(0, 0)] * (planes.ndim - 2) + [(2 * variance, 2 * variance)] * 2
    planes = np.pad(planes, sides, "edge")
    for _ in range(4 * variance):
        planes = planes[..., 1:, :] + planes[..., :-1, :]
        planes = planes[..., 1:] + planes[..., :-1]
    return planes * np.float32(0.25 ** (4 * variance))


def detail(grey: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the veins, spots and outlines, without noise and without even shading."""
    fine = blurred(grey, 1)
    return fine - blurred(fine, 3)


def _edges(grey: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return edges of even contrast, so that a caption's strong letters count no more than faint veins."""
    edges = detail(grey)
    return np.asarray(edges / (np.sqrt(blurred(edges**2, 3)) + 1))


@cache
def _grid(side: int) -> NDArray[Any]:
    """Return the x, y and 1 of each pixel's centre."""
    y, x = (np.indices((side, side), np.float32) + 0.5) / side
    return np.stack((x, y, np.ones_like(x)))
