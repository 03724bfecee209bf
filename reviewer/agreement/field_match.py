"""Whether a proposal agrees with the experts in one field: from its values, and never from their verdict."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from reviewer.labels.diagnosis import diagnosis, examined_diagnosis, is_named, main_problem
from reviewer.labels.normalize import CANNOT_TELL, FIELDS, GROUPS
from reviewer.labels.reasons import LABEL_WRONG
from reviewer.snapshot.snapshot import Array, Said
from reviewer_db.queries.report_rows import Outcome

RATED = ("diagnosis", *FIELDS)

Outside = Literal[
    "not_given", "cannot_tell", "not_examined", "unknown", "unusable", "disputed", "no_consensus", "fallback"
]
MARKS = ("agreed", "missed", *get_args(Outside))
AGREED, MISSED, NOT_GIVEN, UNTOLD, NOT_EXAMINED, UNKNOWN, UNUSABLE, DISPUTED, NO_CONSENSUS, FALLBACK = range(len(MARKS))


class Marked(NamedTuple):
    """For each photo, its place in `MARKS` and the two classes. The experts' is 0 where they said only "wrong"."""

    marks: Array
    theirs: Array
    final: Array


class Marker:
    """Proposals are given by their places in `saids`, and what the experts found by places in `outcomes`."""

    def __init__(self, saids: Sequence[Said], outcomes: Sequence[Outcome], *, fallbacks: bool) -> None:
        """Without `fallbacks`, labels that fell back to a vendor's output are outside the rates."""
        places: dict[object, int] = {None: 0, CANNOT_TELL: 1}

        def coded(values: Iterable[object]) -> Array:
            return np.array([places.setdefault(value or None, len(places)) for value in values], np.int32)

        self._said, self._final = (
            {field: coded(getattr(its.label, field) for its in side) for field in FIELDS}
            | {"problem": coded(main_problem(its.label) for its in side)}
            | {"diagnosis": coded(diagnosis(its.label) for its in side)}
            for side in (saids, outcomes)
        )
        self.classes = list(places)
        self._named = np.array([isinstance(name, str) and is_named(name) for name in places])
        self._group = np.array([name in GROUPS for name in places])
        self._excluded = np.array([its.fallback and not fallbacks for its in saids])
        split = np.array([its.voted for its in saids]) & (self._said["problem"] == 0)
        self._absent = np.where(split, NO_CONSENSUS, NOT_GIVEN)
        self._outside = {field: np.array([_outside(its, field) for its in outcomes], np.int8) for field in RATED}
        self._captions = np.array([its.caption_state for its in outcomes], str)

    def gives(self, field: str) -> Array:
        """For each of `saids`, whether it can count in the field's rate at all."""
        said = self._said
        if field in ("disease", "pest"):  # a lone problem is compared in whichever column the experts put it
            given = (said[field] > 1) | (said["problem"] > 1)
        else:
            given = (said["problem"] > 1) & (said["crop"] != 1) if field == "diagnosis" else said[field] > 1
        return np.asarray(given & ~self._excluded)

    def of(self, field: str, said: Array, outcome: Array) -> Marked:
        if field == "diagnosis":
            return self._of_diagnosis(said, outcome)
        theirs, final = self._said[field][said], self._final[field][outcome]
        if field in ("disease", "pest"):
            theirs = np.where(self._in_other_column(said, outcome), final, theirs)
        marks = self._compared(theirs, final, said)
        return Marked(self._first(field, said, outcome, marks), theirs, final)

    def of_captions(self, said: Array, outcome: Array, theirs: Array, final: Array) -> Marked:
        """By digest. A caption agrees when the expert ended with exactly its words, and they are not stale."""
        marks = np.where((theirs == final) & (self._captions != "stale")[outcome], AGREED, MISSED)
        marks = np.where((theirs == 0) | (self._captions == "absent")[outcome], self._absent[said], marks)
        return Marked(self._first("caption", said, outcome, marks), theirs, final)

    def _of_diagnosis(self, said: Array, outcome: Array) -> Marked:
        crop, problem, theirs = (self._said[part][said] for part in ("crop", "problem", "diagnosis"))
        their_crop, their_problem, final = (self._final[part][outcome] for part in ("crop", "problem", "diagnosis"))
        marks = self._compared(problem, their_problem, said)
        # "A virus" refutes another crop. A dataset of one crop may never name it.
        marks[(crop != their_crop) & ((marks == AGREED) | (marks == UNKNOWN))] = MISSED
        marks[((crop == 1) | (their_crop == 1)) & (problem > 0) & (their_problem > 0)] = UNTOLD
        marks = np.where((crop == 0) != (their_crop == 0), self._absent[said], marks)
        marks = self._first("diagnosis", said, outcome, marks)
        called_wrong = self._outside["diagnosis"][outcome] == UNKNOWN
        marks[called_wrong & (theirs == final) & self.gives("diagnosis")[said]] = MISSED
        return Marked(marks, theirs, np.where(called_wrong, 0, final))

    def _compared(self, theirs: Array, final: Array, said: Array) -> Array:
        marks = np.where(theirs == final, AGREED, MISSED)
        marks[self._group[final] & self._named[theirs]] = UNKNOWN  # "a virus" says too little about a named problem
        least = np.minimum(theirs, final)
        marks[least == 1] = UNTOLD
        return np.where(least == 0, self._absent[said], marks)

    def _first(self, field: str, said: Array, outcome: Array, marks: Array) -> Array:
        """What puts a photo outside the rate whatever the values are."""
        outside = self._outside[field][outcome]
        marks = np.where(outside > 0, outside, marks)
        marks[self._excluded[said]] = FALLBACK
        return marks

    def _in_other_column(self, said: Array, outcome: Array) -> Array:
        """Datasets file pests under disease."""

        def lone(side: dict[str, Array], sign: int) -> Array:
            column = self._named[side["disease"]].astype(int) - self._named[side["pest"]]
            return np.asarray(sign * column * side["problem"])

        theirs = lone(self._said, 1)[said]
        return np.asarray((theirs != 0) & (theirs == lone(self._final, -1)[outcome]))


def _outside(outcome: Outcome, field: str) -> int:
    if outcome.status == "rejected":
        return UNKNOWN if outcome.reason == LABEL_WRONG else UNUSABLE
    if outcome.status == "disputed":
        return DISPUTED
    if field == "diagnosis":
        examined = outcome.examined and examined_diagnosis(outcome.label, outcome.examined) == diagnosis(outcome.label)
        return 0 if examined else NOT_EXAMINED
    return 0 if field in outcome.examined else NOT_EXAMINED
