"""Rates over the reviewed photos."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from reviewer.agreement.field_match import FALLBACK, LEFT_OUT, Matches


class Rate(NamedTuple):
    """`agreed` out of `n`. Every other reviewed photo is counted in `left_out`, by the reason."""

    n: int
    agreed: int
    macro_f1: float | None
    left_out: Mapping[str, int]

    @property
    def rate(self) -> float | None:
        return self.agreed / self.n if self.n else None

    @property
    def coverage(self) -> float | None:
        reviewed = self.n + sum(self.left_out.values())
        return self.n / reviewed if reviewed else None


class Comparison(NamedTuple):
    """A source's and the reference's diagnoses, on the `n` photos that count for both."""

    n: int
    agreed: int
    reference_agreed: int


def rate_of(matches: Matches, *, has_classes: bool) -> Rate:
    agreed, missed, *left_out = np.bincount(matches.results, minlength=FALLBACK + 1).tolist()
    macro_f1 = _macro_f1(matches) if has_classes and agreed + missed else None
    return Rate(agreed + missed, agreed, macro_f1, dict(zip(LEFT_OUT, left_out, strict=True)))


def _macro_f1(matches: Matches) -> float:
    """Return the mean F1 of the classes that either side gave (Opitz and Burst 2019, arXiv:1911.03347)."""
    given = np.bincount(np.concatenate([matches.proposed[matches.counted], matches.final[matches.counted]]))
    given[0] = 0
    right = np.bincount(matches.proposed[matches.agreed], minlength=len(given))
    return float(np.mean(2 * right[given > 0] / given[given > 0]))


def compare(own: Matches, reference: Matches) -> Comparison:
    both = own.counted & reference.counted
    return Comparison(int(both.sum()), int(own.agreed[both].sum()), int(reference.agreed[both].sum()))
