"""The difference between two accuracies on the same photos. Pure: no database."""

import math

from reviewer.agreement.estimator import wilson


def interval(both: int, better: int, worse: int, neither: int) -> tuple[float, float]:
    """A 95% interval for the gain, by method 10 of Newcombe (1998), Statistics in Medicine 17, 2635–2650."""
    n = both + better + worse + neither
    new, old = (both + better) / n, (both + worse) / n
    (new_low, new_high), (old_low, old_high) = wilson(new, n), wilson(old, n)
    together = both * neither - better * worse
    margins = (both + better) * (worse + neither) * (both + worse) * (better + neither)
    phi = (max(together - n / 2, 0) if together > 0 else together) / math.sqrt(margins) if margins else 0

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(0, one**2 - 2 * phi * one * other + other**2))

    return new - old - reach(new - new_low, old_high - old), new - old + reach(new_high - new, old - old_low)
