"""What a diagnosis looks like: its reference description, and photos that experts have confirmed as it."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.labels import vocabulary as vocabularies
from reviewer.labels.diagnosis import diagnosis
from reviewer.photos import neighbours
from reviewer_db import Connection
from reviewer_db.queries import finals, findings
from reviewer_db.records import Diagnosis

_PHOTOS, _CANDIDATES = 4, 400


@dataclass(frozen=True)
class Examples:
    diagnosis: Diagnosis
    description: str | None
    described_by: str | None
    photos: list[int]


def of(conn: Connection, candidates: Sequence[Diagnosis], besides: int) -> list[Examples]:
    """With the photos that look most like `besides`, which is the one on screen."""
    vocabulary = vocabularies.load(conn)
    stored = {label: diagnosis(vocabulary.read(label)) for label in findings.decided(conn)}
    found = []
    for said in dict.fromkeys(map(vocabulary.diagnosis, candidates)):
        confirmed = finals.examples(conn, [label for label, its in stored.items() if its == said], _CANDIDATES)
        author, term = vocabulary.about(said) or (None, None)
        photos = neighbours.nearest_first(conn, besides, [id for id in confirmed if id != besides])[:_PHOTOS]
        found.append(Examples(said, term.description if term else None, author, photos))
    return found
