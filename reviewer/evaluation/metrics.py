"""Accuracy and macro-F1 for each head, on the photos where its right answer is known."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from reviewer.labels import provenance
from reviewer.labels.diagnosis import diagnosis, is_definite, is_named
from reviewer.labels.normalize import CANNOT_TELL, HEALTHY
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Diagnosis, Label, Proposal
from reviewer_models.records import CATEGORIES, HEADS

SCORED = ("diagnosis", *HEADS)
Pair = tuple[object, object]
"""The right answer and the model's, which is None if it gave none."""


def pairs(truth: Label, said: Proposal, vocabulary: Vocabulary, *, merged: bool) -> dict[str, Pair]:
    """For each of `SCORED` that this photo counts in. A head is judged by its own answer where that was kept."""
    right, given = (_answers(its, vocabulary, merged=merged) for its in (truth, said.label))
    for head in HEADS[1:]:
        if own := (said.raw or {}).get(provenance.HEAD.format(head)):
            given[head] = vocabulary.name("problem", own, said.label.crop) if merged and head != "category" else own
    if right["crop"] is None and isinstance(whole := given["diagnosis"], Diagnosis):
        given["diagnosis"] = whole._replace(crop=None)  # a dataset of one crop may never name it
    return {head: (right[head], given[head]) for head in SCORED if right[head]}


def score(answers: Sequence[Pair]) -> dict[str, Any]:
    """Macro-F1 is over the classes that either side gave. No answer is a wrong one, and no class."""
    right = Counter(truth for truth, said in answers if truth == said)
    given = Counter(name for pair in answers for name in pair if name is not None)
    return {
        "right": right.total(),
        "accuracy": right.total() / len(answers) if answers else None,
        "macro_f1": sum(2 * right[name] / count for name, count in given.items()) / len(given) if given else None,
    }


def _answers(stored: Label, vocabulary: Vocabulary, *, merged: bool) -> dict[str, object]:
    read = vocabulary.read(stored)
    label = read if merged else stored
    (crop, problem), disease, pest = diagnosis(label), label.disease, label.pest
    if vocabulary.is_pest(Diagnosis(read.crop, read.disease)):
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
