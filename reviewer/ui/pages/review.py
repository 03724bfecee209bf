"""The Review page: the review screen, or a welcome while there is nothing to review."""

import gradio as gr

from reviewer.sample_project import build as making
from reviewer.ui.components.html import TEMPLATES, outcome, panel, render, shown_on
from reviewer.ui.scripts import PROJECT_CHANGED, on_load
from reviewer.ui.workspace import Workspace


def build_grid() -> None:
    """The review screen's script drives this too."""
    gr.HTML(
        html_template=(TEMPLATES / "grid.html").read_text(encoding="utf-8"), apply_default_css=False, elem_id="grid"
    )


def build(workspace: Workspace, tabs: gr.Tabs) -> None:
    # Stock components take a third of a second per decision and drop keys, so the screen is one component of our own.
    skeleton = (TEMPLATES / "review.html").read_text(encoding="utf-8")
    gr.HTML(html_template=skeleton, js_on_load=on_load("mountReviewScreen"), apply_default_css=False, elem_id="screen")

    # The screen's script says whether there is a project, and frame.css then shows the screen or this.
    with gr.Column(elem_id="welcome"):
        gr.HTML(render("welcome"), elem_classes="report", apply_default_css=False)
        with gr.Row():
            own = gr.Button("Import a folder", variant="primary")
            unlabelled = gr.Button("Label with a model")
            sample = gr.Button("Try the sample")
        message = panel("sampled")

    def make_sample(bar: gr.Progress = gr.Progress()) -> str:  # noqa: B008 (how Gradio asks for a progress bar)
        return outcome(lambda: making.make(workspace.sample.folder, shown_on(bar)))

    own.click(lambda: gr.Tabs(selected="data"), outputs=tabs, api_visibility="private")
    unlabelled.click(lambda: gr.Tabs(selected="models"), outputs=tabs, api_visibility="private")
    made = sample.click(make_sample, outputs=message, api_visibility="private")
    made.then(None, js=PROJECT_CHANGED)
