"""The part of the Data page that lists the imports and runs, and undoes and restores them."""

import uuid
from collections.abc import Callable, Sequence

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.jobs.records import JobRecord
from reviewer.messages import Message
from reviewer.services import import_history
from reviewer.services.import_history import ImportEntry, RestoreImport, UndoImport
from reviewer.services.project import ProjectHandle
from reviewer.ui.components.html import UNQUEUED, panel, render
from reviewer.ui.components.job_panel import JobPanel
from reviewer.ui.scripts import ON_ACTION, PRESS_AFTER_SAVING, on_load
from reviewer.ui.workspace import Workspace

KINDS = (UndoImport.kind, RestoreImport.kind)


def made_by(project: ProjectHandle, job: JobRecord) -> int | None:
    """Return the number of the import that a finished job made, unless it made none or that has been undone."""
    if job.kind in KINDS or not project.exists():
        return None
    made = [entry for entry in import_history.list_imports(project) if job.started <= entry.when <= job.changed]
    return made[0].number if len(made) == 1 and not made[0].undone else None


def build(workspace: Workspace, jobs: JobPanel, refreshes: Sequence[Callable[..., object]]) -> None:
    """`jobs` shows the undoing and restoring, and its results offer Undo too."""
    listing, question = panel("history", ON_ACTION), panel("undoing", on_load("showQuestions"))

    def read() -> str:
        project = _listed(workspace)
        entries = import_history.list_imports(project) if project else []
        return render("history", entries=entries, brought=_brought, is_sample=project is workspace.sample)

    def act(pressed: gr.SelectData) -> tuple[object, ...]:
        action, number, is_sample = pressed.value["action"], int(pressed.value["number"]), pressed.value["sample"]
        project = workspace.sample if is_sample else workspace.own
        if action in ("undo", "restore"):
            return "", *jobs.start(lambda: (project, UndoImport(number) if action == "undo" else RestoreImport(number)))
        if action != "ask-to-undo":
            return (gr.skip(),) * (1 + len(jobs.outputs))
        try:
            consequences = import_history.consequences(project, number)
            entry = import_history.find(project, number)
        except ReviewerError as error:
            return "", *jobs.show(error.message)
        if entry.undone:  # by another lead, or in another tab
            return "", *jobs.show(consequences)
        about = {"number": number, "is_sample": is_sample, "title": entry.title, "consequences": consequences}
        return render("undo_import", asked=uuid.uuid4().hex, **about), *jobs.show()

    presses = [listing.select, question.select, jobs.view.select]
    acted = gr.on(presses, act, None, [question, *jobs.outputs], js=PRESS_AFTER_SAVING, **UNQUEUED)
    acted.then(None, js="revealImportJob")
    for refresh in (*refreshes, acted.then):
        refresh(read, outputs=listing, **UNQUEUED)


def _listed(workspace: Workspace) -> ProjectHandle | None:
    """The user's own imports are listed even when all are undone, or they could not be restored."""
    own = workspace.own
    return own if own.exists() and import_history.list_imports(own) else workspace.current()


def _brought(entry: ImportEntry) -> Message:
    counts = {"new_photo": entry.photos, "label": entry.labels, "decision": entry.decisions}
    return Message("common.text", text=[Message(f"noun.{noun}", count=n) for noun, n in counts.items() if n])
