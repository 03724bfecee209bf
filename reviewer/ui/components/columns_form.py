"""The part of the Settings page where a lead chooses which columns of metadata reviewers see."""

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.services import settings, tables
from reviewer.ui.components.html import UNQUEUED, panel, render
from reviewer.ui.scripts import ON_ACTION
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Accordion("Which columns reviewers see", open=False) as section:
        listing = panel("columns", ON_ACTION)

    def read() -> str:
        project = workspace.current()
        return render("columns", columns=list(tables.columns(project).rows) if project else [])

    def change(clicked: gr.SelectData) -> str:
        named, is_shown = [clicked.value["column"]], clicked.value["action"] == "show"
        try:
            settings.show_columns(workspace.required(), named if is_shown else (), () if is_shown else named)
        except ReviewerError as error:
            return read() + render("message", text=error, failed=True)
        return read()

    # Listing the columns reads every photo's row, so it waits until the section is opened.
    is_open = gr.Checkbox(visible=False)
    section.expand(lambda: (True, read()), outputs=[is_open, listing], **UNQUEUED)
    section.collapse(lambda: False, outputs=is_open, **UNQUEUED)
    tab.select(lambda shown: read() if shown else gr.skip(), is_open, listing, **UNQUEUED)
    listing.select(change, outputs=listing, **UNQUEUED)
