import numpy as np
import pytest
from scipy.stats import binomtest

from reviewer.agreement import estimator
from reviewer.agreement.estimator import Sample


def test_with_constant_trust_the_interval_is_wilsons():
    agreed, yes = np.arange(400) < 300, np.ones(400, bool)
    interval = estimator.estimate([Sample(10**9, 0.5, np.full(400, 0.5), agreed, yes, ~yes)])
    assert (interval.low, interval.high) == pytest.approx(binomtest(300, 400).proportion_ci(method="wilson"), abs=3e-4)
