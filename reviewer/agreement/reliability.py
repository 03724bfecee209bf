"""Chance-corrected agreement between raters, on nominal classes. Pure: no database.

Each takes a row per answer, with classes as numbers. A figure is None where chance alone would give full agreement.
"""

import numpy as np

from reviewer.snapshot.snapshot import Array


def cohen_kappa(one: Array, other: Array) -> float | None:
    size = max(one.max(initial=0), other.max(initial=0)) + 1
    chance = np.bincount(one, minlength=size) @ np.bincount(other, minlength=size)
    return _corrected(np.mean(one == other), chance / len(one) ** 2) if len(one) else None


def fleiss_kappa(items: Array, classes: Array) -> float | None:
    """Each item weighs the same, however many answered on it."""
    classes, raters, agreeing = _paired(items, classes)
    if not len(classes):
        return None
    shares = np.bincount(classes, 1 / raters) / (1 / raters).sum()
    return _corrected(np.average(agreeing, weights=1 / raters), shares @ shares)


def krippendorff_alpha(items: Array, classes: Array) -> float | None:
    classes, _, agreeing = _paired(items, classes)
    if not len(classes):
        return None
    counts = np.bincount(classes)
    return _corrected(agreeing.mean(), counts @ (counts - 1) / (len(classes) * (len(classes) - 1)))


def _paired(items: Array, classes: Array) -> tuple[Array, Array, Array]:
    """For each answer that is not alone: its class, its item's raters, and the share of the others who said so too."""
    raters = np.bincount(items)[items]
    items, classes, raters = items[raters > 1], classes[raters > 1], raters[raters > 1]
    _, cell, alike = np.unique(items * (classes.max(initial=0) + 1) + classes, return_inverse=True, return_counts=True)
    return classes, raters, (alike[cell] - 1) / (raters - 1)


def _corrected(observed: float | np.floating, chance: float | Array) -> float | None:
    return float((observed - chance) / (1 - chance)) if chance < 1 - 1e-12 else None
