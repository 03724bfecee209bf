"""The part of the Data page where a lead sees the groups of copies, and says which are not copies."""

from collections.abc import Callable, Sequence

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.photos.copies import separations as separating
from reviewer.ui.components.html import UNQUEUED, outcome, panel, render
from reviewer.ui.scripts import ON_ACTION, PROJECT_CHANGED
from reviewer.ui.workspace import Workspace
from reviewer_db.queries import copies, project

_GROUPS_SHOWN, _PHOTOS_SHOWN = 8, 48


def build(workspace: Workspace, refreshes: Sequence[Callable[..., object]]) -> None:
    groups = panel("copies", ON_ACTION)

    def read() -> str:
        return _render(workspace, 0, None)

    def act(chosen: gr.SelectData) -> str:
        button = chosen.value

        def work() -> str:
            store = workspace.required().store
            if button["action"] == "separate":
                images = [button["image"]] if "image" in button else []
                return separating.separate(store, int(button["group"]), images, size=int(button["size"]))
            try:
                return separating.undo(store, int(button["number"]))
            except separating.NoSeparationError as error:
                raise ReviewerError("That has been undone already.") from error

        return _render(workspace, int(button["start"]), "" if button["action"] == "page" else outcome(work))

    groups.select(act, None, groups, api_visibility="private", show_progress="hidden").then(None, js=PROJECT_CHANGED)
    for refresh in refreshes:
        refresh(read, outputs=groups, **UNQUEUED)


def _render(workspace: Workspace, start: int, message: str | None) -> str:
    """The groups from the place `start` on. The section is folded until the lead has pressed one of its buttons."""
    if (current := workspace.current()) is None:
        return ""
    with current.store.read() as conn:
        groups, separations = copies.largest_groups(conn), separating.standing(conn)
        start = max(0, min(start, len(groups) - 1)) // _GROUPS_SHOWN * _GROUPS_SHOWN
        shown = {group: copies.members(conn, [group]) for group in groups[start : start + _GROUPS_SHOWN]}
        uid = project.uid(conn)
    return render(
        "copies",
        uid=uid,
        groups=shown,
        total=len(groups),
        start=start,
        step=_GROUPS_SHOWN,
        most=_PHOTOS_SHOWN,
        separations=[(number, separating.describe(rows)) for number, rows in reversed(separations.items())],
        message=message,
    )
