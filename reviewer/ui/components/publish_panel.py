"""The part of the Export page that publishes to the Hugging Face Hub."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.services import exports, publishing
from reviewer.services.project import ProjectHandle
from reviewer.services.publishing import Consent, Publish
from reviewer.ui.components.html import UNQUEUED, panel, render
from reviewer.ui.components.job_panel import JobPanel
from reviewer.ui.components.path_picker import typed_path
from reviewer.ui.scripts import EMPTY_PANEL, ON_ACTION
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    """The button that sends is part of what was shown and carries its settings, so the form cannot change them."""
    with gr.Accordion("Publish to the Hugging Face Hub", open=False):
        folder = gr.Textbox(label="Folder to publish", placeholder="That of the latest export", max_lines=1)
        with gr.Row():
            name = gr.Textbox(label="Dataset on the Hub", placeholder="OWNER/NAME", max_lines=1)
            token = gr.Textbox(label="Access token", placeholder="Not stored", type="password")
        public = gr.Checkbox(label="Public")
        replace = gr.Checkbox(label="Replace what the dataset holds")
        show = gr.Button("Show what will leave")
        leaving = panel("leaving", ON_ACTION)
    job_panel = JobPanel(workspace, tab, (Publish.kind,), "published")

    def preview(typed: str | None, name: str | None, public: bool, replace: bool, token: str | None) -> str:
        try:
            export = Path(typed_path(typed or "") or _latest_folder(workspace.required()))
            shown = publishing.preview(export, name or "", token, public=public, replace=replace)
        except ReviewerError as error:
            return render("message", text=error, failed=True)
        return render("publishing", shown=shown, job=json.dumps([str(export), asdict(shown.consent)]))

    def start(token: str | None, clicked: gr.SelectData) -> tuple[object, ...]:
        export, consent = json.loads(clicked.value["job"])
        job = Publish(Path(export), Consent(**consent)).with_token(token)
        return *job_panel.start(lambda: (workspace.required(), job)), ""

    form: list[Any] = [folder, name, public, replace]
    show.click(preview, [*form, token], leaving, api_visibility="private", show_progress_on=leaving)
    gr.on([field.input for field in form], None, None, leaving, js=EMPTY_PANEL)
    leaving.select(start, token, [*job_panel.outputs, leaving], **UNQUEUED)


def _latest_folder(project: ProjectHandle) -> str:
    if not (made := exports.list_exports(project)):
        raise ReviewerError("publishing.no_export")
    return made[-1].folder
