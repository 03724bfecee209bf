"""A few hundred bytes that survive saving a photo again, resizing, flipping, turning and padding it.

The photo is squeezed into a square, and the edges inside its circle are read along rings. Turning the photo then
only shifts each ring, and flipping it reverses them, so that all angles are compared by one Fourier transform.
Fingerprints are stored: a change here needs a migration that has photos checked again.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

SIDE = 64
_OBLONG_RATIO = 1.05
_RINGS, _ANGLES = 11, 128
_TURNS, _PLACES = 4 * _ANGLES, 64
_LEAST_CONTRAST = 0.5  # grey levels; less is noise
_SIGNATURE_BITS, _COARSE = 512, 12
_BORDER_SIDE = 128
_PLAIN = 10  # grey levels that compression moves a flat border by
_BORDER_TILTS = np.exp(-1j * np.radians(np.arange(-45, 45, 0.5)))

# A ring carries as many waves as fit its length.
_WAVES = [int(np.pi * (ring + 0.5)) + 1 for ring in range(_RINGS)]
_KEPT = np.arange(_WAVES[-1]) < np.array(_WAVES)[:, None]
_LENGTH = 2 * sum(_WAVES)


def of_views(grey: Image.Image) -> list[bytes]:
    """Return the unframed photo's fingerprint and, since squeezing spoils a tilt, that of an oblong one's middle."""
    short = min(grey.size)
    middle = (
        [ImageOps.fit(grey, (SIDE, SIDE), Image.Resampling.BILINEAR)] if max(grey.size) > _OBLONG_RATIO * short else []
    )
    return [_of_square(square) for square in (_unframed(grey).resize((SIDE, SIDE), Image.Resampling.BILINEAR), *middle)]


def split_views(stored: bytes) -> list[bytes]:
    return [stored[at : at + _LENGTH] for at in range(0, len(stored), _LENGTH)]


def edges(grey: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return edges of even contrast, so that veins and lesions count. Otherwise all leaves on white look alike."""
    detail = _detail(grey)
    detail /= np.sqrt(_blurred(detail**2, 2)) + _LEAST_CONTRAST
    return detail


def _detail(grey: NDArray[np.float32]) -> NDArray[np.float32]:
    return _blurred(grey, 1) - _blurred(grey, 2)


def _of_square(square: Image.Image) -> bytes:
    """Return a square's fingerprint. It is empty for a picture with no detail, which would match any other such."""
    grey = np.asarray(square, np.float32)
    if _detail(grey).ravel()[_samples()].std() < _LEAST_CONTRAST / 5:
        return b""
    rings = edges(grey).ravel()[_samples()].mean(axis=1) * np.sqrt(np.arange(_RINGS) + 0.5)[:, None]
    waves = np.fft.rfft(rings)[:, : _WAVES[-1]][_KEPT].view(np.float64)
    return bytes(np.rint(waves * 127 / np.abs(waves).max()).astype(np.int8))


class Match(NamedTuple):
    """How well each pair of fingerprints agrees, at the angle and flip where it correlates best."""

    correlation: NDArray[Any]
    angle: NDArray[Any]
    """In radians. What lies at the angle `a` in the one lies at `a - angle` in the other, or `angle - a` if flipped."""
    flipped: NDArray[np.bool_]
    worst_patch: NDArray[Any]
    """The largest squared difference in any small patch, where 1 is an average patch's squared edges."""


def compare(ones: Sequence[bytes], others: Sequence[bytes]) -> Match:
    one, other = _unpacked(ones), _unpacked(others)
    turned = np.hstack([np.fft.irfft((one * waves).sum(axis=1), _TURNS) for waves in (other.conj(), other)])
    flipped, step = np.divmod(turned.argmax(axis=1), _TURNS)
    angle = step * (2 * np.pi / _TURNS)
    shift = np.exp(-1j * angle[:, None, None] * np.arange(_WAVES[-1])).astype(np.complex64)
    difference = one - np.where(flipped[:, None, None], other.conj(), other) * shift
    squares = (difference.view(np.float32).reshape(-1, 2 * _WAVES[-1]) @ _along_ring()) ** 2
    worst_patch = (squares.reshape(len(one), -1) @ _patches()).max(axis=1)
    return Match(turned.max(axis=1) * _TURNS, angle, flipped > 0, worst_patch)


def signatures(fingerprints: Sequence[bytes]) -> NDArray[np.uint64]:
    """Return a row of bits for each: how its rings lie against each other, which copies share at any angle."""
    coarse = _unpacked(fingerprints)[:, :, :_COARSE]
    inner, outer = np.triu_indices(_RINGS, 2)  # neighbours go together in every photo
    relations = (coarse[:, inner] * coarse[:, outer].conj()).real.reshape(len(fingerprints), -1)
    return np.packbits(relations @ _planes(relations.shape[1]) > 0, axis=1).view(np.uint64)


def _unpacked(fingerprints: Sequence[bytes]) -> NDArray[np.complex64]:
    """Return the waves by photo, ring and frequency, scaled so that a photo's correlation with itself is 1."""
    waves = np.zeros((len(fingerprints), *_KEPT.shape), np.complex64)
    stored = np.frombuffer(b"".join(fingerprints), np.int8).astype(np.float32).view(np.complex64)
    waves[:, _KEPT] = stored.reshape(len(fingerprints), -1)
    power = (waves.real**2 + waves.imag**2).sum(axis=1)
    waves /= np.sqrt(2 * power.sum(axis=1) - power[:, 0])[:, None, None]
    return waves


def _blurred(grey: NDArray[np.float32], sigma: int) -> NDArray[np.float32]:
    return _gaussian(sigma, grey.shape[0]) @ grey @ _gaussian(sigma, grey.shape[1]).T


@cache
def _gaussian(sigma: int, size: int) -> NDArray[np.float32]:
    distance = np.subtract.outer(np.arange(size), np.arange(size))
    weights = np.exp(-(distance**2) / (2 * sigma**2)) * (abs(distance) <= 4 * sigma)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@cache
def _samples() -> NDArray[np.int64]:
    """Return the index of the pixel at each ring, place across it, and angle."""
    radii = (np.arange(_RINGS)[:, None] + np.linspace(0, 1, 4)) * SIDE / 2 / (_RINGS + 0.5)
    points = radii[:, :, None] * np.exp(2j * np.pi * (np.arange(_ANGLES) + 0.5) / _ANGLES) + SIDE / 2 * (1 + 1j)
    return np.asarray(points.imag.astype(np.int64) * SIDE + points.real.astype(np.int64))


@cache
def _planes(size: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal((size, _SIGNATURE_BITS), np.float32)


@cache
def _along_ring() -> NDArray[np.float32]:
    """Return the matrix that turns the real and imaginary parts of a ring's waves into values at `_PLACES` angles."""
    waves = np.exp(-2j * np.pi * np.outer(np.arange(_PLACES), np.arange(_WAVES[-1])) / _PLACES)
    waves[:, 1:] *= 2
    return waves.view(float).T.astype(np.float32)


@cache
def _patches() -> NDArray[np.float32]:
    """Return the matrix that turns squared values, by ring and angle, into means over patches of the circle."""
    radii = np.repeat(np.arange(_RINGS) + 0.5, _PLACES)
    points = radii * np.tile(np.exp(2j * np.pi * np.arange(_PLACES) / _PLACES), _RINGS)
    centres = np.add.outer(np.arange(-8, 9, 2), 1j * np.arange(-8, 9, 2)).ravel()
    weights = np.exp(-(abs(points[:, None] - centres[abs(centres) < 9]) ** 2) / 4.5)
    return np.asarray(weights * (_RINGS**2 / 2) / (radii @ weights), np.float32)


def _unframed(grey: Image.Image) -> Image.Image:
    """Return the rectangle inside a plain border, or else `grey` itself. A leaf on white paper is not a rectangle."""
    if (located := _find_border(grey)) is None:
        return grey
    small, quad = located
    return small.transform(
        (_BORDER_SIDE, _BORDER_SIDE), Image.Transform.QUAD, quad.view(float).tolist(), Image.Resampling.BICUBIC
    )


def frame(grey: Image.Image) -> NDArray[np.float64]:
    """Return the affine transform from the unframed picture to `grey`, each measured from 0 to 1."""
    if (located := _find_border(grey)) is None:
        return np.eye(3)
    small, quad = located
    top_left, bottom_left, _, top_right = quad.view(float).reshape(4, 2) / small.size
    return np.vstack((np.column_stack((top_right - top_left, bottom_left - top_left, top_left)), (0, 0, 1)))


def _find_border(grey: Image.Image) -> tuple[Image.Image, NDArray[np.complex128]] | None:
    """Return a thumbnail and the picture's corners in it, anticlockwise from top left, or None without a border."""
    right, bottom = grey.width - 1, grey.height - 1
    corners = np.array([grey.getpixel(corner) for corner in ((0, 0), (right, 0), (0, bottom), (right, bottom))])
    if np.ptp(corners) > _PLAIN:
        return None
    small = grey.copy()
    small.thumbnail((_BORDER_SIDE, _BORDER_SIDE))
    inside = abs(np.asarray(small) - corners.mean()) > _PLAIN
    rows = np.flatnonzero(inside.any(axis=1))
    if len(rows) < small.height / 4:
        return None
    ends = (inside[rows].argmax(axis=1), small.width - 1 - inside[rows, ::-1].argmax(axis=1))
    turned = (np.concatenate(ends) + 0.5 + 1j * (np.tile(rows, 2) + 0.5))[:, None] * _BORDER_TILTS
    (left, top), (right_side, foot) = (
        [edge(along, axis=0) for along in (turned.real, turned.imag)] for edge in (np.min, np.max)
    )
    areas = (right_side - left + 1) * (foot - top + 1)
    at = areas.argmin()
    if (ends[1] - ends[0] + 1).sum() < 0.92 * areas[at] or areas[at] > 0.95 * inside.size:
        return None
    box = ((left, top), (left, foot), (right_side, foot), (right_side, top))
    return small, np.array([x[at] + 1j * y[at] for x, y in box]) / _BORDER_TILTS[at]
