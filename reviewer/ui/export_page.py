"""The Export page."""

from datetime import datetime

import gradio as gr

from reviewer.ui.picker import typed_path
from reviewer.ui.rendering import QUICKLY, outcome, panel, render, shown_on
from reviewer.ui.review_page import AFTER_SAVING
from reviewer.ui.workspace import Workspace

_FORMATS = [("CSV: one table of labels", "csv"), ("Image folder: photos and labels, by split", "imagefolder")]
_INCLUDES = [("Only photos that experts settled", "settled"), ("All photos, with corrections applied", "all")]


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Column(elem_classes="narrow"):
        counts = panel("exportable")
        format = gr.Radio(_FORMATS, value="csv", label="Format")
        include = gr.Radio(_INCLUDES, value="settled", label="Photos")
        without = gr.Checkbox(label="Leave out unchecked labels that fell back to a vendor's output", visible=False)
        out = gr.Textbox(
            label="New folder", info="By default, a dated folder under exports in the project.", max_lines=1
        )
        go = gr.Button("Export", variant="primary")
        message = panel("exported")

    def read() -> str:
        project = workspace.current()
        return render("exportable", status=project and project.status())

    def run(format: str, include: str, without: bool, out: str, bar: gr.Progress = gr.Progress()) -> str:  # noqa: B008
        def work() -> object:
            project = workspace.required()
            dated = project.folder / "exports" / f"{datetime.now():%Y-%m-%d-%H%M%S}-{format}"
            return project.export(
                typed_path(out or "") or dated,
                format=format,
                include=include,
                fallbacks=not without,
                progress=shown_on(bar),
            )

        return outcome(work)

    tab.select(read, outputs=counts, js=AFTER_SAVING, **QUICKLY)
    include.change(lambda include: gr.Checkbox(visible=include == "all"), include, without, **QUICKLY)
    go.click(run, [format, include, without, out], message, api_visibility="private")
