"""From signals and decisions to an order. Pure: no database.

A logistic regression that starts at `signals.PRIOR` and moves as far from it as the decisions warrant. Each label, and
each label with its rival, has a term of its own, for the classes that a source confuses without knowing it.
"""

from dataclasses import dataclass

import numpy as np

from reviewer.labels.diagnosis import diagnosis, examined_diagnosis
from reviewer.labels.names import GROUPS
from reviewer.labels.reasons import LABEL_WRONG
from reviewer.ranking.decided import Decided
from reviewer.ranking.signals import PRIOR
from reviewer.ranking.snapshot import Array, Diagnoses, Snapshot

_STEPS = 12


@dataclass(frozen=True)
class Ranking:
    order: Array
    """Photo ids, the most doubtful first."""
    odds: Array
    """By photo, the log-odds that its label is wrong."""
    learned: Array
    """By photo, how much of that is owed to how its class has fared."""


def lessons(snapshot: Snapshot, decided: Decided) -> tuple[Array, Array]:
    """The photos on which experts have found the reference right or wrong, and which were wrong."""
    diagnoses = Diagnoses([*(said.label for said in snapshot.saids), *(its.label for its in decided.outcomes)])
    proposed, final = snapshot.reference[decided.photos], decided.outcome + len(snapshot.saids)
    named = decided.where(
        [
            its.status == "settled" and examined_diagnosis(its.label, its.examined).problem not in (None, *GROUPS)
            for its in decided.outcomes
        ]
    )
    refuted = decided.where(
        [its.reason == LABEL_WRONG and bool(diagnosis(its.label).problem) for its in decided.outcomes]
    )
    same = diagnoses.same(proposed, final)
    known = (diagnoses.problem[proposed] > 0) & (diagnoses.problem[final] > 0) & (named | refuted & same)
    return decided.photos[known], (refuted | ~same)[known]


def rank(snapshot: Snapshot, photos: Array, wrong: Array) -> Ranking:
    signals, code = snapshot.arrays["signals"], snapshot.diagnoses.code
    label, rival = code[snapshot.reference], code[snapshot.arrays["rival"]]
    pairs = label.astype(np.int64) * (code.max() + 1) + rival
    met, pair = np.unique(np.append(pairs[photos], -1), return_inverse=True)
    prior = np.array([PRIOR.get(name, 0) for name in snapshot.signals])
    groups = [(label[photos], int(code.max()) + 1), (pair[:-1], len(met))]
    weights, (of_label, of_pair) = _fit(signals[:, photos].astype(float), wrong, prior, groups)
    place = np.searchsorted(met, pairs).clip(max=len(met) - 1)
    learned = (of_label[label] + np.where(met[place] == pairs, of_pair[place], 0)).astype(np.float32)
    odds = np.einsum("s,sp->p", weights.astype(np.float32), signals) + learned
    shuffled = snapshot.shuffled  # so that equal doubts come in the random order
    return Ranking(shuffled[np.argsort(-odds[shuffled], kind="stable")], odds, learned)


def _fit(signals: Array, wrong: Array, prior: Array, groups: list[tuple[Array, int]]) -> tuple[Array, list[Array]]:
    """The most probable terms, each normal about its prior with variance 1, by Newton's method a block at a time."""
    weights, terms = prior.copy(), [np.zeros(count) for _, count in groups]
    odds = np.einsum("s,sp->p", weights, signals)
    for _ in range(_STEPS if len(wrong) else 0):
        chance = 1 / (1 + np.exp(-odds))
        curvature = np.einsum("sp,tp->st", signals * chance * (1 - chance), signals) + np.eye(len(prior))
        step = np.linalg.solve(curvature, np.einsum("sp,p->s", signals, wrong - chance) - (weights - prior))
        step /= max(1, np.abs(step).max())  # a full step overshoots where the prior is far from the truth
        weights, odds = weights + step, odds + np.einsum("s,sp->p", step, signals)
        for (group, count), term in zip(groups, terms, strict=True):
            chance = 1 / (1 + np.exp(-odds))
            slope = np.bincount(group, wrong - chance, count) - term
            step = (slope / (np.bincount(group, chance * (1 - chance), count) + 1)).clip(-1, 1)
            term += step
            odds += step[group]
    return weights, terms
