"""From pairs of files that look alike to groups of copies.

A pair is linked only if its files agree everywhere. A watermark is excused only where neither file is known to look
like a different picture, since there the mark could as well be another small leaf on the same background.
A chain of links is no group: each member must also match the file at the group's centre.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.jobs.progress import Progress
from reviewer.photos.copies import pixel_comparison
from reviewer.photos.copies.differences import Differences
from reviewer.photos.copies.lsh import LookAlikes
from reviewer_db.queries.copies import Pair

_WORST_PATCH = 1.0  # fingerprints that differ by more are of different pictures, and their files are not opened
_MISSES_EACH, _MISSES_IN_CROWDS = 2, 300
"""Pairs are tried best first. These many misses end the tries for a file, and for all files with many look-alikes."""
_TWINS = 0.5  # files that differ by less are never put in different groups


def pictures(
    size: int, alike: LookAlikes, close: Sequence[tuple[int, int]], differences: Differences, progress: Progress
) -> NDArray[Any]:
    """By content id, the content at the centre of its group. `close` are the pairs that embeddings suggest."""
    links = _Links(size, differences)
    links.try_look_alikes(alike, progress)
    for done, (one, other) in enumerate(close):
        progress("Looking for cropped copies", done, len(close))
        links.attempt(Pair(one, other, cropped=True))
    links.excuse_watermarks()
    return links.centres(progress)


class _Links:
    """A forest over the contents, whose edges are pairs that match."""

    def __init__(self, size: int, differences: Differences) -> None:
        self._differences, self._parent = differences, np.arange(size)
        self._linked: dict[int, dict[int, Pair]] = defaultdict(dict)
        self._watermarked: list[Pair] = []
        self._confusable = np.zeros(size, bool)

    def try_look_alikes(self, alike: LookAlikes, progress: Progress) -> None:
        total = int((alike.worst_patch <= _WORST_PATCH).sum())
        self._confusable[alike.one[total:]] = self._confusable[alike.other[total:]] = True
        in_crowd = np.bincount(np.concatenate(alike[:2]), minlength=len(self._parent)) > _MISSES_EACH
        misses, misses_in_crowds = Counter[int](), 0
        for done in range(total):
            one, other = int(alike.one[done]), int(alike.other[done])
            crowded = bool(in_crowd[one] or in_crowd[other])
            if min(misses[one], misses[other]) >= _MISSES_EACH or (crowded and misses_in_crowds >= _MISSES_IN_CROWDS):
                self._confusable[[one, other]] = True
                continue
            progress("Comparing photos that look alike", done, total)
            if not self.attempt(Pair(one, other)):
                self._confusable[[one, other]] = True
                misses.update((one, other))
                misses_in_crowds += crowded

    def attempt(self, pair: Pair) -> bool:
        """Link the pair if it is the same picture. False if it cannot be, even with a watermark."""
        if self._root(pair.one) == self._root(pair.other):
            return True
        difference = self._differences.of(pair)
        if not difference or not pixel_comparison.may_be_watermarked(difference):
            return False
        (self._link if pixel_comparison.is_same(difference) else self._watermarked.append)(pair)
        return True

    def excuse_watermarks(self) -> None:
        confusable = {self._root(content) for content in self._linked if self._confusable[content]}
        for content in self._linked:
            self._confusable[content] = self._root(content) in confusable
        for pair in self._watermarked:
            if not self._confusable[[pair.one, pair.other]].any():
                self._link(pair)

    def centres(self, progress: Progress) -> NDArray[Any]:
        """The file with most links becomes a centre, and takes those that it matches, as far as their links lead."""
        centre_of: dict[int, int] = {}
        for centre in sorted(self._linked, key=lambda content: (-len(self._linked[content]), content)):
            if centre in centre_of:
                continue
            centre_of[centre], members = centre, [centre]
            for member in members:
                for content, pair in self._linked[member].items():
                    if content in centre_of:
                        continue
                    progress("Grouping copies", len(centre_of), len(self._linked))
                    if member == centre or self._matches(centre, content):
                        members.append(content)
                        centre_of[content] = centre
                    elif (difference := self._differences.of(pair)) and difference.anywhere <= _TWINS:
                        centre_of[content] = centre
        centres = np.arange(len(self._parent))
        centres[list(centre_of)] = list(centre_of.values())
        return centres

    def _matches(self, one: int, other: int) -> bool:
        accepts = (
            pixel_comparison.is_same if self._confusable[[one, other]].any() else pixel_comparison.may_be_watermarked
        )
        pairs = (Pair(min(one, other), max(one, other), cropped) for cropped in (False, True))
        return any(accepts(difference) for difference in map(self._differences.of, pairs) if difference)

    def _link(self, pair: Pair) -> None:
        if (own := self._root(pair.one)) != (theirs := self._root(pair.other)):
            self._parent[max(own, theirs)] = min(own, theirs)
            self._linked[pair.one][pair.other] = self._linked[pair.other][pair.one] = pair

    def _root(self, content: int) -> int:
        while (parent := int(self._parent[content])) != content:
            self._parent[content] = self._parent[parent]
            content = parent
        return content
