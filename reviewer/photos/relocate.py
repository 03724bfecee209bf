"""Pointing a project at the new place of its photos."""

import os
from collections.abc import Sequence
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.messages import Message, lines
from reviewer.photos.roots import Roots
from reviewer.photos.scan import hash_photo
from reviewer.storage.store import Store
from reviewer_db.queries import photos
from reviewer_db.records import Photo

_SAMPLE = 20


def relocate(store: Store, folder: Path) -> Message:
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
        example = next((sample[0].path for sample in samples.values() if sample), None)
        raise ReviewerError("photos.not_in_folder" if example else "common.no_photos", example=example, folder=folder)
    places = list((roots.folders | moves).values())
    if any(places.count(place) > 1 for place in moves.values()):
        raise ReviewerError("photos.folder_fits_several", folder=folder)
    with store.write() as conn:
        for id, new in moves.items():
            roots.move(conn, id, new)
    return lines(*(Message("photos.relocated", root=roots.names[id], folder=new) for id, new in moves.items()))


def _holds(folder: Path, sample: Sequence[Photo], *, by_name: bool) -> bool:
    """Whether most of the sample is in `folder`. Hashed photos must match by content, and others count `by_name`."""
    matches = 0
    for photo in sample:
        inspection = hash_photo(photo._replace(sha256=None), folder / photo.path)
        if photo.sha256:
            matches += inspection.sha256 == photo.sha256
        elif by_name:
            matches += inspection.condition != "missing"
    return matches * 2 > len(sample)
