"""The Data page: import and undo, see what the project holds and what was left out, and choose the reference."""

from collections.abc import Callable
from functools import partial

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import reports, settings, tables, uploads
from reviewer.services.imports import ImportDecisions, ImportLabels
from reviewer.services.photos import Check, Relocate, ScanPhotos
from reviewer.services.project import ProjectHandle, as_path
from reviewer.ui.components import copies_panel, embedding_offer, import_history, path_picker
from reviewer.ui.components.html import UNQUEUED, outcome, panel, render, without_upload_folders
from reviewer.ui.components.job_panel import JobPanel
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION, PROJECT_CHANGED, on_load
from reviewer.ui.workspace import Workspace

_PROBLEMS_SHOWN = 200


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="halves"):
        with gr.Column():
            imports = _build_import(workspace, tab)
            embeds = embedding_offer.build(workspace, tab, imports)
        with gr.Column():
            contents, message = panel("contents", ON_ACTION), panel("referenced")
            import_history.build(workspace, imports, [tab.select, imports.on_end])
            problems = panel("problems", ON_ACTION)
            checks = JobPanel(workspace, tab, (Check.kind, ScanPhotos.kind), "checked")
            moves = _build_relocation(workspace, tab)

    def read() -> tuple[str, str]:
        if (project := workspace.current()) is None:
            return render("contents", status=None), ""
        status, rows = reports.status(project), list(tables.problems(project, _PROBLEMS_SHOWN).rows)
        size = Message("importing.project_size", photos=status.photos, decisions=status.decisions)
        listed = render("problems", total=status.problems, problems=rows[:_PROBLEMS_SHOWN])
        summary = render("contents", status=status, size=size, folder=project.folder)
        return summary, without_upload_folders(listed, workspace.own.folder)

    def change_source(clicked: gr.SelectData) -> str:
        action, source = clicked.value["action"], clicked.value["source"]
        if action in ("hide", "show"):
            return outcome(lambda: settings.hide_source(workspace.required(), source, hidden=action == "hide"))
        return outcome(lambda: settings.set_reference(workspace.required(), source, for_captions=action == "captions"))

    changed = contents.select(change_source, None, message, **UNQUEUED)
    changed.then(None, js=PROJECT_CHANGED)
    problems.select(lambda: checks.start(lambda: (workspace.required(), Check())), None, checks.outputs, **UNQUEUED)
    ends: list[Callable[..., object]] = [imports.on_end, checks.on_end, moves.on_end, embeds.on_end, changed.then]
    opened: Callable[..., object] = partial(tab.select, js=AFTER_SAVING)
    for refresh in (opened, *ends):
        refresh(read, outputs=[contents, problems], **UNQUEUED)
    imports.on_end(None, js="awaitScan")
    copies_panel.build(workspace, [tab.select, *ends])


def _build_import(workspace: Workspace, tab: gr.Tab) -> JobPanel:
    """Stock components give the path. The rest is static/pages/import.js, which calls routes/imports.py."""
    gr.Markdown("## Import")
    picker = path_picker.build("Folder or table", "A folder, zip or table on the app's machine, or hf:OWNER/NAME.")
    form = gr.HTML(
        html_template=render("import", extensions=uploads.EXTENSIONS, limit=uploads.LIMIT_BYTES),
        js_on_load=on_load("mountImport"),
        elem_id="import",
        elem_classes="report",
        apply_default_css=False,
    )
    kinds = (ImportLabels.kind, ImportDecisions.kind, *import_history.KINDS)
    imports = JobPanel(workspace, tab, kinds, "imported", undoable=import_history.made_by)
    gr.on([form.submit, picker.box.submit], None, picker.box, picker.listing, js="previewPath")
    picker.chosen.then(None, [picker.box, picker.listing], js="previewChosenFile")
    picker.box.change(None, picker.box, js="closePreviewOfOtherPath")
    form.clear(None, None, [picker.box, picker.listing], js="emptyPathPicker")
    form.select(lambda: imports.show(), None, imports.outputs, **UNQUEUED)
    for event in (imports.on_end, imports.acted.then):  # a resumed import has ended, or a stopped one is dismissed
        event(lambda: uploads.tidy(workspace.own), **UNQUEUED)
    return imports


def _build_relocation(workspace: Workspace, tab: gr.Tab) -> JobPanel:
    with gr.Accordion("Photos that have moved", open=False):
        box = path_picker.build("Where they are now", "The photo folder's new place, or the folder above it.").box
        look = gr.Button("Look for them there")
    moves = JobPanel(workspace, tab, (Relocate.kind,), "relocated", (look,))

    def choose(text: str | None) -> tuple[ProjectHandle, Relocate]:
        if not (path := path_picker.typed_path(text or "")):
            raise ReviewerError("data_page.choose_new_place")
        return workspace.required(), Relocate(as_path(path))

    gr.on([look.click, box.submit], lambda text: moves.start(partial(choose, text)), box, moves.outputs, **UNQUEUED)
    return moves
