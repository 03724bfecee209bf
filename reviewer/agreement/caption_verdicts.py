"""What was wrong with each source's captions: each verdict's share of the reviewed photos, and of the whole dataset.

Verdicts are optional, and experts give them more often on bad captions. So a caption with none stays in every
denominator, and in the audit it may have had any verdict.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reviewer.agreement import estimator
from reviewer.agreement.audit import Audit, census_of, sample_of
from reviewer.agreement.by_crop import MIN_CHECKS
from reviewer.agreement.field_match import AGREED, MISSED, NOT_EXAMINED, UNUSABLE
from reviewer.agreement.report_data import OWED, Labeller, ReportData
from reviewer.labels.diagnosis import alphabetical_key, contradicts, diagnosis_of, examined_diagnosis
from reviewer.labels.normalize import CANNOT_TELL, PROBLEM_GROUPS
from reviewer.labels.reasons import CAPTION_VERDICTS, LABEL_WRONG
from reviewer.snapshot.final_arrays import parse_numbers
from reviewer.snapshot.snapshot import Array
from reviewer_db import Connection
from reviewer_db.queries import report_rows
from reviewer_db.queries.report_rows import Outcome
from reviewer_db.records import Diagnosis

SILENCES = ("kept", "changed", "not judged")
"""What became of a caption that has no verdict."""
RESULTS = (*CAPTION_VERDICTS, *SILENCES)
"""A photo's result is an index into this, or LEFT_OUT."""
KEPT, CHANGED, NOT_JUDGED, LEFT_OUT = range(len(CAPTION_VERDICTS), len(RESULTS) + 1)
_WRONG_DISEASE = RESULTS.index("wrong disease")


class Share(NamedTuple):
    """`photos` out of the `n` reviewed ones. The rest is for the whole dataset, and a silence has none of it."""

    photos: int
    n: int
    share: float | None
    estimate: float | None = None
    """None where the random checks with no verdict are over a tenth of those with one, which could bias it."""
    low: float | None = None
    high: float | None = None
    audited: int | None = None
    open: int | None = None
    """The random checks whose caption has a verdict, and those whose caption has none."""

    @property
    def is_informative(self) -> bool:
        """Whether it has a range, and most of the random checks behind that have a verdict."""
        return self.low is not None and (self.open or 0) < (self.audited or 0)


class SourceVerdicts(NamedTuple):
    source: int
    title: str
    shares: Mapping[str, Share]
    """For each of `RESULTS`."""
    by_class: Mapping[Diagnosis, Mapping[str, Share]]
    """By the diagnosis that a caption was written for, since that alone is known for every photo."""

    @property
    def n(self) -> int:
        return self.shares["specific"].n

    @property
    def has_verdicts(self) -> bool:
        return any(self.shares[verdict].photos for verdict in CAPTION_VERDICTS)


class Sampled(NamedTuple):
    """How many captions a stratum has, and the results of those that the audit drew."""

    population: int
    results: Array


def by_source(conn: Connection, data: ReportData, audit: Audit) -> list[SourceVerdicts]:
    """Return the figures of each source that gave a caption to a reviewed photo, first the one under review."""
    captioners = [one for one in data.labellers() if one.member is None and "caption" in one.source.fields]
    captioners.sort(key=lambda one: one.source != data.sources.caption_reference)
    if not captioners or not len(data.reviewed):
        return []
    judged = _judged(conn, data.snapshot.size)
    figures = (_of_source(conn, data, audit, *texts, judged) for one in captioners for texts in _texts_of(data, one))
    return [source for source in figures if source.n]


def _texts_of(data: ReportData, labeller: Labeller) -> Iterator[tuple[Labeller, Array]]:
    """Yield the digests of a source's captions, and apart from them those that shared edits have made of them."""
    own, under_review = data.snapshot.column("caption", labeller.source.id), data.snapshot.arrays["caption"]
    yield labeller, own
    if labeller.source == data.sources.caption_reference and data.sources.edits:
        edited = np.where((own > 0) & (under_review > 0), under_review, own)
        if (edited != own).any():
            yield labeller._replace(title=f"{labeller.title}, with shared edits"), edited


def shares(reviewed: Array, answered: Array, strata: Sequence[Sampled], fewest: int) -> dict[str, Share]:
    """Return the share of each result. `reviewed` and `answered` count those photos by result.

    An estimate needs `fewest` random checks with a verdict.
    """
    n, figures = int(reviewed[:LEFT_OUT].sum()), {}
    sampled = np.concatenate([stratum.results for stratum in strata])
    audited, open = int((sampled < KEPT).sum()), int(np.isin(sampled, (KEPT, CHANGED, NOT_JUDGED)).sum())
    for code, name in enumerate(RESULTS):
        figures[name] = share = Share(int(reviewed[code]), n, int(reviewed[code]) / n if n else None)
        if name in SILENCES:
            continue
        figures[name] = share = share._replace(audited=audited, open=open)
        if audited >= fewest and (whole := _estimate(code, answered, strata, fewest)):
            figures[name] = share._replace(estimate=whole.quotable, low=whole.low, high=whole.high)
    return figures


def _estimate(code: int, answered: Array, strata: Sequence[Sampled], fewest: int) -> estimator.Estimate | None:
    """Trust in a diagnosis says little of a caption's faults, so the estimate has no control variate."""
    as_match = np.array([MISSED] * len(CAPTION_VERDICTS) + [NOT_EXAMINED] * len(SILENCES) + [UNUSABLE])
    as_match[code] = AGREED
    samples = [sample_of(s.population, 0, np.zeros(len(s.results)), as_match[s.results]) for s in strata]
    return estimator.bounded(estimator.estimate(samples, fewest), census_of(samples, as_match, answered))


class _Judged(NamedTuple):
    """A row for each photo and text that has a verdict."""

    photo: Array
    digest: Array
    verdict: Array


def _judged(conn: Connection, size: int) -> _Judged:
    rows = [(photo, numbers) for photo, numbers in report_rows.judged_captions(conn) if photo < size]
    digest, verdict = parse_numbers(numbers for _, numbers in rows).reshape(-1, 2).T
    photos = np.array([photo for photo, _ in rows], np.int64)
    return _Judged(np.repeat(photos, [(numbers.count(",") + 1) // 2 for _, numbers in rows]), digest, verdict)


def _of_source(
    conn: Connection, data: ReportData, audit: Audit, labeller: Labeller, captions: Array, judged: _Judged
) -> SourceVerdicts:
    classes, class_of = _written_for(conn, data, labeller)
    given = (captions > 0) & ~data.matcher.is_excluded[labeller.labels]
    answered, reviewed = np.flatnonzero(given & (audit.final != OWED)), data.reviewed[given[data.reviewed]]

    results = np.full(data.snapshot.size, NOT_JUDGED, np.int8)
    results[answered] = _without_verdicts(data, audit.final, answered, captions, classes, class_of)
    own = (judged.digest == captions[judged.photo]) & (results[judged.photo] != LEFT_OUT)
    results[judged.photo[own]] = judged.verdict[own]

    def by_class(photos: Array) -> Array:
        cells = class_of[photos] * (LEFT_OUT + 1) + results[photos]
        return np.bincount(cells, minlength=len(classes) * (LEFT_OUT + 1)).reshape(len(classes), -1)

    counts, census = by_class(reviewed), by_class(answered)
    strata = [(by_class(s.photos[given[s.photos]]).sum(1), s.sample[given[s.sample]]) for s in audit.strata(labeller)]

    def of_classes() -> Iterator[tuple[Diagnosis, dict[str, Share]]]:
        sizes = counts[:, :LEFT_OUT].sum(1)
        for code in sorted(np.flatnonzero(sizes), key=lambda code: (-sizes[code], alphabetical_key(classes[code]))):
            sampled = [Sampled(int(size[code]), results[drawn[class_of[drawn] == code]]) for size, drawn in strata]
            yield classes[code], shares(counts[code], census[code], sampled, MIN_CHECKS)

    sampled = [Sampled(int(size.sum()), results[drawn]) for size, drawn in strata]
    whole = shares(counts.sum(0), census.sum(0), sampled, estimator.MIN_PHOTOS)
    return SourceVerdicts(labeller.source.id, labeller.title, whole, dict(of_classes()))


def _written_for(conn: Connection, data: ReportData, labeller: Labeller) -> tuple[list[Diagnosis], Array]:
    """Return the diagnoses behind a source's captions, and each photo's index, as `initial_form.written_for` has it."""
    labels, own = [entry.label for entry in data.snapshot.labels], labeller.labels.copy()
    if labeller.source.id in data.sources.caption_only_ids:  # the snapshot lacks the labels that it was given
        for label, listed in report_rows.photos_by_label(conn, labeller.source.id):
            photos = parse_numbers([listed])
            own[photos[photos < len(own)]] = len(labels)
            labels.append(data.sources.vocabulary.canonical_label(label))
    codes: dict[Diagnosis, int] = {}
    code_of = np.array([codes.setdefault(diagnosis_of(label), len(codes)) for label in labels])
    has_problem = np.array([bool(diagnosis_of(label).problem) for label in labels])
    return list(codes), code_of[np.where(has_problem[own], own, data.snapshot.reference)]


def _without_verdicts(
    data: ReportData, final: Array, photos: Array, captions: Array, classes: Sequence[Diagnosis], class_of: Array
) -> Array:
    """Return the result that each of these photos has if nobody gave its caption a verdict."""
    is_final, was_offered = data.caption[photos] == captions[photos], data.offered[photos] == captions[photos]
    shape = (len(data.outcomes), len(classes), 2, 2)
    cases = np.ravel_multi_index((final[photos], class_of[photos], is_final, was_offered), shape)
    distinct, case_of = np.unique(cases, return_inverse=True)
    results = [
        _implied(data.outcomes[outcome], classes[class_], bool(ended_with), bool(started_from))
        for outcome, class_, ended_with, started_from in zip(*np.unravel_index(distinct, shape), strict=True)
    ]
    return np.array(results, np.int8)[case_of]


def _implied(outcome: Outcome, written_for: Diagnosis, is_final: bool, was_offered: bool) -> int:
    """Only one verdict goes without saying: a caption for another diagnosis, which nobody kept, has the wrong one."""
    if outcome.status == "rejected":
        if outcome.reason != LABEL_WRONG:
            return LEFT_OUT
        return _WRONG_DISEASE if written_for.problem and written_for == diagnosis_of(outcome.label) else NOT_JUDGED
    settled = examined_diagnosis(outcome.label, outcome.examined)
    if CANNOT_TELL in settled:
        return LEFT_OUT
    was_examined = "caption" in outcome.examined
    if is_final and was_examined and outcome.caption_state not in ("stale", "shared", "faulty", "generic"):
        return KEPT
    # A part that was not examined refutes nothing, and "a virus" does not refute a named one.
    problem = written_for.problem if settled.problem in (None, *PROBLEM_GROUPS) else settled.problem
    if contradicts(written_for, Diagnosis(settled.crop or written_for.crop, problem)):
        return _WRONG_DISEASE
    return CHANGED if was_offered and was_examined and not is_final else NOT_JUDGED
