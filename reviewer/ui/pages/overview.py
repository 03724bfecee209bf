"""The Overview page, which `static/views/overview.js` fills, or a welcome while there are no photos."""

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import silent
from reviewer.services import sample
from reviewer.ui.components.html import panel, render
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    panel("overview", at_first=render("overview_frame"))

    # The review screen's script says whether there is a project, and overview.css then shows the panel or this.
    with gr.Column(elem_id="welcome"):
        panel(at_first=render("welcome"))
        with gr.Row():
            gr.Button("Import a folder", variant="primary", link="#data")
            gr.Button("Label with a model", link="#models")
            try_sample = gr.Button("Try the sample")
        failure = panel("sampled")

    def make_sample() -> str:
        try:
            sample.make(workspace.sample.folder, silent)
        except ReviewerError as error:
            return render("message", text=error, failed=True)
        return ""

    try_sample.click(make_sample, outputs=failure, api_visibility="private").success(None, failure, js="reviewSample")
