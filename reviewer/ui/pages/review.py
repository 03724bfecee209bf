"""The Review page: the review screen, or a welcome while there is nothing to review."""

import gradio as gr

from reviewer.jobs.progress import silent
from reviewer.services import sample
from reviewer.ui.components.html import outcome, panel, render
from reviewer.ui.scripts import PROJECT_CHANGED, on_load
from reviewer.ui.workspace import Workspace


def build_grid() -> None:
    """Make the place that `static/views/grid.js` draws in."""
    gr.HTML(html_template=render("grid"), apply_default_css=False, elem_id="grid")


def build(workspace: Workspace, tabs: gr.Tabs) -> None:
    # Stock components take a third of a second per decision and drop keys, so the screen is one component of our own.
    mount = on_load("mountReviewScreen")
    gr.HTML(html_template=render("review"), js_on_load=mount, apply_default_css=False, elem_id="screen")

    # The screen's script says whether there is a project, and frame.css then shows the screen or this.
    with gr.Column(elem_id="welcome"):
        gr.HTML(render("welcome"), elem_classes="report", apply_default_css=False)
        with gr.Row():
            import_folder = gr.Button("Import a folder", variant="primary")
            use_model = gr.Button("Label with a model")
            try_sample = gr.Button("Try the sample")
        message = panel("sampled")

    def make_sample() -> str:
        return outcome(lambda: sample.make(workspace.sample.folder, silent))

    import_folder.click(lambda: gr.Tabs(selected="data"), outputs=tabs, api_visibility="private")
    use_model.click(lambda: gr.Tabs(selected="models"), outputs=tabs, api_visibility="private")
    made = try_sample.click(make_sample, outputs=message, api_visibility="private")
    made.then(None, js=PROJECT_CHANGED)
