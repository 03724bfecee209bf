"""Where a source's diagnoses go wrong: by group of photos, by confidence, and by what they are taken for."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, cast

import numpy as np

from reviewer.agreement.field_match import AGREED, MISSED, Marked
from reviewer.agreement.privacy import SMALLEST_GROUP, Privacy
from reviewer.agreement.report_data import Evidence, Judge
from reviewer.labels.diagnosis import diagnosis, in_words
from reviewer.snapshot.snapshot import Array, coded
from reviewer_db.records import Diagnosis

_BINS = 5


class Group(NamedTuple):
    by: str
    value: str
    source: str
    n: int
    agreed: int


class Bin(NamedTuple):
    source: str
    photos: str
    """Which were counted: `audit` or `reviewed`."""
    above: float
    up_to: float
    confidence: float
    n: int
    agreed: int


class Cell(NamedTuple):
    source: str
    crop: str | None
    problem: str | None
    final_crop: str | None
    final_problem: str | None
    n: int


class Between(NamedTuple):
    """Two sources, on all `n` photos where both give the field."""

    source: str
    other: str
    field: str
    n: int
    agreed: int


def groups(evidence: Evidence, marked: Mapping[str, Marked], sharing: Privacy | None) -> Iterator[Group]:
    """Crop and disease are the experts', so that every source is counted on the same groups."""
    said, outcome = [diagnosis(its.label) for its in evidence.outcomes], evidence.final[evidence.reviewed]
    named = [in_words(its) or None for its in said]
    ways = [(by, *coded(values)) for by, values in (("crop", [its.crop for its in said]), ("disease", named))]
    ways = [(by, values, codes[outcome]) for by, values, codes in ways]
    facets, smallest = evidence.snapshot.facets, SMALLEST_GROUP if sharing else 1
    for name in sharing.columns(facets) if sharing else facets:
        by = f"{name} (metadata)" if name in ("crop", "disease") else name
        ways.append((by, list(facets[name]), evidence.snapshot.facet(name)[evidence.reviewed]))
    for title, (marks, *_) in marked.items():
        counted = marks <= MISSED
        for by, values, codes in ways:
            n, agreed = (
                np.bincount(codes[rows], minlength=len(values)).tolist() for rows in (counted, marks == AGREED)
            )
            large = (at for at, size in enumerate(n) if size >= smallest)
            yield from (Group(by, values[at] or "(none)", title, n[at], agreed[at]) for at in large)


def calibration(evidence: Evidence, judge: Judge, which: str, photos: Array, marks: Array) -> Iterator[Bin]:
    confidence = evidence.snapshot.of("confidence", judge.source.id)[photos]
    counted = (marks <= MISSED) & ~np.isnan(confidence)
    confidence, agreed = confidence[counted].astype(float), marks[counted] == AGREED
    place = (np.ceil(confidence * _BINS - 1e-4) - 1).clip(0).astype(int)
    for at in np.unique(place).tolist():
        rows = place == at
        edges, mean = (at / _BINS, (at + 1) / _BINS), float(confidence[rows].mean())
        yield Bin(judge.title, which, *edges, mean, int(rows.sum()), int(agreed[rows].sum()))


def confusion(evidence: Evidence, title: str, marked: Marked) -> Iterator[Cell]:
    classes, rows = cast(Sequence[Diagnosis], evidence.marker.classes), (marked.marks <= MISSED) & (marked.final > 0)
    cells, counts = np.unique(
        marked.theirs[rows].astype(np.int64) * len(classes) + marked.final[rows], return_counts=True
    )
    for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
        yield Cell._make((title, *classes[cell // len(classes)], *classes[cell % len(classes)], count))


def between(evidence: Evidence, judges: Sequence[Judge]) -> Iterator[Between]:
    diagnoses, marker = evidence.snapshot.diagnoses, evidence.marker
    for one, other in combinations(judges, 2):
        for field in ("diagnosis", "crop"):
            gives = marker.gives(field)
            both = gives[one.said] & gives[other.said]
            ours, theirs = one.said[both], other.said[both]
            same = diagnoses.crop[ours] == diagnoses.crop[theirs] if field == "crop" else diagnoses.same(ours, theirs)
            if len(same):
                yield Between(one.title, other.title, field, len(same), int(same.sum()))
