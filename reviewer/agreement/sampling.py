"""Which photos are a random sample: those up to the first in the random order that nobody has been asked about."""

from typing import NamedTuple

import numpy as np

from reviewer.snapshot.snapshot import Array

FEWEST = 10
"""Sampled photos that a stratum needs to stand alone."""
_PATIENCE = 20
"""Blind answers that may overtake a photo before the sample stops waiting for it."""


class Stratum(NamedTuple):
    photos: Array
    """In the random order."""
    sampled: int

    @property
    def sample(self) -> Array:
        return self.photos[: self.sampled]


def strata(shuffled: Array, imports: Array, asked: Array) -> list[Stratum]:
    """`shuffled` holds photo ids in the random order. The others are by photo.

    The audit takes all imports in one order, so a new import is behind the earlier ones until it has caught up. Those
    are then a stratum of their own. No import counts as further on than one before it: only the queue's choices,
    which are not random, could have put it there.
    """
    of_import, unasked = imports[shuffled], np.flatnonzero(~asked[shuffled])
    # The earliest import that has a gap so far, along the order: it steps down where an earlier import's sample ends.
    earliest = np.minimum.accumulate(of_import[unasked])
    steps = np.flatnonzero(np.diff(earliest, prepend=np.iinfo(np.int64).max))
    ends = [*unasked[steps].tolist(), len(shuffled)]
    found, rest, end = [], np.ones(len(shuffled), bool), ends[0]
    for behind, further in zip(earliest[steps].tolist(), ends[1:], strict=True):
        if (of_import[end:further] < behind).sum() >= FEWEST:
            own = rest & (of_import >= behind)
            found.append(Stratum(shuffled[own], int(own[:end].sum())))
            rest, end = rest & ~own, further
    return [*found, Stratum(shuffled[rest], int(rest[:end].sum()))]


def overtaken(shuffled: Array, imports: Array, blind: Array) -> Array:
    """The photos that the audit has long gone past. `blind` holds those that were answered blind.

    One of them that has no answer is open in the browser of somebody who does not review, and would otherwise cut the
    sample short. Only answers in its own import or a later one count, since it was there when those were dealt.
    """
    place = np.zeros(len(imports), np.int32)
    place[shuffled] = np.arange(len(shuffled))
    reached = np.zeros(imports.max(initial=0) + 1, np.int32)
    for its in np.flatnonzero(np.bincount(imports)):  # their numbers are those of events, and so far apart
        if len(places := np.sort(place[blind[imports[blind] >= its]])) >= _PATIENCE:
            reached[its] = places[-_PATIENCE]
    return np.asarray(shuffled[place[shuffled] < reached[imports[shuffled]]])
