"""Copies of one picture whose labels differ. One of them at least is wrong."""

import numpy as np

from reviewer.snapshot.final_arrays import Decided
from reviewer.snapshot.snapshot import Array, Diagnoses, Snapshot


def find(snapshot: Snapshot, decided: Decided) -> Array:
    """By photo. A settled photo counts with its final label, and a rejected or disputed one not at all."""
    found, group = np.zeros(snapshot.size, bool), snapshot.arrays["copy of"]
    if not group.any():
        return found
    labels = snapshot.reference.astype(np.int32)
    settled, waiting = (
        decided.where([its.status == status for its in decided.outcomes]) for status in ("settled", "awaiting review")
    )
    labels[decided.photos[~waiting]] = np.where(settled, decided.outcome + len(snapshot.saids), 0)[~waiting]
    diagnoses = Diagnoses(decided.labels_after(snapshot))
    members = (group > 0) & (diagnoses.problem > 0)[labels]
    for parts in (diagnoses.crop, diagnoses.problem):
        named = members & (parts > 0)[labels]
        part = parts[labels[named]]
        its = group[named]
        one_of_them = np.zeros(snapshot.size, np.int32)
        one_of_them[its] = part
        found[its[part != one_of_them[its]]] = True
    return np.asarray(found[group] & members)
