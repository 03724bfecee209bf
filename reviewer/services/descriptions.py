"""Reading and editing each class's reference description."""

from collections.abc import Mapping
from dataclasses import dataclass

from reviewer.errors import ReviewerError
from reviewer.labels import descriptions
from reviewer.labels.descriptions import Edit as Edit
from reviewer.labels.diagnosis import diagnosis_text
from reviewer.labels.normalize import HEALTHY
from reviewer.services.project import ProjectHandle
from reviewer.services.review import Pulse, RefusedError, Reviewer, pulse
from reviewer_db.hashes import caption_digest
from reviewer_db.queries import scores
from reviewer_db.records import Diagnosis, Score


@dataclass(frozen=True)
class NamedClass:
    name: str
    diagnosis: Diagnosis


@dataclass(frozen=True)
class Classes:
    classes: list[NamedClass]
    first: NamedClass | None
    """The commonest unhealthy class, which the page opens on."""


@dataclass(frozen=True)
class Description:
    texts: Mapping[str, descriptions.AuthoredText]
    marks: Mapping[str, list[Score]]
    """The judges' scores, by part."""


def classes(project: ProjectHandle) -> Classes:
    with project.store.read() as conn:
        known = descriptions.Descriptions(conn)
        named, uses = [NamedClass(diagnosis_text(name), name) for name in known.classes(conn)], known.count_uses(conn)
    return Classes(named, max(named, key=lambda c: (c.diagnosis.problem != HEALTHY, uses[c.diagnosis]), default=None))


def read(project: ProjectHandle, crop: str | None, problem: str) -> Description:
    with project.store.read() as conn:
        known = descriptions.Descriptions(conn)
        diagnosis = known.vocabulary.canonical_diagnosis(Diagnosis(crop, problem))
        marks = {
            part: scores.of_description(conn, descriptions.score_target(diagnosis, part), caption_digest(text.text))
            for part, text in known.appearance(diagnosis).items()
        }
    return Description(known.parts_of(diagnosis), marks)


def save(project: ProjectHandle, reviewer: Reviewer, edit: Edit) -> Pulse:
    with project.store.write() as conn:
        try:
            descriptions.save_edit(conn, reviewer.name, edit)
        except ReviewerError as error:
            raise RefusedError(error.message) from error
    return pulse(project, reviewer)
