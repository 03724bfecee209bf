"""The chance that each reference label is wrong, learned from the signals and the experts' decisions.

It is a Bayesian logistic regression (Bishop 2006, Pattern Recognition and Machine Learning, section 4.5) whose prior is
centred on the signals' prior weights. Each label, and each label with its rival, gains a random effect once classes
differ by more than chance. That finds the classes that a source confuses without knowing it.
"""

from typing import NamedTuple

import numpy as np

from reviewer.labels.diagnosis import diagnosis_of, examined_diagnosis
from reviewer.labels.normalize import PROBLEM_GROUPS
from reviewer.labels.reasons import LABEL_WRONG
from reviewer.ranking import judge_scores
from reviewer.snapshot.final_arrays import FinalArrays
from reviewer.snapshot.snapshot import Array, DiagnosisCodes, Snapshot
from reviewer_db.queries.report_rows import Outcome

_NEWTON_STEPS = 10
_EVENTS_PER_VARIABLE = 10  # Peduzzi et al. 1996, Journal of Clinical Epidemiology 49:1373


class Ranking(NamedTuple):
    order: Array
    """Photo ids, the most doubtful first."""
    log_odds: Array
    """By photo, the log-odds that the label is wrong."""
    class_effect: Array
    """By photo, the part of that which the random effects of its class contribute."""


def training_data(snapshot: Snapshot, finals: FinalArrays) -> tuple[Array, Array]:
    """Return the photos on which experts have found the reference right or wrong, and flags for the wrong ones."""

    def names_problem(outcome: Outcome) -> bool:
        problem = examined_diagnosis(outcome.label, outcome.examined).problem
        return outcome.status == "settled" and problem not in (None, *PROBLEM_GROUPS)

    diagnoses = DiagnosisCodes(finals.labels_after(snapshot))
    proposed, final = snapshot.reference[finals.photos], finals.outcome + len(snapshot.labels)
    refuted = finals.where(lambda outcome: outcome.reason == LABEL_WRONG and bool(diagnosis_of(outcome.label).problem))
    same = diagnoses.same(proposed, final)
    known = (diagnoses.problem[proposed] > 0) & (diagnoses.problem[final] > 0)
    known &= finals.where(names_problem) | (refuted & same)
    return finals.photos[known], (refuted | ~same)[known]


def rank(snapshot: Snapshot, photos: Array, wrong: Array) -> Ranking:
    """Fit the model to what `training_data` returned, and order all photos by it."""
    signals, code = snapshot.arrays["signals"], snapshot.diagnoses.code
    label = code[snapshot.reference]
    pair = label.astype(np.int64) * (code.max() + 1) + code[snapshot.arrays["rival"]]
    seen_pairs, pair_index = np.unique(np.append(pair[photos], -1), return_inverse=True)  # -1 keeps it from being empty

    features = signals[:, photos].astype(float)
    weights = _fit_weights(features, wrong, np.array(list(snapshot.signals.values())))
    fitted = np.einsum("s,sp->p", weights, features)
    by_label = _fit_effects(fitted, wrong, label[photos], int(code.max()) + 1)
    by_pair = _fit_effects(fitted + by_label[label[photos]], wrong, pair_index[:-1], len(seen_pairs))

    nearest = np.searchsorted(seen_pairs, pair).clip(max=len(seen_pairs) - 1)
    effects = (by_label[label] + np.where(seen_pairs[nearest] == pair, by_pair[nearest], 0)).astype(np.float32)
    log_odds = np.einsum("s,sp->p", weights.astype(np.float32), signals) + effects
    # Ties come from the far end of the random order, or the audit would find that its photos were seen already.
    shuffled, priority = snapshot.shuffled[::-1], log_odds + judge_scores.boost(snapshot)
    return Ranking(shuffled[np.argsort(-priority[shuffled], kind="stable")], log_odds, effects)


def _fit_weights(features: Array, wrong: Array, prior_mean: Array) -> Array:
    """Return the most probable weights, by Newton's method. Each has variance 1 once there are decisions enough.

    The intercept and the overall scale are freer. Neither changes the order, so a source that is merely better or
    worse than was assumed leaves the order as it is.
    """
    slopes = np.append(0, prior_mean[1:])
    enough = min(wrong.sum(), (~wrong).sum()) >= _EVENTS_PER_VARIABLE * (len(prior_mean) - 1)
    prior_covariance = np.eye(len(prior_mean)) * (1 if enough else 1e-9) + np.outer(slopes, slopes) / 4
    prior_covariance[0, 0] += 9
    prior_precision, weights = np.linalg.inv(prior_covariance), prior_mean.copy()
    for _ in range(_NEWTON_STEPS if len(wrong) else 0):
        p = _sigmoid(np.einsum("s,sp->p", weights, features))
        gradient = np.einsum("sp,p->s", features, wrong - p) - prior_precision @ (weights - prior_mean)
        hessian = np.einsum("sp,tp->st", features * p * (1 - p), features) + prior_precision
        step = np.linalg.solve(hessian, gradient)
        weights += step / max(1, np.abs(step).max())  # a full step overshoots where the prior is far from the truth
    return weights


def _fit_effects(offset: Array, wrong: Array, group: Array, groups: int) -> Array:
    """Return each group's random effect. Their variance comes from the score statistic (Lin 1997, Biometrika 84:309).

    Three standard errors are taken off it and not two, because the test is repeated every few decisions.
    """

    def derivatives(effects: Array) -> tuple[Array, Array]:
        p = _sigmoid(offset + effects[group])
        return np.bincount(group, wrong - p, groups), np.bincount(group, p * (1 - p), groups)

    effects = np.zeros(groups)
    gradient, hessian = derivatives(effects)
    information = hessian @ hessian + 1e-9
    variance = min(1, (gradient @ gradient - hessian.sum()) / information - 3 * np.sqrt(2 / information))
    for _ in range(_NEWTON_STEPS if variance > 0 else 0):
        effects += ((gradient - effects / variance) / (hessian + 1 / variance)).clip(-1, 1)
        gradient, hessian = derivatives(effects)
    return effects


def _sigmoid(log_odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
