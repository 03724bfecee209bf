"""The label that a council's votes come to, whether they were imported or asked for."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from operator import attrgetter

from reviewer.labels.diagnosis import diagnosis_of, main_problem
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Label, Proposal


def default_quorum(members: int) -> int:
    return math.ceil(members / 2)


@lru_cache(maxsize=65536)
def consensus(votes: tuple[Label, ...], quorum: int) -> Label:
    """Return the crop that most members gave, then the main problem that most of those gave, then each other field.

    So the diagnosis is always one that some member gave. A tie leaves its field, and those that depend on it, not
    given. So does a field that fewer than `quorum` members answered. The votes must be in the project's names.
    """
    voters = [vote for vote in votes if any(vote)]
    if any(vote.crop for vote in voters):
        voters = _winners(voters, attrgetter("crop")) if sum(bool(vote.crop) for vote in voters) >= quorum else []
    if not voters:
        return Label()
    agreeing = _winners(voters, main_problem) if sum(bool(main_problem(vote)) for vote in votes) >= quorum else []
    if not agreeing:
        return Label(crop=voters[0].crop)
    # Disease and pest are counted together: apart, they could make a main problem that nobody gave.
    on_a_tie = agreeing[0]._replace(pest=None) if agreeing[0].disease == main_problem(agreeing[0]) else agreeing[0]
    first, *_ = _winners(agreeing, attrgetter("disease", "pest")) or [on_a_tie]
    rest = {
        field: getattr(winners[0], field)
        for field in ("further", "stage", "severity")
        if (winners := _winners(agreeing, attrgetter(field)))
    }
    return Label(crop=first.crop, disease=first.disease, pest=first.pest, **rest)


def council_proposal(
    source: int, photo: int, ballots: Sequence[tuple[str, Label]], fallback: Label, quorum: int, vocabulary: Vocabulary
) -> Proposal:
    """Return the proposal to store for members' votes. Its label is an agreeing member's, or else `fallback`."""
    votes = tuple(vote._replace(caption=None) for _, vote in ballots)
    agreed = diagnosis_of(consensus(tuple(map(vocabulary.canonical_label, votes)), quorum))
    captions = {f"caption by {member}": vote.caption for member, vote in ballots if vote.caption}
    if not agreed.problem:
        return Proposal(source, photo, fallback, votes=votes, raw=captions, fallback=bool(main_problem(fallback)))
    agreeing = [vote for _, vote in ballots if diagnosis_of(vocabulary.canonical_label(vote)) == agreed]
    label = next((vote for vote in agreeing if vote.caption), agreeing[0])
    own_caption = None if main_problem(fallback) else fallback.caption
    return Proposal(source, photo, label._replace(caption=own_caption or label.caption), votes=votes, raw=captions)


def _winners(votes: Sequence[Label], answer: Callable[[Label], Hashable]) -> list[Label]:
    """Return the votes that give the most common answer, or none on a tie."""
    top = Counter(filter(None, map(answer, votes))).most_common(2)
    if not top or (len(top) == 2 and top[0][1] == top[1][1]):
        return []
    return [vote for vote in votes if answer(vote) == top[0][0]]
