"""The signs that a photo's reference label is wrong, each from 0 to 1. File and folder names are never among them."""

from collections.abc import Iterable, Mapping

import numpy as np

from reviewer.snapshot.snapshot import Array, Diagnoses
from reviewer.snapshot.source_arrays import Voice

PRIOR = {"constant": -3.0, "unsure": 3.0, "opposed": 3.0, "odd pair": 2.0, "odd caption": 1.0, "fallback": 1.0}
"""Log-odds before any decision. A source's own doubt and the others' count alike, and both at half make even odds.

Every other signal starts at nothing, and counts only as decisions show that it should.
"""


def mean(arrays: Iterable[Array], size: int) -> Array:
    """For each photo, over those that are not NaN."""
    total, count = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for values in arrays:
        total += np.nan_to_num(values)
        count += ~np.isnan(values)
    return np.divide(total, count, out=np.full(size, np.nan, np.float32), where=count > 0)


def trust(labels: Array, confidence: Array, others: Iterable[Voice], diagnoses: Diagnoses) -> Array:
    """How likely each label is right by the machines alone. The audit's estimates lean on this."""
    backing = mean((voice.support(labels, diagnoses) for voice in others), len(labels))
    return np.nan_to_num(mean((confidence, backing), len(labels)), nan=0.5).astype(np.float16)


def of_reference(reference: Voice, others: Mapping[str, Voice], diagnoses: Diagnoses) -> dict[str, Array]:
    labels, size = reference.said, len(reference.said)
    support = {name: voice.support(labels, diagnoses) for name, voice in others.items()}
    backing, crop = mean(support.values(), size), diagnoses.crop[labels]
    crops = (diagnoses.crop[voice.said] for voice in others.values())
    found = {
        "constant": np.ones(size),
        "unsure": 1 - reference.confidence,
        "opposed": 1 - backing,
        "strongly opposed": -np.log10(backing.clip(1e-3)) / 3,
        "other crop": mean((np.where(its * crop > 0, its != crop, np.nan) for its in crops), size),
    }
    if len(others) > 1:
        found |= {f"opposed by {name}": 1 - its for name, its in support.items()}
    if reference.voted.any():
        for member, votes in enumerate(reference.others.T):
            found[f"member {member}"] = reference.voted & ~diagnoses.same(votes, labels)
    # No consensus is as doubtful as a label can be. Of a photo with no label nothing is known either way.
    unlabelled = diagnoses.problem[labels] == 0
    for name in ("unsure", "opposed"):
        found[name] = np.where(unlabelled, np.where(reference.voted, 1, 0.5), found[name])
    return found


def rival(reference: Voice, others: Iterable[Voice], diagnoses: Diagnoses) -> Array:
    """The label that is most strongly put in place of the reference's, where there is one."""
    labels = reference.said
    best, strength = np.zeros_like(labels), np.zeros(len(labels))
    for voice in (reference, *others):
        for said in (voice.said, *(voice.others.T if voice.voted.any() else ())):
            share = np.nan_to_num(voice.support(said, diagnoses)) * ~diagnoses.same(said, labels)
            best, strength = np.where(share > strength, said, best), np.maximum(share, strength)
    return best
