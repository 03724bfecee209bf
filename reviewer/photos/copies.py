"""Which photos are copies of one another: the same file, or the same picture saved, resized, turned or cut."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.batches import batched
from reviewer.photos import crops, fingerprint, matching
from reviewer.progress import Progress
from reviewer.store import Store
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
    """Group the photos afresh, if any has been hashed or embedded since the last search."""
    with store.read() as conn:
        if (hashed := copies.unsearched(conn)) is None:
            return
        size = photos.last_id(conn) + 1
        before, now = groups(conn, size), _found(store, conn, size, progress)
    changed = np.flatnonzero(before != now)
    for part in batched(changed, _PER_WRITE):
        with store.write(durable=False) as conn:
            copies.regroup(conn, dict(zip(part.tolist(), now[part].tolist(), strict=True)))
    with store.write() as conn:
        copies.mark_searched(conn, hashed, changed=bool(len(changed)))


def _found(store: Store, conn: Connection, size: int, progress: Progress) -> NDArray[Any]:
    content = _by_id(copies.contents_of_photos(conn), size)
    in_use = np.bincount(content) > 0
    owners, turns, signatures = array("q"), array("b"), [np.zeros((0, 8), np.uint64)]
    for batch in copies.all_fingerprints(conn):
        used = ((id, fingerprint.apart(its)) for id, its in batch if id < len(in_use) and in_use[id])
        if found := [(id, turn, each) for id, its in used for turn, each in enumerate(its)]:
            owners.extend(its[0] for its in found)
            turns.extend(its[1] for its in found)
            signatures.append(fingerprint.signatures([its[2] for its in found]))

    def prints(places: list[int]) -> list[bytes]:
        stored = copies.fingerprints(conn, {owners[place] for place in places})
        return [fingerprint.apart(stored[owners[place]])[turns[place]] for place in places]

    picture, owner = np.arange(len(in_use)), np.asarray(owners)
    matching.join(picture, owner, owner[matching.groups(np.concatenate(signatures), prints, progress)])
    matching.join(picture, *np.array(list(crops.pairs(store, conn, content, progress)), int).reshape(-1, 2).T)
    _, first, group, members = np.unique(picture[content], return_index=True, return_inverse=True, return_counts=True)
    return np.where((content > 0) & (members[group] > 1), first[group], 0)


def _by_id(batches: Iterable[Sequence[tuple[int, int]]], size: int) -> NDArray[np.int32]:
    found = np.zeros(size, np.int32)
    for batch in batches:
        ids, values = map(list, zip(*batch, strict=True))
        found[ids] = values
    return found
