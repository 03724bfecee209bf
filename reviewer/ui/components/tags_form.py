"""The part of the Settings page where a lead defines the tags of the review screen."""

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.messages import Message, lines
from reviewer.services import tags
from reviewer.ui.components.html import UNQUEUED, outcome, panel, render
from reviewer.ui.scripts import AFTER_SAVING, on_load
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Accordion("Tags", open=False):
        listing, result = panel("tags", on_load("editTags")), panel("tags-changed")

    def read() -> str:
        if (project := workspace.current()) is None:
            return render("message", text=Message("common.no_photos"), failed=False)
        counted = tags.with_counts(project)
        names, taken = {tag.name.casefold() for tag, _ in counted}, {tag.shortcut for tag, _ in counted}
        suggested = [name for name in tags.SUGGESTED if name not in names]
        free = [key for key in tags.SHORTCUTS if key not in taken]
        return render("tags", tags=counted, suggested=suggested, free=free)

    def change(given: dict[str, str]) -> Message:
        project, name = workspace.required(), given["name"]
        if given["action"] == "retire":
            return tags.retire(project, name)
        if given["action"] == "add":
            return tags.define(project, name, given.get("shortcut"))
        if name not in (tag.name for tag in tags.in_use(project)):
            raise ReviewerError("tags.changed_meanwhile", name=name)
        renamed = tags.rename(project, name, given["typed"]) if given["typed"] != name else None
        return lines(renamed, tags.define(project, given["typed"], given["shortcut"]))

    def act(pressed: gr.SelectData) -> tuple[str, str]:
        return outcome(lambda: change(pressed.value)), read()

    listing.select(act, None, [result, listing], **UNQUEUED)
    tab.select(read, None, listing, js=AFTER_SAVING, **UNQUEUED)
