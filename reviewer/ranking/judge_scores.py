"""What judges' low scores add to a photo's place in the queue.

It is not learned from decisions: those say whether a label was wrong, and a right label can have a poor caption.
"""

import numpy as np

from reviewer.labels.source_list import SourceList
from reviewer.snapshot.snapshot import Array, Snapshot
from reviewer_db import Connection
from reviewer_db.queries import scores
from reviewer_db.records import Subject

LOW = 5.5
"""A score under this, the middle of the scale, is low."""
_POOR: dict[Subject, str] = {"captions": "poor caption", "answers": "poor answer"}


def poor(conn: Connection, lineup: SourceList, captions: Array) -> dict[str, Array]:
    """By photo, the judges' mean where it is low, and else 0. `captions` are the digests of those under review."""
    newest = {source.name: source.id for source in lineup.sources if "scores" in source.fields}
    if not newest:
        return {}
    found = {}
    for subject, name in _POOR.items():
        found[name] = np.zeros(len(captions), np.float16)
        for photo, digest, mean in scores.means(conn, subject, list(newest.values()), LOW):
            if subject != "captions" or captions[photo] == digest:
                found[name][photo] = mean
    return found


def lift(snapshot: Snapshot) -> Array:
    """In log-odds: from 1.5 for a 5 to 3.5 for a 1. A source that is sure of another label adds 3."""
    means = (snapshot.arrays[name].astype(np.float32) for name in _POOR.values() if name in snapshot.arrays)
    return sum((np.where(its > 0, 4 - its / 2, 0) for its in means), np.zeros(snapshot.size, np.float32))


def in_words(snapshot: Snapshot, photo: int) -> list[str]:
    means = ((name, snapshot.arrays[name][photo]) for name in _POOR.values() if name in snapshot.arrays)
    what = {"poor caption": "its caption", "poor answer": "one of its answers"}
    return [f"the judges give {what[name]} {mean:.0f} out of 10" for name, mean in means if mean]
