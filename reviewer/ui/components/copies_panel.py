"""The part of the Data page where a lead sees the groups of copies, and says which are not copies."""

from collections.abc import Callable, Sequence

import gradio as gr

from reviewer.messages import Message
from reviewer.services import photos
from reviewer.ui.components.html import UNQUEUED, outcome, panel, render
from reviewer.ui.scripts import ON_ACTION, PROJECT_CHANGED
from reviewer.ui.workspace import Workspace

_GROUPS_SHOWN, _PHOTOS_SHOWN = 8, 48


def build(workspace: Workspace, refreshes: Sequence[Callable[..., object]]) -> None:
    groups = panel("copies", ON_ACTION)

    def read(start: int = 0, message: str | None = None) -> str:
        """Render a page of groups. The section stays folded until a press of one of its buttons gives a `message`."""
        if (project := workspace.current()) is None:
            return ""
        page = photos.copies_page(project, start, _GROUPS_SHOWN)
        total = Message("copies.groups", count=page.total)
        return render("copies", page=page, total=total, step=_GROUPS_SHOWN, most=_PHOTOS_SHOWN, message=message)

    def act(pressed: gr.SelectData) -> str:
        button = pressed.value

        def work() -> Message:
            if button["action"] == "undo":
                return photos.undo_separation(workspace.required(), int(button["number"]))
            images = [button["image"]] if "image" in button else []
            return photos.separate_copies(workspace.required(), int(button["group"]), images, int(button["size"]))

        return read(int(button["start"]), "" if button["action"] == "page" else outcome(work))

    groups.select(act, None, groups, api_visibility="private", show_progress="hidden").then(None, js=PROJECT_CHANGED)
    for refresh in refreshes:
        refresh(read, outputs=groups, **UNQUEUED)
