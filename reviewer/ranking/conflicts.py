"""Copies of one picture whose labels differ. One of them at least is wrong."""

import numpy as np

from reviewer.ranking.decided import Decided
from reviewer.ranking.snapshot import Array, Diagnoses, Snapshot


def find(snapshot: Snapshot, decided: Decided) -> Array:
    """By photo. A settled photo counts with its final label, and a rejected or disputed one not at all."""
    found, members = np.zeros(snapshot.size, bool), np.flatnonzero(snapshot.arrays["copy of"])
    if not len(members):
        return found
    labels = snapshot.reference.astype(np.int32)
    settled, waiting = (
        decided.where([its.status == status for its in decided.outcomes]) for status in ("settled", "awaiting review")
    )
    labels[decided.photos[~waiting]] = np.where(settled, decided.outcome + len(snapshot.saids), 0)[~waiting]
    diagnoses = Diagnoses([*(said.label for said in snapshot.saids), *(its.label for its in decided.outcomes)])
    members = members[diagnoses.problem[labels[members]] > 0]
    group = snapshot.arrays["copy of"][members]
    for part in (diagnoses.crop[labels[members]], diagnoses.problem[labels[members]]):
        one_of_them = np.zeros(snapshot.size, np.int32)
        one_of_them[group[part > 0]] = part[part > 0]
        found[members] |= np.isin(group, group[(part > 0) & (part != one_of_them[group])])
    return found
