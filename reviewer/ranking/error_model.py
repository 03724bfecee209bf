"""From signals and decisions to an order. Pure: no database.

A logistic regression that starts at `signals.PRIOR` and moves as far from it as the decisions warrant. Each label, and
each label with its rival, gains a term of its own once the decisions show that classes differ by more than chance:
that finds the classes that a source confuses without knowing it.
"""

from dataclasses import dataclass

import numpy as np

from reviewer.labels.diagnosis import diagnosis, examined_diagnosis
from reviewer.labels.normalize import GROUPS
from reviewer.labels.reasons import LABEL_WRONG
from reviewer.ranking import judge_scores
from reviewer.ranking.signals import PRIOR
from reviewer.snapshot.final_arrays import Decided
from reviewer.snapshot.snapshot import Array, Diagnoses, Snapshot

_STEPS = 10
_PER_SIGNAL = 10  # labels found right, and as many found wrong, that fitting one weight takes: the usual rule of thumb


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
    diagnoses = Diagnoses(decided.labels_after(snapshot))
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
    # Equal doubts come from the far end of the random order, or the audit would find its photos seen already.
    shuffled = snapshot.shuffled[::-1]
    return Ranking(shuffled[np.argsort(-(odds + judge_scores.lift(snapshot))[shuffled], kind="stable")], odds, learned)


def _fit(signals: Array, wrong: Array, prior: Array, groups: list[tuple[Array, int]]) -> tuple[Array, list[Array]]:
    """The most probable weights, and then each group's terms on what those leave unexplained."""
    weights = _weights(signals, wrong, prior)
    odds, terms = np.einsum("s,sp->p", weights, signals), []
    for group, count in groups:
        terms.append(_terms(odds, wrong, group, count))
        odds = odds + terms[-1][group]
    return weights, terms


def _weights(signals: Array, wrong: Array, prior: Array) -> Array:
    """By Newton's method. Each is normal about its prior with variance 1, once there are decisions enough to fit it.

    The constant, which comes first, and the scale of the whole are freer still. Neither changes the order, and so a
    source that is merely better or worse than was assumed leaves the order as it is.
    """
    lean = np.append(0, prior[1:])
    enough = min(wrong.sum(), (~wrong).sum()) >= _PER_SIGNAL * (len(prior) - 1)
    spread = np.eye(len(prior)) * (1 if enough else 1e-9) + np.outer(lean, lean) / 4
    spread[0, 0] += 9
    pull, weights = np.linalg.inv(spread), prior.copy()
    for _ in range(_STEPS if len(wrong) else 0):
        chance = _chance(np.einsum("s,sp->p", weights, signals))
        curvature = np.einsum("sp,tp->st", signals * chance * (1 - chance), signals) + pull
        step = np.linalg.solve(curvature, np.einsum("sp,p->s", signals, wrong - chance) - pull @ (weights - prior))
        weights += step / max(1, np.abs(step).max())  # a full step overshoots where the prior is far from the truth
    return weights


def _terms(odds: Array, wrong: Array, group: Array, count: int) -> Array:
    """Normal about 0, with the variance that the groups show by the method of moments.

    Three standard errors are taken off it and not two, because the question is asked again every few decisions.
    """

    def slopes(terms: Array) -> tuple[Array, Array]:
        chance = _chance(odds + terms[group])
        return np.bincount(group, wrong - chance, count), np.bincount(group, chance * (1 - chance), count)

    terms = np.zeros(count)
    slope, curvature = slopes(terms)
    information = curvature @ curvature + 1e-9
    variance = min(1, (slope @ slope - curvature.sum()) / information - 3 * np.sqrt(2 / information))
    for _ in range(_STEPS if variance > 0 else 0):
        terms += ((slope - terms / variance) / (curvature + 1 / variance)).clip(-1, 1)
        slope, curvature = slopes(terms)
    return terms


def _chance(odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-odds)))
