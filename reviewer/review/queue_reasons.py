"""Why a photo is in line, in a few words."""

from collections.abc import Iterator, Sequence

from reviewer.labels.diagnosis import diagnosis, main_problem
from reviewer.labels.normalize import CANNOT_TELL
from reviewer.ranking import judge_scores
from reviewer.ranking.ranker import Ranked
from reviewer.review.initial_form import lacks_consensus
from reviewer_db.records import Proposal

_MOST = 3
_OFTEN = 0.7  # log-odds: twice as likely wrong as its signals alone would say


def why(photo: int, reference: Proposal | None, shown: Sequence[tuple[str, Proposal]], ranked: Ranked | None) -> str:
    """`shown` are the sources on the screen, by title."""
    if reference is None or not (reference.votes or main_problem(reference.label)):
        return "it has no label to start from"
    if main_problem(reference.label) == CANNOT_TELL:
        return "its label is “cannot tell”"
    reasons = [*_of_sources(reference, shown), *(_of_ranking(photo, reference, ranked) if ranked else ())]
    if ranked and has_conflict(photo, ranked):
        reasons.insert(0, "a copy of it has another label")
    return "; ".join(reasons[:_MOST]) or "it is next in line, and nothing speaks against its label"


def has_conflict(photo: int, ranked: Ranked) -> bool:
    return photo < ranked.snapshot.size and bool(ranked.conflicting[photo])


def _of_sources(reference: Proposal, shown: Sequence[tuple[str, Proposal]]) -> Iterator[str]:
    if lacks_consensus(reference) or reference.fallback:
        yield "the council has no consensus" + (", so the label is a vendor's" if reference.fallback else "")
        return
    said = diagnosis(reference.label)

    def differs(theirs: Proposal) -> bool:
        crop, problem = diagnosis(theirs.label)
        return bool(problem) and (problem != said.problem or bool(crop and said.crop and crop != said.crop))

    against = [title for title, theirs in shown if differs(theirs)]
    if members := sum(differs(reference._replace(label=vote)) for vote in reference.votes):
        against.append(f"{members} of {len(reference.votes)} members")
    if against:
        listed = " and ".join(filter(None, (", ".join(against[:-1]), against[-1])))
        yield f"{listed} {'disagrees' if len(against) == 1 and members < 2 else 'disagree'}"
    unsure = ((title, its.confidence) for title, its in shown if not its.votes and not differs(its))
    if low := [(confidence, title) for title, confidence in unsure if confidence is not None and confidence < 0.7]:
        least, title = min(low)
        yield f"{title} is only {least:.0%} sure"


def _of_ranking(photo: int, reference: Proposal, ranked: Ranked) -> Iterator[str]:
    if photo < ranked.snapshot.size:
        if ranked.snapshot.signal("odd pair", photo):
            yield f"{reference.label.disease} is not known on {reference.label.crop}"
        if ranked.snapshot.signal("odd caption", photo):
            yield "the caption names another crop or problem"
        yield from judge_scores.in_words(ranked.snapshot, photo)
        if ranked.ranking.learned[photo] > _OFTEN:
            yield "experts have often corrected this label"
