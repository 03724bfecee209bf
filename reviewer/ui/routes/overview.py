"""The route of the lead's overview."""

from reviewer.services import overview
from reviewer.ui.components.html import render
from reviewer.ui.routes.dependencies import Current, OpenProject, Reviewer, new_router

routes = new_router()


@routes.get("/{uid}/overview")
def show_overview(workspace: Current, project: OpenProject, lead: Reviewer) -> str:
    """Return the overview's HTML."""
    return render("overview", overview=overview.for_page(project, lead.name, workspace.own))
