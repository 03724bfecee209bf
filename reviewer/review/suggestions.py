"""What the screen offers beside the sources' labels: a learned label, or the expert's own answer on a copy."""

import threading
import weakref
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.labels import canonical
from reviewer.labels.diagnosis import as_label, contradicts, diagnosis_of, only_fields
from reviewer.labels.reasons import LABEL_WRONG
from reviewer.labels.vocabulary import Vocabulary
from reviewer.learner.neighbours import ConfirmedPhotos, Neighbours
from reviewer.ranking.ranker import Ranked
from reviewer_db import Connection
from reviewer_db.queries import decisions, final_labels, known_answers, photos
from reviewer_db.records import Diagnosis, Label

OPEN = ("awaiting review", "disputed")
"""The statuses of a photo that has an answer, and awaits another expert's."""
_LEAST_CONFIDENCE = 0.5
"""A learned label that is less likely than all the others together is a guess."""
_THUMBNAILS, _MOST_COPIES = 3, 100
_NOT_FOR_COPIES = ("duplicate", LABEL_WRONG)
"""These reasons to reject are about one file or its label, and not about the picture."""
_confirmed: dict[int, ConfirmedPhotos] = {}
_reading = threading.Lock()


@dataclass(frozen=True)
class LearnedLabel:
    label: Label
    neighbours: tuple[int, ...]
    """The closest photos that experts confirmed as it."""


@dataclass(frozen=True)
class Assessment:
    """What the learner makes of a photo that nobody has answered."""

    doubt: float
    confidence: float
    often_corrected: bool
    resembles: Diagnosis | None
    """What it looks most like, unless that is the reference's label."""
    learned: LearnedLabel | None
    """Given where it differs from the reference's label, and is no guess."""
    looks_like: int
    """How many of the confirmed photos that look like it have that label. 0 unless fewer have the reference's."""


@dataclass(frozen=True)
class AnswerOnCopy:
    """The expert's own decision on a copy of the photo."""

    key: str
    label: Label
    reason: str | None


def learned_label(vocabulary: Vocabulary, diagnosis: Diagnosis) -> Label:
    """Return the diagnosis with its problem in the column where it belongs."""
    return Label(diagnosis.crop, pest=diagnosis.problem) if vocabulary.is_pest(diagnosis) else as_label(diagnosis)


def confirmed_photos(conn: Connection, ranked: Ranked) -> ConfirmedPhotos:
    """Return a ranking's confirmed photos. They are read on the first call, and kept for as long as its labels are."""
    key = id(ranked.learned.label)
    with _reading:
        if key not in _confirmed:
            _confirmed[key] = ConfirmedPhotos(conn, ranked.snapshot, ranked.finals)
            weakref.finalize(ranked.learned.label, _confirmed.pop, key)
        return _confirmed[key]


def assess(conn: Connection, vocabulary: Vocabulary, ranked: Ranked, ids: Collection[int]) -> dict[int, Assessment]:
    """Leave out the photos whose assessment could give an expert's answer away to the next.

    Those are the ones that have an answer, or had one when the ranking was made, and the copies of one that is open.
    """
    learned, copies = ranked.learned, _copies(ranked, ids)
    finals = final_labels.get(conn, {*ids, *(copy for group in copies.values() for copy in group)})
    answered = {*finals, *ranked.finals.photos[np.isin(ranked.finals.photos, list(ids), kind="sort")].tolist()}
    open_ = {id for id, final in finals.items() if final.status in OPEN}
    ids = [
        id for id in ids if id < ranked.snapshot.size and id not in answered and open_.isdisjoint(copies.get(id, ()))
    ]
    offered = {
        id: learned.classes[learned.label[id]]
        for id in ids
        if learned.differs[id] and learned.confidence[id] > _LEAST_CONFIDENCE
    }
    near = _neighbours(conn, vocabulary, ranked, offered) if offered else {}

    def assessment(id: int) -> Assessment:
        scores = float(learned.doubt[id]), float(learned.confidence[id]), bool(learned.often_corrected[id])
        resembles = learned.classes[learned.resembles[id]] if learned.resembles[id] else None
        if id not in offered:
            return Assessment(*scores, resembles, None, 0)
        alike, others = near.get(id, Neighbours({}, ()))
        proposed = diagnosis_of(ranked.snapshot.labels[ranked.snapshot.reference[id]].label)
        support = [photo for photo, diagnosis in alike.items() if diagnosis == offered[id]]
        against = sum(not contradicts(proposed, diagnosis) for diagnosis in alike.values()) if proposed.problem else 0
        label = learned_label(vocabulary, vocabulary.canonical_diagnosis(offered[id]))
        shown = LearnedLabel(label, tuple((support or others)[:_THUMBNAILS]))
        return Assessment(*scores, resembles, shown, len(support) if len(support) > against else 0)

    return {id: assessment(id) for id in ids}


def earlier_answers(
    conn: Connection, vocabulary: Vocabulary, ranked: Ranked, reviewer: str, ids: Collection[int]
) -> dict[int, AnswerOnCopy]:
    """Return the reviewer's latest answer on a copy of each photo that has one."""
    copies, answers = _copies(ranked, ids), {}
    standing = decisions.standing_on(conn, {copy for group in copies.values() for copy in group}) if copies else {}
    for id, group in copies.items():
        own = (decisions.of_reviewer(standing[copy], reviewer).get("answer") for copy in group)
        if usable := [decision for decision in own if decision and decision.reason not in _NOT_FOR_COPIES]:
            last = canonical.read_decision(vocabulary, max(usable, key=lambda decision: decision.seq))
            label = only_fields(last.saved, last.examined)._replace(caption=None)
            if last.reason or diagnosis_of(label).problem:
                answers[id] = AnswerOnCopy(last.key, label, last.reason)
    return answers


def _copies(ranked: Ranked, ids: Collection[int]) -> dict[int, Sequence[int]]:
    """Return the other photos of the group, for those that have any."""
    groups = ((id, ranked.snapshot.group_of(id)[: _MOST_COPIES + 1].tolist()) for id in ids)
    return {id: [copy for copy in group if copy != id][:_MOST_COPIES] for id, group in groups if group}


def _neighbours(
    conn: Connection, vocabulary: Vocabulary, ranked: Ranked, offered: Mapping[int, Diagnosis]
) -> dict[int, Neighbours]:
    """Of the photos with the offered label, keep those that have it still, and that no expert was unsure of."""
    near = dict(confirmed_photos(conn, ranked).near(conn, offered))
    found = (
        photos.showable(conn, list({photo for each in near.values() for photo in each.of_diagnosis})) if near else []
    )
    known = known_answers.marked_among(conn, found) if found else ()  # a thumbnail would give their answer away
    now = {
        photo: diagnosis_of(vocabulary.canonical_label(final.label))
        for photo, final in (final_labels.get(conn, found) if found else {}).items()
        if final.status == "settled" and not final.probable and photo not in known
    }
    return {
        id: Neighbours(
            {photo: then for photo, then in alike.items() if then != offered[id] or now.get(photo) == then},
            [photo for photo in others if now.get(photo) == offered[id]],
        )
        for id, (alike, others) in near.items()
    }
