"""The Models page: predict, train, and see what a new version does better."""

from datetime import datetime
from pathlib import Path
from typing import Any

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.export.output_folder import export_in
from reviewer.modelling import optional_deps
from reviewer.modelling.dataset import CLASSIFIER, CONVERSATIONS
from reviewer.ui.components import comparison, path_picker
from reviewer.ui.components.html import ON_ACTION, UNQUEUED, Prefill, panel, render
from reviewer.ui.jobs import Job
from reviewer.ui.pages.review import AFTER_SAVING, PROJECT_CHANGED
from reviewer.ui.workspace import Workspace
from reviewer_db.queries import exports

_TUNINGS = [("Heads only", "heads"), ("LoRA", "lora"), ("In full", "full"), ("LoRA, encoder frozen", "frozen")]


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="halves"):
        with gr.Column(scale=2):
            gr.Markdown("## Predict")
            photos = path_picker.build(
                "New photos", "A folder to import first. Leave it empty for the project's photos."
            )
            about = "A folder, or an id on the Hugging Face Hub, which is downloaded once. No photo is sent."
            model = _box("Model", about, value=optional_deps.DEFAULT_MODEL)
            with gr.Accordion("Name, split and adapter", open=False):
                name = _box("Name of the source", "By default, the model's. A name in use gets a new version.")
                split, adapter = _box("Only this split"), _box("Adapter", "For a vision-language model.")
                captions = gr.Checkbox(True, label="Ask a vision-language model for captions too")
            predict = gr.Button("Predict", variant="primary")
            status = panel("job", ON_ACTION)
            with gr.Accordion("Train a model", open=False, elem_id="training"):
                export = _box("Export", "The folder of a four-head or LLaVA export. At first, the latest.")
                base = _box("Start from", f"For a classifier, by default {optional_deps.DEFAULT_MODEL}.")
                tune = gr.Radio(_TUNINGS, value="heads", label="Tune", info="Heads take minutes. The rest want a GPU.")
                out = _box("Folder for the model", "A new one, or that of a run that was stopped.")
                train = gr.Button("Train")
        with gr.Column(scale=3):
            compare = comparison.build(workspace)
    timer, seen = gr.Timer(1, active=False), gr.State(None)
    shown: list[Any] = [status, timer, predict, train]
    on_opening, after_job = Prefill(export, tune, out), Prefill(photos, model, out)

    def show(refusal: str | None = None) -> tuple[object, ...]:
        job, refusal = workspace.job, refusal or optional_deps.how_to_install()
        running = bool(job and not job.ending)
        buttons = (gr.Button(interactive=not running) for _ in range(2))
        return render("job", job=job, refusal=refusal), gr.Timer(active=running), *buttons

    def start(method: str, **arguments: Any) -> tuple[object, ...]:
        try:
            if not workspace.job or workspace.job.ending:
                project = workspace.own if arguments.get("photos") else workspace.current()
                if not project:
                    return show("There are no photos yet. Choose a folder of them under “New photos”.")
                workspace.job = Job(project.folder, method, {key: its for key, its in arguments.items() if its != ""})
        except ReviewerError as error:
            return show(str(error))
        return show()

    def start_predicting(photos: str, model: str, name: str, split: str, adapter: str, captions: bool) -> Any:
        paths = {"photos": photos, "model": model, "adapter": adapter}
        typed = {key: path_picker.typed_path(its or "") for key, its in paths.items()}
        return start("predict", **typed, source=(name or "").strip(), split=(split or "").strip(), captions=captions)

    def start_training(export: str, base: str, tune: str, out: str) -> Any:
        typed = {
            key: path_picker.typed_path(its or "") for key, its in {"export": export, "base": base, "out": out}.items()
        }
        if not (typed["export"] and typed["out"]):
            return show("Training needs an export and a folder for the model. Make an export on the Export page.")
        return start("train", **typed, tune="lora" if tune == "frozen" else tune, freeze_encoder=tune == "frozen")

    def stop() -> tuple[object, ...]:
        if workspace.job:
            workspace.job.stop()
        return show()

    def ended(before: str | None) -> str | None:
        return workspace.job.ticket if workspace.job and workspace.job.ending else before

    def follow_up() -> list[str | None]:
        """A model that was just trained is the one to predict with, and photos that were imported are in."""
        ending = (workspace.job and workspace.job.ending) or {}
        if ending.get("folder"):
            return [None, ending["folder"], _new_folder(workspace)]
        return ["" if "done" in ending else None, None, None]

    def suggest(untouched: list[str | None], export: str, out: str) -> list[str | None]:
        folder, format = _latest_export(workspace)
        tuning = "lora" if format == CONVERSATIONS else "heads"
        is_own_export = (export or "") != (untouched[0] or "")
        return [folder, None if is_own_export else tuning, None if out else _new_folder(workspace)]

    opened = tab.select(lambda: show(), outputs=shown, js=AFTER_SAVING, **UNQUEUED)
    on_opening.after(opened.then(suggest, [on_opening.untouched, export, out], on_opening.offered, **UNQUEUED))
    after_job.submitted_by(predict.click, train.click)
    predict.click(start_predicting, [photos, model, name, split, adapter, captions], shown, **UNQUEUED)
    train.click(start_training, [export, base, tune, out], shown, **UNQUEUED)
    for event in (
        opened,
        status.select(stop, outputs=shown, **UNQUEUED),
        timer.tick(lambda: show(), None, shown, **UNQUEUED),
    ):
        event.then(ended, seen, seen, api_visibility="private", show_progress="hidden")
    finished = seen.change(follow_up, outputs=after_job.offered, **UNQUEUED)
    after_job.after(finished)
    finished.then(None, js=PROJECT_CHANGED)
    for event in (opened, finished):
        event.then(**compare)


def _box(label: str, info: str | None = None, value: str = "") -> gr.Textbox:
    return gr.Textbox(value, label=label, info=info, max_lines=1)


def _latest_export(workspace: Workspace) -> tuple[str, str]:
    """The folder and format of the latest that can be trained on, and is still in its folder."""
    if project := workspace.current():
        with project._store().read() as conn:
            for its in reversed(exports.list_all(conn)):
                options = its.manifest["options"]
                is_trainable = options["format"] in (CLASSIFIER, CONVERSATIONS) and options["include"] != "changed"
                if is_trainable and export_in(Path(its.folder)) == its.id:
                    return its.folder, options["format"]
    return "", ""


def _new_folder(workspace: Workspace) -> str:
    return str((workspace.current() or workspace.own).folder / "models" / f"model-{datetime.now():%m%d-%H%M%S}")
