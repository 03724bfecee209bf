"""The agreement report, read at one moment."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from functools import cache, partial
from typing import Any, get_args

from reviewer.agreement.rates import RATED, Comparison, Rate, compare, rate_of
from reviewer.labels import lineup as lineups
from reviewer.labels import reading
from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS
from reviewer_db import Connection
from reviewer_db.queries import decisions, finals, photos, project
from reviewer_db.records import CaptionState, Label, Proposal, Source, Status, Verdict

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
    has_fallbacks: bool
    """Whether a vendor's label stands on some reviewed photo."""


def count_statuses(conn: Connection, total: int) -> dict[Status, int]:
    counts = _with_zeros(finals.count_by_status(conn), Status)
    return counts | {"awaiting review": total - counts["settled"] - counts["rejected"] - counts["disputed"]}


def build(conn: Connection, *, fallbacks: bool = True) -> Report:
    """Without `fallbacks`, labels that fell back to a vendor's output are outside the rates."""
    lineup = lineups.load(conn)
    total = sum(photos.count_by_condition(conn).values())
    in_order = sorted(lineup.sources, key=lambda source: source != lineup.reference)
    pairings = _pairings(conn, lineup)
    return Report(
        photos=total,
        simulated=project.is_simulated(conn),
        verdicts=_with_zeros(decisions.count_verdicts(conn), Verdict),
        statuses=count_statuses(conn, total),
        reasons=finals.count_reasons(conn),
        captions=_with_zeros(finals.count_captions(conn), CaptionState),
        sources=tuple(_agreement(lineup, source, pairings[source.id], fallbacks) for source in in_order),
        has_fallbacks=any(p.proposed.fallback for its in pairings.values() for p in its),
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


def _pairings(conn: Connection, lineup: lineups.Lineup) -> dict[int, list[finals.Pairing]]:
    """As they read today. Votes are dropped once counted, so that many rows become one."""
    read = cache(partial(reading.proposal, lineup))
    found = {}
    for source, stored in finals.pairings(conn, lineup.ids, lineup.reference.id if lineup.reference else None).items():
        counts: Counter[finals.Pairing] = Counter()
        for (photos_alike, status, label, *rest), proposed, by_reference, *captions in stored:
            outcome = finals.Outcome._make((0, status, lineup.vocabulary.read(label), *rest))
            said = (_without_votes(read(proposed)), _without_votes(read(by_reference)))
            counts[finals.Pairing._make((outcome, *said, *captions))] += photos_alike
        found[source] = [p._replace(outcome=p.outcome._replace(photos=count)) for p, count in counts.items()]
    return found


def _without_votes(said: Proposal) -> Proposal:
    return said._replace(confidence=None, votes=(Label(),)) if said.votes else said


def _agreement(
    lineup: lineups.Lineup, source: Source, pairings: list[finals.Pairing], fallbacks: bool
) -> SourceAgreement:
    is_reference = source == lineup.reference
    by_field = {field: rate_of(field, pairings, fallbacks=fallbacks) for field in RATED}
    beside = compare(pairings, fallbacks=fallbacks) if lineup.reference and not is_reference else None
    return SourceAgreement(lineup.title(source), source, is_reference, by_field, beside)


def _with_zeros(counts: Mapping[Any, int], choices: Any) -> dict[Any, int]:
    return {choice: counts.get(choice, 0) for choice in get_args(choices)}
