"""Rates over the reviewed photos."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from reviewer.agreement.field_match import AGREED, MARKS, MISSED, Marked, Outside
from reviewer.snapshot.snapshot import Array


@dataclass(frozen=True)
class Rate:
    """`agreed` out of `n`, and why each other reviewed photo is outside `n`."""

    n: int
    agreed: int
    macro_f1: float | None
    not_given: int
    cannot_tell: int
    not_examined: int
    unknown: int
    unusable: int
    disputed: int
    no_consensus: int
    fallback: int
    """Vendors' labels, where those were asked to be left out."""

    @property
    def reviewed(self) -> int:
        return self.n + sum(int(getattr(self, name)) for name in get_args(Outside))

    @property
    def rate(self) -> float | None:
        return self.agreed / self.n if self.n else None

    @property
    def coverage(self) -> float | None:
        return self.n / self.reviewed if self.reviewed else None


@dataclass(frozen=True)
class Comparison:
    """A source's and the reference's diagnoses, on the `n` photos that count for both."""

    n: int
    agreed: int
    reference_agreed: int


def rate_of(marked: Marked, *, has_classes: bool) -> Rate:
    agreed, missed, *outside = np.bincount(marked.marks, minlength=len(MARKS)).tolist()
    return Rate(agreed + missed, agreed, _macro_f1(marked) if has_classes and agreed + missed else None, *outside)


def _macro_f1(marked: Marked) -> float:
    """Over the classes that either side gave."""
    counted = marked.marks <= MISSED
    given = np.bincount(np.concatenate([marked.theirs[counted], marked.final[counted]]))
    given[0] = 0
    right = np.bincount(marked.theirs[marked.marks == AGREED], minlength=len(given))
    return float(np.mean(2 * right[given > 0] / given[given > 0]))


def compare(own: Array, reference: Array) -> Comparison:
    both = (own <= MISSED) & (reference <= MISSED)
    return Comparison(int(both.sum()), int((own[both] == AGREED).sum()), int((reference[both] == AGREED).sum()))
