"""The final label that follows from the standing decisions on one photo. Pure: no database."""

from collections.abc import Sequence
from itertools import product

from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS, examined_diagnosis, is_stale, overlay
from reviewer.labels.names import FIELDS
from reviewer.review.reasons import LABEL_WRONG
from reviewer_db.records import CaptionState, Decision, Diagnosis, Final, Label


def final_label(standing: Sequence[Decision]) -> Final:
    """`standing` holds one decision per reviewer, oldest first. A strict majority settles; a tie is a dispute."""
    photo = standing[0].photo
    rejections = [d for d in standing if d.verdict == "reject"]
    answers = [d for d in standing if d.verdict != "reject"]
    votes = [vote for d in answers if any(vote := _vote(d))]
    voters = len(rejections) + len(votes)
    if len(rejections) * 2 > voters:
        return _rejected(rejections)
    winner = _winner(votes, voters) if voters else Diagnosis()
    if winner is None:
        return Final(photo, "disputed", standing[-1].started)

    winners = [d for d in answers if _supports(_vote(d), winner)]
    label, examined = winners[-1].saved, []
    for field in FIELDS:
        if author := _author(winners if field in DIAGNOSIS_FIELDS else answers, field):
            label = overlay(label, author.saved, [field])
            examined.append(field)
    if winner.problem and examined_diagnosis(label, examined) != winner:
        # They named one problem in different columns, and mixing the columns has made another.
        label = overlay(label, [d for d in winners if _vote(d).problem][-1].saved, ("disease", "pest"))
    return Final(
        photo,
        "settled" if winner.problem else "awaiting review",
        label,
        tuple(examined),
        _caption_state(label, _author(answers, "caption") or winners[-1]),
        probable=any(winner) and all(d.probable for d in winners if any(_vote(d))),
    )


def _vote(decision: Decision) -> Diagnosis:
    return examined_diagnosis(decision.saved, decision.examined)


def _supports(vote: Diagnosis, candidate: Diagnosis) -> bool:
    return all(part in (None, theirs) for part, theirs in zip(vote, candidate, strict=True))


def _winner(votes: Sequence[Diagnosis], voters: int) -> Diagnosis | None:
    """The one diagnosis that more than half support. A part that an expert did not examine contradicts nothing."""
    crops, problems = ({part for part in parts if part} or {None} for parts in zip(*votes, strict=True))
    candidates = map(Diagnosis._make, product(crops, problems))
    supported = [c for c in candidates if sum(_supports(vote, c) for vote in votes) * 2 > voters]
    return supported[0] if len(supported) == 1 else None


def _author(decisions: Sequence[Decision], field: str) -> Decision | None:
    """Whose value stands: the latest to edit the field, else the latest to examine it."""
    examiners = [d for d in decisions if field in d.examined]
    editors = [d for d in examiners if getattr(d.saved, field) != getattr(d.started, field)]
    return (editors or examiners)[-1] if examiners else None


def _caption_state(label: Label, author: Decision) -> CaptionState:
    if not label.caption:
        return "dropped" if author.started.caption else "absent"
    if is_stale(label, author.caption_for):
        return "stale"
    if "caption" not in author.examined:
        return "unconfirmed"
    return "confirmed" if label.caption == author.started.caption else "revised"


def _rejected(rejections: Sequence[Decision]) -> Final:
    """A wrong label counts against its sources, so it is the reason only when most of the rejecters give it."""
    wrong = [d for d in rejections if d.reason == LABEL_WRONG]
    unusable = [d for d in rejections if d.reason != LABEL_WRONG]
    decision = wrong[-1] if len(wrong) > len(unusable) else unusable[-1]
    return Final(decision.photo, "rejected", decision.started, reason=decision.reason)
