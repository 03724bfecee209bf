"""The names that a project has met, which the form offers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reviewer.labels import lineup as lineups
from reviewer.labels.names import CANNOT_TELL, FIELDS, GROUPS, HEALTHY, NONE
from reviewer_db import Connection
from reviewer_db.queries import findings

_ALWAYS_OFFERED = {None, NONE, CANNOT_TELL, HEALTHY, *GROUPS}


@dataclass(frozen=True)
class Choices:
    fields: tuple[str, ...]
    """The fields that this project uses."""
    needs_crop: bool
    names: Mapping[str, tuple[str, ...]]
    diseases_of: Mapping[str, tuple[str, ...]]
    groups: tuple[str, ...] = GROUPS


def needs_crop(lineup: lineups.Lineup) -> bool:
    """A dataset of one crop often never names it, and then no expert has to."""
    return lineup.reference is None or any("crop" in source.fields for source in lineup.sources)


def load(conn: Connection) -> Choices:
    lineup, labels = lineups.load(conn), findings.in_use(conn)
    used = {"crop", "disease"} | {field for source in lineup.sources for field in source.fields}
    used |= {field for label in labels for field in FIELDS if getattr(label, field)}
    if not lineup.sources:
        used.add("caption")
    names = {
        field: _listed(getattr(label, field) for label in labels)
        for field in ("crop", "disease", "pest", "stage", "severity")
    }
    names["further"] = _listed([*names["disease"], *names["pest"], *(n for label in labels for n in label.further)])
    diseases_of = defaultdict(list)
    for label in labels:
        if label.crop and label.crop not in _ALWAYS_OFFERED:
            diseases_of[label.crop].append(label.disease)
    return Choices(
        fields=tuple(field for field in FIELDS if field in used),
        needs_crop=needs_crop(lineup),
        names=names,
        diseases_of={crop: _listed(diseases) for crop, diseases in diseases_of.items()},
    )


def _listed(values: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted({value for value in values if value and value not in _ALWAYS_OFFERED}))
