"""Where a source's diagnoses go wrong: by group of photos, by confidence, and by what they are taken for."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, cast

import numpy as np

from reviewer.agreement.field_match import Matches
from reviewer.agreement.options import MIN_SHARED_GROUP, ReportOptions
from reviewer.agreement.report_data import Labeller, ReportData
from reviewer.labels.diagnosis import diagnosis_of, diagnosis_text
from reviewer.snapshot.snapshot import Array, encode
from reviewer_db.records import Diagnosis

_BINS = 5


class GroupRow(NamedTuple):
    by: str
    value: str
    source: str
    n: int
    agreed: int


class CalibrationRow(NamedTuple):
    source: str
    photos: str
    """Which were counted: `audit` or `reviewed`."""
    above: float
    up_to: float
    confidence: float
    n: int
    agreed: int


class ConfusionRow(NamedTuple):
    source: str
    crop: str | None
    problem: str | None
    final_crop: str | None
    final_problem: str | None
    n: int


class SourcePairRow(NamedTuple):
    """Two sources, on all `n` photos where both give the field."""

    source: str
    other: str
    field: str
    n: int
    agreed: int


def groups(data: ReportData, by_source: Mapping[str, Matches], options: ReportOptions) -> Iterator[GroupRow]:
    """Count agreement by group. Crop and disease are the experts', so that every source has the same groups."""
    finals = [diagnosis_of(outcome.label) for outcome in data.outcomes]
    groupings = []
    for by, names in (("crop", [d.crop for d in finals]), ("disease", [diagnosis_text(d) or None for d in finals])):
        values, codes = encode(names)
        groupings.append((by, values, codes[data.final[data.reviewed]]))
    for name in options.columns(data.snapshot.facets):
        by = f"{name} (metadata)" if name in ("crop", "disease") else name
        groupings.append((by, list(data.snapshot.facets[name]), data.snapshot.facet(name)[data.reviewed]))
    for title, matches in by_source.items():
        for by, values, codes in groupings:
            n, agreed = (np.bincount(codes[rows], minlength=len(values)) for rows in (matches.counted, matches.agreed))
            for code in np.flatnonzero(n >= (MIN_SHARED_GROUP if options.shared else 1)):
                yield GroupRow(by, values[code] or "(none)", title, int(n[code]), int(agreed[code]))


def calibration(
    data: ReportData, labeller: Labeller, which: str, photos: Array, outcomes: Array
) -> Iterator[CalibrationRow]:
    """Yield the bins of a reliability diagram (Guo et al. 2017, ICML), over the photos that have a confidence."""
    matches = data.match(labeller, "diagnosis", photos, outcomes[photos])
    confidence = data.snapshot.column("confidence", labeller.source.id)[photos].astype(float)
    bins = np.where(matches.counted, (np.ceil(confidence * _BINS - 1e-4) - 1).clip(0), np.nan)
    for bin in range(_BINS):
        if (rows := bins == bin).any():
            figures = (float(confidence[rows].mean()), int(rows.sum()), int(matches.agreed[rows].sum()))
            yield CalibrationRow(labeller.title, which, bin / _BINS, (bin + 1) / _BINS, *figures)


def confusion(data: ReportData, title: str, matches: Matches) -> Iterator[ConfusionRow]:
    classes, rows = cast(Sequence[Diagnosis], data.matcher.values), matches.counted & (matches.final > 0)
    cells = matches.proposed[rows].astype(np.int64) * len(classes) + matches.final[rows]
    for cell, count in zip(*np.unique(cells, return_counts=True), strict=True):
        proposed, final = classes[cell // len(classes)], classes[cell % len(classes)]
        yield ConfusionRow(title, proposed.crop, proposed.problem, final.crop, final.problem, int(count))


def source_pairs(data: ReportData, labellers: Sequence[Labeller]) -> Iterator[SourcePairRow]:
    diagnoses = data.snapshot.diagnoses
    for one, other in combinations(labellers, 2):
        for field in ("diagnosis", "crop"):
            gives = data.matcher.gives(field)
            both = gives[one.labels] & gives[other.labels]
            ours, theirs = one.labels[both], other.labels[both]
            same = diagnoses.crop[ours] == diagnoses.crop[theirs] if field == "crop" else diagnoses.same(ours, theirs)
            if len(same):
                yield SourcePairRow(one.title, other.title, field, len(same), int(same.sum()))
