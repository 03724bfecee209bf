"""How well each judge's scores foretell whether experts keep a text as it was written."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewer.agreement.estimator import Z
from reviewer.labels.source_list import SourceList
from reviewer.ranking.judge_scores import LOW
from reviewer_db import Connection
from reviewer_db.queries import scores
from reviewer_db.queries.scores import Tally

FEWEST = 5
"""Texts kept, and as many changed, below which there is no AUC."""


class Foresight(NamedTuple):
    subject: str
    judge: str | None
    """None for the panel's mean."""
    n: int
    changed: int
    scored_low: int
    low_changed: int
    auc: float | None
    """The chance that a text which experts kept has a higher score than one which they changed. Ties count half."""
    low: float | None
    high: float | None


def read(conn: Connection, lineup: SourceList) -> list[Foresight] | None:
    """None where nothing has been judged."""
    if not any("scores" in source.fields for source in lineup.sources):
        return None
    return [*_rows("captions", scores.beside_captions(conn)), *_rows("answers", scores.beside_answers(conn))]


def auc(kept: Counter[float], changed: Counter[float]) -> tuple[float, float, float]:
    """From how many texts had each score. The 95% interval is Newcombe's score method (2006, method 5).

    Unlike one of so many standard errors about the estimate, it does not close up where a small sample is told apart.
    """
    m, n = kept.total(), changed.total()
    area = sum(k * c * ((one > other) + (one == other) / 2) for one, k in kept.items() for other, c in changed.items())
    area /= m * n

    def is_inside(value: float) -> bool:
        spread = 1 + ((m + n) / 2 - 1) * ((1 - value) / (2 - value) + value / (1 + value))
        return abs(value - area) <= Z * math.sqrt(value * (1 - value) * spread / (m * n))

    def bound(inside: float, outside: float) -> float:
        for _ in range(40):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if is_inside(middle) else (inside, middle)
        return inside

    return area, bound(area, 0), bound(area, 1)


def _rows(subject: str, tallies: Sequence[Tally]) -> Iterator[Foresight]:
    by_judge: dict[str | None, tuple[Counter[float], ...]] = defaultdict(lambda: (Counter(), Counter()))
    for member, score, kept, texts in tallies:
        by_judge[member][not kept][score] += texts
    if len(by_judge) == 2:  # a panel of one
        del by_judge[None]
    for judge, (good, changed) in by_judge.items():
        lows = [sum(count for score, count in its.items() if score < LOW) for its in (good, changed)]
        area = auc(good, changed) if min(good.total(), changed.total()) >= FEWEST else (None, None, None)
        yield Foresight(subject, judge, good.total() + changed.total(), changed.total(), sum(lows), lows[1], *area)
