"""A source's agreement per field, from its values against the final labels and never from the verdicts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from reviewer.labels.diagnosis import diagnosis, examined_diagnosis, is_named
from reviewer.labels.names import CANNOT_TELL, FIELDS, GROUPS
from reviewer.review.reasons import LABEL_WRONG
from reviewer_db.queries.finals import Outcome, Pairing
from reviewer_db.records import Label

RATED = ("diagnosis", *FIELDS)

Mark = Literal["agreed", "missed", "not_given", "cannot_tell", "not_examined", "unknown", "unusable", "disputed"]
_COUNTED = ("agreed", "missed")


@dataclass(frozen=True)
class Rate:
    """`agreed` out of `n`, and why each other reviewed photo is outside `n`."""

    n: int
    agreed: int
    not_given: int
    cannot_tell: int
    not_examined: int
    unknown: int
    unusable: int
    disputed: int

    @property
    def reviewed(self) -> int:
        outside = (self.not_given, self.cannot_tell, self.not_examined, self.unknown, self.unusable, self.disputed)
        return self.n + sum(outside)

    @property
    def rate(self) -> float | None:
        return self.agreed / self.n if self.n else None

    @property
    def coverage(self) -> float | None:
        return self.n / self.reviewed if self.reviewed else None


@dataclass(frozen=True)
class Comparison:
    """A source's and the reference's diagnoses, on the `n` photos that count for both."""

    n: int
    agreed: int
    reference_agreed: int


def rate_of(field: str, pairings: Iterable[Pairing]) -> Rate:
    marks: Counter[Mark] = Counter()
    for pairing in pairings:
        found = _mark_caption(pairing) if field == "caption" else mark(field, pairing.proposed, pairing.outcome)
        marks[found] += pairing.outcome.photos
    return Rate(
        n=marks["agreed"] + marks["missed"],
        agreed=marks["agreed"],
        not_given=marks["not_given"],
        cannot_tell=marks["cannot_tell"],
        not_examined=marks["not_examined"],
        unknown=marks["unknown"],
        unusable=marks["unusable"],
        disputed=marks["disputed"],
    )


def compare(pairings: Iterable[Pairing]) -> Comparison:
    n = agreed = reference_agreed = 0
    for p in pairings:
        own, other = mark("diagnosis", p.proposed, p.outcome), mark("diagnosis", p.by_reference, p.outcome)
        if own in _COUNTED and other in _COUNTED:
            n += p.outcome.photos
            agreed += p.outcome.photos * (own == "agreed")
            reference_agreed += p.outcome.photos * (other == "agreed")
    return Comparison(n, agreed, reference_agreed)


def mark(field: str, proposed: Label, outcome: Outcome) -> Mark:
    if outside := _outside(outcome):
        said = diagnosis(proposed)
        wrong = outside == "unknown" and field == "diagnosis" and said == diagnosis(outcome.label)
        return "missed" if wrong and said.problem and CANNOT_TELL not in said else outside
    theirs: Sequence[str | None]
    final: Sequence[str | None]
    if field == "diagnosis":
        theirs, final = diagnosis(proposed), examined_diagnosis(outcome.label, outcome.examined)
        if final != diagnosis(outcome.label):
            return "not_examined"
        if proposed.crop is None and outcome.label.crop is None:  # a dataset of one crop, which it never names
            theirs, final = theirs[1:], final[1:]
    elif field not in outcome.examined:
        return "not_examined"
    else:
        theirs, final = _values(proposed, field), _values(outcome.label, field)
    if None in theirs or None in final:
        return "not_given"
    if CANNOT_TELL in theirs or CANNOT_TELL in final:
        return "cannot_tell"
    if final[-1] in GROUPS and theirs[:-1] == final[:-1] and is_named(theirs[-1]):
        return "unknown"  # "a virus" refutes another crop, or healthy, and says too little about a named problem
    return "agreed" if theirs == final else "missed"


def _mark_caption(pairing: Pairing) -> Mark:
    """A caption agrees when the expert ended with exactly its words. One that was dropped or left stale is a miss."""
    if outside := _outside(pairing.outcome):
        return outside
    if "caption" not in pairing.outcome.examined:
        return "not_examined"
    if not pairing.has_caption or pairing.caption_state == "absent":
        return "not_given"
    return "agreed" if pairing.same_caption and pairing.caption_state != "stale" else "missed"


def _outside(outcome: Outcome) -> Mark | None:
    if outcome.status == "rejected":
        return "unknown" if outcome.reason == LABEL_WRONG else "unusable"
    return "disputed" if outcome.status == "disputed" else None


def _values(label: Label, field: str) -> tuple[str | None, ...]:
    return (label.further or (None,)) if field == "further" else (getattr(label, field),)
