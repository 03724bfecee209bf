"""How often a source's diagnoses are right on each crop, over the whole dataset."""

from typing import NamedTuple

import numpy as np

from reviewer.agreement import estimator
from reviewer.agreement.audit import Audit, Population
from reviewer.agreement.report_data import Labeller, ReportData
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.snapshot.snapshot import Array, encode

MIN_CHECKS = 10
"""How many random checks a crop's estimate needs. The interval is then wide, and says so."""


class CropRow(NamedTuple):
    """The crop is the source's own, since that alone is known for every photo."""

    source: str
    crop: str
    photos: int
    reviewed: int
    """Found right or wrong by at least one expert. A blind answer counts unless it was overruled."""
    wrong: int
    audited: int
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    open: int = 0
    """The random checks that could still go either way."""

    @property
    def quotable(self) -> float | None:
        """The estimate, unless there is none or only its range may be given."""
        return None if estimator.is_range_only(self.audited, self.open) else self.estimate


def rows(data: ReportData, audit: Audit, labeller: Labeller) -> list[CropRow]:
    """Return a source's crops: the worst first, and then those with no estimate, the largest first."""
    crops = []
    # Further checks are drawn by the reference's crop, which cuts across another source's.
    population = Population(audit, labeller, outcomes(data, audit), by_crop=labeller.source == data.sources.reference)
    names, crop_of_label = encode([entry.label.crop for entry in data.snapshot.labels])
    crop_of_label[~data.matcher.gives("diagnosis")] = 0
    for code in np.setdiff1d(crop_of_label[np.flatnonzero(np.bincount(labeller.labels))], 0):
        samples, census = population.count("diagnosis", crop_of_label == code)
        photos, audited = sum(s.population for s in samples), sum(int(s.counted.sum()) for s in samples)
        row = CropRow(labeller.title, names[code], photos, census.right + census.wrong, census.wrong, audited)
        row = row._replace(open=sum(int(s.open.sum()) for s in samples))
        if row.reviewed and not census.undecided:
            rate = census.right / row.reviewed
            row = row._replace(estimate=rate, low=rate, high=rate)
        elif sampled := estimator.bounded(estimator.estimate(samples, MIN_CHECKS), census):
            row = row._replace(estimate=sampled.estimate, low=sampled.low, high=sampled.high)
        crops.append(row)
    return sorted(crops, key=lambda row: (row.estimate is None, row.estimate, -row.photos))


def outcomes(data: ReportData, audit: Audit) -> Array:
    """Return each photo's answer. The counts and the estimate both use it, and so cannot contradict each other."""
    return np.where(_overruled(data), audit.final, audit.first)


def _overruled(data: ReportData) -> Array:
    """Flag the photos that were decided by a ruling, or by a majority against the expert who answered blind."""
    answers, outcomes = data.answers, data.outcomes
    classes = encode(["rejected" if outcome.reason else diagnosis_of(outcome.label) for outcome in outcomes])[1]
    authors = answers.photo * len(data.reviewers) + answers.reviewer
    second = answers.where(~answers.blind & np.isin(authors, authors[answers.blind]))
    flags = np.zeros(data.snapshot.size, bool)
    flags[second.photo[classes[second.outcome] != classes[data.final[second.photo]]]] = True
    flags[data.ruled] = True
    is_decided = np.array([outcome.status in ("settled", "rejected") for outcome in outcomes])
    return np.asarray(flags & is_decided[data.final])
