"""Accuracy and macro-F1 for each head, and the interval of the difference between two accuracies."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reviewer.agreement.estimator import wilson_interval
from reviewer.evaluation.scores import Accuracy
from reviewer.labels import provenance
from reviewer.labels.diagnosis import diagnosis_of, is_definite, is_named
from reviewer.labels.normalize import CANNOT_TELL, HEALTHY
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Diagnosis, Label, Proposal
from reviewer_models.records import CATEGORIES, HEADS

SCORED_HEADS = ("diagnosis", *HEADS)


class Outcome(NamedTuple):
    truth: object
    predicted: object
    """None if the model gave no answer."""


def outcomes(truth: Label, proposal: Proposal, vocabulary: Vocabulary, *, merged: bool) -> dict[str, Outcome]:
    """Return a photo's outcome for each head whose right answer is known. A head's own answer counts, if it is kept."""
    right, predicted = (_by_head(label, vocabulary, merged=merged) for label in (truth, proposal.label))
    for head in ("category", "disease", "pest"):
        if answer := (proposal.raw or {}).get(provenance.HEAD_OUTPUT.format(head)):
            is_name = merged and head != "category"
            predicted[head] = vocabulary.canonical_name("problem", answer, proposal.label.crop) if is_name else answer
    if right["crop"] is None and isinstance(whole := predicted["diagnosis"], Diagnosis):
        predicted["diagnosis"] = whole._replace(crop=None)  # a dataset of one crop may never name it
    return {head: Outcome(right[head], predicted[head]) for head in SCORED_HEADS if right[head]}


def accuracy(outcomes: Sequence[Outcome]) -> Accuracy:
    """Macro-F1 is the mean over the classes that either side gave. No answer is a wrong one, and no class."""
    right = Counter(truth for truth, predicted in outcomes if truth == predicted)
    uses = Counter(name for outcome in outcomes for name in outcome if name is not None)
    macro_f1 = sum(2 * right[name] / count for name, count in uses.items()) / len(uses) if uses else None
    return Accuracy(right.total(), right.total() / len(outcomes) if outcomes else None, macro_f1)


def paired_interval(both: int, better: int, worse: int, neither: int) -> tuple[float, float]:
    """Return a 95% interval for the gain, by method 10 of Newcombe (1998), Statistics in Medicine 17, 2635–2650."""
    n = both + better + worse + neither
    new, old = (both + better) / n, (both + worse) / n
    (new_low, new_high), (old_low, old_high) = wilson_interval(new, n), wilson_interval(old, n)
    determinant = both * neither - better * worse
    margins = (both + better) * (worse + neither) * (both + worse) * (better + neither)
    phi = (max(determinant - n / 2, 0) if determinant > 0 else determinant) / math.sqrt(margins) if margins else 0

    def width(one: float, other: float) -> float:
        return math.sqrt(max(0, one**2 - 2 * phi * one * other + other**2))

    return new - old - width(new - new_low, old_high - old), new - old + width(new_high - new, old - old_low)


def _by_head(stored: Label, vocabulary: Vocabulary, *, merged: bool) -> dict[str, object]:
    canonical = vocabulary.canonical_label(stored)
    label = canonical if merged else stored
    (crop, problem), disease, pest = diagnosis_of(label), label.disease, label.pest
    if vocabulary.is_pest(Diagnosis(canonical.crop, canonical.disease)):
        disease, pest = None, disease
    if problem == HEALTHY:
        disease, pest = HEALTHY, None
    category = CATEGORIES[0 if problem == HEALTHY else 2 if problem == pest else 1]
    return {
        "diagnosis": Diagnosis(crop, problem) if is_definite(problem) and crop != CANNOT_TELL else None,
        "crop": crop if is_definite(crop) else None,
        "category": category if problem not in (None, CANNOT_TELL) else None,
        "disease": disease if is_definite(disease) else None,
        "pest": pest if is_named(pest) and is_definite(pest) else None,
    }
