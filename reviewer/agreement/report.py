"""The agreement report, read at one moment."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import get_args

import numpy as np

from reviewer.agreement import breakdowns, by_crop, inter_rater, report_data, throughput
from reviewer.agreement import judges as foresight
from reviewer.agreement.audit import Audit, Counts
from reviewer.agreement.estimator import ENOUGH, Estimate
from reviewer.agreement.field_match import AGREED, MISSED, RATED, Marked
from reviewer.agreement.judges import Foresight
from reviewer.agreement.privacy import Privacy
from reviewer.agreement.rates import Comparison, Rate, compare, rate_of
from reviewer.agreement.report_data import Evidence, Judge
from reviewer.errors import ReviewerError
from reviewer.jobs import worker
from reviewer.jobs.progress import Progress
from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS
from reviewer.labels.source_list import gives_diagnoses
from reviewer.review import pseudonyms, settings
from reviewer.review.queue import ReviewQueue
from reviewer.snapshot.snapshot import Array, Snapshot
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import photos, project, queue, report_rows
from reviewer_db.records import CaptionState, Source, Status

PRECISION = 0.03


@dataclass(frozen=True)
class Training:
    """How far a source's diagnoses were scored on photos that it learned from, or may have."""

    certain: bool
    photos: int
    """Of those that it labels."""
    reviewed: int
    """Of those in its diagnosis rate."""
    others: int
    others_agreed: int

    def in_words(self) -> str:
        """To follow the source's name."""
        what = "was trained on" if self.certain else "came after experts had answered, and may have been trained on"
        said = f"{what} {self.reviewed:,} of its {self.reviewed + self.others:,} scored photos, which flatters it."
        if self.others:
            said += f" On the other {self.others:,} it has the diagnosis right on {self.others_agreed:,}."
        return said


@dataclass(frozen=True)
class Standing:
    """How one source or member fares."""

    title: str
    source: Source
    rates: Mapping[str, Rate]
    estimates: Mapping[str, Estimate | None]
    by_final_labels: Estimate | None
    """For the diagnosis, by the final labels in place of the blind answers."""
    came_late: bool
    """It was imported after experts had answered on some of its photos, and so may have learned from them."""
    training: Training | None
    is_reference: bool = False
    captions_are_reviewed: bool = False
    beside_reference: Comparison | None = None
    members: list["Standing"] = field(default_factory=list)


@dataclass(frozen=True)
class Report:
    name: str
    """The project's folder, or empty where that would name a person."""
    photos: int
    simulated: bool
    precision: float
    settings: settings.Settings
    statuses: Mapping[Status, int]
    partly_reviewed: int
    """Photos that have an answer and await another. The estimates count them, and the raw rates do not."""
    reasons: Mapping[str, int]
    captions: Mapping[CaptionState, int]
    work: throughput.Work
    hours_left: float | None
    """Of experts' time, to decide each photo that awaits review alone."""
    over_time: Mapping[str, throughput.Work]
    people: Mapping[str, throughput.Work]
    team: inter_rater.Team
    audit: Counts
    sources: list[Standing]
    between: list[breakdowns.Between]
    crops: list[by_crop.Crop]
    groups: list[breakdowns.Group]
    calibration: list[breakdowns.Bin]
    confusion: list[breakdowns.Cell]
    has_fallbacks: bool
    judges: list[Foresight] | None
    sharing: Privacy | None
    pseudonyms: list[pseudonyms.Pseudonym]
    """Who is who, for the lead. It is empty in a report that leaves the project."""

    def more_audits(self, estimate: Estimate | None) -> int | None:
        return estimate.more_audits(self.precision, self.photos) if estimate else None


def read(
    desk: ReviewQueue, fallbacks: bool, precision: float, sharing: Privacy | None, progress: Progress | None = None
) -> Report:
    """Without `fallbacks`, labels that fell back to a vendor's output are outside the rates.

    Without `sharing` the report is the lead's own, with everybody's name and every column of metadata.
    """
    snapshot = desk.ranker.snapshot(progress)
    if progress is None and snapshot.size > worker.LARGE:
        return worker.Worker(partial(_read_anew, desk.store, fallbacks, precision, sharing)).result()
    with desk.store.read() as conn:
        return _build(conn, desk.store.folder.name, snapshot, fallbacks, precision, sharing)


def _read_anew(store: Store, fallbacks: bool, precision: float, sharing: Privacy | None, progress: Progress) -> Report:
    return read(ReviewQueue(store), fallbacks, precision, sharing, progress)


def _build(
    conn: Connection, name: str, snapshot: Snapshot, fallbacks: bool, precision: float, sharing: Privacy | None
) -> Report:
    if not 0 < precision < 0.5:
        raise ReviewerError(f"The precision is a share above 0 and below 0.5, not {precision}. ±3 points is 0.03.")
    renaming = pseudonyms.load(conn, name_experts=sharing is None or sharing.name_experts)
    evidence = report_data.load(conn, snapshot, fallbacks=fallbacks, pseudonyms=renaming)
    audit = Audit(evidence, queue.skipped_by_any(conn), photos.broken(conn))
    sources, diagnosed = _sources(evidence, audit)
    judges = [its for its in evidence.judges() if its.member is None and its.title in diagnosed]
    calibration: list[breakdowns.Bin] = []
    for judge in judges:
        calibration += breakdowns.calibration(
            evidence, judge, "reviewed", evidence.reviewed, diagnosed[judge.title].marks
        )
        if audit.counts.sampled >= ENOUGH:
            sampled = evidence.mark(judge, "diagnosis", audit.photos, audit.first[audit.photos]).marks
            calibration += breakdowns.calibration(evidence, judge, "audit", audit.photos, sampled)
    activity, rules = report_rows.activity(conn, throughput.LONGEST_S), settings.load(conn)
    activity = [entry._replace(reviewer=renaming.expert(entry.reviewer)) for entry in activity]
    work, total = throughput.work(activity), len(snapshot.shuffled)
    statuses, reasons, captions = _outcomes(evidence, total)
    return Report(
        name="" if renaming.hides(name) else name,
        photos=total,
        simulated=project.is_simulated(conn),
        precision=precision,
        settings=rules,
        statuses=statuses,
        partly_reviewed=int(np.array([outcome.below_overlap for outcome in evidence.outcomes])[evidence.final].sum()),
        reasons=reasons,
        captions=captions,
        work=work,
        hours_left=work.seconds_each and work.seconds_each * project.counts(conn).waiting * rules.overlap / 3600,
        over_time=throughput.over_time(activity),
        people=throughput.by_reviewer(activity),
        team=inter_rater.build(evidence),
        audit=audit.counts,
        sources=sources,
        between=list(breakdowns.between(evidence, judges)),
        crops=by_crop.of(evidence, audit, judges),
        groups=list(breakdowns.groups(evidence, diagnosed, sharing)),
        calibration=calibration,
        confusion=[cell for title, its in diagnosed.items() for cell in breakdowns.confusion(evidence, title, its)],
        has_fallbacks=any(said.fallback for said in snapshot.saids),
        judges=foresight.read(conn, evidence.lineup),
        sharing=sharing,
        pseudonyms=[] if sharing else pseudonyms.load(conn).listed(),
    )


def _sources(evidence: Evidence, audit: Audit) -> tuple[list[Standing], dict[str, Marked]]:
    """And the marks of those that give diagnoses."""
    found: list[Standing] = []
    diagnosed: dict[str, Marked] = {}
    reference: Array | None = None
    for judge in evidence.judges():
        standing, marked = _standing(evidence, audit, judge)
        if judge.member is not None:
            found[-1].members.append(standing)
            continue
        is_reference = judge.source == evidence.lineup.reference
        beside = None if reference is None else compare(marked.marks, reference)
        standing = replace(standing, captions_are_reviewed=judge.source == evidence.lineup.captioner)
        found.append(replace(standing, is_reference=is_reference, beside_reference=beside))
        reference = marked.marks if is_reference else reference
        if gives_diagnoses(judge.source):
            diagnosed[judge.title] = marked
    return found, diagnosed


def _standing(evidence: Evidence, audit: Audit, judge: Judge) -> tuple[Standing, Marked]:
    given = [its for its in RATED if its in ("diagnosis", *judge.source.fields)]
    fields = list(RATED)
    if judge.member is not None:
        given = [its for its in given if its != "caption"]
        fields = [its for its in RATED if its in (*given, *DIAGNOSIS_FIELDS)]
    outcomes = evidence.final[evidence.reviewed]
    marked = {its: evidence.mark(judge, its, evidence.reviewed, outcomes) for its in fields}
    rates = {name: rate_of(its, has_classes=name != "caption") for name, its in marked.items()}
    came_late = evidence.snapshot.known(judge.source.id) is not None
    learned = (came_late, _training(evidence, judge, marked["diagnosis"]))
    return Standing(judge.title, judge.source, rates, *audit.estimates(judge, given), *learned), marked["diagnosis"]


def _training(evidence: Evidence, judge: Judge, marked: Marked) -> Training | None:
    trained, known = evidence.snapshot.trained(judge.source.id), evidence.snapshot.known(judge.source.id)
    if (seen := known if trained is None else trained) is None:
        return None
    counted, inside = marked.marks <= MISSED, seen[evidence.reviewed]
    counts = (seen & (judge.said > 0), counted & inside, counted & ~inside, (marked.marks == AGREED) & ~inside)
    return Training(trained is not None, *(int(its.sum()) for its in counts))


def _outcomes(evidence: Evidence, total: int) -> tuple[dict[Status, int], dict[str, int], dict[CaptionState, int]]:
    statuses: dict[Status, int] = dict.fromkeys(get_args(Status), 0)
    captions: dict[CaptionState, int] = dict.fromkeys(get_args(CaptionState), 0)
    reasons: Counter[str] = Counter()
    counts = np.bincount(evidence.final[evidence.reviewed], minlength=len(evidence.outcomes)).tolist()
    for outcome, count in zip(evidence.outcomes, counts, strict=True):
        statuses[outcome.status] += count
        captions[outcome.caption_state] += count * (outcome.status == "settled")
        if outcome.reason and count:
            reasons[outcome.reason] += count
    statuses["awaiting review"] += total - len(evidence.reviewed)
    return statuses, dict(reasons.most_common()), captions
