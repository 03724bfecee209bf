"""How often a source's diagnoses are right on each crop, over the whole dataset."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reviewer.agreement import estimator
from reviewer.agreement.audit import Audit, Tally
from reviewer.agreement.report_data import Evidence, Judge
from reviewer.labels.diagnosis import diagnosis
from reviewer.snapshot.snapshot import Array, coded

ENOUGH = 10
"""Random checks that a crop's estimate needs. Its interval is then wide, and says so."""


class Crop(NamedTuple):
    """The crop is the source's own, since that alone is known for every photo."""

    source: str
    crop: str
    photos: int
    reviewed: int
    """Found right or wrong by at least one expert. A blind answer counts unless it was overruled."""
    wrong: int
    audited: int
    estimate: float | None
    low: float | None
    high: float | None


def of(evidence: Evidence, audit: Audit, judges: Sequence[Judge]) -> list[Crop]:
    """List each source's crops: the worst first, and then those with no estimate, the largest first."""
    outcomes = np.where(_overruled(evidence), audit.final, audit.first)
    return [
        crop
        for judge in judges
        for crop in sorted(
            _estimated(evidence, audit, judge, Tally(evidence, judge, outcomes)),
            key=lambda crop: (2 if crop.estimate is None else crop.estimate, -crop.photos),
        )
    ]


def _estimated(evidence: Evidence, audit: Audit, judge: Judge, tally: Tally) -> Iterator[Crop]:
    """The counts and the estimate come from the same answers, so that they cannot contradict each other."""
    names, by_label = coded([said.label.crop for said in evidence.snapshot.saids])
    by_label[~evidence.marker.gives("diagnosis")] = 0
    for place in range(1, len(names)):
        among = by_label == place
        if not (photos := int(tally.photos @ among)):
            continue
        known, samples = tally.known("diagnosis", among), audit.samples(judge, "diagnosis", tally.outcomes, among)
        reviewed, audited = known.right + known.wrong, sum(int(part.counted.sum()) for part in samples)
        figures: tuple[float | None, float | None, float | None] = (None, None, None)
        if reviewed and not known.undecided:
            figures = (known.right / reviewed, *known.possible)
        elif sampled := estimator.bounded(estimator.estimate(samples, ENOUGH), known):
            figures = (sampled.estimate, sampled.low, sampled.high)
        yield Crop(judge.title, names[place], photos, reviewed, known.wrong, audited, *figures)


def _overruled(evidence: Evidence) -> Array:
    """Flag the photos that were decided by a ruling, or by a majority against the expert who answered blind."""
    answers, outcomes = evidence.answers, evidence.outcomes
    classes = coded(["rejected" if outcome.reason else diagnosis(outcome.label) for outcome in outcomes])[1]
    authors = answers.photo * len(evidence.reviewers) + answers.reviewer
    second = answers.where(~answers.blind & np.isin(authors, authors[answers.blind]))
    flags = np.zeros(evidence.snapshot.size, bool)
    flags[second.photo[classes[second.outcome] != classes[evidence.final[second.photo]]]] = True
    flags[evidence.ruled] = True
    is_decided = np.array([outcome.status in ("settled", "rejected") for outcome in outcomes])
    return np.asarray(flags & is_decided[evidence.final])
