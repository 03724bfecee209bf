"""The part of the Data page where a lead chooses which columns of metadata reviewers see."""

from collections.abc import Callable, Iterable

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.review import columns
from reviewer.ui.rendering import ON_ACTION, QUICKLY, panel, render
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, refreshes: Iterable[Callable[..., object]]) -> None:
    with gr.Accordion("Which columns reviewers see", open=False) as section:
        listing = panel("columns", ON_ACTION)

    def read() -> str:
        if (project := workspace.current()) is None:
            return render("columns", columns=[])
        with project._store().read() as conn:
            return render("columns", columns=columns.list_all(conn))

    def change(clicked: gr.SelectData) -> str:
        named, is_shown = [clicked.value["column"]], clicked.value["action"] == "show"
        try:
            columns.change(workspace.required()._store(), named if is_shown else (), () if is_shown else named)
        except ReviewerError as error:
            return read() + render("message", text=str(error), failed=True)
        return read()

    # Listing the columns reads every photo's row, so it waits until the section is opened.
    section.expand(read, outputs=listing, **QUICKLY)
    for refresh in refreshes:
        refresh(lambda: gr.Accordion(open=False), outputs=section, **QUICKLY)
    listing.select(change, outputs=listing, **QUICKLY)
