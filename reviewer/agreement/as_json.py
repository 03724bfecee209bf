"""The report in the shapes that scripts rely on: `report --json`, and the tables of `Project.agreement`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from reviewer.agreement import breakdowns, by_crop, inter_rater, judges, throughput
from reviewer.agreement.estimator import Estimate
from reviewer.agreement.rates import Rate
from reviewer.agreement.report import Report, Standing
from reviewer.errors import ReviewerError

_FIGURES = ("rate", "coverage", *(field.name for field in fields(Rate)))
_ESTIMATED = ("estimate", "low", "high", "audited", "open", "more_audits")
_WORK, _SWAY = ([field.name for field in fields(kind)] for kind in (throughput.Work, inter_rater.Sway))
_PERSON = ("reviewer", *_WORK, "compared", "agreed", *(f"blind_{name}" for name in _SWAY))
_ABOVE = ("sources", "members", "reliability")  # in the JSON these stand under keys of their own

Row = Mapping[str, object]


def as_json(report: Report) -> dict[str, Any]:
    between = report.team.fields
    return {
        "photos": report.photos,
        "simulated": report.simulated,
        "verdicts": {verdict: getattr(report.work, verdict) for verdict in ("accept", "revise", "reject")},
        "final_labels": {status.replace(" ", "_"): count for status, count in report.statuses.items()},
        "reject_reasons": report.reasons,
        "captions": report.captions,
        "progress": asdict(report.work) | {"hours_left": report.hours_left},
        "audit": asdict(report.audit) | {"precision": report.precision, "second_answers": asdict(report.team.sway)},
        "sources": {its.title: _source(report, its) for its in report.sources},
        "reviewers": {field: asdict(figures) for field, figures in between.items()},
        "tables": {name: list(rows) for name, (_, rows) in _tables(report).items() if name not in _ABOVE},
    }


def table(report: Report, name: str) -> tuple[Sequence[str], Iterator[Sequence[object]]]:
    tables = _tables(report)
    if name not in tables:
        raise ReviewerError(f"The report has no table called {name!r}. Choose from: {', '.join(tables)}.")
    columns, rows = tables[name]
    return columns, ([row[column] for column in columns] for row in rows)


def people(report: Report) -> Iterator[Row]:
    for name, work in report.people.items():
        pairs = [its for its in report.team.pairs if name in (its.reviewer, its.other)]
        sway = asdict(report.team.sway_of.get(name, inter_rater.Sway(0, 0, 0)))
        compared = (sum(its.n for its in pairs), sum(its.agreed for its in pairs))
        yield dict(zip(_PERSON, (name, *asdict(work).values(), *compared, *sway.values()), strict=True))


def _tables(report: Report) -> dict[str, tuple[Sequence[str], Iterable[Row]]]:
    def rated(standing: Standing, **about: str) -> Iterator[Row]:
        return ({**about, "field": field, **_figures(report, standing, field)} for field in standing.rates)

    members = ((its, member) for its in report.sources for member in its.members)
    return {
        "sources": (
            ("source", "field", "rate", "trained_on", "rate_on_others", *_FIGURES[1:], *_ESTIMATED),
            ({**row, **_flattery(its, row)} for its in report.sources for row in rated(its, source=its.title)),
        ),
        "members": (
            ("source", "member", "field", *_FIGURES, *_ESTIMATED),
            (row for its, member in members for row in rated(member, source=its.title, member=member.title)),
        ),
        "between_sources": (breakdowns.Between._fields, (its._asdict() for its in report.between)),
        "crops": (by_crop.Crop._fields, (its._asdict() for its in report.crops)),
        "groups": (breakdowns.Group._fields, (its._asdict() for its in report.groups)),
        "calibration": (breakdowns.Bin._fields, (its._asdict() for its in report.calibration)),
        "confusion": (breakdowns.Cell._fields, (its._asdict() for its in report.confusion)),
        "judges": (judges.Foresight._fields, (its._asdict() for its in report.judges or ())),
        "over_time": (("period", *_WORK), ({"period": when} | asdict(its) for when, its in report.over_time.items())),
        "people": (_PERSON, people(report)),
        "pairs": ([field.name for field in fields(inter_rater.Pair)], map(asdict, report.team.pairs)),
        "reliability": (
            ("field", *(field.name for field in fields(inter_rater.Reliability))),
            ({"field": field} | asdict(its) for field, its in report.team.fields.items()),
        ),
    }


def _flattery(standing: Standing, row: Row) -> Row:
    """It is counted for the diagnosis alone."""
    its = standing.training if row["field"] == "diagnosis" else None
    rest = its.others_agreed / its.others if its and its.others else None
    return {"trained_on": its and its.reviewed, "rate_on_others": rest}


def _source(report: Report, standing: Standing) -> dict[str, Any]:
    return {
        "kind": standing.source.kind,
        "version": standing.source.version,
        "reference": standing.is_reference,
        "came_late": standing.came_late,
        "trained_on": standing.training and asdict(standing.training),
        **_fields(report, standing),
        "beside_reference": standing.beside_reference and asdict(standing.beside_reference),
        "members": {member.title: _fields(report, member) for member in standing.members},
    }


def _fields(report: Report, standing: Standing) -> dict[str, Any]:
    found = {field: _figures(report, standing, field) for field in standing.rates}
    return found | {"by_final_labels": _estimated(report, standing.by_final_labels)}


def _figures(report: Report, standing: Standing, field: str) -> dict[str, object]:
    counted = {name: getattr(standing.rates[field], name) for name in _FIGURES}
    return counted | _estimated(report, standing.estimates.get(field))


def _estimated(report: Report, its: Estimate | None) -> dict[str, object]:
    if its is None:
        return dict.fromkeys(_ESTIMATED)
    figures = (its.estimate, its.low, its.high, its.counted, its.open, report.more_audits(its))
    return dict(zip(_ESTIMATED, figures, strict=True))
