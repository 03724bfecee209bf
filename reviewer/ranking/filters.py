"""Which photos a reviewer asks for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.labels import normalize, splits
from reviewer.labels.diagnosis import alphabetical, diagnosis
from reviewer.labels.source_list import SourceList, gives_diagnoses, gives_labels
from reviewer.ranking import copy_conflicts
from reviewer.snapshot.final_arrays import Decided
from reviewer.snapshot.snapshot import Array, Snapshot, fits
from reviewer_db.records import Diagnosis

Wanted = Literal[
    "awaiting review",
    "skipped",
    "disputed",
    "settled",
    "rejected",
    "conflicting copies",
    "stale captions",
    "new captions",
    "unconfirmed captions",
]
STATUSES: tuple[Wanted, ...] = get_args(Wanted)
IN_QUEUE = ("awaiting review", "skipped")


@dataclass(frozen=True)
class Filter:
    """`crop` and `disease` are those of `source`. With none: the final label's if settled, else the reference's."""

    status: Wanted = "awaiting review"
    source: str | None = None
    crop: str | None = None
    disease: str | None = None
    facets: tuple[tuple[str, str], ...] = ()
    """Values that the split and the metadata must have."""
    final: Diagnosis | None = None
    """What the experts settled on."""
    audits: bool = True

    @property
    def narrows(self) -> bool:
        return any((self.source, self.crop, self.disease, self.facets))


def asked_for(
    status: str, source: str | None, crop: str | None, disease: str | None, facets: Mapping[str, str]
) -> Filter:
    """From a user's words."""
    for known in STATUSES:
        if normalize.words(status.replace("-", " ")) == known:
            return Filter(known, source, crop, disease, tuple(facets.items()))
    raise ReviewerError(f"There is no status called {status!r}. Choose from: {', '.join(STATUSES)}.")


def matching(wanted: Filter, snapshot: Snapshot, lineup: SourceList, decided: Decided) -> Array:
    """By photo."""
    crop, problem = _named(wanted, lineup)
    found, labels = snapshot.exists, snapshot.reference
    if wanted.source:
        source = lineup.find(wanted.source)
        said = snapshot.of("said", source.id) if snapshot.has(source.id) else np.zeros_like(labels)
        found = found & (said > 0)
        if gives_diagnoses(source):
            labels = said
    for name, value in wanted.facets:
        if name not in snapshot.facets:
            known = ", ".join(snapshot.facets) or "none"
            raise ReviewerError(f"Photos cannot be chosen by {name!r}. This project's metadata: {known}.")
        alike = [_spelled(name, its or "") == _spelled(name, value) for its in snapshot.facets[name]]
        found &= np.array(alike)[snapshot.facet(name)]
    by_final = not wanted.source and wanted.status not in (*IN_QUEUE, "disputed", "rejected", "conflicting copies")
    if (crop or problem) and not by_final:
        found &= snapshot.saying(labels, crop, problem)
    if wanted.status == "conflicting copies":
        return np.asarray(found & copy_conflicts.find(snapshot, decided))
    rows = _of_status(wanted.status, snapshot, decided)
    if by_final:
        rows &= decided.where([fits(diagnosis(its.label), crop, problem) for its in decided.outcomes])
    if wanted.final:
        rows &= decided.where([diagnosis(its.label) == wanted.final for its in decided.outcomes])
    listed = np.zeros(snapshot.size, bool)
    listed[decided.photos[rows]] = True
    return np.asarray(found & (~listed if wanted.status in IN_QUEUE else listed))


def require_known(wanted: Filter, snapshot: Snapshot, lineup: SourceList, decided: Decided) -> None:
    """A misspelt name must not pass for an empty queue."""
    for split in (value for name, value in wanted.facets if name == "split"):
        splits.chosen([split], [its for its in snapshot.facets["split"] if its])
    met = map(diagnosis, decided.labels_after(snapshot))
    for name, known in zip(_named(wanted, lineup), zip(*met, strict=True), strict=True):
        if name and name not in known:
            raise ReviewerError(f"No label in this project names {name!r}. `reviewer names` lists the names.")


def _spelled(facet: str, value: str) -> str:
    return normalize.words(splits.usual(value) if facet == "split" else value)


def _named(wanted: Filter, lineup: SourceList) -> Diagnosis:
    crop = wanted.crop and lineup.vocabulary.name("crop", normalize.name(wanted.crop) or "")
    return Diagnosis(
        crop, wanted.disease and lineup.vocabulary.name("problem", normalize.name(wanted.disease) or "", crop)
    )


def _of_status(status: Wanted, snapshot: Snapshot, decided: Decided) -> Array:
    """The rows that have it or, for photos in the queue, those that do not."""
    if status in IN_QUEUE:
        return decided.where([its.status != "awaiting review" for its in decided.outcomes])
    if not status.endswith("captions"):
        return decided.where([its.status == status for its in decided.outcomes])
    settled = decided.where([its.status == "settled" for its in decided.outcomes])
    if status == "new captions":
        offered = snapshot.arrays["caption"][decided.photos]
        return np.asarray(settled & (offered > 0) & (offered != decided.offered))
    return np.asarray(settled & decided.where([f"{its.caption_state} captions" == status for its in decided.outcomes]))


def options(
    snapshot: Snapshot, lineup: SourceList, decided: Decided, columns: Collection[str], besides: Sequence[str] = ()
) -> Mapping[str, object]:
    """What the filters offer, of the metadata only `columns`, and how many photos have each status."""
    used = np.flatnonzero(np.bincount(snapshot.reference)).tolist()
    settled = (its.label for its in decided.outcomes if its.status == "settled")
    said = {diagnosis(label) for label in (*(snapshot.saids[place].label for place in used), *settled)}
    having = {
        its: copy_conflicts.find(snapshot, decided)
        if its == "conflicting copies"
        else _of_status(its, snapshot, decided)
        for its in STATUSES
        if its not in (*IN_QUEUE, *besides)
    }
    return {
        "statuses": {status: int(flags.sum()) for status, flags in having.items()},
        "sources": [lineup.title(source) for source in lineup.sources if gives_labels(source)],
        "diagnoses": sorted(said - {Diagnosis()}, key=alphabetical),
        "facets": {name: sorted(filter(None, values)) for name, values in snapshot.facets.items() if name in columns},
    }
