"""Which photos are copies of one another: the same file, or the same picture saved, resized, turned or cut.

A pair is linked only if its files agree everywhere. A watermark is excused only where neither file is known to look
like a different picture, since there the mark could as well be another small leaf on the same background.
A chain of links is not enough for a group: each member must also match the file at the group's centre.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.batches import batched
from reviewer.jobs.progress import Progress
from reviewer.messages import Message
from reviewer.photos import similarity
from reviewer.photos.copies import fingerprint, lsh, separations
from reviewer.photos.copies.pixel_comparison import ComparisonCache, is_same, may_be_watermarked
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import copies, photos
from reviewer_db.queries.copies import Pair

_PER_WRITE = 5000
_WORST_PATCH = 1.0  # fingerprints that differ by more are of different pictures, and their files are not opened
_MISSES_EACH, _MISSES_IN_CROWDS = 2, 300
"""Pairs are tried best first. This many misses end the tries for a file, and for all files with many look-alikes."""
_TWINS = 0.5  # files that differ by less are never put in different groups


def group_by_photo(conn: Connection, size: int) -> NDArray[np.int32]:
    """Return, by photo id, the first photo of its group of copies, or 0 for a photo that has no copy."""
    return _by_id(copies.groups(conn), size)


def update_groups(store: Store, progress: Progress) -> None:
    """Group the photos afresh, if any has been hashed or embedded since the last search, or can be read again."""
    _retry_unread(store)
    with store.read() as conn:
        if (hashed := copies.pending_search(conn)) is None:
            return
        _regroup(store, conn, progress)
    with store.write() as conn:
        copies.mark_searched(conn, hashed)


def _retry_unread(store: Store) -> None:
    """Ask for a new search if a pair of files that could not be read at the last one now can."""
    with store.read() as conn:
        if not (unread := copies.unreadable_pairs(conn)):
            return
        with closing(ComparisonCache(store, conn, _contents(conn))) as comparisons:
            readable = [pair for pair in unread if comparisons.difference(pair)]
    if readable:
        with store.write() as conn:
            copies.ask_for_search(conn)


def _regroup(store: Store, conn: Connection, progress: Progress) -> None:
    content_of = _contents(conn)
    in_use = np.bincount(content_of) > 0
    alike = _look_alikes(conn, in_use, progress)
    close = sorted({pair for pair in similarity.close_pairs(conn) if pair[1] < len(in_use) and in_use[[*pair]].all()})
    with closing(ComparisonCache(store, conn, content_of)) as comparisons:
        links = _Links(len(in_use), comparisons)
        links.try_look_alikes(alike, progress)
        for done, (one, other) in enumerate(close):
            progress(Message("copies.looking_for_cropped"), done, len(close))
            links.attempt(Pair(one, other, cropped=True))
        links.excuse_watermarks()
        centre = links.centres(progress)
    _, first, group, sizes = np.unique(centre[content_of], return_index=True, return_inverse=True, return_counts=True)
    new_groups = np.where((content_of > 0) & (sizes[group] > 1), first[group], 0)
    for part in batched(np.flatnonzero(_by_id(copies.found_groups(conn), len(content_of)) != new_groups), _PER_WRITE):
        with store.write(durable=False) as writing:
            copies.set_found_groups(writing, dict(zip(part.tolist(), new_groups[part].tolist(), strict=True)))
    with store.write() as writing:
        separations.apply(writing)


def _look_alikes(conn: Connection, in_use: NDArray[np.bool_], progress: Progress) -> lsh.LookAlikes:
    owners, views, signatures = array("i"), array("b"), bytearray()
    for batch in copies.all_fingerprints(conn):
        used = ((id, fingerprint.split_views(stored)) for id, stored in batch if id < len(in_use) and in_use[id])
        if rows := [(id, view, data) for id, of_views in used for view, data in enumerate(of_views)]:
            owners.extend(row[0] for row in rows)
            views.extend(row[1] for row in rows)
            signatures += fingerprint.signatures([row[2] for row in rows]).tobytes()

    def fingerprints_at(places: list[int]) -> list[bytes]:
        stored = copies.fingerprints(conn, {owners[place] for place in places})
        return [fingerprint.split_views(stored[owners[place]])[views[place]] for place in places]

    rows_of_bits = np.frombuffer(signatures, np.uint64).reshape(-1, 8)
    return lsh.look_alikes(rows_of_bits, np.array(owners), fingerprints_at, progress)


def _contents(conn: Connection) -> NDArray[np.int32]:
    return _by_id(copies.contents_of_photos(conn), photos.last_id(conn) + 1)


def _by_id(batches: Iterable[Sequence[tuple[int, int]]], size: int) -> NDArray[np.int32]:
    by_id = np.zeros(size, np.int32)
    for batch in batches:
        ids, values = map(list, zip(*batch, strict=True))
        by_id[ids] = values
    return by_id


class _Links:
    """A forest over the contents, whose edges are pairs that match."""

    def __init__(self, size: int, comparisons: ComparisonCache) -> None:
        self._comparisons, self._parent = comparisons, np.arange(size)
        self._linked: dict[int, dict[int, Pair]] = defaultdict(dict)
        self._watermarked: list[Pair] = []
        self._confusable = np.zeros(size, bool)

    def try_look_alikes(self, alike: lsh.LookAlikes, progress: Progress) -> None:
        total = int((alike.worst_patch <= _WORST_PATCH).sum())
        self._confusable[alike.one[total:]] = self._confusable[alike.other[total:]] = True
        in_crowd = np.bincount(np.concatenate((alike.one, alike.other)), minlength=len(self._parent)) > _MISSES_EACH
        misses, misses_in_crowds = Counter[int](), 0
        for done in range(total):
            one, other = int(alike.one[done]), int(alike.other[done])
            crowded = bool(in_crowd[one] or in_crowd[other])
            if min(misses[one], misses[other]) >= _MISSES_EACH or (crowded and misses_in_crowds >= _MISSES_IN_CROWDS):
                self._confusable[[one, other]] = True
                continue
            progress(Message("copies.comparing_photos"), done, total)
            if not self.attempt(Pair(one, other)):
                self._confusable[[one, other]] = True
                misses.update((one, other))
                misses_in_crowds += crowded

    def attempt(self, pair: Pair) -> bool:
        """Link the pair if it is the same picture. Return False if it cannot be, even with a watermark."""
        if self._root(pair.one) == self._root(pair.other):
            return True
        difference = self._comparisons.difference(pair)
        if not difference or not may_be_watermarked(difference):
            return False
        (self._link if is_same(difference) else self._watermarked.append)(pair)
        return True

    def excuse_watermarks(self) -> None:
        confusable = {self._root(content) for content in self._linked if self._confusable[content]}
        for content in self._linked:
            self._confusable[content] = self._root(content) in confusable
        for pair in self._watermarked:
            if not self._confusable[[pair.one, pair.other]].any():
                self._link(pair)

    def centres(self, progress: Progress) -> NDArray[Any]:
        """Return each content's centre. The file with most links is one, and takes those that it matches in turn."""
        centre_of: dict[int, int] = {}
        for centre in sorted(self._linked, key=lambda content: (-len(self._linked[content]), content)):
            if centre in centre_of:
                continue
            centre_of[centre], members = centre, [centre]
            for member in members:
                for content, pair in self._linked[member].items():
                    if content in centre_of:
                        continue
                    progress(Message("copies.grouping"), len(centre_of), len(self._linked))
                    if member == centre or self._matches(centre, content):
                        members.append(content)
                        centre_of[content] = centre
                    elif (difference := self._comparisons.difference(pair)) and difference.anywhere <= _TWINS:
                        centre_of[content] = centre
        centres = np.arange(len(self._parent))
        centres[list(centre_of)] = list(centre_of.values())
        return centres

    def _matches(self, one: int, other: int) -> bool:
        accepts = is_same if self._confusable[[one, other]].any() else may_be_watermarked
        pairs = (Pair(min(one, other), max(one, other), cropped) for cropped in (False, True))
        return any(accepts(difference) for difference in map(self._comparisons.difference, pairs) if difference)

    def _link(self, pair: Pair) -> None:
        if (own := self._root(pair.one)) != (theirs := self._root(pair.other)):
            self._parent[max(own, theirs)] = min(own, theirs)
            self._linked[pair.one][pair.other] = self._linked[pair.other][pair.one] = pair

    def _root(self, content: int) -> int:
        while (parent := int(self._parent[content])) != content:
            self._parent[content] = self._parent[parent]
            content = parent
        return content
