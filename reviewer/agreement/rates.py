"""A source's agreement per field, from its values against the final labels and never from the verdicts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from reviewer.labels.diagnosis import aligned, diagnosis, examined_diagnosis, is_named
from reviewer.labels.names import CANNOT_TELL, FIELDS, GROUPS
from reviewer.labels.start import lacks_consensus
from reviewer.review.reasons import LABEL_WRONG
from reviewer_db.queries.finals import Outcome, Pairing
from reviewer_db.records import Label, Proposal

RATED = ("diagnosis", *FIELDS)

Outside = Literal[
    "not_given", "cannot_tell", "not_examined", "unknown", "unusable", "disputed", "no_consensus", "fallback"
]
Mark = Literal["agreed", "missed"] | Outside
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
    no_consensus: int
    fallback: int
    """Vendors' labels, where those were asked to be left out."""

    @property
    def reviewed(self) -> int:
        return self.n + sum(int(getattr(self, name)) for name in get_args(Outside))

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


def rate_of(field: str, pairings: Iterable[Pairing], *, fallbacks: bool) -> Rate:
    marks: Counter[Mark] = Counter()
    for pairing in pairings:
        marks[_mark_of(field, pairing.proposed, pairing, fallbacks)] += pairing.outcome.photos
    return Rate(marks["agreed"] + marks["missed"], marks["agreed"], **{name: marks[name] for name in get_args(Outside)})


def compare(pairings: Iterable[Pairing], *, fallbacks: bool) -> Comparison:
    n = agreed = reference_agreed = 0
    for p in pairings:
        own, other = (_mark_of("diagnosis", its, p, fallbacks) for its in (p.proposed, p.by_reference))
        if own in _COUNTED and other in _COUNTED:
            n += p.outcome.photos
            agreed += p.outcome.photos * (own == "agreed")
            reference_agreed += p.outcome.photos * (other == "agreed")
    return Comparison(n, agreed, reference_agreed)


def _mark_of(field: str, proposed: Proposal, pairing: Pairing, fallbacks: bool) -> Mark:
    if proposed.fallback and not fallbacks:
        return "fallback"
    found = _mark_caption(pairing) if field == "caption" else _mark(field, proposed.label, pairing.outcome)
    return "no_consensus" if found == "not_given" and lacks_consensus(proposed) else found


def _mark(field: str, proposed: Label, outcome: Outcome) -> Mark:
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
        theirs, final = _values(aligned(proposed, outcome.label), field), _values(outcome.label, field)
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
