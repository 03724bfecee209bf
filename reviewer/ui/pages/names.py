"""The Names page: suggested merges, the lead's own changes, and every name with what is known of it."""

import gradio as gr

from reviewer.messages import Message
from reviewer.services import names
from reviewer.ui.components.html import UNQUEUED, outcome, panel, render
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION, PROJECT_CHANGED, on_load
from reviewer.ui.workspace import Workspace

_ACTIONS = [
    ("Merge into", "merge"),
    ("Rename to", "rename"),
    ("Keep apart from", "separate"),
    ("Give a local name", "local"),
]
_SHOWN = 300


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="halves"):
        with gr.Column(scale=1):
            suggested = panel("suggested", ON_ACTION)
        with gr.Column(scale=1):
            gr.Markdown("## Change a name")
            with gr.Row():
                name, crop = _chooser("Name"), _chooser("Only on this crop (optional)")
            action = gr.Radio(_ACTIONS, value="merge", show_label=False, container=False)
            with gr.Row(elem_classes="picker") as other_row:
                other = _chooser("Other name")
                apply_button = gr.Button("Apply", variant="primary", scale=0, min_width=120)
            with gr.Row(elem_classes="picker", visible=False) as local_row:
                language = gr.Dropdown(names.language_names(), value=None, label="Language", allow_custom_value=True)
                called = gr.Textbox(label="Called", placeholder="papa; patata, or none", max_lines=1)
                call_button = gr.Button("Save", variant="primary", scale=0, min_width=120)
            message = panel("renamed", on_load("hideTabKeyFromDropdowns"))
            changes = panel("changes", ON_ACTION)
    search = gr.Textbox(label="Find a name", info="Among those in use and those of the vocabularies.", max_lines=1)
    listing = panel("names", ON_ACTION)
    # The kind of the name that was picked in the list. It is needed only where two kinds share a spelling.
    kinds = gr.JSON({}, visible=False)

    def find(typed: str | None) -> str:
        if (project := workspace.current()) is None:
            return ""
        matches = names.search(project, typed := (typed or "").strip())
        return render("names", names=matches[:_SHOWN], total=len(matches), searched=bool(typed), fixed=names.RESERVED)

    def read(typed: str | None) -> tuple[object, ...]:
        if (project := workspace.current()) is None:
            return (gr.skip(),) * 6
        overview = names.overview(project)
        all_names = gr.Dropdown(choices=list(dict.fromkeys(entry.name for entry in overview.names)))
        return (
            render("suggested", pairs=overview.suggestions, labels=lambda count: Message("names.labels", count=count)),
            render("changes", title="Changes so far", changes=overview.changes, start=0),
            find(typed),
            all_names,
            all_names,
            gr.Dropdown(choices=[entry.name for entry in overview.names if entry.kind == "crop"]),
        )

    def apply(action: names.NameAction, name: str, other: str, crop: str, kinds: dict[str, str]) -> str:
        if not (name and other):
            return render("message", text=Message("names.choose_both"), failed=True)
        return outcome(lambda: names.change(workspace.required(), action, name, other, kinds.get(name), crop or None))

    def call(name: str, language: str, called: str, crop: str, kinds: dict[str, str]) -> str:
        if not (name and language and called):
            return render("message", text=Message("names.choose_local"), failed=True)
        kind = kinds.get(name)
        return outcome(lambda: names.set_local_names(workspace.required(), name, language, called, kind, crop or None))

    def show_boxes(action: str) -> tuple[gr.Row, gr.Row]:
        return gr.Row(visible=action != "local"), gr.Row(visible=action == "local")

    def act(pressed: gr.SelectData) -> str:
        button = pressed.value
        if button["action"] == "undo":
            return outcome(lambda: names.undo(workspace.required(), int(button["number"])))
        return apply(button["action"], button["name"], button["other"], "", {button["name"]: button["kind"]})

    def choose(pressed: gr.SelectData) -> tuple[str, dict[str, str]]:
        return pressed.value["name"], {pressed.value["name"]: pressed.value["kind"]}

    shown = [suggested, changes, listing, name, other, crop]
    tab.select(read, search, shown, js=AFTER_SAVING, **UNQUEUED)
    search.change(find, search, listing, trigger_mode="always_last", **UNQUEUED)
    listing.select(choose, None, [name, kinds], **UNQUEUED).then(None, js="scrollToTop")
    action.change(show_boxes, action, [other_row, local_row], **UNQUEUED)
    for changed in (
        call_button.click(call, [name, language, called, crop, kinds], message, api_visibility="private"),
        apply_button.click(apply, [action, name, other, crop, kinds], message, api_visibility="private"),
        gr.on([suggested.select, changes.select], act, None, message, api_visibility="private"),
    ):
        changed.then(read, search, shown, **UNQUEUED).then(None, js=PROJECT_CHANGED)


def _chooser(label: str) -> gr.Dropdown:
    return gr.Dropdown([], value=None, label=label, allow_custom_value=True)
