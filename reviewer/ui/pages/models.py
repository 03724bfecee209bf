"""The Models page: predict, train, and see what a new version does better."""

from datetime import datetime
from pathlib import Path
from typing import Any

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.services import jobs, models
from reviewer.services.models import DEFAULT_MODEL, Predict, PredictOptions, Train, TrainOptions
from reviewer.services.project import ProjectHandle, path_or_name
from reviewer.ui.components import comparison, html, path_picker, training_curve
from reviewer.ui.components.html import UNQUEUED, Prefill, render
from reviewer.ui.components.job_panel import JobPanel
from reviewer.ui.scripts import AFTER_SAVING
from reviewer.ui.workspace import Workspace

_TUNINGS = [("Heads only", "heads"), ("LoRA", "lora"), ("In full", "full"), ("LoRA, encoder frozen", "frozen")]


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="halves"):
        with gr.Column(scale=2):
            gr.Markdown("## Predict")
            about = "A folder to import first. Leave it empty for the project's photos."
            photos = path_picker.build("New photos", about).box
            about = "A folder, or an id on the Hugging Face Hub, which is downloaded once. No photo is sent."
            model = _box("Model", about, value=DEFAULT_MODEL)
            with gr.Accordion("Name, split and adapter", open=False):
                name = _box("Name of the source", "By default, the model's. A name in use gets a new version.")
                split, adapter = _box("Only this split"), _box("Adapter", "For a vision-language model.")
                captions = gr.Checkbox(True, label="Ask a vision-language model for captions too")
            predict = gr.Button("Predict", variant="primary")
            missing, status = html.panel("extra"), gr.Column()
            curve = html.panel("curve")
            with gr.Accordion("Train a model", open=False, elem_id="training"):
                export = _box(
                    "Export", "The folder of a four-head or LLaVA export, or its number. At first, the latest."
                )
                base = _box("Start from", f"For a classifier, by default {DEFAULT_MODEL}.")
                tune = gr.Radio(_TUNINGS, value="heads", label="Tune", info="Heads take minutes. The rest want a GPU.")
                out = _box("Folder for the model", "A new one, or that of a run that was stopped.")
                train = gr.Button("Train")
        with gr.Column(scale=3):
            compare = comparison.build(workspace)
    with status:
        panel = JobPanel(workspace, tab, (Predict.kind, Train.kind), "job", (predict, train))
    on_opening, after_job = Prefill(export, tune, out), Prefill(photos, model, out)

    def start_predicting(photos: str, model: str, name: str, split: str, adapter: str, captions: bool) -> Any:
        def choose() -> tuple[ProjectHandle, Predict]:
            if not (project := workspace.own if _typed(photos) else workspace.current()):
                raise ReviewerError("models.no_photos_chosen")
            source, splits = (name or "").strip() or None, tuple(filter(None, [(split or "").strip()]))
            weights = _typed(model) or DEFAULT_MODEL
            options = PredictOptions(captions=captions)
            return project, Predict(_typed(photos), weights, _typed(adapter), source, splits, options)

        return panel.start(choose)

    def start_training(export: str, base: str, tune: str, out: str) -> Any:
        def choose() -> tuple[ProjectHandle, Train]:
            if not ((folder := _typed(export)) and (new := _typed(out))):
                raise ReviewerError("models.export_not_chosen")
            options = TrainOptions("lora" if tune == "frozen" else tune, tune == "frozen" or None, seed=0)
            project = workspace.required()
            return project, Train(models.export_folder(project, folder), Path(new), _typed(base), options)

        return panel.start(choose)

    def follow_up() -> list[str | None]:
        """A model that was just trained is the one to predict with, and photos that were imported are in."""
        if not (record := panel.latest()) or record.state != "finished" or record.front != "page":
            return [None, None, None]
        job = jobs.settings(record)
        return [None, str(job.out), _new_folder(workspace)] if isinstance(job, Train) else ["", None, None]

    def suggest(untouched: list[str | None], export: str, out: str) -> list[str | None]:
        project = workspace.current()
        folder, tuning = (project and models.latest_training_export(project)) or ("", "heads")
        is_typed = (export or "") != (untouched[0] or "")
        return [folder, None if is_typed else tuning, None if out else _new_folder(workspace)]

    def draw_curve() -> str:
        return training_curve.as_html(workspace.current())

    gr.on([tab.select, panel.view.change], draw_curve, None, curve, trigger_mode="always_last", **UNQUEUED)
    opened = tab.select(_missing_extra, outputs=missing, js=AFTER_SAVING, **UNQUEUED)
    on_opening.after(opened.then(suggest, [on_opening.untouched, export, out], on_opening.offered, **UNQUEUED))
    after_job.submitted_by(predict.click, train.click)
    predict.click(start_predicting, [photos, model, name, split, adapter, captions], panel.outputs, **UNQUEUED)
    train.click(start_training, [export, base, tune, out], panel.outputs, **UNQUEUED)
    finished = panel.on_end(follow_up, outputs=after_job.offered, **UNQUEUED)
    after_job.after(finished)
    for event in (opened, finished):
        event.then(**compare)


def _missing_extra() -> str:
    advice = models.how_to_install()
    return render("message", text=advice, failed=True) if advice else ""


def _typed(text: str | None) -> Path | str | None:
    return path_or_name(path_picker.typed_path(text or "")) or None


def _box(label: str, info: str | None = None, value: str = "") -> gr.Textbox:
    return gr.Textbox(value, label=label, info=info, max_lines=1)


def _new_folder(workspace: Workspace) -> str:
    return str((workspace.current() or workspace.own).folder / "models" / f"model-{datetime.now():%m%d-%H%M%S}")
