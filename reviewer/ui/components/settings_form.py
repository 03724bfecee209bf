"""How photos are served: the audit's share and the overlap."""

from collections.abc import Callable, Sequence
from typing import Any

import gradio as gr
from gradio.events import Dependency

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import settings
from reviewer.ui.components import columns_form
from reviewer.ui.components.html import UNQUEUED, Prefill, outcome, panel
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, refreshes: Sequence[Callable[..., Dependency]]) -> None:
    with gr.Accordion("How photos are served", open=False, elem_id="settings"):
        with gr.Row():
            share = gr.Number(
                0, label="Random checks, % of photos served", info="The whole dataset's figures come from these."
            )
            overlap = gr.Number(
                0, label="Experts on each photo", info=f"From 1 to {settings.MAX_OVERLAP}. Raising it reopens nothing."
            )
        save = gr.Button("Save settings")
        message = panel("configured")
    columns_form.build(workspace, refreshes)

    form = Prefill(share, overlap)

    def read() -> list[float | None]:
        if (project := workspace.current()) is None:
            return [None, None]
        current = settings.change(project, None, None)
        return [round(100 * current.audit_share, 4), current.overlap]

    def write(untouched: list[Any], *typed: Any) -> str:
        """Only what was changed here is saved, because another lead may have changed the rest."""
        percent, experts = (None if value == before else value for value, before in zip(typed, untouched, strict=True))

        def work() -> Message:
            if percent and not 0 <= percent <= 100:
                raise ReviewerError("review.bad_audit_percent", percent=percent)
            current = settings.change(workspace.required(), percent and percent / 100, experts)
            return Message("review.settings_saved", percent=100 * current.audit_share, overlap=current.overlap)

        return outcome(work)

    saved = save.click(write, [form.untouched, share, overlap], message, api_visibility="private")
    form.after(saved.then(read, outputs=form.offered, **UNQUEUED))
    for refresh in refreshes:
        form.after(refresh(read, outputs=form.offered, **UNQUEUED))
