"""The Descriptions page, on which experts edit a class's reference description."""

import json

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.labels import descriptions
from reviewer.labels.descriptions import GENERAL, PARTS, Descriptions
from reviewer.labels.diagnosis import in_words
from reviewer.labels.names import HEALTHY
from reviewer.ui.rendering import QUICKLY, panel, render
from reviewer.ui.workspace import Workspace
from reviewer_db.bulk import digest
from reviewer_db.queries import scores
from reviewer_db.records import Diagnosis

_BOXES = ("Early stage", "Late stage", "Cause, spread and control")
_NO_CLASSES = (
    "<p>No photo has a diagnosis yet. Each crop and disease appears here once a source or an expert names it.</p>"
)


def build(workspace: Workspace, tab: gr.Tab) -> None:
    gr.Markdown("## Reference descriptions")
    chooser = gr.Dropdown(
        [], value=None, label="Class", info="They guide captions and questions, and experts see them in Compare."
    )
    about = panel("described")
    boxes = [gr.Textbox(label=label, lines=2, max_lines=8) for label in _BOXES]
    save = gr.Button("Save description")
    message = panel("description-saved")
    # The class in the boxes, and their text as it was loaded. Only what differs from that is saved.
    loaded = gr.State(None)

    def turn_to(
        request: gr.Request, chosen: str | None, was: tuple[str, list[str]] | None, *typed: str
    ) -> tuple[object, ...]:
        """What was typed is saved first, and stays in the boxes if it cannot be."""
        edits = {
            part: new or ""
            for part, old, new in zip(PARTS, was[1] if was else (), typed, strict=False)
            if old != (new or "")
        }
        if not (was and edits):
            return _loaded(workspace, chosen, "")
        try:
            said, store = Diagnosis(*json.loads(was[0])), workspace.required()._store()
            with store.write() as conn:
                descriptions.edit(
                    conn, user.name if (user := request.state.user) else store.reviewer(), [(said, edits)]
                )
        except ReviewerError as error:
            return was[0], gr.skip(), gr.skip(), render("message", text=str(error), failed=True), *typed
        return _loaded(
            workspace, chosen, render("message", text=f"Saved the description of {in_words(said)}.", failed=False)
        )

    inputs, outputs = [chooser, loaded, *boxes], [chooser, about, loaded, message, *boxes]
    gr.on([tab.select, chooser.input, save.click], turn_to, inputs, outputs, **QUICKLY)


def _loaded(workspace: Workspace, chosen: str | None, message: str) -> tuple[object, ...]:
    if (project := workspace.current()) is None:
        return (gr.skip(),) * (4 + len(PARTS))
    with project._store().read() as conn:
        known = Descriptions(conn)
        listed = {json.dumps(said): said for said in known.classes(conn)}
        if chosen not in listed:
            uses = known.uses(conn)
            chosen = max(listed, key=lambda its: (listed[its].problem != HEALTHY, uses[listed[its]]), default=None)
        if not chosen:
            return gr.skip(), _NO_CLASSES, *[gr.skip()] * (2 + len(PARTS))
        texts = known.of(listed[chosen])
        marks = {
            part: scores.of_description(conn, descriptions.target(listed[chosen], part), digest(its.words))
            for part, its in known.looks(listed[chosen]).items()
        }
    typed = [texts[part].words if part in texts else "" for part in PARTS]
    choices = gr.update(choices=[(in_words(said), key) for key, said in listed.items()], value=chosen)
    return choices, render("described", general=texts.get(GENERAL), marks=marks), (chosen, typed), message, *typed
