"""The part of the Team page where a lead gives each account its photos and its weekly target."""

from collections.abc import Callable, Mapping, Sequence

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.services import assignments, tables
from reviewer.ui.components.html import UNQUEUED, panel, render
from reviewer.ui.components.people import Trigger
from reviewer.ui.scripts import ON_ACTION
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace) -> Callable[[Trigger], object]:
    """Add the section, and return a function that has it read on a trigger."""
    with gr.Accordion("Who reviews what", open=False) as section:
        listing = panel("assignments", ON_ACTION)
        with gr.Column(visible=False) as form:
            with gr.Row():
                name = gr.Textbox(label="For", interactive=False)
                target = gr.Number(0, label="Weekly target, or 0 for none")
            with gr.Row():
                # Custom values, because after a restart Gradio would refuse the choices that a handler had set.
                crops, diseases, others = (
                    gr.Dropdown([], label=label, info="Empty means any.", multiselect=True, allow_custom_value=True)
                    for label in ("Their crops", "Their diseases", "Split, country and the like")
                )
            save = gr.Button("Save assignment", variant="primary")
        message = panel("assigned")

    def read() -> str:
        project = workspace.own
        division = assignments.division(project) if project.exists() else assignments.Division([], 0)
        return render("assignments", division=division)

    def open_form(clicked: gr.SelectData) -> tuple[object, ...]:
        now, known = assignments.find(workspace.own, clicked.value["name"]), assignments.choices(workspace.own)
        return (
            gr.update(visible=True),
            now.name,
            now.target or 0,
            _offer(known.crops, now.photos.crops),
            _offer(known.diseases, now.photos.diseases),
            _offer({"=".join(pair): n for pair, n in known.facets.items()}, list(map("=".join, now.photos.facets))),
            "",
        )

    def write(name: str, target: float | None, *chosen: list[str] | None) -> tuple[object, ...]:
        crops, diseases, others = (values or [] for values in chosen)
        try:
            done = assignments.assign(workspace.own, name, crops, diseases, tables.conditions(others), target or 0)
        except ReviewerError as error:
            return gr.skip(), gr.skip(), render("message", text=error, failed=True)
        return gr.update(visible=False), read(), render("message", text=done, failed=False)

    # Counting waits for the ranking, so it is left until the section is opened.
    is_open = gr.Checkbox(visible=False)
    section.expand(lambda: (True, read()), outputs=[is_open, listing], **UNQUEUED)
    section.collapse(lambda: False, outputs=is_open, **UNQUEUED)
    fields = [name, target, crops, diseases, others]
    listing.select(open_form, None, [form, *fields, message], **UNQUEUED)
    save.click(write, fields, [form, listing, message], **UNQUEUED)
    return lambda trigger: trigger(lambda shown: read() if shown else gr.skip(), is_open, listing, **UNQUEUED)


def _offer(counts: Mapping[str, int], chosen: Sequence[str]) -> object:
    return gr.update(choices=[(f"{value} ({count:,})", value) for value, count in counts.items()], value=list(chosen))
