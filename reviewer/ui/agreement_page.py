"""The Agreement page: verdict counts, and each source's agreement per field."""

import gradio as gr

from reviewer.agreement import report
from reviewer.agreement.rates import RATED
from reviewer.ui.rendering import QUICKLY, panel, render
from reviewer.ui.review_page import AFTER_SAVING
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    page = panel("agreement")
    without = gr.Checkbox(label="Leave out labels that fell back to a vendor's output", container=False, visible=False)

    def read(without: bool) -> tuple[str, gr.Checkbox]:
        if (project := workspace.current()) is None:
            return render("agreement", report=None), gr.Checkbox(visible=False)
        with project._store().read() as conn:
            found = report.build(conn, fallbacks=not without)
        given = {"diagnosis", *(field for entry in found.sources for field in entry.source.fields)}
        shown = render("agreement", report=found, fields=[field for field in RATED if field in given])
        return shown, gr.Checkbox(visible=found.has_fallbacks)

    gr.on([tab.select, without.input], read, without, [page, without], js=AFTER_SAVING, **QUICKLY)
