"""What a lead needs to decide when to stop: the quality of the dataset as it is now, and what the review has found."""

import math
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from reviewer.agreement import cross_fit, errors_found, quality, report_data
from reviewer.agreement.audit import Audit, AuditCounts
from reviewer.agreement.estimator import MIN_PHOTOS
from reviewer.agreement.field_match import MISSED, NOT_EXAMINED, FieldMatcher
from reviewer.agreement.quality import DatasetQuality, Labels, Review
from reviewer.agreement.report_data import DAMAGED, ReportData
from reviewer.agreement.sampling import Stratum
from reviewer.jobs.progress import Progress
from reviewer.labels.diagnosis import as_label, is_definite, main_problem
from reviewer.labels.source_list import gives_diagnoses
from reviewer.messages import Message
from reviewer.ranking.ranker import MAX_PHOTOS_IN_PROCESS
from reviewer.review import settings
from reviewer.snapshot.snapshot import Array, Snapshot, SourceLabel
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import embeddings, events

_GROWTH_BETWEEN_FITS = 1.02


class Stopping(NamedTuple):
    quality: DatasetQuality | None
    """None while the audit is too small."""
    curve: list[errors_found.Point]
    audit: AuditCounts
    audit_share: float

    @property
    def found(self) -> Message:
        return errors_found.summary(self.curve)

    @property
    def why_unknown(self) -> Message:
        too_few = Message("agreement.too_few_checks", needed=MIN_PHOTOS, count=self.audit.sampled)
        reason = too_few if self.audit.sampled < MIN_PHOTOS else Message("quality.needs_checks")
        return Message("common.sentences", items=[Message("quality.no_estimate"), reason])

    @property
    def is_range_only(self) -> bool:
        """Experts skip wrong labels more than right ones, so a single figure misleads when many checks are owed."""
        return 20 * self.audit.owed > self.audit.sampled


class NotFittedError(Exception):
    """The figures need fits of the learner that the cache does not hold."""


def build(store: Store, snapshot: Snapshot, progress: Progress, *, may_fit: bool = True) -> Stopping:
    """Return the figures. This fits the learner several times, unless the audit is too small or the fits are cached."""
    with store.read() as conn:
        data = report_data.load(conn, snapshot, fallbacks=True)
        audit = Audit.read(conn, data)
        times, share = errors_found.timeline(conn, snapshot.size), settings.load(conn).audit_share
        stamp = _stamp(conn, data)
    outcomes = np.where(audit.answered[audit.final], audit.final, audit.first)
    is_answered = audit.answered[outcomes] & (outcomes != DAMAGED) & snapshot.exists

    def results_of(matcher: FieldMatcher, labels: Array) -> Array:
        return np.where(is_answered, matcher.match("diagnosis", labels, outcomes).results, NOT_EXAMINED)

    results = results_of(data.matcher, snapshot.reference)
    has_labels = data.matcher.gives("diagnosis")[snapshot.reference].any()  # with none, there is no wrong one to find
    stopping = Stopping(
        None, errors_found.curve(times, is_answered & has_labels, results == MISSED), audit.counts, share
    )
    review = _review(audit, outcomes, np.where(is_answered, times.first, np.inf))
    if not quality.has_enough_checks(review, results <= MISSED):
        return stopping

    if (held_out := cross_fit.saved(store, stamp)) is None:
        if not may_fit:
            raise NotFittedError
        held_out = cross_fit.fit_and_save(store, snapshot, data.finals, stamp, progress)
    classes = [SourceLabel(as_label(diagnosis)) for diagnosis in held_out.classes]
    matcher = FieldMatcher([*snapshot.labels, *classes], data.outcomes, fallbacks=True)
    labels = np.where(held_out.differs, len(snapshot.labels) + held_out.label.astype(int), snapshot.reference)
    gives, (fair_to_reference, fair_to_learner) = matcher.gives("diagnosis"), _fair_photos(data)
    reference = Labels(gives[snapshot.reference], results, held_out.doubt, fair_to_reference)
    learned = Labels(gives[labels], results_of(matcher, labels), held_out.doubt_if_learned, fair_to_learner)
    return stopping._replace(quality=quality.assess(review, reference, learned, held_out.differs))


def _review(audit: Audit, outcomes: Array, answered_at: Array) -> Review:
    """Damaged files are never exported, and so leave the strata.

    A crop's further checks take its photos out of turn, so only within that crop is each still a random draw.
    """
    data, is_sound = audit.data, outcomes != DAMAGED
    strata = [Stratum(s.photos[is_sound[s.photos]], int(is_sound[s.sample].sum())) for s in audit.by_crop]
    blind = np.zeros(len(outcomes), bool)
    blind[data.answers.photo[data.answers.blind]] = True
    has_diagnosis = np.array(
        [
            each.status not in ("rejected", "disputed") and is_definite(main_problem(each.label))
            for each in data.outcomes
        ]
    )
    is_answered = np.isfinite(answered_at)
    return Review(strata, answered_at, blind & is_answered, int((has_diagnosis[outcomes] & is_answered).sum()))


def _fair_photos(data: ReportData) -> tuple[Array, Array]:
    """Flag the photos that can test the reference's labels, and the learner's: those that no late source has seen."""
    snapshot, pinned = data.snapshot, data.sources.reference
    reference, learner = np.ones((2, snapshot.size), bool)
    stands_in = snapshot.column("label", pinned.id) == 0 if pinned and snapshot.has(pinned.id) else True
    for source in filter(gives_diagnoses, data.sources.sources):
        if (seen := snapshot.answered_before(source.id)) is not None:
            seen = seen & (data.final != report_data.OWED)
            learner &= ~seen
            reference &= ~(seen & (stands_in | (source == pinned)))
    return reference, learner


def _stamp(conn: Connection, data: ReportData) -> str:
    """A fit stays fair to score, so a large project keeps it until the answers or embeddings grow by a fiftieth."""
    chosen = embeddings.in_use(conn)
    counts = [len(data.finals.photos), chosen.vectors if chosen else 0]
    if data.snapshot.size > MAX_PHOTOS_IN_PROCESS:
        moment = [int(math.log(count + 1, _GROWTH_BETWEEN_FITS)) for count in counts]
    else:
        moment = [events.last_seq(conn), *counts]
    return repr((version("crop-reviewer"), data.snapshot.stamp, chosen and (chosen.key, chosen.batches), moment))
