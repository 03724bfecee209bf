"""Whether two photos that look alike are one picture: laid over one another, they must agree in every small patch.

A correlation over the whole photo cannot tell, because a shared background outweighs the leaf on it.
Results are stored: a change here needs a migration that empties `comparisons`.
"""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from reviewer.errors import ReviewerError
from reviewer.photos import image_io, scan
from reviewer.photos.copies import alignment, cropped_copies
from reviewer.photos.copies.alignment import Picture, Transform, blurred
from reviewer.photos.roots import Roots
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import copies, photos
from reviewer_db.queries.copies import Difference, Pair

UNRELATED = Difference(99.0, 99.0)

_EDGE_LIMIT = 0.3
_WATERMARK = 3.25
_RESAVED = 12  # grey levels that saving or resizing can move a pixel by, at half of `alignment.SIDE`
_EDGE_NOISE, _COLOUR_NOISE = 10, 16  # squared grey levels
_BURNT_OUT = 250
_LEAST_SHARED = 0.25
_BAND = 7  # captions and agencies' bars lie within this fraction of a side
_PER_WRITE, _PICTURES_HELD = 200, 16
_TO_YCC = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)


class ComparisonCache:
    """Compares contents, and stores the results, since each opens two files. `content` gives each photo's."""

    def __init__(self, store: Store, conn: Connection, content: NDArray[Any]) -> None:
        self._store, self._conn, self._content = store, conn, content
        self._roots, self._known = Roots(store, conn), copies.all_comparisons(conn)
        self._unsaved: dict[Pair, Difference | None] = {}
        self._picture = lru_cache(_PICTURES_HELD)(self._read)

    def difference(self, pair: Pair) -> Difference | None:
        """Return how far two contents differ, or None while either file cannot be read."""
        if known := self._known.get(pair):
            return known
        one = self._picture(pair.one)
        other = one and self._picture(pair.other)
        difference = compare(one, other, cropped=pair.cropped) if one and other else None
        if difference or pair not in self._known:
            self._known[pair] = self._unsaved[pair] = difference
        if len(self._unsaved) >= _PER_WRITE:
            self.close()
        return difference

    def _read(self, content: int) -> Picture | None:
        """Read a content from any photo whose file still has it."""
        for photo in photos.get(self._conn, np.flatnonzero(self._content == content).tolist()).values():
            file = self._roots.file(photo)
            if scan.is_untouched(photo, file) or scan.hash_photo(photo, file).sha256 == photo.sha256:
                with suppress(ReviewerError):  # `check` reports a photo that cannot be read
                    return Picture(image_io.load_reduced(file, alignment.SIDE))
        return None

    def close(self) -> None:
        """Store the results so far. The cache can still be used."""
        if self._unsaved:
            with self._store.write(durable=False) as conn:
                copies.add_comparisons(conn, self._unsaved)
            self._unsaved = {}


def is_same(difference: Difference) -> bool:
    return difference.anywhere <= 1


def may_be_watermarked(difference: Difference) -> bool:
    """Whether a caption or a watermark could explain the difference. So could another leaf, if it is small."""
    return difference.inner <= _WATERMARK


def compare(one: Picture, other: Picture, *, cropped: bool) -> Difference:
    """Return how far they differ. With `cropped`, one may lie anywhere in the other; otherwise they share a centre."""
    own, theirs = (np.asarray(picture.colour.reduce(2), np.int16) for picture in (one, other))
    if abs(own - theirs).max() <= _RESAVED:
        return Difference(0.0, 0.0)
    if not cropped:
        rough = alignment.by_fingerprints(one, other)
        return UNRELATED if rough is None else _difference(one, other, rough)
    for part, whole in ((one, other), (other, one)):
        if (rough := cropped_copies.locate(part.grey, whole.grey)) is not None:
            return _difference(part, whole, rough)
    return UNRELATED


def _difference(one: Picture, other: Picture, rough: Transform) -> Difference:
    placed = alignment.refined(one, other, rough) @ one.frame
    side = max(32, min(alignment.SIDE, *one.size, *other.size) // 2 * 2)
    shared = alignment.inside(other, placed, side, 4)
    if shared.mean() < _LEAST_SHARED:
        return UNRELATED
    own, theirs = _planes(one, one.frame, side), _planes(other, placed, side)
    # In a small file, less is left of what tells two leaves apart.
    edges = _edge_mismatch(own[0], theirs[0], shared) / (_EDGE_LIMIT * max(0.5, side / alignment.SIDE))
    band = len(edges) // _BAND
    inner = np.pad(np.ones((len(edges) - 2 * band,) * 2, bool), band)
    colours = _colour_mismatch(_halved(own), _halved(theirs), _halved(shared) == 1, inner)
    mismatch = np.maximum(edges, colours)
    return Difference(float(mismatch.max()), float(mismatch[inner].max()))


def _planes(picture: Picture, placed: Transform, side: int) -> NDArray[np.float32]:
    """Return brightness and two planes of colour."""
    rgb = alignment.sampled(picture.colour.resize((side, side), Image.Resampling.BILINEAR), placed)
    return np.asarray(np.einsum("ij,jyx->iyx", _TO_YCC, np.ascontiguousarray(rgb.transpose(2, 0, 1))))


def _edge_mismatch(
    one: NDArray[np.float32], other: NDArray[np.float32], shared: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """Return a half-size map that is about 1 where both have edges and these are unrelated, and low for a blur."""
    own, theirs = (alignment.detail(grey) * shared for grey in (one, other))
    own_power, other_power, common = blurred(_halved(np.stack((own**2, theirs**2, own * theirs))), 2)
    possible = np.sqrt(own_power * other_power)
    return np.asarray((possible - common) / (possible + _EDGE_NOISE))


def _colour_mismatch(
    one: NDArray[np.float32], other: NDArray[np.float32], shared: NDArray[np.bool_], inner: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """Return the difference that no overall change of brightness or tint explains, relative to the detail there."""
    pair, known = (blurred(one, 1), blurred(other, 1)), shared & inner
    darker, brighter = sorted((planes[:1] for planes in pair), key=lambda grey: grey[:, known].sum())
    paler, richer = sorted(pair, key=lambda planes: abs(planes[1:, known]).sum())
    # Brightness follows brightness alone. If colour had a say, a green leaf could be explained as white paper.
    brightened = _fit(brighter, darker, known & (brighter[0] < _BURNT_OUT)).clip(max=255)
    actual, fitted = np.vstack((brighter, paler[1:])), np.vstack((brightened, _fit(paler[1:], richer, known)))
    both = actual + fitted
    squares = np.stack(((actual - fitted) ** 2, (both - blurred(both, 4)) ** 2 / 2))
    error, allowed = blurred(squares.sum(axis=1) * shared, 8)
    return np.asarray(np.sqrt(error / (allowed + _COLOUR_NOISE)))


def _fit(planes: NDArray[np.float32], terms: NDArray[np.float32], shared: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Return the weighted sums of `terms` and a constant that come nearest to `planes`, by least squares."""
    terms = np.vstack((np.ones_like(terms[:1]), terms))
    known = terms[:, shared].astype(float)
    weights = np.linalg.lstsq(np.einsum("ip,jp", known, known), np.einsum("ip,jp", known, planes[:, shared]))[0]
    return np.asarray(np.einsum("ij,iyx->jyx", weights.astype(np.float32), terms))


def _halved(planes: NDArray[Any]) -> NDArray[np.float32]:
    rows = planes[..., ::2, :].astype(np.float32) + planes[..., 1::2, :]
    return np.asarray((rows[..., ::2] + rows[..., 1::2]) / 4)
