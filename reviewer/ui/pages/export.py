"""The Export page: choose, see what the export would hold, and write it."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.export import licences, pipeline
from reviewer.export.formats import FORMATS
from reviewer.export.manifest import THIN
from reviewer.export.options import ExportOptions, completed, read_shares
from reviewer.export.output_folder import export_in
from reviewer.jobs.progress import Progress
from reviewer.jobs.worker import Worker
from reviewer.project import Project
from reviewer.services.project import ProjectHandle
from reviewer.ui import jobs
from reviewer.ui.components.html import UNQUEUED, Prefill, outcome, panel, render, shown_on
from reviewer.ui.components.path_picker import typed_path
from reviewer.ui.jobs import api
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION
from reviewer.ui.workspace import Workspace
from reviewer_db.queries import exports, photos

_INCLUDES = [("Settled", "settled"), ("All, with corrections", "all"), ("Changed since an export", "changed")]
_LIMITS = [
    ("Unsettled in test", "settled_test"),
    ("Vendor fallbacks", "no_fallbacks"),
    ("No usable caption", "captions_only"),
]
_LISTED = 200
_AT_ONCE, _UNCHECKED_AT_ONCE = 20_000, 3000  # photos that are planned, or checked, in a few seconds


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="halves"):
        with gr.Column():
            formats = [(its.title, name) for name, its in FORMATS.items()]
            format = gr.Radio(formats, value="csv", label="Format", info=FORMATS["csv"].about, elem_id="format")
            include = gr.Radio(_INCLUDES, value="settled", label="Photos")
            since = gr.Textbox(label="Since export number", placeholder="the latest", max_lines=1, visible=False)
            limits = gr.CheckboxGroup(_LIMITS, label="Also leave out")
            named = gr.Checkbox(label="Name the experts, in place of their pseudonyms")
            out = gr.Textbox(label="New folder", placeholder="A dated folder under exports in the project", max_lines=1)
            with gr.Accordion("New splits, links and overwriting", open=False):
                with gr.Row():
                    split, seed, group = (
                        gr.Textbox(label=label, max_lines=1, min_width=150)
                        for label in ("Train/validation/test", "Seed", "Group column")
                    )
                redraw = gr.Checkbox(label="Draw afresh the splits that earlier exports drew")
                link = gr.Checkbox(label="Link photos instead of copying them")
                overwrite = gr.Checkbox(label="Replace an earlier export in the folder")
            go = gr.Button("Export", variant="primary", interactive=False)
            message = panel("exported")
        with gr.Column():
            preview = panel("preview", ON_ACTION)
            # Two panels, so that a new export in the list does not erase a licence that is being typed.
            with gr.Column(elem_id="records"):
                stated, earlier = panel(js_on_load=ON_ACTION), panel(js_on_load=ON_ACTION)
    chosen: list[Any] = [format, include, since, limits, named, split, seed, group, redraw]
    drawing, answer = Prefill(split, seed, group), gr.JSON(visible=False)

    def look(event: gr.EventData, bar: gr.Progress = gr.Progress(), *values: Any) -> list[object]:  # noqa: B008
        html, ready = _preview(workspace.current(), _read(*values), shown_on(bar), asked=event.target is preview)
        return [values[1:], html, ready]

    def run(bar: gr.Progress = gr.Progress(), *values: Any) -> tuple[str, bool]:  # noqa: B008
        """The tick that allows replacing is cleared, so that it holds for this export only."""
        folder, link, overwrite, *given = values
        form = _read(*given)

        def work() -> object:
            project, asked = workspace.required(), _options(*form[:-1])
            target = pipeline.Target(_folder(project, folder, asked.format), overwrite, link)
            writing = partial(pipeline.export, project.store, target, asked, redraw=form[-1], dry=False)
            made = Worker(writing).result(shown_on(bar))
            return str(made).partition("\n")[0] + "\nIts README.md says how to load it."

        return outcome(work), False

    def save_licences(clicked: gr.SelectData) -> str:
        def work() -> str:
            saved = [api(workspace.required()).set_licence(*edit) for edit in clicked.value["edits"]]
            return "\n".join(saved) or "No licence was changed."

        return outcome(work)

    def make_again(folder: str, link: bool, clicked: gr.SelectData, bar: gr.Progress = gr.Progress()) -> str:  # noqa: B008
        """It never replaces anything. A folder in the box that holds an export is left over from making that one."""

        def work() -> object:
            project, number = workspace.required(), clicked.value["number"]
            is_taken = export_in(_folder(project, folder, "")) is not None
            again = _folder(project, None if is_taken else folder, f"export-{number}")
            made = jobs.call(project, Project.remake, number, again, progress=shown_on(bar), link=link)
            return "\n".join(str(made).splitlines()[:2])

        return outcome(work)

    def list_licences() -> str:
        if (project := workspace.current()) is None:
            return ""
        with project.store.read() as conn:
            return render("licences", licences=licences.of_project(project.store, conn))

    def list_exports() -> str:
        if (project := workspace.current()) is None:
            return ""
        with project.store.read() as conn:
            return render("exports", exports=exports.list_all(conn)[::-1], formats=FORMATS)

    def as_last_time() -> list[str | None]:
        if (project := workspace.current()) is None:
            return [None] * 3
        with project.store.read() as conn:
            last, _ = completed(ExportOptions("csv"), exports.list_all(conn))
        return ["/".join(f"{share:g}" for share in last.shares), str(last.seed), last.group or ""]

    form = [drawing.untouched, *chosen]
    exported = go.click(run, [out, link, overwrite, *form], [message, overwrite], api_visibility="private")
    licensed = stated.select(save_licences, None, message, api_visibility="private")
    earlier.select(make_again, [out, link], message, api_visibility="private")
    opened = partial(tab.select, js=AFTER_SAVING)
    for refresh in (opened, licensed.then):
        refresh(list_licences, outputs=stated, **UNQUEUED)
    for refresh in (opened, exported.then):
        refresh(list_exports, outputs=earlier, **UNQUEUED)
        drawing.after(refresh(as_last_time, outputs=drawing.offered, **UNQUEUED))
    causes = [tab.select, preview.select, message.change, *(field.change for field in chosen)]
    looking: dict[str, Any] = {"js": AFTER_SAVING, "trigger_mode": "always_last", "show_progress_on": preview}
    looked = gr.on(causes, look, form, answer, api_visibility="private", **looking)
    looked.success(None, [answer, *chosen], [preview, go], js="showPreviewIfCurrent")
    format.change(lambda name: gr.Radio(info=FORMATS[name].about), format, format, **UNQUEUED)
    include.change(lambda include: gr.Textbox(visible=include == "changed"), include, since, **UNQUEUED)


def _read(prefilled: list[str | None], *form: Any) -> tuple[Any, ...]:
    """Return the form. An empty group ends the grouping only once the box has shown the last export's."""
    *others, group, redraw = form
    return *others, group or ("" if prefilled[2] is not None else None), redraw


def _preview(
    project: ProjectHandle | None, form: tuple[Any, ...], progress: Progress, *, asked: bool
) -> tuple[str, bool]:
    """With whether there is anything to export. A large project waits to be asked."""
    if project is None:
        return "", False
    try:
        with project.store.read() as conn:
            counts = photos.count_by_condition(conn)
        unchecked = counts.get("unchecked", 0)
        if not asked and (sum(counts.values()) > _AT_ONCE or unchecked > _UNCHECKED_AT_ONCE):
            return render("exportable", state="waiting", unchecked=unchecked), False
        look = partial(pipeline.preview, project.store, _options(*form[:-1]), redraw=form[-1], most=_LISTED)
        plan = Worker(look).result(progress) if asked else look(progress)
        return render("exportable", state="planned", plan=plan, thin=THIN), True
    except ReviewerError as error:
        return render("exportable", state="refused", why=str(error)), False


def _options(
    format: str, include: str, since: str, limits: list[str], named: bool, split: str, seed: str, group: str | None
) -> ExportOptions:
    return ExportOptions(
        format,
        include,
        since=_number(since, "export's number") if include == "changed" else None,
        fallbacks="no_fallbacks" not in limits,
        settled_test="settled_test" in limits,
        captions_only="captions_only" in limits,
        split=read_shares(split) if (split or "").strip() else None,
        seed=_number(seed, "seed"),
        group=group,
        name_experts=named,
    )


def _number(typed: str | None, what: str) -> int | None:
    try:
        return int(typed) if typed and typed.strip() else None
    except ValueError as error:
        raise ReviewerError(f"The {what} is a whole number, not {typed!r}.") from error


def _folder(project: ProjectHandle, typed: str | None, name: str) -> Path:
    dated = project.folder / "exports" / f"{datetime.now():%Y-%m-%d-%H%M%S}-{name}"
    return Path(typed_path(typed or "") or dated).expanduser()
