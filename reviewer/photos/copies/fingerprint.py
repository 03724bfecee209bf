"""A few hundred bytes that survive saving a photo again, resizing it, flipping it and turning it.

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

from reviewer.photos.copies.borders import unframed

SIDE = 64
_OBLONG = 1.05
_RINGS, _ANGLES = 11, 128
_TURNS, _PLACES = 4 * _ANGLES, 64
_LEAST_CONTRAST = 0.5  # grey levels; less is noise
_SIGNATURE_BITS, _COARSE = 512, 12

# A ring carries as many waves as fit its length.
_WAVES = [int(np.pi * (ring + 0.5)) + 1 for ring in range(_RINGS)]
_KEPT = np.arange(_WAVES[-1]) < np.array(_WAVES)[:, None]
_LENGTH = 2 * sum(_WAVES)


def of(image: Image.Image) -> bytes:
    """One fingerprint after another: of the whole and, since squeezing spoils a tilt, of an oblong photo's middle."""
    return b"".join(of_views(image.convert("L")))


def of_views(grey: Image.Image) -> list[bytes]:
    """The fingerprint of the unframed photo and, if it is oblong, that of its middle square. Either can be empty."""
    short = min(grey.size)
    middle = [ImageOps.fit(grey, (SIDE, SIDE), Image.Resampling.BILINEAR)] if max(grey.size) > _OBLONG * short else []
    return [_of_square(square) for square in (unframed(grey).resize((SIDE, SIDE), Image.Resampling.BILINEAR), *middle)]


def apart(stored: bytes) -> list[bytes]:
    return [stored[at : at + _LENGTH] for at in range(0, len(stored), _LENGTH)]


def edges(grey: NDArray[np.float32]) -> NDArray[np.float32]:
    """With their contrast evened out, so that veins and lesions count. Else any two leaves on white paper are alike."""
    found = _detail(grey)
    found /= np.sqrt(_blurred(found**2, 2)) + _LEAST_CONTRAST
    return found


def _detail(grey: NDArray[np.float32]) -> NDArray[np.float32]:
    return _blurred(grey, 1) - _blurred(grey, 2)


def _of_square(square: Image.Image) -> bytes:
    """Empty for a picture with no detail, which would match any other such."""
    grey = np.asarray(square, np.float32)
    if _detail(grey).ravel()[_samples()].std() < _LEAST_CONTRAST / 5:
        return b""
    rings = edges(grey).ravel()[_samples()].mean(axis=1) * np.sqrt(np.arange(_RINGS) + 0.5)[:, None]
    waves = np.fft.rfft(rings)[:, : _WAVES[-1]][_KEPT].view(np.float64)
    return bytes(np.rint(waves * 127 / np.abs(waves).max()).astype(np.int8))


class Likeness(NamedTuple):
    """For each pair of fingerprints, at the angle and flip where they correlate best."""

    correlation: NDArray[Any]
    angle: NDArray[Any]
    """In radians. What lies at the angle `a` in the one lies at `a - angle` in the other, or `angle - a` if flipped."""
    flipped: NDArray[np.bool_]
    worst_patch: NDArray[Any]
    """The largest squared difference in any small patch, where 1 is an average patch's squared edges."""


def likeness(ones: Sequence[bytes], others: Sequence[bytes]) -> Likeness:
    one, other = _unpacked(ones), _unpacked(others)
    turned = np.hstack([np.fft.irfft((one * waves).sum(axis=1), _TURNS) for waves in (other.conj(), other)])
    flipped, step = np.divmod(turned.argmax(axis=1), _TURNS)
    angle = step * (2 * np.pi / _TURNS)
    shift = np.exp(-1j * angle[:, None, None] * np.arange(_WAVES[-1])).astype(np.complex64)
    difference = one - np.where(flipped[:, None, None], other.conj(), other) * shift
    squares = (difference.view(np.float32).reshape(-1, 2 * _WAVES[-1]) @ _along_ring()) ** 2
    worst_patch = (squares.reshape(len(one), -1) @ _patches()).max(axis=1)
    return Likeness(turned.max(axis=1) * _TURNS, angle, flipped > 0, worst_patch)


def signatures(prints: Sequence[bytes]) -> NDArray[np.uint64]:
    """A row of bits each, which mostly agree between copies at any angle: how the rings lie against each other."""
    coarse = _unpacked(prints)[:, :, :_COARSE]
    inner, outer = np.triu_indices(_RINGS, 2)  # neighbours go together in every photo
    relations = (coarse[:, inner] * coarse[:, outer].conj()).real.reshape(len(prints), -1)
    return np.packbits(relations @ _planes(relations.shape[1]) > 0, axis=1).view(np.uint64)


def _unpacked(prints: Sequence[bytes]) -> NDArray[np.complex64]:
    """By photo, ring and wave, scaled so that a photo's correlation with itself is 1."""
    waves = np.zeros((len(prints), *_KEPT.shape), np.complex64)
    stored = np.frombuffer(b"".join(prints), np.int8).astype(np.float32).view(np.complex64)
    waves[:, _KEPT] = stored.reshape(len(prints), -1)
    power = (waves.real**2 + waves.imag**2).sum(axis=1)
    waves /= np.sqrt(2 * power.sum(axis=1) - power[:, 0])[:, None, None]
    return waves


def _blurred(grey: NDArray[np.float32], sigma: int) -> NDArray[np.float32]:
    return _gaussian(sigma, grey.shape[0]) @ grey @ _gaussian(sigma, grey.shape[1]).T


@cache
def _gaussian(sigma: int, size: int) -> NDArray[np.float32]:
    apart = np.subtract.outer(np.arange(size), np.arange(size))
    weights = np.exp(-(apart**2) / (2 * sigma**2)) * (abs(apart) <= 4 * sigma)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@cache
def _samples() -> NDArray[np.int64]:
    """The pixel at each ring, place across it, and angle."""
    radii = (np.arange(_RINGS)[:, None] + np.linspace(0, 1, 4)) * SIDE / 2 / (_RINGS + 0.5)
    points = radii[:, :, None] * np.exp(2j * np.pi * (np.arange(_ANGLES) + 0.5) / _ANGLES) + SIDE / 2 * (1 + 1j)
    return np.asarray(points.imag.astype(np.int64) * SIDE + points.real.astype(np.int64))


@cache
def _planes(size: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal((size, _SIGNATURE_BITS), np.float32)


@cache
def _along_ring() -> NDArray[np.float32]:
    """Turns the real and imaginary parts of a ring's waves into its values at `_PLACES` angles."""
    waves = np.exp(-2j * np.pi * np.outer(np.arange(_PLACES), np.arange(_WAVES[-1])) / _PLACES)
    waves[:, 1:] *= 2
    return waves.view(float).T.astype(np.float32)


@cache
def _patches() -> NDArray[np.float32]:
    """Turns squared values, by ring and angle, into their means over patches that cover the circle."""
    radii = np.repeat(np.arange(_RINGS) + 0.5, _PLACES)
    points = radii * np.tile(np.exp(2j * np.pi * np.arange(_PLACES) / _PLACES), _RINGS)
    centres = np.add.outer(np.arange(-8, 9, 2), 1j * np.arange(-8, 9, 2)).ravel()
    weights = np.exp(-(abs(points[:, None] - centres[abs(centres) < 9]) ** 2) / 4.5)
    return np.asarray(weights * (_RINGS**2 / 2) / (radii @ weights), np.float32)
