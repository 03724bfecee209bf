"""Every final label, as arrays beside a snapshot's."""

from dataclasses import dataclass

import numpy as np

from reviewer.labels.vocabulary import Vocabulary
from reviewer.snapshot.snapshot import Array, Snapshot
from reviewer_db import Connection
from reviewer_db.queries import report_rows
from reviewer_db.queries.report_rows import Outcome
from reviewer_db.records import Label


@dataclass(frozen=True)
class Decided:
    """A row for each photo that has a final label, in no order."""

    outcomes: list[Outcome]
    photos: Array
    outcome: Array
    """Its place in `outcomes`."""
    caption: Array
    offered: Array

    def where(self, flags: list[bool]) -> Array:
        """A flag for each outcome, made one for each row."""
        return np.array(flags, bool)[self.outcome]

    def labels_after(self, snapshot: Snapshot) -> list[Label]:
        """The snapshot's labels and then the outcomes', so that both can be compared by their places in one list."""
        return [said.label for said in snapshot.saids] + [its.label for its in self.outcomes]


def numbers(joined: str) -> Array:
    return np.fromstring(joined, np.int64, sep=",")


def load(conn: Connection, vocabulary: Vocabulary, size: int) -> Decided:
    """Photos that came after the snapshot of `size` was made are left out."""
    groups = list(report_rows.outcomes(conn))
    places: dict[Outcome, int] = {}
    codes = [places.setdefault(its._replace(label=vocabulary.read(its.label)), len(places)) for its, *_ in groups]
    photos, captions, offered = (numbers(",".join(str(group[at]) for group in groups)) for at in (1, 2, 3))
    outcome = np.repeat(np.array(codes, np.int64), [group[1].count(",") + 1 for group in groups])
    kept = photos < size
    digests = (its[kept].astype(np.uint32) for its in (captions, offered))
    return Decided(list(places), photos[kept], outcome[kept], *digests)
