"""All that a report is worked out from, read at one moment."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reviewer.agreement.field_match import Marked, Marker
from reviewer.labels import source_list
from reviewer.review.pseudonyms import NONE, Pseudonyms
from reviewer.snapshot import final_arrays
from reviewer.snapshot.snapshot import Array, Snapshot
from reviewer_db import Connection
from reviewer_db.queries import report_rows
from reviewer_db.queries.report_rows import Outcome
from reviewer_db.records import Label, Source

OWED, DAMAGED = 0, 1
"""Places in `Evidence.outcomes` for a photo with no answer, and one that cannot have any."""


class Judge(NamedTuple):
    """A source, or one of a council's members."""

    title: str
    source: Source
    member: int | None
    said: Array
    """By photo."""


class Answers(NamedTuple):
    """A row for each blind answer, and for each answer on a photo that has another, the oldest first."""

    photo: Array
    reviewer: Array
    outcome: Array
    blind: Array

    def where(self, rows: Array) -> "Answers":
        return Answers._make(column[rows] for column in self)


@dataclass(frozen=True)
class Evidence:
    lineup: source_list.SourceList
    snapshot: Snapshot
    outcomes: list[Outcome]
    marker: Marker
    final: Array
    """By photo, its place in `outcomes`."""
    caption: Array
    offered: Array
    reviewed: Array
    """The photos that have a final label, and are not short of their overlap."""
    answers: Answers
    reviewers: list[str]
    ruled: Array
    """The photos on which a ruling stands."""

    def judges(self) -> Iterator[Judge]:
        """The reference first, and each council before its members."""
        for source in sorted(self.lineup.sources, key=lambda its: its != self.lineup.reference):
            if self.snapshot.has(source.id):
                yield Judge(self.lineup.title(source), source, None, self.snapshot.of("said", source.id))
                for place, member in enumerate(source.members):
                    yield Judge(member, source, place, self.snapshot.of("said", source.id, place))

    def mark(self, judge: Judge, field: str, photos: Array, outcomes: Array) -> Marked:
        if field != "caption":
            return self.marker.of(field, judge.said[photos], outcomes)
        theirs = self.snapshot.of("caption", judge.source.id)[photos]
        return self.marker.of_captions(judge.said[photos], outcomes, theirs, self.caption[photos])


def load(conn: Connection, snapshot: Snapshot, *, fallbacks: bool, pseudonyms: Pseudonyms = NONE) -> Evidence:
    lineup = pseudonyms.lineup(source_list.load(conn))
    decided, groups = final_arrays.load(conn, lineup.vocabulary, snapshot.size), report_rows.said_twice(conn)
    groups = [group._replace(reviewer=pseudonyms.expert(group.reviewer)) for group in groups]
    places = {Outcome("awaiting review", Label(), (), None): OWED, Outcome("rejected", Label(), (), "damaged"): DAMAGED}
    of_final = np.array([places.setdefault(its, len(places)) for its in decided.outcomes], np.int32)
    final, caption, offered = (np.zeros(snapshot.size, kind) for kind in (np.int32, np.uint32, np.uint32))
    final[decided.photos] = of_final[decided.outcome]
    caption[decided.photos], offered[decided.photos] = decided.caption, decided.offered

    reviewers = {name: place for place, name in enumerate(sorted({its.reviewer for its in groups}))}
    read = lineup.vocabulary.read
    said = (
        Outcome("rejected" if its.reason else "settled", read(its.saved), its.examined, its.reason) for its in groups
    )
    rows = [
        (reviewers[its.reviewer], places.setdefault(outcome, len(places)), its.role == "blind")
        for its, outcome in zip(groups, said, strict=True)
    ]
    reviewer, outcome, blind = np.repeat(
        np.array(rows, np.int64).reshape(-1, 3), [its.photos.count(",") + 1 for its in groups], axis=0
    ).T
    photo = final_arrays.numbers(",".join(its.photos for its in groups))
    order = np.argsort(final_arrays.numbers(",".join(its.numbers for its in groups)))
    answers = Answers(photo, reviewer, outcome, blind > 0).where(order[photo[order] < snapshot.size])

    reviewed = np.sort(decided.photos[decided.where([not its.below_overlap for its in decided.outcomes])])
    marker = Marker(snapshot.saids, list(places), fallbacks=fallbacks)
    ruled = np.array([id for id in report_rows.ruled(conn) if id < snapshot.size], np.int64)
    return Evidence(
        lineup, snapshot, list(places), marker, final, caption, offered, reviewed, answers, list(reviewers), ruled
    )
