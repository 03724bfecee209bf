"""How far the experts agree with each other, and with their own blind answers. Rulings are never among these."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reviewer.agreement import reliability
from reviewer.agreement.field_match import AGREED
from reviewer.agreement.report_data import Evidence
from reviewer.labels.diagnosis import diagnosis, examined_diagnosis
from reviewer.snapshot.snapshot import Array, coded
from reviewer_db.queries.report_rows import Outcome

COMPARED = ("diagnosis", "crop", "disease", "pest", "stage", "severity")


@dataclass(frozen=True)
class Reliability:
    photos: int
    """With two answers or more."""
    fleiss_kappa: float | None
    krippendorff_alpha: float | None


@dataclass(frozen=True)
class Pair:
    """Two experts' diagnoses, on the `n` photos that both answered."""

    reviewer: str
    other: str
    n: int
    agreed: int
    cohen_kappa: float | None


@dataclass(frozen=True)
class Sway:
    """What became of `n` blind answers once the proposals were shown."""

    n: int
    changed: int
    changed_to_machine: int


@dataclass(frozen=True)
class Team:
    fields: Mapping[str, Reliability]
    pairs: list[Pair]
    sway: Sway
    sway_of: Mapping[str, Sway]


def build(evidence: Evidence) -> Team:
    answers, fields = evidence.answers.where(~evidence.answers.blind), {}
    for field in COMPARED:
        classes = _classes(evidence, field)[answers.outcome]
        given = (answers.photo[classes > 0], classes[classes > 0])
        shared = int((np.bincount(given[0]) > 1).sum())
        fields[field] = Reliability(shared, reliability.fleiss_kappa(*given), reliability.krippendorff_alpha(*given))

    classes = _classes(evidence, "diagnosis")
    photos, item = np.unique(answers.photo, return_inverse=True)
    said = np.zeros((len(evidence.reviewers), len(photos)), np.int32)
    said[answers.reviewer, item] = classes[answers.outcome]
    pairs = []
    for (name, one), (their_name, other) in combinations(zip(evidence.reviewers, said, strict=True), 2):
        if (both := (one > 0) & (other > 0)).any():
            agreed, kappa = int((one == other)[both].sum()), reliability.cohen_kappa(one[both], other[both])
            pairs.append(Pair(name, their_name, int(both.sum()), agreed, kappa))
    return Team(fields, pairs, *_sway(evidence, classes))


def _classes(evidence: Evidence, field: str) -> Array:
    return coded([_class(outcome, field) for outcome in evidence.outcomes])[1]


def _class(outcome: Outcome, field: str) -> object:
    """Rejecting is one more answer to what the diagnosis is, and no answer on any other field."""
    label = outcome.label
    if outcome.reason:
        return "rejected" if field == "diagnosis" else None
    if field == "diagnosis":
        return diagnosis(label) if examined_diagnosis(label, outcome.examined).problem else None
    return getattr(label, field) if field in outcome.examined else None


def _sway(evidence: Evidence, classes: Array) -> tuple[Sway, dict[str, Sway]]:
    before, after = (evidence.answers.where(evidence.answers.blind == blind) for blind in (True, False))
    keys = (its.photo * len(evidence.reviewers) + its.reviewer for its in (before, after))
    _, firsts, seconds = np.intersect1d(next(keys), next(keys), return_indices=True)
    before, after = before.where(firsts), after.where(seconds)
    changed, machine = classes[before.outcome] != classes[after.outcome], np.zeros(len(firsts), bool)
    for judge in evidence.judges():
        machine |= evidence.mark(judge, "diagnosis", after.photo, after.outcome).marks == AGREED

    def among(rows: Array) -> Sway:
        return Sway(int(rows.sum()), int((rows & changed).sum()), int((rows & changed & machine).sum()))

    return among(after.reviewer >= 0), {name: among(after.reviewer == at) for at, name in enumerate(evidence.reviewers)}
