"""The Data page's form for importing."""

from concurrent.futures import Future
from typing import Any, NamedTuple

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.services import jobs
from reviewer.services.imports import KINDS, ImportDecisions, Imported, ImportLabels, UnmappedError, parse_options
from reviewer.services.photos import Relocate
from reviewer.services.project import Job, ProjectHandle, as_path, optional_path, path_or_name
from reviewer.ui.components import path_picker
from reviewer.ui.components.column_mapping import MappingForm
from reviewer.ui.components.html import UNQUEUED, Prefill, render
from reviewer.ui.components.job_panel import JobPanel
from reviewer.ui.workspace import Workspace

_JOBS = {
    "Photos and labels": ImportLabels.kind,
    "Experts' decisions": ImportDecisions.kind,
    "Photos that have moved": Relocate.kind,
}


class _Form(NamedTuple):
    """The form's fields, in the order of a handler's inputs."""

    mapping_json: str
    job_kind: str
    path: str
    images: str
    name: str
    source_kind: str
    crop: str
    sheet: str
    encoding: str
    quorum: str

    @classmethod
    def of(cls, values: tuple[str | None, ...]) -> "_Form":
        return cls(*((value or "").strip() for value in values))

    @property
    def mapping(self) -> MappingForm:
        """The user's mapping, unless it was made for another file."""
        mapping, path = MappingForm.model_validate_json(self.mapping_json), path_picker.typed_path(self.path)
        return mapping if mapping.path == path else MappingForm(path=path)

    def job(self, workspace: Workspace, *, dry_run: bool) -> tuple[ProjectHandle, Job[Any]]:
        if not (path := self.mapping.path):
            raise ReviewerError("importing.choose_a_path")
        if self.job_kind == Relocate.kind:
            if dry_run:
                raise ReviewerError("importing.nothing_to_preview")
            return workspace.required(), Relocate(as_path(path))
        if self.quorum and not self.quorum.isdecimal():
            raise ReviewerError("importing.quorum_not_a_number", quorum=self.quorum)
        columns, values = self.mapping.by_role()
        if self.crop:
            values["crop"][""] = self.crop
        quorum = int(self.quorum) if self.quorum and self.job_kind == ImportLabels.kind else None
        options = parse_options(columns, values, self.sheet or None, self.encoding or None, quorum)
        name, images = self.name or None, optional_path(path_picker.typed_path(self.images))
        if self.job_kind == ImportDecisions.kind:
            return workspace.required(), ImportDecisions(as_path(path), name, images, options, dry_run)
        return workspace.own, ImportLabels(path_or_name(path), name, self.source_kind or None, images, options, dry_run)

    def mapping_after(self, error: ReviewerError) -> object:
        return self.mapping.html(error.interpretations, opened=True) if isinstance(error, UnmappedError) else gr.skip()


def build(workspace: Workspace, tab: gr.Tab, mapping_view: gr.HTML) -> JobPanel:
    """Return the panel that shows the imports. What an import asks of the user goes in `mapping_view`."""
    gr.Markdown("## Import")
    job_kind = gr.Radio(list(_JOBS.items()), value=ImportLabels.kind, show_label=False, container=False)
    path = path_picker.build("Folder or table", "A folder, zip, table, vocabulary, or hf:OWNER/NAME.")
    with gr.Accordion("Name, photo folder and other settings", open=False):
        name = _box("Name", "Of the source, or of the expert. By default, the file's name.")
        kind = gr.Radio([("from its name", ""), *KINDS], value="", label="Kind of source")
        images = _box("Photo folder", "Where the table's paths start. By default, its own folder.")
        with gr.Row():
            crop, quorum = _box("Crop", "Of labels that name none."), _box("Quorum", "By default, half the members.")
        with gr.Row():
            sheet, encoding = _box("Sheet", "By default, all."), _box("Encoding", "If letters look wrong.")
    with gr.Row():
        preview_button, import_button = gr.Button("Preview"), gr.Button("Import", variant="primary")
    panel = JobPanel(workspace, tab, _JOBS.values(), "imported", (preview_button, import_button))
    result_view, started = panel.view, gr.State(None)
    # These are emptied after an import, or a name left in the closed accordion would go to the next file.
    settings = [name, kind, crop, sheet, encoding, quorum]
    prefill = Prefill(*settings)

    def preview(*values: str) -> tuple[str, object]:
        form = _Form.of(values)
        try:
            project, job = form.job(workspace, dry_run=True)
            result = jobs.compute(project, job.run)
        except ReviewerError as error:
            return render("message", text=error, failed=True), form.mapping_after(error)
        summary = render("message", text=job.summarize(result), failed=False)
        return summary, form.mapping.html(result.interpretations, opened=True)

    def start(*values: str) -> tuple[object, ...]:
        form = _Form.of(values)
        try:
            return (form, jobs.start(*form.job(workspace, dry_run=False))), *panel.show()
        except ReviewerError as error:
            return None, *panel.show(error.message)

    def await_result(attempt: tuple[_Form, Future[object]] | None) -> tuple[object, list[str | None]]:
        """Return the mapping form, and the settings emptied unless the file has to be imported again."""
        unchanged: list[str | None] = [None] * len(settings)
        if attempt is None:
            return gr.skip(), unchanged
        form, future = attempt
        try:
            inputs = result.interpretations if isinstance(result := future.result(), Imported) else ()
        except ReviewerError as error:
            return form.mapping_after(error), unchanged
        needs_mapping = any(read_as.unmapped for read_as in inputs)
        return form.mapping.html(inputs, opened=False), unchanged if needs_mapping else [""] * len(settings)

    def after_resuming(attempt: tuple[_Form, Future[object]] | None) -> tuple[object, list[str | None]]:
        """Empty the settings once the import that this form started, and that was stopped, has been finished."""
        was_cut_short = attempt and attempt[1].done() and attempt[1].exception()
        if was_cut_short and (record := panel.latest()) and record.state == "finished":
            return None, [""] * len(settings)
        return gr.skip(), [None] * len(settings)

    fields = [gr.Textbox(visible=False), job_kind, path, images, *settings]
    private: dict[str, Any] = {"api_visibility": "private", "show_progress_on": result_view}
    preview_button.click(preview, fields, [result_view, mapping_view], js="collectColumnMapping", **private)
    triggers = [import_button.click, path.submit]
    starting = gr.on(triggers, start, fields, [started, *panel.outputs], js="collectColumnMapping", **UNQUEUED)
    prefill.submitted_by(*triggers)
    prefill.after(panel.on_end(after_resuming, started, [started, prefill.offered], **UNQUEUED))
    prefill.after(starting.then(await_result, started, [mapping_view, prefill.offered], **UNQUEUED | {"queue": True}))
    return panel


def _box(label: str, info: str) -> gr.Textbox:
    return gr.Textbox(label=label, info=info, max_lines=1)
