"""The routes of the Descriptions page."""

from reviewer.services import descriptions
from reviewer.services.review import Pulse
from reviewer.ui.routes.dependencies import WRITES, OpenProject, Reviewer, new_router

routes = new_router()


@routes.get("/{uid}/classes")
def classes(project: OpenProject) -> descriptions.Classes:
    return descriptions.classes(project)


@routes.get("/{uid}/description")
def description(project: OpenProject, problem: str, crop: str | None = None) -> descriptions.Description:
    return descriptions.read(project, crop, problem)


@routes.post("/{uid}/describe", tags=WRITES)
def describe(project: OpenProject, reviewer: Reviewer, edit: descriptions.Edit) -> Pulse:
    return descriptions.save(project, reviewer, edit)
