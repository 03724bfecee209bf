"""The Agreement page: verdict counts, and each source's agreement per field."""

import gradio as gr

from reviewer.agreement import report
from reviewer.agreement.rates import RATED
from reviewer.ui.rendering import panel, render
from reviewer.ui.review_page import AFTER_SAVING
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    page = panel("agreement")

    def read() -> str:
        if (project := workspace.current()) is None:
            return render("agreement", report=None)
        with project._store().read() as conn:
            found = report.build(conn)
        given = {"diagnosis", *(field for entry in found.sources for field in entry.source.fields)}
        return render("agreement", report=found, fields=[field for field in RATED if field in given])

    tab.select(read, outputs=page, js=AFTER_SAVING, api_visibility="private", show_progress="hidden", queue=False)
