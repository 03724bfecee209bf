"""Finding the fingerprints that look alike by locality-sensitive hashing, without comparing every pair.

Signatures are sorted by some of their bits, many times over, and each is compared with its next few neighbours. Copies
share most bits, so they meet in one of the orders. Each keeps only its nearest few, since photos on one background
are all close to one another, and only those are compared in full.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviewer.jobs.progress import Progress
from reviewer.messages import Message
from reviewer.photos.copies import fingerprint

_ALIKE, _SIMILAR = 0.82, 0.7  # the correlations from which two photos may be copies, and may share a background
_ORDERS, _NEIGHBOURS, _MAX_DISTANCE = 128, 6, 150
_MOST_KEPT = 12
_CROWD_PAIRS = 150_000
"""The pairs that are compared for all those signatures together that have `_MOST_KEPT` or more close to them."""
_BATCH = 1000


class LookAlikes(NamedTuple):
    """Pairs of contents, the lower id first, in the order of their worst patch."""

    one: NDArray[Any]
    other: NDArray[Any]
    worst_patch: NDArray[Any]  # infinite for a pair that correlates too little for copies


def look_alikes(
    signatures: NDArray[np.uint64],
    owners: NDArray[Any],
    fingerprints_at: Callable[[list[int]], Sequence[bytes]],
    progress: Progress,
) -> LookAlikes:
    """Return the similar pairs. `owners` gives each signature's content, in rising order."""
    pairs = _close_pairs(signatures, progress)
    worst_patch = np.full(len(pairs), np.nan, np.float32)
    for start in range(0, len(pairs), _BATCH):
        progress(Message("copies.comparing_fingerprints"), start, len(pairs))
        one, other = np.divmod(pairs[start : start + _BATCH], len(signatures))
        match = fingerprint.compare(fingerprints_at(one.tolist()), fingerprints_at(other.tolist()))
        similar = (match.correlation >= _SIMILAR) & (owners[one] != owners[other])
        patches = np.where(match.correlation >= _ALIKE, match.worst_patch, np.inf)
        worst_patch[start : start + _BATCH][similar] = patches[similar]
    order = np.argsort(worst_patch, kind="stable")[: (~np.isnan(worst_patch)).sum()]
    one, other = (owners[places] for places in np.divmod(pairs[order], len(signatures)))
    # An oblong photo has two fingerprints, and a pair counts by the better.
    firsts = np.sort(np.unique(one.astype(np.int64) << 32 | other, return_index=True)[1])
    return LookAlikes(one[firsts], other[firsts], worst_patch[order[firsts]])


def merge_groups(first: NDArray[Any], one: NDArray[Any], other: NDArray[Any]) -> None:
    """Merge the groups of each pair, in an array that gives every member its group's first."""
    while (unmerged := first[one] != first[other]).any():
        own, theirs = first[one[unmerged]], first[other[unmerged]]
        np.minimum.at(first, np.maximum(own, theirs), np.minimum(own, theirs))
        while (first[first] != first).any():
            first[:] = first[first]


def _close_pairs(signatures: NDArray[np.uint64], progress: Progress) -> NDArray[np.int64]:
    """Return each close pair as one number: the lower place times the number of signatures, plus the higher."""
    size = len(signatures)
    # Equal signatures are paired with their first, and only that goes on. They would fill each other's lists.
    hashes = signatures @ np.random.default_rng(0).integers(2**64, size=8, dtype=np.uint64)
    _, distinct, first_of = np.unique(hashes, return_index=True, return_inverse=True)
    repeated = np.flatnonzero(distinct[first_of] != np.arange(size))
    pairs = [distinct[first_of[repeated]] * size + repeated]
    nearest = _nearest(signatures, distinct, progress)
    crowded = nearest[:, -1] >= 0
    nearest[crowded, max(1, _CROWD_PAIRS // max(1, crowded.sum())) :] = -1
    for column in nearest.T:
        one = np.flatnonzero(column >= 0)
        pairs.append(np.minimum(one, column[one]) * size + np.maximum(one, column[one]))
    return np.unique(np.concatenate(pairs))


def _nearest(signatures: NDArray[np.uint64], places: NDArray[Any], progress: Progress) -> NDArray[np.int32]:
    """Return a row for each signature: the closest that it met among those at `places`, nearest first, then -1."""
    nearest = np.full((len(signatures), _MOST_KEPT), -1, np.int32)
    distances = np.full(nearest.shape, _MAX_DISTANCE + 1, np.uint8)

    def offer(own: NDArray[Any], theirs: NDArray[Any], distance: NDArray[Any]) -> None:
        new = (distance < distances[own, -1]) & (nearest[own] != theirs[:, None]).all(axis=1)
        own, theirs, distance = own[new], theirs[new], distance[new]
        further = distances[own] > distance[:, None]
        for table, value in ((nearest, theirs), (distances, distance)):
            rows = table[own]
            rows[:, 1:] = np.where(further[:, :-1], rows[:, :-1], rows[:, 1:])
            rows[np.arange(len(own)), further.argmax(axis=1)] = value
            table[own] = rows

    rng = np.random.default_rng(0)
    for done in range(_ORDERS if len(places) > 1 else 0):
        some_bits = np.take(signatures.view(np.uint8), rng.permutation(64)[:8], axis=1).view(">u8").ravel()
        order = places[np.argsort(some_bits[places], kind="stable")]
        for start in range(0, len(order), 10 * _BATCH):
            part = order[start : start + 10 * _BATCH + _NEIGHBOURS]
            words, furthest = np.ascontiguousarray(signatures[part].T), distances[part, -1]
            for step in range(1, _NEIGHBOURS + 1):
                distance = np.bitwise_count(words[:, step:] ^ words[:, :-step]).sum(axis=0, dtype=np.uint16)
                for own, theirs in ((0, step), (step, 0)):
                    if len(near := np.flatnonzero(distance < furthest[own : own + len(distance)])):
                        offer(part[near + own], part[near + theirs], distance[near])
        progress(Message("copies.looking"), done + 1, _ORDERS)
    return nearest
