"""Grouping fingerprints that match, without comparing every pair.

Signatures are sorted by some of their bits, many times over, and each is held against its next few neighbours. Copies
share most bits, so they meet in one of the orders. Only pairs whose whole signatures are close are compared in full.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.batches import batched
from reviewer.photos import fingerprint
from reviewer.progress import Progress

ALIKE = 0.82
"""The correlation from which two photos are copies. Different leaves of one shape on white paper reach 0.81."""

_ORDERS, _NEIGHBOURS, _BITS_APART = 128, 6, 150
_AT_ONCE = 2000


def groups(
    signatures: NDArray[np.uint64], prints: Callable[[list[int]], Sequence[bytes]], progress: Progress
) -> NDArray[np.int64]:
    """For each signature, the first of those that it matches, directly or through others. `prints` fetches by place."""
    size, draw = len(signatures), np.random.default_rng(0)
    first, tried = np.arange(size), np.zeros(0, np.int64)
    for done in range(_ORDERS if size > 1 else 0):
        some_bits = np.take(signatures.view(np.uint8), draw.permutation(64)[:8], axis=1).view(">u8").ravel()
        one, other = np.concatenate(list(_close(signatures, np.argsort(some_bits, kind="stable"))), axis=1)
        pairs = (np.minimum(one, other) * size + np.maximum(one, other))[first[one] != first[other]]
        pairs = np.sort(pairs[~np.isin(pairs, tried, assume_unique=True)])
        tried = np.sort(np.concatenate((tried, pairs)), kind="stable")
        for batch in batched(pairs, _AT_ONCE):
            one, other = np.divmod(batch, size)
            alike = fingerprint.likeness(prints(one.tolist()), prints(other.tolist())) >= ALIKE
            join(first, one[alike], other[alike])
        progress("Looking for copies", done + 1, _ORDERS)
    return first


def join(first: NDArray[Any], one: NDArray[Any], other: NDArray[Any]) -> None:
    """Merge the groups of each pair, in an array that gives every member its group's first."""
    while (apart := first[one] != first[other]).any():
        own, theirs = first[one[apart]], first[other[apart]]
        np.minimum.at(first, np.maximum(own, theirs), np.minimum(own, theirs))
        while (first[first] != first).any():
            first[:] = first[first]


def _close(signatures: NDArray[np.uint64], order: NDArray[Any]) -> Iterator[NDArray[Any]]:
    for start in range(0, len(order), 5 * _AT_ONCE):
        part = order[start : start + 5 * _AT_ONCE + _NEIGHBOURS]
        words = np.ascontiguousarray(signatures[part].T)
        for step in range(1, _NEIGHBOURS + 1):
            apart = np.bitwise_count(words[:, step:] ^ words[:, :-step]).sum(axis=0, dtype=np.uint16)
            near = np.flatnonzero(apart[: 5 * _AT_ONCE] <= _BITS_APART)
            yield np.stack((part[near], part[near + step]))
