"""The agreement report, put together from the other modules' figures."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, get_args

import numpy as np

from reviewer.agreement import (
    breakdowns,
    by_crop,
    by_group,
    caption_verdicts,
    inter_rater,
    judges,
    report_data,
    throughput,
)
from reviewer.agreement.audit import Audit, AuditCounts
from reviewer.agreement.estimator import MIN_PHOTOS, Estimate
from reviewer.agreement.field_match import RATED_FIELDS, Matches
from reviewer.agreement.options import ReportOptions
from reviewer.agreement.rates import Comparison, Rate, compare, rate_of
from reviewer.agreement.report_data import Labeller, ReportData
from reviewer.agreement.stopping import Stopping
from reviewer.errors import ReviewerError
from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS
from reviewer.labels.source_list import gives_diagnoses
from reviewer.messages import Message
from reviewer.review import pseudonyms, settings
from reviewer.snapshot.snapshot import Snapshot
from reviewer_db import Connection
from reviewer_db.queries import packs, project, report_rows, withdrawals
from reviewer_db.records import CaptionState, Source, Status


class TrainedOn(NamedTuple):
    """The `photos` that a source learned from or may have, those of them in its diagnosis rate, and the others."""

    certain: bool
    photos: int
    reviewed: int
    others: int
    others_agreed: int

    def warning(self, source: str) -> Message:
        key = "agreement.trained_on" if self.certain else "agreement.maybe_trained_on"
        seen = Message(key, source=source, seen=self.reviewed, scored=self.reviewed + self.others)
        rest = Message("agreement.on_other_photos", others=self.others, agreed=self.others_agreed)
        return Message("common.sentences", items=[seen, rest if self.others else None])


class SourceReport(NamedTuple):
    """The figures of one source or member."""

    title: str
    source: Source
    rates: Mapping[str, Rate]
    estimates: Mapping[str, Estimate | None]
    by_final_labels: Estimate | None
    """For the diagnosis, by the final labels in place of the blind answers."""
    came_late: bool
    """It was imported after experts had answered on some of its photos, and so may have learned from them."""
    trained_on: TrainedOn | None
    is_reference: bool
    captions_are_reviewed: bool
    beside_reference: Comparison | None
    members: list["SourceReport"]


class Report(NamedTuple):
    name: str
    """The project's folder, or empty where that would name a person."""
    photos: int
    simulated: bool
    precision: float
    statuses: Mapping[Status, int]
    reasons: Mapping[str, int]
    captions: Mapping[CaptionState, int]
    caption_verdicts: list[caption_verdicts.SourceVerdicts]
    partly_reviewed: int
    """Photos that have an answer and await another. The estimates count them, and the raw rates do not."""
    work: throughput.Work
    hours_left: float | None
    over_time: Mapping[str, throughput.Work]
    people: Mapping[str, throughput.Work]
    experts: inter_rater.InterRater
    audit: AuditCounts
    sources: list[SourceReport]
    source_pairs: list[breakdowns.SourcePairRow]
    crops: list[by_crop.CropRow]
    classes: list[by_group.GroupEstimate]
    """The reference's alone."""
    by_metadata: Mapping[str, list[by_group.GroupEstimate]]
    """By column. Only a shared report has these, since the lead's own view groups by every column."""
    checked_crops: list[str]
    """The crops for which a lead has ever asked for further random checks."""
    withdrawn: list[int]
    """For each reviewer with withdrawn decisions, how many photos those are on."""
    groups: list[breakdowns.GroupRow]
    calibration: list[breakdowns.CalibrationRow]
    confusion: list[breakdowns.ConfusionRow]
    has_fallbacks: bool
    judges: list[judges.JudgeRow] | None
    pseudonyms: list[pseudonyms.Pseudonym]
    """Who is who, for the lead. It is empty in a shared report."""
    stopping: Stopping | None = None
    """None where the options leave it out."""

    @property
    def reference(self) -> SourceReport | None:
        return next((source for source in self.sources if source.is_reference), None)

    def more_audits(self, estimate: Estimate) -> int:
        return estimate.more_audits(self.precision, self.photos)


def build(conn: Connection, name: str, snapshot: Snapshot, options: ReportOptions) -> Report:
    if not 0 < options.precision < 0.5:
        raise ReviewerError("agreement.precision_out_of_range", precision=options.precision)
    aliases = pseudonyms.load(conn, name_experts=options.name_experts or not options.shared)
    data = report_data.load(conn, snapshot, fallbacks=options.fallbacks, pseudonyms=aliases)
    audit = Audit.read(conn, data)
    sources, matches = _source_reports(data, audit)
    labellers = [labeller for labeller in data.labellers() if labeller.member is None and labeller.title in matches]
    calibration: list[breakdowns.CalibrationRow] = []
    for labeller in labellers:
        calibration += breakdowns.calibration(data, labeller, "reviewed", data.reviewed, data.final)
        if audit.counts.sampled >= MIN_PHOTOS:
            calibration += breakdowns.calibration(data, labeller, "audit", audit.photos, audit.first)
    activity = report_rows.activity(conn, throughput.MAX_SECONDS)
    activity = [row._replace(reviewer=aliases.expert(row.reviewer)) for row in activity]
    work, current = throughput.total(activity), settings.load(conn)
    statuses, reasons, captions = _count_outcomes(data)
    reference = data.sources.reference
    return Report(
        name="" if aliases.hides(name) else name,
        photos=len(snapshot.shuffled),
        simulated=project.is_simulated(conn),
        precision=options.precision,
        statuses=statuses,
        reasons=reasons,
        captions=captions,
        caption_verdicts=caption_verdicts.by_source(conn, data, audit),
        partly_reviewed=int(np.array([outcome.below_overlap for outcome in data.outcomes])[data.final].sum()),
        work=work,
        hours_left=work.seconds_each and work.seconds_each * project.counts(conn).waiting * current.answers_each / 3600,
        over_time=throughput.over_time(activity),
        people=throughput.by_reviewer(activity),
        experts=inter_rater.build(data, current),
        audit=audit.counts._replace(on_trust=int(np.isin(audit.photos, packs.blind_on_trust(conn)).sum())),
        sources=sources,
        source_pairs=list(breakdowns.source_pairs(data, labellers)),
        crops=[row for labeller in labellers for row in by_crop.rows(data, audit, labeller)],
        classes=[row for each in labellers if each.source == reference for row in by_group.classes(audit, each)],
        by_metadata=by_group.metadata(audit, labellers, options.columns(snapshot.facets)) if options.shared else {},
        checked_crops=sorted(crop for crop, ids in data.requested.items() if ids),
        withdrawn=_withdrawn(conn),
        groups=list(breakdowns.groups(data, matches, options)),
        calibration=calibration,
        confusion=[row for title in matches for row in breakdowns.confusion(data, title, matches[title])],
        has_fallbacks=any(entry.fallback for entry in snapshot.labels),
        judges=judges.read(conn, data.sources),
        pseudonyms=[] if options.shared else pseudonyms.load(conn).rows(),
    )


class Essentials(NamedTuple):
    """The part of the report that an export's card states."""

    audit: AuditCounts
    estimates: Mapping[str, Mapping[str, Estimate | None]]
    """By source and field."""
    experts: inter_rater.InterRater


def essentials(conn: Connection, snapshot: Snapshot, *, fallbacks: bool, name_experts: bool) -> Essentials:
    """A model that was trained on the project's photos is left out unless it is under review: those flatter it."""
    data = report_data.load(
        conn, snapshot, fallbacks=fallbacks, pseudonyms=pseudonyms.load(conn, name_experts=name_experts)
    )
    audit = Audit.read(conn, data)
    estimates = {
        each.title: audit.estimates(each, _given_fields(each))[0]
        for each in data.labellers()
        if each.member is None
        and (each.source == data.sources.reference or snapshot.trained_on(each.source.id) is None)
    }
    return Essentials(audit.counts, estimates, inter_rater.build(data, settings.load(conn)))


def _given_fields(labeller: Labeller) -> list[str]:
    fields = ("diagnosis", *labeller.source.fields)
    return [f for f in RATED_FIELDS if f in fields and (labeller.member is None or f != "caption")]


def _source_reports(data: ReportData, audit: Audit) -> tuple[list[SourceReport], dict[str, Matches]]:
    """Return each source's figures, and by title the matches of those that give diagnoses."""
    reports: list[SourceReport] = []
    diagnoses: dict[str, Matches] = {}
    reference, outcomes = None, data.final[data.reviewed]
    for labeller in data.labellers():
        source, is_source = labeller.source, labeller.member is None
        given = _given_fields(labeller)
        rated = [f for f in RATED_FIELDS if is_source or f in (*given, *DIAGNOSIS_FIELDS)]
        matches = {field: data.match(labeller, field, data.reviewed, outcomes) for field in rated}
        estimates, by_final_labels = audit.estimates(labeller, given)
        report = SourceReport(
            title=labeller.title,
            source=source,
            rates={field: rate_of(matches[field], has_classes=field != "caption") for field in rated},
            estimates=estimates,
            by_final_labels=by_final_labels,
            came_late=data.snapshot.answered_before(source.id) is not None,
            trained_on=_trained_on(data, labeller, matches["diagnosis"]),
            is_reference=is_source and source == data.sources.reference,
            captions_are_reviewed=is_source and source == data.sources.caption_reference,
            beside_reference=compare(matches["diagnosis"], reference) if is_source and reference else None,
            members=[],
        )
        (reports if is_source else reports[-1].members).append(report)
        if report.is_reference:
            reference = matches["diagnosis"]
        if is_source and gives_diagnoses(source):
            diagnoses[labeller.title] = matches["diagnosis"]
    return reports, diagnoses


def _trained_on(data: ReportData, labeller: Labeller, matches: Matches) -> TrainedOn | None:
    trained_on = data.snapshot.trained_on(labeller.source.id)
    if (seen := data.snapshot.answered_before(labeller.source.id) if trained_on is None else trained_on) is None:
        return None
    inside = seen[data.reviewed]
    flags = (labeller.labels[seen] > 0, matches.counted[inside], matches.counted[~inside], matches.agreed[~inside])
    return TrainedOn(trained_on is not None, *(int(photos.sum()) for photos in flags))


def _withdrawn(conn: Connection) -> list[int]:
    by_reviewer: Counter[str] = Counter()
    for withdrawal in withdrawals.list_all(conn):
        by_reviewer[withdrawal.work.reviewer] += 0 if withdrawal.restored else withdrawal.work.photos
    return [count for count in by_reviewer.values() if count]


def _count_outcomes(data: ReportData) -> tuple[dict[Status, int], dict[str, int], dict[CaptionState, int]]:
    """Count the photos by status, by reason for rejection, and by the state of a settled photo's caption."""
    statuses: dict[Status, int] = dict.fromkeys(get_args(Status), 0)
    captions: dict[CaptionState, int] = dict.fromkeys(get_args(CaptionState), 0)
    reasons: Counter[str] = Counter()
    counts = np.bincount(data.final[data.reviewed], minlength=len(data.outcomes)).tolist()
    for outcome, count in zip(data.outcomes, counts, strict=True):
        statuses[outcome.status] += count
        captions[outcome.caption_state] += count * (outcome.status == "settled")
        if outcome.reason and count:
            reasons[outcome.reason] += count
    statuses["awaiting review"] += len(data.snapshot.shuffled) - len(data.reviewed)
    return statuses, dict(reasons.most_common()), captions
