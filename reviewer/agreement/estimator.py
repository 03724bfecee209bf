"""A rate over the whole dataset from a stratified random sample, with a 95% interval. Pure: no database."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reviewer.agreement.sampling import FEWEST
from reviewer.snapshot.snapshot import Array

ENOUGH = 30
"""Photos that a figure needs."""
Z = 1.959964
_MOST_UNSAMPLED = 0.25
_DOUBT = 4  # residuals of full size that are assumed beside those seen, lest a lucky sample claim no error at all


class Sample(NamedTuple):
    """From one stratum, of the photos on which the source gives a value."""

    population: int
    mean_trust: float
    """Over the population."""
    trust: Array
    agreed: Array
    counted: Array
    """Agreed or missed. What is neither that nor open, such as an unusable photo, is outside the rate."""
    open: Array
    """It may turn out either way: skipped, disputed, or not examined."""


@dataclass(frozen=True)
class Estimate:
    estimate: float
    low: float
    high: float
    counted: int
    open: int
    left_out: int
    """Sampled, and outside the rate: unusable, or the expert could not tell."""
    error: float
    """Half the interval, were nothing open or unsampled."""
    sampled: int
    sampled_from: int
    """These two leave out strata that are counted in full."""
    population: int

    def more_audits(self, precision: float, photos: int) -> int:
        """About how many bring the error down to `precision`. They fall on all `photos`, not only the population."""
        if self.error <= precision:
            return 0
        needed = 1 / (
            (precision / self.error) ** 2 * (1 / self.sampled - 1 / self.sampled_from) + 1 / self.sampled_from
        )
        return math.ceil((needed - self.sampled) * photos / self.population)


class Known(NamedTuple):
    """What all the answers so far, sampled or not, say of a population."""

    right: int
    wrong: int
    undecided: int
    """The photos that may yet be either. Those outside the rate, such as unusable ones, are in none of the three."""

    @property
    def possible(self) -> tuple[float, float]:
        """The lowest and the highest that the rate can still turn out to be."""
        total = self.right + self.wrong + self.undecided
        return self.right / total, (self.right + self.undecided) / total


def bounded(sampled: Estimate | None, known: Known) -> Estimate | None:
    """Cut an estimate to what is still possible. The truth is always possible, so no interval loses it by this."""
    if sampled is None:
        return None
    least, most = known.possible
    low, high = max(sampled.low, least), min(sampled.high, most)
    if low >= high:  # the answers refute the sample's whole interval, or leave no doubt
        low, high = least, most
    return replace(sampled, estimate=min(max(sampled.estimate, low), high), low=low, high=high)


def wilson(rate: float, n: float) -> tuple[float, float]:
    pull = Z**2 / n
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return max(0, (rate + pull / 2 - half) / (1 + pull)), min(1, (rate + pull / 2 + half) / (1 + pull))


def estimate(samples: Sequence[Sample], enough: int = ENOUGH) -> Estimate | None:
    """None with too little data. The low end takes all that is open or unsampled as wrong, and the high as right."""
    usable = [its for its in samples if its.population and len(its.trust) >= min(FEWEST, its.population)]
    counted, open = (sum(int(getattr(its, name).sum()) for its in usable) for name in ("counted", "open"))
    if counted < enough:
        return None
    population = sum(its.population for its in samples)
    unsampled = 1 - sum(its.population for its in usable) / population
    if unsampled >= _MOST_UNSAMPLED:
        return None
    rate, low, high = _regressed(usable)
    error = (high - low) / 2
    if open:
        low = _regressed([its._replace(counted=its.counted | its.open) for its in usable])[1]
        high = _regressed(
            [its._replace(counted=its.counted | its.open, agreed=its.agreed | its.open) for its in usable]
        )[2]
    low, high = low * (1 - unsampled), high * (1 - unsampled) + unsampled
    partial = [its for its in usable if len(its.trust) < its.population]
    sizes = (sum(len(its.trust) for its in partial), sum(its.population for its in partial), population)
    left_out = sum(len(its.trust) for its in usable) - counted - open
    return Estimate(rate, min(low, rate), max(high, rate), counted, open, left_out, error, *sizes)


def _regressed(samples: Sequence[Sample]) -> tuple[float, float, float]:
    """The ratio of agreed to counted, corrected by how far the sample's trust is from the population's."""
    sizes, taken = np.array([its.population for its in samples]), np.array([len(its.trust) for its in samples])
    weights = sizes / sizes.sum()
    counts = float(weights @ [its.counted.mean() for its in samples])
    plain = float(weights @ [its.agreed.mean() for its in samples]) / counts
    errors = [(error := its.agreed - plain * its.counted) - error.mean() for its in samples]
    trusts = [its.trust - its.trust.mean() for its in samples]
    spread = sum(float(its @ its) for its in trusts)
    slope = sum(float(x @ e) for x, e in zip(trusts, errors, strict=True)) / spread if spread > 1e-6 else 0
    slope = min(max(slope, 0), 2)  # trust is on the rate's own scale, so a slope outside these is noise
    unseen = 1 - taken / sizes
    gaps = [its.mean_trust - its.trust.mean() if its.population > len(its.trust) else 0 for its in samples]
    rate = min(1, max(0, plain + slope * float(weights @ gaps) / counts))
    squares = np.array([np.square(e - slope * x).sum() for x, e in zip(trusts, errors, strict=True)])
    variances = (squares + _DOUBT * counts * rate * (1 - rate)) / (taken - 2 + _DOUBT)
    shares = weights**2 * unseen / taken
    if not shares.any():
        return rate, rate, rate
    variance = float(shares @ variances) / counts**2
    worth = rate * (1 - rate) / variance if 1e-9 < rate < 1 - 1e-9 else counts / shares.sum()
    return rate, *wilson(rate, worth)
