"""The filters that narrow the queue, and the options that they offer."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypedDict, get_args

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.labels import normalize, splits
from reviewer.labels.diagnosis import alphabetical_key, diagnosis_of
from reviewer.labels.source_list import SourceList, gives_diagnoses, gives_labels
from reviewer.messages import Message
from reviewer.ranking import copy_conflicts
from reviewer.snapshot.final_arrays import FinalArrays
from reviewer.snapshot.snapshot import Array, Snapshot, fits
from reviewer_db.records import Diagnosis

FilterStatus = Literal[
    "awaiting review",
    "skipped",
    "disputed",
    "settled",
    "rejected",
    "conflicting copies",
    "stale captions",
    "faulty captions",
    "new captions",
    "unconfirmed captions",
]
STATUSES: tuple[FilterStatus, ...] = get_args(FilterStatus)
IN_QUEUE = ("awaiting review", "skipped")


@dataclass(frozen=True)
class Filter:
    """Browsers store these fields as JSON, so their names must stay.

    `crop` and `disease` are those of `source`. With none, they are a settled photo's own, or else those that its
    form starts from. A photo must have one of the values given for each of them, and for each facet.
    """

    status: FilterStatus = "awaiting review"
    source: str | None = None
    crop: str | tuple[str, ...] | None = None
    disease: str | tuple[str, ...] | None = None
    facets: tuple[tuple[str, str], ...] = ()
    """Values that the split and the metadata must have."""
    final: Diagnosis | None = None
    """What the experts settled on."""
    audits: bool = True

    @property
    def crops(self) -> tuple[str, ...]:
        return _several(self.crop)

    @property
    def diseases(self) -> tuple[str, ...]:
        return _several(self.disease)

    @property
    def has_alternatives(self) -> bool:
        """Whether a field has several values, so that one of them can match nothing unnoticed."""
        return len(self.crops) > 1 or len(self.diseases) > 1 or len(dict(self.facets)) < len(self.facets)

    @property
    def narrows(self) -> bool:
        return any((self.source, self.crop, self.disease, self.facets))


class FilterOptions(TypedDict):
    statuses: Mapping[str, int]
    sources: list[str]
    diagnoses: list[Diagnosis]
    facets: Mapping[str, list[str]]
    waiting: int
    """The photos that await this reviewer. The counts below are of these."""
    diagnosis_counts: list[int]
    facet_counts: Mapping[str, Mapping[str, int]]


def from_text(
    status: str,
    source: str | None,
    crop: str | Sequence[str] | None,
    disease: str | Sequence[str] | None,
    facets: Mapping[str, str | Sequence[str]],
) -> Filter:
    """Return the filter for what a user typed."""
    for known in STATUSES:
        if normalize.normalized_text(status.replace("-", " ")) == known:
            pairs = [
                (name, v) for name, given in facets.items() for v in ([given] if isinstance(given, str) else given)
            ]
            return Filter(known, source, _several(crop), _several(disease), tuple(pairs))
    raise ReviewerError("ranking.no_such_status", status=status, statuses=STATUSES)


def matching(wanted: Filter, snapshot: Snapshot, sources: SourceList, finals: FinalArrays) -> Array:
    """Flag the photos that pass the filter."""
    named, passes, labels = _canonical(wanted, sources), snapshot.exists, snapshot.reference
    if wanted.source:
        source = sources.find(wanted.source)
        proposed = snapshot.column("label", source.id) if snapshot.has(source.id) else np.zeros_like(labels)
        passes &= proposed > 0
        if gives_diagnoses(source):
            labels = proposed
    keys = {facet_key(name, value) for name, value in wanted.facets}
    for name in dict(wanted.facets):
        if name not in snapshot.facets:
            if name == "split":
                raise ReviewerError("ranking.no_splits")
            columns = list(snapshot.facets) or Message("ranking.no_columns")
            raise ReviewerError("ranking.no_such_column", name=name, columns=columns)
        alike = [facet_key(name, known or "") in keys for known in snapshot.facets[name]]
        passes &= np.array(alike)[snapshot.facet(name)]
    by_final = not wanted.source and wanted.status not in (*IN_QUEUE, "disputed", "rejected", "conflicting copies")
    if by_final:
        passes[finals.photos] &= finals.where(lambda outcome: fits(outcome.label, named))
    elif wanted.crops or wanted.diseases:
        passes &= snapshot.naming(labels, *named)
    if wanted.final and wanted.status not in (*IN_QUEUE, "conflicting copies"):
        passes[finals.photos] &= finals.where(lambda outcome: diagnosis_of(outcome.label) == wanted.final)
    return np.asarray(passes & _with_status(wanted.status, snapshot, finals))


def require_known(wanted: Filter, snapshot: Snapshot, sources: SourceList, finals: FinalArrays) -> None:
    """Refuse a name that the project does not use, so that a misspelling cannot pass for an empty queue."""
    for split in (value for name, value in wanted.facets if name == "split"):
        splits.resolve_names([split], list(filter(None, snapshot.facets["split"])))
    named, in_use = _canonical(wanted, sources), list(map(diagnosis_of, finals.labels_after(snapshot)))
    crops, problems = {d.crop for d in in_use}, {d.problem for d in in_use}
    if unknown := sorted(crop for crop, _ in named if crop and crop not in crops):
        raise ReviewerError("ranking.no_such_name", name=unknown[0])
    for disease in wanted.diseases:
        meant = {problem for _, problem in _canonical(replace(wanted, disease=disease), sources)}
        if not meant & problems:
            raise ReviewerError("ranking.no_such_name", name=min(map(str, meant)))


def options(
    snapshot: Snapshot,
    sources: SourceList,
    finals: FinalArrays,
    columns: Collection[str],
    waiting: Array,
    hidden: Sequence[str] = (),
) -> FilterOptions:
    """Return what the filters offer, of the metadata only `columns`, with counts of the photos flagged `waiting`."""
    proposed = (snapshot.labels[index].label for index in np.flatnonzero(np.bincount(snapshot.reference)).tolist())
    settled = (outcome.label for outcome in finals.outcomes if outcome.status == "settled")
    statuses = [status for status in STATUSES if status not in (*IN_QUEUE, *hidden)]
    diagnoses = sorted(set(map(diagnosis_of, (*proposed, *settled))) - {Diagnosis()}, key=alphabetical_key)
    counts: Counter[Diagnosis] = Counter()
    for entry, count in zip(snapshot.labels, np.bincount(snapshot.reference[waiting]).tolist(), strict=False):
        counts[diagnosis_of(entry.label)] += count
    facets = {name: _facet_counts(snapshot, name, waiting) for name in snapshot.facets if name in columns}
    return {
        "statuses": {status: int(_with_status(status, snapshot, finals).sum()) for status in statuses},
        "sources": [sources.title(source) for source in sources.visible if gives_labels(source)],
        "diagnoses": diagnoses,
        "facets": {name: list(values) for name, values in facets.items()},
        "waiting": int(waiting.sum()),
        "diagnosis_counts": [counts[diagnosis] for diagnosis in diagnoses],
        "facet_counts": facets,
    }


def caption_status(state: str) -> str:
    """Return the status that serves the settled photos with captions in this state. A shared edit confirms none."""
    return f"{'unconfirmed' if state == 'shared' else state} captions"


def _with_status(status: FilterStatus, snapshot: Snapshot, finals: FinalArrays) -> Array:
    """Flag the photos that have a status. Who skipped what is not known here, so "skipped" is the whole queue."""
    if status == "conflicting copies":
        return copy_conflicts.find(snapshot, finals)
    if status == "new captions":
        offered = snapshot.arrays["caption"][finals.photos]
        rows = finals.where(lambda outcome: outcome.status == "settled") & (offered > 0) & (offered != finals.offered)
    elif status.endswith("captions"):
        rows = finals.where(
            lambda outcome: outcome.status == "settled" and status == caption_status(outcome.caption_state)
        )
    else:
        rows = finals.where(lambda outcome: outcome.status == ("awaiting review" if status in IN_QUEUE else status))
    flags = np.full(snapshot.size, status in IN_QUEUE)
    flags[finals.photos] = rows
    return flags


def facet_key(facet: str, value: str) -> tuple[str, str]:
    """Return what is the same for all spellings of a facet's value."""
    return facet, normalize.metadata_key(splits.standard_name(value) if facet == "split" else value)


def _facet_counts(snapshot: Snapshot, name: str, among: Array) -> dict[str, int]:
    values = snapshot.facets[name]
    counts = np.bincount(snapshot.facet(name)[among], minlength=len(values)).tolist()
    return dict(sorted((value, count) for value, count in zip(values, counts, strict=True) if value))


def _several(given: str | Sequence[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, [given] if isinstance(given, str) else given or ())))


def _canonical(wanted: Filter, sources: SourceList) -> set[Diagnosis]:
    """Return each pair of the filter's crops and diseases under the project's names, with None for any."""
    names = sources.vocabulary
    crops: list[str | None] = [names.canonical_name("crop", normalize.name(crop) or "") for crop in wanted.crops]
    diseases: list[str | None] = list(wanted.diseases)
    return {
        Diagnosis(crop, disease and names.canonical_name("problem", normalize.name(disease) or "", crop))
        for crop in crops or [None]
        for disease in diseases or [None]
    }
