"""What a council's votes come to. Pure: the labels have been through the vocabulary."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from operator import attrgetter

from reviewer.labels.diagnosis import main_problem
from reviewer_db.records import Label


def default_quorum(members: int) -> int:
    return math.ceil(members / 2)


@lru_cache(maxsize=65536)
def consensus(votes: tuple[Label, ...], quorum: int) -> Label:
    """The crop that most members gave, then the main problem that most of those gave, then each other field.

    So the diagnosis is always one that some member gave. A tie leaves its field, and those that depend on it, not
    given. So does a field that fewer than `quorum` members answered.
    """
    voters = [vote for vote in votes if any(vote)]
    if any(vote.crop for vote in voters):
        voters = _winners(voters, attrgetter("crop")) if sum(bool(vote.crop) for vote in voters) >= quorum else []
    if not voters:
        return Label()
    agreeing = _winners(voters, main_problem) if sum(bool(main_problem(vote)) for vote in votes) >= quorum else []
    if not agreeing:
        return Label(voters[0].crop)
    # Disease and pest go together: apart, they could make a main problem that nobody gave.
    first, *_ = _winners(agreeing, attrgetter("disease", "pest")) or [_main_problem_alone(agreeing[0])]
    rest = {
        field: getattr(winners[0], field)
        for field in ("further", "stage", "severity")
        if (winners := _winners(agreeing, attrgetter(field)))
    }
    return Label(first.crop, first.disease, first.pest, **rest)


def _winners(votes: Sequence[Label], said: Callable[[Label], Hashable]) -> list[Label]:
    """The votes for the one most common answer; none on a tie."""
    top = Counter(filter(None, map(said, votes))).most_common(2)
    if not top or (len(top) == 2 and top[0][1] == top[1][1]):
        return []
    return [vote for vote in votes if said(vote) == top[0][0]]


def _main_problem_alone(label: Label) -> Label:
    return label._replace(pest=None) if label.disease == main_problem(label) else label
