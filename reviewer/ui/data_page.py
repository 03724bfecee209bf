"""The Data page: import, see what the project holds and what was left out, and choose the reference."""

from functools import partial

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.importing.summary import Imported
from reviewer.labels.lineup import KINDS
from reviewer.progress import Progress
from reviewer.ui import picker
from reviewer.ui.rendering import outcome, panel, render, shown_on
from reviewer.ui.review_page import AFTER_SAVING, PROJECT_CHANGED
from reviewer.ui.workspace import Workspace

_PROBLEMS_SHOWN = 200
_ON_CLICK = """element.addEventListener("click", (event) => {
  const { action, source } = event.target.dataset;
  if (action) trigger("select", { index: 0, value: [action, source] });
});"""


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="halves"):
        with gr.Column(scale=4):
            gr.Markdown("## Import")
            what = gr.Radio(
                [
                    ("Photos and their labels", "labels"),
                    ("Experts' decisions", "decisions"),
                    ("Photos that have moved", "moved"),
                ],
                value="labels",
                show_label=False,
                container=False,
            )
            path = picker.build(
                "Folder or table", "A folder of photos, or a CSV or JSON Lines table with an image column."
            )
            with gr.Accordion("Name, kind and photo folder", open=False):
                name = gr.Textbox(
                    label="Name", info="Of the source, or of the expert. By default, the file's name.", max_lines=1
                )
                kind = gr.Radio([("from its name", ""), *((k, k) for k in KINDS)], value="", label="Kind of source")
                images = gr.Textbox(
                    label="Photo folder", info="Where the table's paths start. By default, its own folder.", max_lines=1
                )
            go = gr.Button("Import", variant="primary")
            message = panel("imported")
        with gr.Column(scale=5):
            contents = panel("contents", _ON_CLICK)

    def read() -> str:
        if (project := workspace.current()) is None:
            return render("contents", status=None)
        problems = project._problems(_PROBLEMS_SHOWN)[:_PROBLEMS_SHOWN]
        return render("contents", status=project.status(), folder=project.folder, problems=problems)

    def run(what: str, path: str, name: str, kind: str, images: str, bar: gr.Progress = gr.Progress()) -> str:  # noqa: B008
        return outcome(lambda: _import(workspace, what, path, name, kind, images, shown_on(bar)))

    def act(chosen: gr.SelectData, bar: gr.Progress = gr.Progress()) -> str:  # noqa: B008
        action, source = chosen.value

        def work() -> str:
            if action == "check":
                workspace.required().check(progress=shown_on(bar))
                return "Checked the photos again."
            workspace.required().set_reference(source, captions=action == "captions")
            return f"{'Captions' if action == 'captions' else 'Reviews'} now start from {source}."

        return outcome(work)

    imported = gr.on([go.click, path.submit], run, [what, path, name, kind, images], message, api_visibility="private")
    acted = contents.select(act, None, message, api_visibility="private")
    for refresh in (partial(tab.select, js=AFTER_SAVING), imported.then, acted.then):
        refresh(read, outputs=contents, api_visibility="private", show_progress="hidden", queue=False)
    imported.then(None, js=PROJECT_CHANGED)
    # A name left in the closed panel would make the next file a new version of this source.
    imported.then(_name_after, [message, name], name, api_visibility="private", show_progress="hidden", queue=False)


def _name_after(message: str, name: str) -> str:
    return name if 'role="alert"' in message else ""


def _import(
    workspace: Workspace, what: str, path: str, name: str, kind: str, images: str, progress: Progress
) -> Imported | str:
    file, root, called = (
        picker.typed_path(path or ""),
        picker.typed_path(images or "") or None,
        (name or "").strip() or None,
    )
    if not file:
        raise ReviewerError("Choose a folder or a table first: type its path, or press Browse.")
    if what == "moved":
        return workspace.required().relocate(file, progress=progress)
    if what == "decisions":
        return workspace.required().import_decisions(file, reviewer=called, images=root, progress=progress)
    return workspace.own.import_labels(file, source=called, kind=kind or None, images=root, progress=progress)
