"""The Names page: suggested merges, the lead's own changes, and every name with what is known of it."""

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.labels import merge_suggestions, vocabulary
from reviewer.labels.normalize import RESERVED, words
from reviewer.review import name_changes
from reviewer.ui.components.html import UNQUEUED, outcome, panel, render, reworded
from reviewer.ui.jobs import api
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION, PROJECT_CHANGED, on_load
from reviewer.ui.workspace import Workspace
from reviewer_db.records import NameAction

_ACTIONS = [("Merge into", "merge"), ("Rename to", "rename"), ("Keep apart from", "separate")]
_SHOWN = 300
_ON_THE_PAGE = {
    "`reviewer names` lists the names": "Look for it under “Find a name”",
    "Say which (--kind)": "Press Change beside the one that you mean, in the list below",
}
"""What stands here for the command line's advice."""


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="halves"):
        with gr.Column(scale=1):
            suggested = panel("suggested", ON_ACTION)
        with gr.Column(scale=1):
            gr.Markdown("## Change a name")
            with gr.Row():
                name, crop = _chooser("Name"), _chooser("Only on this crop (optional)")
            action = gr.Radio(_ACTIONS, value="merge", show_label=False, container=False)
            with gr.Row(elem_classes="picker"):
                other = _chooser("Other name")
                go = gr.Button("Apply", variant="primary", scale=0, min_width=120)
            message = panel("renamed", on_load("hideTabKeyFromDropdowns"))
            changes = panel("changes", ON_ACTION)
    search = gr.Textbox(label="Find a name", info="Among those in use and those of the vocabularies.", max_lines=1)
    listing = panel("names", ON_ACTION)
    # Known once a row of the list was chosen. Typed names need it only where two kinds share a spelling.
    kinds = gr.State({})

    def find(typed: str) -> str:
        if (project := workspace.current()) is None:
            return ""
        with project.store.read() as conn:
            return _listing(merge_suggestions.names(conn), typed)

    def read(typed: str) -> tuple[object, ...]:
        if (project := workspace.current()) is None:
            return (gr.skip(),) * 6
        with project.store.read() as conn:
            listed = merge_suggestions.names(conn)
            pairs, made = merge_suggestions.suggestions(conn, listed), name_changes.undoable(vocabulary.load(conn))
        in_order = sorted(
            listed, key=lambda entry: (not entry.labels, entry.kind not in ("crop", "problem"), entry.name)
        )
        names = gr.Dropdown(choices=list(dict.fromkeys(entry.name for entry in in_order)))
        return (
            render("suggested", pairs=pairs),
            render("changes", changes=[(its.seq, name_changes.describe(its)) for its in reversed(made)]),
            _listing(listed, typed),
            names,
            names,
            gr.Dropdown(choices=[entry.name for entry in in_order if entry.kind == "crop"]),
        )

    def apply(action: NameAction, name: str, other: str, crop: str, kinds: dict[str, str]) -> str:
        def work() -> str:
            if not (name and other):
                raise ReviewerError("Choose both names first.")
            store = workspace.required().store
            try:
                return name_changes.change(store, action, name, other, kinds.get(name), crop or None)
            except ReviewerError as error:
                raise ReviewerError(reworded(str(error), _ON_THE_PAGE)) from error

        return outcome(work)

    def follow(chosen: gr.SelectData) -> str:
        said = chosen.value
        if said["action"] == "undo":
            return outcome(lambda: api(workspace.required()).undo_name_change(int(said["number"])))
        return apply(said["action"], said["name"], said["other"], "", {said["name"]: said["kind"]})

    def choose(chosen: gr.SelectData) -> tuple[str, dict[str, str]]:
        return chosen.value["name"], {chosen.value["name"]: chosen.value["kind"]}

    shown = [suggested, changes, listing, name, other, crop]
    tab.select(read, search, shown, js=AFTER_SAVING, **UNQUEUED)
    search.change(find, search, listing, trigger_mode="always_last", **UNQUEUED)
    listing.select(choose, None, [name, kinds], **UNQUEUED).then(None, js="scrollToTop")
    for changed in (
        go.click(apply, [action, name, other, crop, kinds], message, api_visibility="private"),
        gr.on([suggested.select, changes.select], follow, None, message, api_visibility="private"),
    ):
        changed.then(read, search, shown, **UNQUEUED).then(None, js=PROJECT_CHANGED)


def _chooser(label: str) -> gr.Dropdown:
    return gr.Dropdown([], value=None, label=label, allow_custom_value=True)


def _listing(listed: list[merge_suggestions.Name], typed: str) -> str:
    wanted = words(typed or "").split()
    found = [
        entry
        for entry in listed
        if (entry.labels or wanted)
        and all(word in f"{entry.crop or ''} {entry.name} {entry.spellings}" for word in wanted)
    ]
    return render("names", names=found[:_SHOWN], total=len(found), searched=bool(wanted), fixed=RESERVED)
