"""Copies of one picture whose labels differ, so that at least one of them is wrong."""

import numpy as np

from reviewer.snapshot.final_arrays import FinalArrays
from reviewer.snapshot.snapshot import Array, DiagnosisCodes, Snapshot


def find(snapshot: Snapshot, finals: FinalArrays) -> Array:
    """Flag such photos. A settled photo counts with its final label, and a rejected or disputed one not at all."""
    conflicted, groups = np.zeros(snapshot.size, bool), snapshot.arrays["copy of"]
    if not groups.any():
        return conflicted
    diagnoses = DiagnosisCodes(finals.labels_after(snapshot))
    small = np.min_scalar_type(len(diagnoses.code))  # this runs in the server, and each array has a row per photo
    labels = snapshot.reference.astype(small)
    settled = finals.where(lambda outcome: outcome.status == "settled")
    labels[finals.photos[finals.where(lambda outcome: outcome.status != "awaiting review")]] = 0
    labels[finals.photos[settled]] = finals.outcome[settled] + len(snapshot.labels)
    copies = (groups > 0) & (diagnoses.problem > 0)[labels]
    for codes in (diagnoses.crop, diagnoses.problem):
        named = copies & (codes > 0)[labels]
        group, code = groups[named], codes.astype(small)[labels[named]]
        any_code_of_group = np.zeros(snapshot.size, small)
        any_code_of_group[group] = code
        conflicted[group[code != any_code_of_group[group]]] = True
    return np.asarray(conflicted[groups] & copies)
