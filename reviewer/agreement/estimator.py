"""A rate over the whole dataset, with a 95% interval, from a stratified random sample.

The denominator is the photos on which the source gives the field, less those that are unusable or "cannot tell".
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reviewer.agreement.sampling import MIN_PER_STRATUM
from reviewer.snapshot.snapshot import Array

MIN_PHOTOS = 30
"""How many photos a figure needs."""
Z = 1.959964
MAX_UNSAMPLED = 0.25
_PSEUDO_RESIDUALS = 4  # of full size, assumed beside those seen, so that a lucky sample cannot claim to have no error


class Sample(NamedTuple):
    """One stratum's size and mean trust, and a row for each of its sampled photos."""

    population: int
    mean_trust: float
    trust: Array
    agreed: Array
    counted: Array
    """Agreed or missed. What is neither that nor open, such as an unusable photo, is outside the rate."""
    open: Array
    """It may turn out either way: skipped, disputed, or not examined."""


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float
    counted: int
    open: int
    left_out: int
    """Sampled, and outside the rate: unusable, or the expert could not tell."""
    half_width: float
    """Of the interval, if nothing were open or unsampled."""
    sampled: int
    sampled_from: int
    """These two leave out the strata that are counted in full."""
    population: int

    @property
    def is_range_only(self) -> bool:
        return is_range_only(self.counted, self.open)

    @property
    def quotable(self) -> float | None:
        """The estimate, unless only its range may be given."""
        return None if self.is_range_only else self.estimate

    def more_audits(self, precision: float, photos: int) -> int:
        """Return about how many more audits, spread over all `photos`, bring the half-width down to `precision`."""
        if self.half_width <= precision:
            return 0
        # The variance is proportional to 1/n - 1/N (Cochran 1977, chapter 4).
        wanted = (precision / self.half_width) ** 2 * (1 / self.sampled - 1 / self.sampled_from)
        return math.ceil((1 / (wanted + 1 / self.sampled_from) - self.sampled) * photos / self.population)


class Census(NamedTuple):
    """What all the answers so far, sampled or not, say of a population. Photos outside the rate are in no count."""

    right: int
    wrong: int
    undecided: int


def is_range_only(counted: int, open: int) -> bool:
    """A single figure leaves out the checks that are open, and so misleads where they are over a tenth."""
    return 10 * open > counted


def bounded(sampled: Estimate | None, census: Census) -> Estimate | None:
    """Cut an estimate to what is still possible. The truth is always possible, so no interval loses it by this."""
    if sampled is None:
        return None
    total = census.right + census.wrong + census.undecided
    least, most = census.right / total, (census.right + census.undecided) / total
    low, high = max(sampled.low, least), min(sampled.high, most)
    if low >= high:  # the answers refute the sample's whole interval, or leave no doubt
        low, high = least, most
    return sampled._replace(estimate=min(max(sampled.estimate, low), high), low=low, high=high)


def wilson_interval(rate: float, n: float) -> tuple[float, float]:
    """Return the 95% score interval of a proportion out of `n` (Wilson 1927, JASA 22:209)."""
    k = Z**2 / n
    centre, half_width = rate + k / 2, math.sqrt(k * rate * (1 - rate) + k**2 / 4)
    return max(0, (centre - half_width) / (1 + k)), min(1, (centre + half_width) / (1 + k))


def estimate(samples: Sequence[Sample], min_counted: int = MIN_PHOTOS) -> Estimate | None:
    """Return the estimate, or None with too little data.

    What is open or unsampled counts as wrong for the low end and as right for the high one: the worst-case bounds of
    Manski (1989, Journal of Human Resources 24:343).
    """
    usable = [s for s in samples if s.population and len(s.trust) >= min(MIN_PER_STRATUM, s.population)]
    counted, open = sum(int(s.counted.sum()) for s in usable), sum(int(s.open.sum()) for s in usable)
    population = sum(s.population for s in samples)
    if counted < min_counted or (unsampled := 1 - sum(s.population for s in usable) / population) >= MAX_UNSAMPLED:
        return None
    rate, low, high = _regression_estimate(usable)
    half_width = (high - low) / 2
    if open:
        all_wrong = [s._replace(counted=s.counted | s.open) for s in usable]
        all_right = [s._replace(agreed=s.agreed | s.open) for s in all_wrong]
        low, high = _regression_estimate(all_wrong)[1], _regression_estimate(all_right)[2]
    low, high = low * (1 - unsampled), high * (1 - unsampled) + unsampled
    partial = [s for s in usable if len(s.trust) < s.population]
    sizes = (sum(len(s.trust) for s in partial), sum(s.population for s in partial), population)
    left_out = sum(len(s.trust) for s in usable) - counted - open
    return Estimate(rate, min(low, rate), max(high, rate), counted, open, left_out, half_width, *sizes)


def _regression_estimate(samples: Sequence[Sample]) -> tuple[float, float, float]:
    """Return the ratio of agreed to counted, corrected by how far the sample's trust is from the population's.

    These are the combined ratio and regression estimators (Cochran 1977, Sampling Techniques, chapters 6 and 7). The
    ends of Wilson's interval follow, on the effective sample size (Kish 1965, Survey Sampling).
    """
    sizes, sampled = np.array([s.population for s in samples]), np.array([len(s.trust) for s in samples])
    weights = sizes / sizes.sum()
    counted_share = float(weights @ [s.counted.mean() for s in samples])
    ratio = float(weights @ [s.agreed.mean() for s in samples]) / counted_share
    ys = [(residual := s.agreed - ratio * s.counted) - residual.mean() for s in samples]
    xs = [s.trust - s.trust.mean() for s in samples]
    sxx = sum(float(x @ x) for x in xs)
    slope = sum(float(x @ y) for x, y in zip(xs, ys, strict=True)) / sxx if sxx > 1e-6 else 0
    slope = min(max(slope, 0), 2)  # trust is on the rate's own scale, so a slope outside these is noise
    gaps = [s.mean_trust - s.trust.mean() if s.population > len(s.trust) else 0 for s in samples]
    rate = min(1, max(0, ratio + slope * float(weights @ gaps) / counted_share))
    factors = weights**2 * (1 - sampled / sizes) / sampled  # with the correction for a finite population
    if not factors.any():
        return rate, rate, rate
    squares = np.array([np.square(y - slope * x).sum() for x, y in zip(xs, ys, strict=True)])
    variances = (squares + _PSEUDO_RESIDUALS * counted_share * rate * (1 - rate)) / (sampled - 2 + _PSEUDO_RESIDUALS)
    variance = float(factors @ variances) / counted_share**2
    effective_n = rate * (1 - rate) / variance if 1e-9 < rate < 1 - 1e-9 else counted_share / factors.sum()
    return rate, *wilson_interval(rate, effective_n)
