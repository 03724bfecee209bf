"""The Data page: import, see what the project holds and what was left out, choose the reference, and check copies."""

from functools import partial

import gradio as gr

from reviewer.messages import Message
from reviewer.services import reports, settings, tables
from reviewer.services.photos import Check, ScanPhotos
from reviewer.ui.components import copies_panel, import_form, settings_form
from reviewer.ui.components.html import UNQUEUED, outcome, panel, render
from reviewer.ui.components.job_panel import JobPanel
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION
from reviewer.ui.workspace import Workspace

_PROBLEMS_SHOWN = 200


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="halves"):
        left = gr.Column()
        with gr.Column() as right:
            mapping, contents, message = panel("mapping"), panel("contents", ON_ACTION), panel("referenced")
            checks = JobPanel(workspace, tab, (Check.kind, ScanPhotos.kind), "checked")
    with left:
        imports = import_form.build(workspace, tab, mapping)
    with right:
        settings_form.build(workspace, [tab.select, imports.on_end])

    def read() -> str:
        if (project := workspace.current()) is None:
            return render("contents", status=None)
        status, problems = reports.status(project), list(tables.problems(project, _PROBLEMS_SHOWN).rows)
        size = Message("importing.project_size", photos=status.photos, decisions=status.decisions)
        return render("contents", status=status, size=size, folder=project.folder, problems=problems[:_PROBLEMS_SHOWN])

    def act(clicked: gr.SelectData) -> tuple[object, ...]:
        if clicked.value["action"] == "check":
            return "", *checks.start(lambda: (workspace.required(), Check()))
        source, for_captions = clicked.value["source"], clicked.value["action"] == "captions"
        html = outcome(lambda: settings.set_reference(workspace.required(), source, for_captions=for_captions))
        return html, *checks.show()

    acted = contents.select(act, None, [message, *checks.outputs], **UNQUEUED)
    for refresh in (partial(tab.select, js=AFTER_SAVING), imports.on_end, checks.on_end, acted.then):
        refresh(read, outputs=contents, **UNQUEUED)
    copies_panel.build(workspace, [tab.select, imports.on_end, checks.on_end, acted.then])
