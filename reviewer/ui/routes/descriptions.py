"""What the Descriptions page reads and saves."""

from fastapi import Response

from reviewer.errors import ReviewerError
from reviewer.labels import descriptions
from reviewer.labels.descriptions import Descriptions
from reviewer.labels.diagnosis import in_words
from reviewer.labels.normalize import HEALTHY
from reviewer.review.decisions import RefusedError
from reviewer.ui.routes.dependencies import Opened, Reviewer, as_json, new_router
from reviewer.ui.routes.review import pulse
from reviewer_db.bulk import digest
from reviewer_db.queries import scores
from reviewer_db.records import Diagnosis

routes = new_router()


@routes.get("/{uid}/classes")
def classes(desk: Opened) -> Response:
    """List the classes, and name the most common unhealthy one, which the page opens on."""
    with desk.store.read() as conn:
        known = Descriptions(conn)
        listed, uses = known.classes(conn), known.uses(conn)
    first = max(listed, key=lambda diagnosis: (diagnosis.problem != HEALTHY, uses[diagnosis]), default=None)
    named = {diagnosis: {"name": in_words(diagnosis), "diagnosis": diagnosis} for diagnosis in listed}
    return as_json({"classes": list(named.values()), "first": first and named[first]})


@routes.get("/{uid}/description")
def description(desk: Opened, problem: str, crop: str | None = None) -> Response:
    with desk.store.read() as conn:
        known = Descriptions(conn)
        diagnosis = known.vocabulary.diagnosis(Diagnosis(crop, problem))
        marks = {
            part: scores.of_description(conn, descriptions.target(diagnosis, part), digest(text.words))
            for part, text in known.looks(diagnosis).items()
        }
    return as_json({"texts": known.of(diagnosis), "marks": marks})


@routes.post("/{uid}/describe")
def describe(desk: Opened, reviewer: Reviewer, edit: descriptions.Edit) -> Response:
    with desk.store.write() as conn:
        try:
            descriptions.save(conn, reviewer, edit)
        except ReviewerError as error:
            raise RefusedError(str(error)) from error
    return pulse(desk, reviewer)
