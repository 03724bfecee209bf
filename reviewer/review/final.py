"""The final label that follows from the standing decisions on one photo. Pure: no database."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS, examined_diagnosis, is_stale, overlay
from reviewer.labels.names import FIELDS
from reviewer.labels.reasons import LABEL_WRONG
from reviewer_db.records import CaptionState, Decision, Diagnosis, Final, Label


def final_label(standing: Sequence[Decision], overlap: int = 1) -> Final:
    """`standing` holds one decision per reviewer and role, oldest first. A ruling holds until a later answer."""
    said = [d for d in standing if d.role in ("answer", "ruling")]
    if said[-1].role == "ruling":
        return _with_captions(_agreed(said[-1:]), said[-1:], standing)
    answers = [d for d in said if d.role == "answer"]
    final, votes = _agreed(answers), sum(map(is_vote, answers))
    lacking = max(overlap, 1 + sum(d.asks_second for d in answers)) - votes
    if votes and lacking > 0:
        label = final.label if final.status == "settled" else answers[-1].started
        return replace(final, status="awaiting review", label=label, reason=None, lacking=lacking)
    return _with_captions(final, answers, standing)


def is_vote(decision: Decision) -> bool:
    """Whether it rejects or names the problem, and so counts towards the overlap."""
    return decision.verdict == "reject" or bool(_vote(decision).problem)


def _with_captions(final: Final, answers: Sequence[Decision], standing: Sequence[Decision]) -> Final:
    """The latest check of the caption alone stands, unless an answer has edited the caption since."""
    checks = [d for d in standing if d.role == "caption"]
    if not checks or final.status != "settled":
        return final
    check = checks[-1]
    if any(d.seq > check.seq and d.saved.caption != d.started.caption for d in answers):
        return final
    label = final.label._replace(caption=check.saved.caption)
    examined = tuple(field for field in FIELDS if field in (*final.examined, "caption"))
    state = _caption_state(label, check)
    return replace(final, label=label, examined=examined, caption_state=state, offered=check.started.caption)


def _agreed(standing: Sequence[Decision]) -> Final:
    """A strict majority settles; a tie is a dispute."""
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
    captioner = _author(answers, "caption") or winners[-1]
    return Final(
        photo,
        "settled" if winner.problem else "awaiting review",
        label,
        tuple(examined),
        _caption_state(label, captioner),
        probable=any(winner) and all(d.probable for d in winners if any(_vote(d))),
        offered=captioner.started.caption,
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
