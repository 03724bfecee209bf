"""How photos are served: their order, the audit's share and the overlap."""

from typing import Any

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import settings
from reviewer.ui.components.html import UNQUEUED, Prefill, outcome, panel
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    with gr.Column(elem_id="settings"):
        panel(at_first="<h2>How photos are served</h2>")
        aims = [(Message(f"review.aim.{name}").worded("page"), name) for name in settings.ORDERS]
        order = gr.Radio(aims, value="doubt", label="Aim", info=Message("review.aim.about").worded("page"))
        about = "Experts name these photos before they see any label. The whole dataset's figures come from them."
        share = gr.Number(0, label="Random checks, % of photos served", info=about)
        with gr.Row():
            overlap = gr.Number(
                0, label="Experts on each photo", info=f"From 1 to {settings.MAX_OVERLAP}. Raising it reopens nothing."
            )
            overlap_share = gr.Number(
                0, label="For this % of photos", info="Chosen at random. The others need one expert."
            )
        save = gr.Button("Save settings", variant="primary")
        message = panel("configured")

    form = Prefill(share, overlap, order, overlap_share)

    def read() -> list[float | str | None]:
        if (project := workspace.current()) is None:
            return [None] * 4
        current = settings.change(project, None, None)
        return [
            round(100 * current.audit_share, 4),
            current.overlap,
            current.order,
            round(100 * current.overlap_share, 4),
        ]

    def write(untouched: list[Any], *typed: Any) -> str:
        """Only what was changed here is saved, because another lead may have changed the rest."""
        changed = (None if now == before else now for now, before in zip(typed, untouched, strict=True))
        percent, experts, by, part = changed

        def work() -> Message:
            if percent and not 0 <= percent <= 100:
                raise ReviewerError("review.bad_audit_percent", percent=percent)
            if part is not None and not 0.01 <= part <= 100:
                raise ReviewerError("review.bad_overlap_percent", percent=part)
            current = settings.change(workspace.required(), percent and percent / 100, experts, by, part and part / 100)
            first = Message(f"review.served_first.{current.order}")
            is_sampled = current.overlap > 1 and current.overlap_share < 1
            return Message(
                "review.settings_saved_with_share" if is_sampled else "review.settings_saved",
                percent=100 * current.audit_share,
                overlap=current.overlap,
                part=100 * current.overlap_share,
                first=first,
            )

        return outcome(work)

    saved = save.click(write, [form.untouched, share, overlap, order, overlap_share], message, api_visibility="private")
    form.after(saved.then(read, outputs=form.offered, **UNQUEUED))
    form.after(tab.select(read, outputs=form.offered, **UNQUEUED))
