"""How often a source's diagnoses are right on each crop, over the whole dataset."""

from typing import NamedTuple

import numpy as np

from reviewer.agreement import estimating
from reviewer.agreement.audit import Audit
from reviewer.agreement.evidence import Evidence, Judge
from reviewer.agreement.marks import MISSED
from reviewer.ranking.snapshot import coded

ENOUGH = 10
"""Random checks that a crop's estimate needs. Its interval is then wide, and says so."""


class Crop(NamedTuple):
    """The crop is the source's own, since that alone is known for every photo."""

    source: str
    crop: str
    photos: int
    reviewed: int
    wrong: int
    """Of those reviewed, by the blind answer where there is one."""
    audited: int
    estimate: float | None
    low: float | None
    high: float | None


def of(evidence: Evidence, audit: Audit, judge: Judge) -> list[Crop]:
    """The worst first, and then those with no estimate, the largest first."""
    names, by_label = coded([said.label.crop for said in evidence.snapshot.saids])
    by_label[~evidence.marker.gives("diagnosis")] = 0
    reviewed, found = by_label[judge.said[evidence.reviewed]], []
    marks = evidence.mark(judge, "diagnosis", evidence.reviewed, audit.first[evidence.reviewed]).marks
    photos, counted, wrong = (
        np.bincount(crops, minlength=len(names)).tolist()
        for crops in (by_label[judge.said], reviewed[marks <= MISSED], reviewed[marks == MISSED])
    )
    for at in (at for at in range(1, len(names)) if photos[at]):
        samples = audit.samples(judge, "diagnosis", audit.first, by_label == at)
        its, audited = estimating.estimate(samples, ENOUGH), sum(int(part.counted.sum()) for part in samples)
        # A small sample must not claim what the photos already reviewed rule out.
        bounds = ((counted[at] - wrong[at]) / photos[at], 1 - wrong[at] / photos[at])
        known = bounds[1] if counted[at] == photos[at] else None
        estimate, low, high = np.clip([its.estimate, its.low, its.high], *bounds).tolist() if its else [known] * 3
        found.append(Crop(judge.title, names[at], photos[at], counted[at], wrong[at], audited, estimate, low, high))
    return sorted(found, key=lambda its: (2 if its.estimate is None else its.estimate, -its.photos))
