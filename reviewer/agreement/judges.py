"""How well each judge's scores predict whether experts keep a text as it was written."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewer.agreement.estimator import Z
from reviewer.labels.source_list import SourceList
from reviewer.snapshot.build import LOW_SCORE
from reviewer_db import Connection
from reviewer_db.queries import scores

_MIN_OF_EACH = 5  # texts kept, and as many changed, below which there is no AUC


class JudgeRow(NamedTuple):
    subject: str
    judge: str | None
    """None for the panel's mean."""
    n: int
    changed: int
    scored_low: int
    low_changed: int
    auc: float | None
    low: float | None
    high: float | None


def read(conn: Connection, sources: SourceList) -> list[JudgeRow] | None:
    """Return a row for each subject and judge, or None where nothing has been judged."""
    if not any("scores" in source.fields for source in sources.sources):
        return None
    return [*_rows("captions", scores.caption_tallies(conn)), *_rows("answers", scores.answer_tallies(conn))]


def auc(kept: Counter[float], changed: Counter[float]) -> tuple[float, float, float]:
    """Return the AUC and its 95% interval, from how many texts had each score.

    The AUC is the share of all pairs of a kept and a changed text in which the kept one scores higher, with ties as
    half (Hanley and McNeil 1982, Radiology 143:29). The interval is method 5 of Newcombe (2006, Statistics in Medicine
    25:559), which does not close up where a small sample is perfectly separated.
    """
    m, n = kept.total(), changed.total()
    wins = sum(k * c * ((one > other) + (one == other) / 2) for one, k in kept.items() for other, c in changed.items())
    area = wins / (m * n)

    def bisect(inside: float, outside: float) -> float:
        for _ in range(40):
            x = (inside + outside) / 2
            variance = x * (1 - x) * (1 + ((m + n) / 2 - 1) * ((1 - x) / (2 - x) + x / (1 + x))) / (m * n)
            inside, outside = (x, outside) if abs(x - area) <= Z * math.sqrt(variance) else (inside, x)
        return inside

    return area, bisect(area, 0), bisect(area, 1)


def _rows(subject: str, tallies: Sequence[scores.Tally]) -> Iterator[JudgeRow]:
    by_judge: dict[str | None, tuple[Counter[float], ...]] = defaultdict(lambda: (Counter(), Counter()))
    for tally in tallies:
        kept, changed = by_judge[tally.member]
        (kept if tally.kept else changed)[tally.score] += tally.texts
    if len(by_judge) == 2:  # a panel of one, whose mean is that judge's score
        del by_judge[None]
    for judge, (kept, changed) in by_judge.items():
        low_kept, low_changed = (sum(n for score, n in side.items() if score < LOW_SCORE) for side in (kept, changed))
        area = auc(kept, changed) if min(kept.total(), changed.total()) >= _MIN_OF_EACH else (None, None, None)
        texts = kept.total() + changed.total()
        yield JudgeRow(subject, judge, texts, changed.total(), low_kept + low_changed, low_changed, *area)
