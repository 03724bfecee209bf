"""The Data page: import, see what the project holds and what was left out, choose the reference, and check copies."""

from functools import partial

import gradio as gr

from reviewer.project import Project
from reviewer.ui import jobs
from reviewer.ui.components import copies_panel, import_form, settings_form
from reviewer.ui.components.html import UNQUEUED, outcome, panel, render, shown_on
from reviewer.ui.jobs import api
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION, PROJECT_CHANGED
from reviewer.ui.workspace import Workspace

_PROBLEMS_SHOWN = 200


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="halves"):
        form = gr.Column()
        with gr.Column():
            mapping, contents = panel("mapping"), panel("contents", ON_ACTION)
            settings = gr.Column()
        with form:
            imported, message = import_form.build(workspace, mapping)
        with settings:
            settings_form.build(workspace, [tab.select, imported.then])

    def read() -> str:
        if (project := workspace.current()) is None:
            return render("contents", status=None)
        problems = api(project)._problems(_PROBLEMS_SHOWN)[:_PROBLEMS_SHOWN]
        return render("contents", status=api(project).status(), folder=project.folder, problems=problems)

    def act(chosen: gr.SelectData, bar: gr.Progress = gr.Progress()) -> str:  # noqa: B008
        action, source = chosen.value["action"], chosen.value.get("source")

        def work() -> str:
            if action == "check":
                jobs.call(workspace.required(), Project.check, progress=shown_on(bar))
                return "Checked the photos again."
            api(workspace.required()).set_reference(source, captions=action == "captions")
            return f"{'Captions' if action == 'captions' else 'Reviews'} now start from {source}."

        return outcome(work)

    acted = contents.select(act, None, message, api_visibility="private")
    for refresh in (partial(tab.select, js=AFTER_SAVING), imported.then, acted.then):
        refresh(read, outputs=contents, **UNQUEUED)
    copies_panel.build(workspace, [tab.select, imported.then, acted.then])
    imported.then(None, js=PROJECT_CHANGED)
