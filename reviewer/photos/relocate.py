"""Pointing a project at the new place of its photos."""

import os
from collections.abc import Sequence
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.photos.roots import Roots
from reviewer.photos.scan import hashed
from reviewer.storage.store import Store
from reviewer_db.queries import photos
from reviewer_db.records import Photo

_SAMPLE = 20


def relocate(store: Store, folder: Path) -> str:
    """Move each root whose photos are in `folder`, or in a folder of the root's own name inside it."""
    folder = Path(os.path.realpath(folder))
    with store.read() as conn:
        roots = Roots(store, conn)
        samples = {id: photos.sample(conn, id, _SAMPLE) for id in roots.folders}
    moves = {}
    for id, old in roots.folders.items():
        in_place = _holds(old, samples[id], by_name=True)
        for new in (folder / old.name, folder):
            # Names alone never move photos that are still in place: cameras reuse them.
            if _holds(new, samples[id], by_name=not in_place):
                moves[id] = new.resolve()
                break
    if not moves:
        example = next((f", such as {sample[0].path}," for sample in samples.values() if sample), "")
        raise ReviewerError(f"This project's photos{example} are not in {folder}. Name the folder they start from.")
    places = list((roots.folders | moves).values())
    if any(places.count(place) > 1 for place in moves.values()):
        raise ReviewerError(
            f"{folder} fits several photo folders of this project. Name the folder that holds them all."
        )
    with store.write() as conn:
        for id, new in moves.items():
            roots.move(conn, id, new)
    return "\n".join(f"The photos of {roots.names[id]} are now read from {new}." for id, new in moves.items())


def _holds(folder: Path, sample: Sequence[Photo], *, by_name: bool) -> bool:
    """Whether most of the sample is there: by content where a photo has been hashed."""
    same = 0
    for photo in sample:
        found = hashed(photo._replace(sha256=None), folder / photo.path)
        if photo.sha256:
            same += found.sha256 == photo.sha256
        elif by_name:
            same += found.condition != "missing"
    return same * 2 > len(sample)
