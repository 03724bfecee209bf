"""The methods paragraph. Each sentence is made from the report, and is left out unless the report bears it out."""

from collections.abc import Iterator
from importlib.metadata import version

from reviewer.agreement.estimator import MIN_PHOTOS, Estimate
from reviewer.agreement.options import ReportOptions
from reviewer.agreement.report import Report, SourceReport
from reviewer.labels.diagnosis import diagnosis_text
from reviewer.labels.reasons import CAPTION_VERDICTS
from reviewer.messages import Message
from reviewer_db.records import Diagnosis

_COMMONEST = 3


def paragraph(report: Report, options: ReportOptions) -> Message:
    sentences = list(_dataset(report))
    if report.work.decisions or report.work.rulings or report.audit.blind:
        sentences += [*_work(report), *_outcomes(report), *_changes(report), *_agreement(report), *_sample(report)]
        sentences += [*_estimates(report), *_quality(report)]
        if report.has_fallbacks and not options.fallbacks:
            sentences.append(Message("paper.no_fallbacks"))
    else:
        sentences.append(Message("paper.no_decisions"))
    if report.withdrawn:
        sentences.append(Message("paper.withdrawn", count=sum(report.withdrawn), reviewers=len(report.withdrawn)))
    return Message("common.sentences", items=sentences)


def _dataset(report: Report) -> Iterator[Message]:
    if report.simulated:
        yield Message("paper.simulated")
    yield Message("paper.dataset", photos=report.photos, version=version("crop-reviewer"))
    if reference := report.reference:
        kind, members = reference.source.kind, len(reference.source.members)
        about = Message("paper.council_of", count=members) if members else Message(f"paper.kind.{kind}")
        yield Message("paper.reference", source=reference.title, kind=about)
    yield Message("paper.diagnosis")


def _work(report: Report) -> Iterator[Message]:
    if (work := report.work).decisions:
        people = sum(each.decisions > 0 for each in report.people.values())
        # A table's decisions can all stand under one name, however many people made them.
        yield Message("paper.names" if work.imported else "paper.reviewers", people=people, decisions=work.decisions)
        shares = {f"{v}_share": getattr(work, v) / work.decisions for v in ("accept", "revise", "reject")}
        yield Message("paper.verdicts", **work._asdict(), **shares)
    if work.imported:
        yield Message("paper.imported", count=work.imported)
    if work.grid:
        yield Message("paper.grid", count=work.grid)
    if work.rulings:
        yield Message("paper.rulings", count=work.rulings)


def _outcomes(report: Report) -> Iterator[Message]:
    counts = [Message(f"paper.status.{status}", count=count) for status, count in report.statuses.items() if count]
    yield Message("paper.statuses", counts=counts)
    if report.reasons:
        reasons = [
            Message("paper.counted", name=Message(f"screen.reject_reason.{reason}"), count=count)
            for reason, count in report.reasons.items()
        ]
        yield Message("paper.reasons", reasons=reasons)


def _changes(report: Report) -> Iterator[Message]:
    """Say what was revised: the fields in which the labels under review were not the final ones."""
    if reference := report.reference:
        fields = [
            Message("paper.field_changed", field=Message(f"paper.field.{field}"), changed=r.n - r.agreed, n=r.n)
            for field, r in reference.rates.items()
            if r.n and field != "caption" and field in reference.estimates
        ]
        if fields:
            yield Message("paper.changed", source=reference.title, fields=fields)
        mistakes = [
            (row.n, diagnosis_text(final), diagnosis_text(proposed))
            for row in report.confusion
            if row.source == reference.title
            and (final := Diagnosis(row.final_crop, row.final_problem))
            != (proposed := Diagnosis(row.crop, row.problem))
        ]
        if commonest := sorted(mistakes, key=lambda mistake: (-mistake[0], mistake))[:_COMMONEST]:
            named = [Message("paper.mistake", count=n, final=final, proposed=said) for n, final, said in commonest]
            yield Message("paper.mistakes", mistakes=named)
    for source in report.sources:
        if source.captions_are_reviewed and (rate := source.rates["caption"]).n:
            yield Message("paper.captions", source=source.title, changed=rate.n - rate.agreed, n=rate.n)
            for judged in report.caption_verdicts:
                faults = [
                    Message("paper.counted", name=Message(f"paper.fault.{verdict}"), count=share.photos)
                    for verdict, share in judged.shares.items()
                    if verdict in CAPTION_VERDICTS and verdict != "specific" and share.photos
                ]
                if judged.title == source.title and faults:
                    yield Message("paper.caption_faults", faults=faults)
    if report.statuses["awaiting review"]:
        yield Message("paper.not_representative")
    if report.partly_reviewed:
        yield Message("paper.partly_reviewed", count=report.partly_reviewed)


def _agreement(report: Report) -> Iterator[Message]:
    shared = report.experts.fields["diagnosis"]
    photos = Message("paper.overlap.drawn" if report.experts.is_sampled else "paper.overlap.all", count=shared.photos)
    if shared.photos < MIN_PHOTOS:
        yield Message("paper.agreement.too_few" if shared.photos else "paper.agreement.none", photos=photos)
    elif None in shared:
        yield Message("paper.agreement.undefined", photos=photos)
    else:
        yield Message("paper.agreement.figures", **shared._asdict() | {"photos": photos})


def _sample(report: Report) -> Iterator[Message]:
    if not (audit := report.audit).sampled:
        return
    is_whole = audit.sampled == report.photos
    yield Message("paper.sample.whole" if is_whole else "paper.sample.random", count=audit.sampled)
    parts = [
        Message(f"paper.sample.part.{name}", count=count)
        for name in ("blind", "not_blind", "owed")
        if (count := getattr(audit, name))
    ]
    yield Message("paper.sample.parts", parts=parts)
    if audit.on_trust:
        yield Message("paper.sample.on_trust", count=audit.on_trust)
    if audit.not_blind:
        yield Message("paper.sample.may_flatter")
    if audit.unsampled and audit.unsampled < report.photos:
        yield Message("paper.sample.unsampled", count=audit.unsampled)
    if (second := report.experts.second_answers).n:
        yield Message("paper.sample.second_answers", **second._asdict())
    if report.checked_crops:
        yield Message("paper.sample.crops", crops=report.checked_crops)


def _estimates(report: Report) -> Iterator[Message]:
    stated = [
        (source, field, whole)
        for source in report.sources
        for field in ("diagnosis", "caption")
        if (whole := source.estimates.get(field))
    ]
    if not any(field == "diagnosis" for _, field, _ in stated):
        too_few = report.audit.sampled < MIN_PHOTOS
        yield Message("paper.estimate.too_few" if too_few else "paper.estimate.none", needed=MIN_PHOTOS)
    elif report.reference and not report.reference.estimates.get("diagnosis"):
        yield Message("paper.estimate.none_for", source=report.reference.title)
    for source, field, whole in stated:
        yield from _estimate(report, source, field, whole)
    if any(whole.low < whole.high for *_, whole in stated):
        yield Message("paper.estimate.method")
    if stated:
        yield Message("paper.estimate.blind_basis" if report.audit.blind else "paper.estimate.basis")


def _estimate(report: Report, source: SourceReport, field: str, whole: Estimate) -> Iterator[Message]:
    form = "exact" if whole.low == whole.high else "range" if whole.is_range_only else "interval"
    share = Message(f"paper.share.{form}", **whole._asdict())
    photos = Message("paper.of_all" if whole.population == report.photos else "paper.of_those", n=whole.population)
    notes = [
        Message("paper.estimate.checks", count=whole.counted) if form != "exact" else None,
        Message("paper.estimate.open", count=whole.open) if whole.open else None,
        Message("paper.estimate.left_out", count=whole.left_out) if whole.left_out else None,
    ]
    basis = Message("paper.estimate.notes", notes=notes) if any(notes) else ""
    yield Message(f"paper.estimate.of.{field}", source=source.title, share=share, photos=photos, basis=basis)
    if field == "diagnosis" and (seen := source.trained_on) and seen.photos:
        key = "paper.estimate.trained_on" if seen.certain else "paper.estimate.came_late"
        yield Message(key, source=source.title, photos=seen.photos)


def _quality(report: Report) -> Iterator[Message]:
    """With every photo reviewed this would only say that the reviewers agree with themselves, so it is left out."""
    if not (stopping := report.stopping) or not (quality := stopping.quality) or not quality.reference.unreviewed:
        return
    for key, whole in (("paper.quality.reference", quality.reference), ("paper.quality.learned", quality.learned)):
        if whole:
            form = "exact" if whole.low == whole.high else "range" if stopping.is_range_only else "interval"
            yield Message(key, share=Message(f"paper.share.{form}", **whole._asdict()), **whole._asdict())
    yield Message("paper.quality.method")
