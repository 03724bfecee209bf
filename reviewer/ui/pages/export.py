"""The Export page: say what the export is for, see what it would hold, and write it."""

import time
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import silent
from reviewer.messages import Message, lines
from reviewer.services import exports, jobs, reports, tags
from reviewer.services.exports import FORMATS, Export, ExportOptions, Remake, Target
from reviewer.services.project import ProjectHandle
from reviewer.ui.components import format_choice, publish_panel
from reviewer.ui.components.html import ANY_CHOICE, UNQUEUED, Prefill, outcome, panel, render
from reviewer.ui.components.job_panel import JobPanel
from reviewer.ui.components.path_picker import typed_path
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION
from reviewer.ui.workspace import Workspace

_INCLUDES = {
    "settled": "Settled by experts",
    "all": "All, with corrections",
    "learned": "All, with learned labels",
    "changed": "Changed since an export",
}
_LIMITS = [
    ("Test photos that no expert has settled", "settled_test"),
    ("Unchecked labels taken from an outside service", "fallbacks"),
    ("Photos with no usable caption", "captions"),
    ("Captions judged true but generic", "generic"),
]
_TAG, _USUAL_METADATA = "tag:", "metadata"
_AT_ONCE, _UNCHECKED_AT_ONCE = 20_000, 3000  # photos that are planned, or checked, in a few seconds
_COUNT_KEPT_S = 60


class _Form(NamedTuple):
    prefilled: list[str | None]
    include: str
    since: str | None
    limits: list[str]
    name_experts: bool
    metadata: list[str]
    shares: str | None
    seed: str | None
    group: str | None
    redraw: bool
    format: str

    @classmethod
    def of(cls, values: Sequence[Any]) -> "_Form":
        """Read the page's values, which end with those of the `FormatChoice`."""
        others = len(cls._fields) - 1
        return cls._make([*values[:others], format_choice.chosen(values[others:])])

    def options(self) -> ExportOptions:
        return ExportOptions(
            self.format,
            "all" if self.include == "learned" else self.include,
            since=_number(self.since, "export.since_not_a_number") if self.include == "changed" else None,
            fallbacks="fallbacks" not in self.limits,
            settled_test="settled_test" in self.limits,
            captions_only="captions" in self.limits,
            generic_captions="generic" not in self.limits,
            without_tags=tuple(limit.removeprefix(_TAG) for limit in self.limits if limit.startswith(_TAG)),
            split=exports.read_shares(self.shares) if self.shares and self.shares.strip() else None,
            seed=_number(self.seed, "export.seed_not_a_number"),
            # An empty box ends the grouping only once it has shown the last export's group.
            group=self.group or (None if self.prefilled[-1] is None else ""),
            name_experts=self.name_experts,
            metadata=(*self.metadata, "") if _USUAL_METADATA in self.limits else tuple(self.metadata),
            unreviewed_label="learned" if self.include == "learned" else None,
        )


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="halves"):
        with gr.Column():
            format = format_choice.FormatChoice()
            include = gr.Radio([(label, key) for key, label in _INCLUDES.items()], value="settled", label="Photos")
            since = gr.Textbox(label="Since export number", placeholder="the latest", max_lines=1, visible=False)
            out = gr.Textbox(label="New folder", placeholder="A dated folder under exports in the project", max_lines=1)
            go = gr.Button("Export", variant="primary", interactive=False)
            job_panel = JobPanel(workspace, tab, (Export.kind, Remake.kind), "exported")
            with gr.Accordion("Also leave out", open=False):
                limits = gr.CheckboxGroup(_LIMITS, label="Leave out", show_label=False)
            with gr.Accordion("Splits, names, metadata and overwriting", open=False):
                with gr.Row():
                    labels = ("Train/validation/test", "Seed", "Group column")
                    shares, seed, group = (gr.Textbox(label=label, max_lines=1, min_width=150) for label in labels)
                redraw = gr.Checkbox(label="Draw afresh the splits that earlier exports drew")
                name_experts = gr.Checkbox(label="Name the experts, in place of their pseudonyms")
                caution = "Tick only what may leave the project. A column can name a person or locate a farm."
                metadata = gr.CheckboxGroup([], label="Further metadata", info=caution, visible=False)
                link = gr.Checkbox(label="Link photos instead of copying them", visible=False)
                overwrite = gr.Checkbox(label="Replace an earlier export in the folder")
            publish_panel.build(workspace, tab)
        with gr.Column():
            preview = panel("preview", ON_ACTION)
            # Two panels, so that a new export in the list does not erase a licence that is being typed.
            with gr.Column(elem_id="records"):
                licences, earlier = panel(js_on_load=ON_ACTION), panel(js_on_load=ON_ACTION)
    fields: list[Any] = [include, since, limits, name_experts, metadata, shares, seed, group, redraw, *format.fields]
    prefill, previewed = Prefill(shares, seed, group), gr.JSON(visible=False)

    counted = gr.State((None, 0.0))

    def update_preview(event: gr.EventData, last: tuple[_Form | None, float], *values: Any) -> tuple[object, object]:
        """An event that waited behind a long count must not discard it, unless the form has changed."""
        form, is_requested = _Form.of(values), event.target is preview
        if not is_requested and last[0] == form and time.monotonic() - last[1] < _COUNT_KEPT_S:
            return gr.skip(), last
        shown = [values[1:], *_preview(workspace.current(), form, is_requested=is_requested)]
        return shown, (form if is_requested else None, time.monotonic())

    def start_export(folder: str, link: bool, overwrite: bool, *values: Any) -> tuple[object, ...]:
        """The tick that allows replacing is cleared, so that it holds for this export only."""

        def choose() -> tuple[ProjectHandle, Export]:
            project, form = workspace.required(), _Form.of(values)
            target = Target.at(_folder(project, folder, form.format), overwrite=overwrite, link=link)
            return project, Export(target, form.options(), form.redraw)

        return *job_panel.start(choose), False

    def start_remake(folder: str, link: bool, clicked: gr.SelectData) -> tuple[object, ...]:
        def choose() -> tuple[ProjectHandle, Remake]:
            project, number = workspace.required(), clicked.value["number"]
            target = Target.at(_folder(project, folder, f"export-{number}"), link=link)
            if target.replaces:  # the box still names the folder of the last export, which is left alone
                target = Target.at(_folder(project, None, f"export-{number}"), link=link)
            return project, Remake(number, target)

        return job_panel.start(choose)

    def save_licences(clicked: gr.SelectData) -> str:
        def save() -> Message:
            saved = [exports.set_licence(workspace.required(), name, text) for name, text in clicked.value["edits"]]
            return lines(*saved) if saved else Message("export.licence.unchanged")

        return outcome(save) + list_licences()

    def list_licences() -> str:
        return render("licences", licences=exports.list_licences(project)) if (project := workspace.current()) else ""

    def list_exports() -> str:
        made = exports.list_exports(project) if (project := workspace.current()) else []
        return render("exports", exports=made[::-1], formats=FORMATS, includes=_INCLUDES)

    def offer_tags(ticked: list[str]) -> object:
        """The ticks are written only if one is of a tag that has gone, so that a late answer undoes no click."""
        in_use = tags.in_use(project) if (project := workspace.current()) else []
        choices = [*_LIMITS, *((f"Photos tagged {tag.name}", _TAG + tag.name) for tag in in_use)]
        if project and (usual := exports.metadata_columns(project)[0]):
            choices.append((" and ".join(usual).capitalize(), _USUAL_METADATA))
        kept = [value for _, value in choices if value in ticked]
        return gr.update(choices=choices) if len(kept) == len(ticked) else gr.update(choices=choices, value=kept)

    def offer_metadata(ticked: list[str]) -> object:
        others = exports.metadata_columns(project)[1] if (project := workspace.current()) else []
        offered, kept = gr.update(choices=others, visible=bool(others)), [name for name in ticked if name in others]
        return offered if len(kept) == len(ticked) else offered | {"value": kept}

    def advise() -> gr.Radio:
        project = workspace.current()
        return gr.Radio(info=_advice(project) if project else "")

    def last_split_options() -> list[str | None]:
        if (project := workspace.current()) is None:
            return [None] * 3
        options = exports.default_options(project)
        return ["/".join(f"{share:g}" for share in options.shares), str(options.seed), options.group or ""]

    format.follow(link, include, unreviewed=("all", "learned"))
    form = [prefill.untouched, *fields]
    go.click(start_export, [out, link, overwrite, *form], [*job_panel.outputs, overwrite], **ANY_CHOICE, **UNQUEUED)
    earlier.select(start_remake, [out, link], job_panel.outputs, **UNQUEUED)
    licences.select(save_licences, None, licences, api_visibility="private")
    on_opening = partial(tab.select, js=AFTER_SAVING)
    tab.select(offer_tags, limits, limits, **ANY_CHOICE, **UNQUEUED)
    tab.select(offer_metadata, metadata, metadata, **ANY_CHOICE, **UNQUEUED)
    on_opening(list_licences, outputs=licences, **UNQUEUED)
    for on_event in (on_opening, job_panel.on_end):
        on_event(list_exports, outputs=earlier, **UNQUEUED)
        prefill.after(on_event(last_split_options, outputs=prefill.offered, **UNQUEUED))
    triggers = [tab.select, preview.select, job_panel.on_end, *(field.change for field in fields)]
    only_last: dict[str, Any] = {"js": AFTER_SAVING, "trigger_mode": "always_last", "show_progress_on": preview}
    updated = gr.on(
        triggers,
        update_preview,
        [counted, *form],
        [previewed, counted],
        api_visibility="private",
        **ANY_CHOICE,
        **only_last,
    )
    updated.success(None, [previewed, *fields], [preview, go], js="showPreviewIfCurrent")
    cut_off = gr.HTML(render("exportable", state="cut off"), visible=False)
    updated.failure(None, cut_off, [preview, go], js="showWithoutExport")
    # This can take minutes. It is queued, and comes last, since the browser runs an event's handlers in turn.
    on_opening(advise, outputs=include, api_visibility="private", show_progress="hidden")
    include.change(lambda include: gr.Textbox(visible=include == "changed"), include, since, **UNQUEUED)


def _preview(project: ProjectHandle | None, form: _Form, *, is_requested: bool) -> tuple[str, bool]:
    """Return the preview, and whether there is anything to export. A large project is counted only on request."""
    if project is None:
        return "", False
    try:
        unchecked = exports.count_photos(project, only_unchecked=True)
        if not is_requested and (exports.count_photos(project) > _AT_ONCE or unchecked > _UNCHECKED_AT_ONCE):
            warning = Message("export.check_first", count=unchecked) if unchecked else ""
            # The last export's splits are filled in a moment after the page opens, which would discard a count.
            return render("exportable", state="waiting", warning=warning, can_count=any(form.prefilled)), False
        work = partial(exports.preview, options=form.options(), redraw=form.redraw)
        preview = jobs.compute(project, work) if is_requested else work(project, silent)
        return render("exportable", state="planned", preview=preview, thin=exports.THIN), True
    except ReviewerError as error:
        return render("exportable", state="refused", error=error), False


def _advice(project: ProjectHandle) -> str:
    """Return what the audit says of learned labels, or nothing while it has no estimate for them."""
    quality = reports.dataset_quality(project)
    if quality is None or quality.learned is None:
        return ""
    if not (quality.learned_is_better or quality.learned_is_worse):
        return Message("export.learned.undecided").worded("page")
    key = "export.learned.better" if quality.learned_is_better else "export.learned.worse"
    return Message(key, learned=quality.learned.estimate, reference=quality.reference.estimate).worded("page")


def _number(typed: str | None, error_key: str) -> int | None:
    try:
        return int(typed) if typed and typed.strip() else None
    except ValueError as error:
        raise ReviewerError(error_key, typed=typed) from error


def _folder(project: ProjectHandle, typed: str | None, name: str) -> Path:
    return Path(typed_path(typed or "") or project.folder / "exports" / f"{datetime.now():%Y-%m-%d-%H%M%S}-{name}")
