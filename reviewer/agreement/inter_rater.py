"""How far the experts agree with each other, and with their own blind answers. Rulings are never among these.

The statistics take a row per answer, with nominal classes as numbers. Each is None where chance alone would give full
agreement.
"""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reviewer.agreement.report_data import ReportData
from reviewer.labels.diagnosis import diagnosis_of, examined_diagnosis
from reviewer.snapshot.snapshot import Array, encode
from reviewer_db.queries.report_rows import Outcome

_FIELDS = ("diagnosis", "crop", "disease", "pest", "stage", "severity")


class Reliability(NamedTuple):
    """One field, on the `photos` that have two answers or more."""

    photos: int
    fleiss_kappa: float | None
    krippendorff_alpha: float | None


class ExpertPairRow(NamedTuple):
    """Two experts' diagnoses, on the `n` photos that both answered."""

    reviewer: str
    other: str
    n: int
    agreed: int
    cohen_kappa: float | None


class SecondAnswers(NamedTuple):
    """What became of `n` blind answers once the proposals were shown."""

    n: int = 0
    changed: int = 0
    changed_to_machine: int = 0


class InterRater(NamedTuple):
    fields: Mapping[str, Reliability]
    pairs: list[ExpertPairRow]
    second_answers: SecondAnswers
    second_answers_of: Mapping[str, SecondAnswers]


def build(data: ReportData) -> InterRater:
    answers = data.answers.where(~data.answers.blind)
    classes = {field: encode([_class_of(outcome, field) for outcome in data.outcomes])[1] for field in _FIELDS}
    fields = {field: reliability(answers.photo, codes[answers.outcome]) for field, codes in classes.items()}
    photos, column = np.unique(answers.photo, return_inverse=True)
    diagnoses, pairs = np.zeros((len(data.reviewers), len(photos)), np.int32), []
    diagnoses[answers.reviewer, column] = classes["diagnosis"][answers.outcome]
    for (name, one), (other_name, other) in combinations(zip(data.reviewers, diagnoses, strict=True), 2):
        if (both := (one > 0) & (other > 0)).any():
            agreed, kappa = int((one == other)[both].sum()), cohen_kappa(one[both], other[both])
            pairs.append(ExpertPairRow(name, other_name, int(both.sum()), agreed, kappa))
    return InterRater(fields, pairs, *_second_answers(data, classes["diagnosis"]))


def cohen_kappa(one: Array, other: Array) -> float | None:
    """Return kappa for two raters of the same items (Cohen 1960, Educational and Psychological Measurement 20:37)."""
    size = max(one.max(), other.max()) + 1
    chance = np.bincount(one, minlength=size) @ np.bincount(other, minlength=size) / len(one) ** 2
    return _beyond_chance(np.mean(one == other), chance)


def reliability(items: Array, classes: Array) -> Reliability:
    """Return kappa and alpha over the items that several raters answered. Class 0 is no answer.

    Kappa (Fleiss 1971, Psychological Bulletin 76:378) weighs each item the same here, however many answered it.
    Alpha (Krippendorff 2011, Computing Krippendorff's Alpha-Reliability) weighs each answer the same.
    """
    raters = np.bincount(items, classes > 0)[items]
    items, classes, raters = (column[(classes > 0) & (raters > 1)] for column in (items, classes, raters))
    if not (n := len(items)):
        return Reliability(0, None, None)
    _, cell, alike = np.unique(items * (classes.max() + 1) + classes, return_inverse=True, return_counts=True)
    agreeing = (alike[cell] - 1) / (raters - 1)  # for each answer, the share of the other raters who gave it too
    shares, counts = np.bincount(classes, 1 / raters) / (1 / raters).sum(), np.bincount(classes)
    kappa = _beyond_chance(np.average(agreeing, weights=1 / raters), shares @ shares)
    alpha = _beyond_chance(agreeing.mean(), counts @ (counts - 1) / (n * (n - 1)))
    return Reliability(len(np.unique(items)), kappa, alpha)


def _beyond_chance(observed: float | np.floating, chance: float | Array) -> float | None:
    return float((observed - chance) / (1 - chance)) if chance < 1 - 1e-12 else None


def _class_of(outcome: Outcome, field: str) -> object:
    """Rejecting is one more answer to what the diagnosis is, and no answer on any other field."""
    if outcome.reason:
        return "rejected" if field == "diagnosis" else None
    if field == "diagnosis":
        return diagnosis_of(outcome.label) if examined_diagnosis(outcome.label, outcome.examined).problem else None
    return getattr(outcome.label, field) if field in outcome.examined else None


def _second_answers(data: ReportData, classes: Array) -> tuple[SecondAnswers, dict[str, SecondAnswers]]:
    """Pair each blind answer with the same expert's later one, and count them in all and by expert."""
    before, after = data.answers.where(data.answers.blind), data.answers.where(~data.answers.blind)
    keys_before, keys_after = (answers.photo * len(data.reviewers) + answers.reviewer for answers in (before, after))
    _, firsts, seconds = np.intersect1d(keys_before, keys_after, return_indices=True)
    before, after = before.where(firsts), after.where(seconds)
    changed, is_machines = classes[before.outcome] != classes[after.outcome], np.zeros(len(firsts), bool)
    for labeller in data.labellers():
        is_machines |= data.match(labeller, "diagnosis", after.photo, after.outcome).agreed

    def count(rows: Array) -> SecondAnswers:
        return SecondAnswers(int(rows.sum()), int((rows & changed).sum()), int((rows & changed & is_machines).sum()))

    return count(after.reviewer >= 0), {name: count(after.reviewer == n) for n, name in enumerate(data.reviewers)}
