"""Which photos are copies of one another: the same file, or the same picture saved, resized, turned or cut."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from reviewer.batches import batched
from reviewer.jobs.progress import Progress
from reviewer.photos import similarity
from reviewer.photos.copies import fingerprint, lsh, separations
from reviewer.photos.copies import groups as grouping
from reviewer.photos.copies.differences import Differences
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import copies, photos

_PER_WRITE = 5000


def groups(conn: Connection, size: int) -> NDArray[np.int32]:
    """By photo id, the first photo of its group of copies. 0 for a photo that has no copy."""
    return _by_id(copies.groups(conn), size)


def spread(groups: NDArray[np.int32], ids: Sequence[int]) -> NDArray[np.bool_]:
    """By photo id, whether it is one of `ids` or a copy of one."""
    found = np.zeros(len(groups), bool)
    found[list(ids)] = True
    return found | np.isin(groups, groups[found & (groups > 0)])


def search(store: Store, progress: Progress) -> None:
    """Group the photos afresh, if any has been hashed or embedded since the last search, or can be read again."""
    _retry_unread(store)
    with store.read() as conn:
        if (hashed := copies.unsearched(conn)) is None:
            return
        _regroup(store, conn, progress)
    with store.write() as conn:
        copies.mark_searched(conn, hashed)


def _retry_unread(store: Store) -> None:
    with store.read() as conn:
        if not (unread := copies.unread(conn)):
            return
        with Differences(store, conn, _contents(conn)) as differences:
            readable = [pair for pair in unread if differences.of(pair)]
    if readable:
        with store.write() as conn:
            copies.ask_for_search(conn)


def _regroup(store: Store, conn: Connection, progress: Progress) -> None:
    content = _contents(conn)
    in_use = np.bincount(content) > 0
    alike = _look_alikes(conn, in_use, progress)
    close = sorted({pair for pair in similarity.close_pairs(conn) if pair[1] < len(in_use) and in_use[[*pair]].all()})
    with Differences(store, conn, content) as differences:
        picture = grouping.pictures(len(in_use), alike, close, differences, progress)
    _, first, group, members = np.unique(picture[content], return_index=True, return_inverse=True, return_counts=True)
    now = np.where((content > 0) & (members[group] > 1), first[group], 0)
    for part in batched(np.flatnonzero(_by_id(copies.found_groups(conn), len(content)) != now), _PER_WRITE):
        with store.write(durable=False) as writing:
            copies.regroup(writing, dict(zip(part.tolist(), now[part].tolist(), strict=True)))
    with store.write() as writing:
        separations.apply(writing)


def _look_alikes(conn: Connection, in_use: NDArray[np.bool_], progress: Progress) -> lsh.LookAlikes:
    owners, views, signatures = array("i"), array("b"), bytearray()
    for batch in copies.all_fingerprints(conn):
        used = ((id, fingerprint.apart(stored)) for id, stored in batch if id < len(in_use) and in_use[id])
        if rows := [(id, view, each) for id, several in used for view, each in enumerate(several)]:
            owners.extend(row[0] for row in rows)
            views.extend(row[1] for row in rows)
            signatures += fingerprint.signatures([row[2] for row in rows]).tobytes()

    def prints(places: list[int]) -> list[bytes]:
        stored = copies.fingerprints(conn, {owners[place] for place in places})
        return [fingerprint.apart(stored[owners[place]])[views[place]] for place in places]

    return lsh.look_alikes(np.frombuffer(signatures, np.uint64).reshape(-1, 8), np.array(owners), prints, progress)


def _contents(conn: Connection) -> NDArray[np.int32]:
    return _by_id(copies.contents_of_photos(conn), photos.last_id(conn) + 1)


def _by_id(batches: Iterable[Sequence[tuple[int, int]]], size: int) -> NDArray[np.int32]:
    found = np.zeros(size, np.int32)
    for batch in batches:
        ids, values = map(list, zip(*batch, strict=True))
        found[ids] = values
    return found
