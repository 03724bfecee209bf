"""What a diagnosis looks like: its reference description, and photos that experts have confirmed as it."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.labels.descriptions import GENERAL, Descriptions
from reviewer.labels.diagnosis import diagnosis
from reviewer.photos import similarity
from reviewer_db import Connection
from reviewer_db.queries import final_labels, label_values
from reviewer_db.queries.photos import showable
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
    described = Descriptions(conn)
    vocabulary = described.vocabulary
    stored = {label: diagnosis(vocabulary.read(label)) for label in label_values.decided(conn)}
    found = []
    for said in dict.fromkeys(map(vocabulary.diagnosis, candidates)):
        confirmed = final_labels.examples(conn, [label for label, its in stored.items() if its == said], _CANDIDATES)
        looks = described.looks(said)
        words = " ".join(
            its.words if part == GENERAL else f"{part.capitalize()}: {its.words}" for part, its in looks.items()
        )
        authors = " and ".join(dict.fromkeys(its.author for its in looks.values()))
        photos = similarity.nearest_first(conn, besides, showable(conn, [id for id in confirmed if id != besides]))[
            :_PHOTOS
        ]
        found.append(Examples(said, words or None, authors or None, photos))
    return found
