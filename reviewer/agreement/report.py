"""The agreement report, read at one moment."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, get_args

from reviewer.agreement.rates import RATED, Comparison, Rate, compare, rate_of
from reviewer.labels import lineup as lineups
from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS
from reviewer_db import Connection
from reviewer_db.queries import decisions, finals, photos, project
from reviewer_db.records import CaptionState, Source, Status, Verdict

_FIGURES = ("rate", "coverage", *(field.name for field in fields(Rate)))
RATE_COLUMNS = ("source", "field", *_FIGURES)


@dataclass(frozen=True)
class SourceAgreement:
    title: str
    source: Source
    is_reference: bool
    rates: Mapping[str, Rate]
    beside_reference: Comparison | None


@dataclass(frozen=True)
class Report:
    photos: int
    simulated: bool
    verdicts: Mapping[Verdict, int]
    statuses: Mapping[Status, int]
    reasons: Mapping[str, int]
    captions: Mapping[CaptionState, int]
    sources: tuple[SourceAgreement, ...]


def count_statuses(conn: Connection, total: int) -> dict[Status, int]:
    counts = _with_zeros(finals.count_by_status(conn), Status)
    return counts | {"awaiting review": total - counts["settled"] - counts["rejected"] - counts["disputed"]}


def build(conn: Connection) -> Report:
    lineup = lineups.load(conn)
    total = sum(photos.count_by_condition(conn).values())
    in_order = sorted(lineup.sources, key=lambda source: source != lineup.reference)
    pairings = finals.pairings(conn, lineup.ids, lineup.reference.id if lineup.reference else None)
    return Report(
        photos=total,
        simulated=project.is_simulated(conn),
        verdicts=_with_zeros(decisions.count_verdicts(conn), Verdict),
        statuses=count_statuses(conn, total),
        reasons=finals.count_reasons(conn),
        captions=_with_zeros(finals.count_captions(conn), CaptionState),
        sources=tuple(_agreement(lineup, source, pairings[source.id]) for source in in_order),
    )


def as_json(report: Report) -> dict[str, Any]:
    """The published shape of `report --json`.

    The rates describe reviewed photos. With no random audit there is no estimate for the whole dataset, and
    agreement between reviewers is not computed, so those figures are null.
    """
    return {
        "photos": report.photos,
        "simulated": report.simulated,
        "verdicts": report.verdicts,
        "final_labels": {status.replace(" ", "_"): count for status, count in report.statuses.items()},
        "reject_reasons": report.reasons,
        "captions": report.captions,
        "sources": {entry.title: _source_json(entry) for entry in report.sources},
        "reviewers": {
            field: {"fleiss_kappa": None, "krippendorff_alpha": None} for field in ("diagnosis", *DIAGNOSIS_FIELDS)
        },
    }


def rate_rows(report: Report) -> Iterator[tuple[object, ...]]:
    """A row of `RATE_COLUMNS` per source and field."""
    for entry in report.sources:
        for field, rate in entry.rates.items():
            yield entry.title, field, *_figures(rate).values()


def _figures(rate: Rate) -> dict[str, int | float | None]:
    return {name: getattr(rate, name) for name in _FIGURES}


def _source_json(entry: SourceAgreement) -> dict[str, Any]:
    no_estimate = dict.fromkeys(("estimate", "low", "high"))
    return {
        "kind": entry.source.kind,
        "version": entry.source.version,
        "reference": entry.is_reference,
        **{field: _figures(rate) | no_estimate for field, rate in entry.rates.items()},
        "beside_reference": entry.beside_reference and asdict(entry.beside_reference),
    }


def _agreement(lineup: lineups.Lineup, source: Source, pairings: list[finals.Pairing]) -> SourceAgreement:
    is_reference = source == lineup.reference
    by_field = {field: rate_of(field, pairings) for field in RATED}
    beside = compare(pairings) if lineup.reference and not is_reference else None
    return SourceAgreement(lineup.title(source), source, is_reference, by_field, beside)


def _with_zeros(counts: Mapping[Any, int], choices: Any) -> dict[Any, int]:
    return {choice: counts.get(choice, 0) for choice in get_args(choices)}
