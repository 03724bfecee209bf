"""The Data page's form for importing."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import gradio as gr
from gradio.events import Dependency

from reviewer.errors import ReviewerError
from reviewer.importing.inputs import Understanding, UnmappedError
from reviewer.importing.skipped_rows import describe
from reviewer.importing.summary import Imported
from reviewer.jobs.progress import Progress
from reviewer.labels.source_list import KINDS
from reviewer.project import Project
from reviewer.ui import jobs
from reviewer.ui.components import path_picker
from reviewer.ui.components.column_mapping import Mapping
from reviewer.ui.components.html import UNQUEUED, Prefill, panel, render, reworded, shown_on
from reviewer.ui.workspace import Workspace

_WHAT = [
    ("Photos and labels", "labels"),
    ("Experts' decisions", "decisions"),
    ("Photos that have moved", "moved"),
]
_FLAG = re.compile(r', such as --value "[^"]*"| \(--column [^)]*\)|: --column \S+(?=\.)')
_BOXES = {"--images": "Photo folder", "--encoding": "Encoding", "--value crop=NAME": "Crop"}
_ON_THE_PAGE = {flag: f"“{box}” in the settings" for flag, box in _BOXES.items()}


class _Settings(NamedTuple):
    """For one file: each is emptied after an import, or a name left in the closed panel would go to the next."""

    name: str = ""
    kind: str = ""
    crop: str = ""
    sheet: str = ""
    encoding: str = ""
    quorum: str = ""


def build(workspace: Workspace, mapping: gr.HTML) -> tuple[Dependency, gr.HTML]:
    """The event of an import, and the place of its message. What it asks the user goes in `mapping`."""
    gr.Markdown("## Import")
    what = gr.Radio(_WHAT, value="labels", show_label=False, container=False)
    path = path_picker.build("Folder or table", "A folder, zip, table, vocabulary, or hf:OWNER/NAME.")
    with gr.Accordion("Name, photo folder and other settings", open=False):
        name = _box("Name", "Of the source, or of the expert. By default, the file's name.")
        kind = gr.Radio([("from its name", ""), *((k, k) for k in KINDS)], value="", label="Kind of source")
        images = _box("Photo folder", "Where the table's paths start. By default, its own folder.")
        with gr.Row():
            crop, quorum = _box("Crop", "Of labels that name none."), _box("Quorum", "By default, half the members.")
        with gr.Row():
            sheet, encoding = _box("Sheet", "By default, all."), _box("Encoding", "If letters look wrong.")
    with gr.Row():
        preview, go = gr.Button("Preview"), gr.Button("Import", variant="primary")
    message, collected = panel("imported"), gr.Textbox(visible=False)
    settings = [name, kind, crop, sheet, encoding, quorum]
    for_one_file = Prefill(*settings)

    def run(
        mapped: str, what: str, path: str, images: str, *settings: str, dry: bool, progress: Progress
    ) -> tuple[str, str]:
        said, file = Mapping.model_validate_json(mapped), path_picker.typed_path(path or "")
        said = said if said.path == file else Mapping(path=file)
        given = _Settings(*((setting or "").strip() for setting in settings))
        understood: Sequence[Understanding] = ()
        try:
            done = _import(workspace, what, said, path_picker.typed_path(images or ""), given, dry, progress)
        except ReviewerError as error:
            form = said.form([error.understanding], opened=True) if isinstance(error, UnmappedError) else gr.skip()
            return render("message", text=_for_the_page(str(error)), failed=True), form
        lines = [str(done)]
        if isinstance(done, Imported):
            understood = done._understood
            lines += (f"  {describe(problem)}" for problem in done.left_out[:3] if dry)
        text = _for_the_page("\n".join(lines))
        return render("message", text=text, failed=False), said.form(understood, opened=dry)

    def handler(*, dry: bool) -> dict[str, Any]:
        def handle(bar: gr.Progress = gr.Progress(), *inputs: str) -> tuple[str, str]:  # noqa: B008
            return run(*inputs, dry=dry, progress=shown_on(bar))

        inputs = [collected, what, path, images, *settings]
        return {
            "fn": handle,
            "inputs": inputs,
            "outputs": [message, mapping],
            "js": "collectColumnMapping",
            "show_progress_on": message,
        }

    def emptied(message: str) -> list[str | None]:
        is_unfinished = 'role="alert"' in message or "Needs a mapping" in message
        return [None if is_unfinished else ""] * len(settings)

    preview.click(**handler(dry=True), api_visibility="private")
    imported = gr.on([go.click, path.submit], **handler(dry=False), api_visibility="private")
    for_one_file.submitted_by(go.click, path.submit)
    for_one_file.after(imported.then(emptied, message, for_one_file.offered, **UNQUEUED))
    return imported, message


def _for_the_page(message: str) -> str:
    return reworded(_FLAG.sub("", message), _ON_THE_PAGE)


def _box(label: str, info: str) -> gr.Textbox:
    return gr.Textbox(label=label, info=info, max_lines=1)


def _import(
    workspace: Workspace, what: str, said: Mapping, images: str, given: _Settings, dry: bool, progress: Progress
) -> Imported | str:
    if not said.path:
        raise ReviewerError("Choose a folder or a table first: type its path, or press Browse.")
    if what == "moved":
        if dry:
            raise ReviewerError("There is nothing to preview. Press Import to look for the photos there.")
        return jobs.call(workspace.required(), Project.relocate, said.path, progress=progress)
    if given.quorum and not given.quorum.isdecimal():
        raise ReviewerError(f"A quorum is a number of members, and {given.quorum!r} is none. Correct it.")
    columns, values = said.by_role()
    if given.crop:
        values["crop"][""] = given.crop
    common: dict[str, Any] = {"images": images or None, "columns": columns, "values": values, "progress": progress}
    common |= {"sheet": given.sheet or None, "encoding": given.encoding or None, "dry_run": dry}
    if what == "decisions":
        common["reviewer"] = given.name or None
        return jobs.call(workspace.required(), Project.import_decisions, said.path, **common)
    quorum = int(given.quorum) if given.quorum else None
    common |= {"source": given.name or None, "kind": given.kind or None, "quorum": quorum}
    return jobs.call(workspace.own, Project.import_labels, said.path, **common)
