"""How photos are served: the audit's share and the overlap."""

from collections.abc import Callable, Iterable

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.review import settings
from reviewer.ui.rendering import QUICKLY, outcome, panel
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, refreshes: Iterable[Callable[..., object]]) -> None:
    with gr.Accordion("How photos are served", open=False, elem_id="settings"):
        with gr.Row():
            share = gr.Number(
                label="Random checks, % of photos served", info="The whole dataset's figures come from these."
            )
            overlap = gr.Number(
                label="Experts on each photo", info=f"From 1 to {settings.MAX_OVERLAP}. Raising it reopens nothing."
            )
        save = gr.Button("Save settings")
        message = panel("configured")

    def read() -> tuple[float | None, float | None]:
        if (project := workspace.current()) is None:
            return None, None
        with project._store().read() as conn:
            now = settings.load(conn)
        return round(100 * now.audit_share, 4), now.overlap

    def write(percent: float | None, experts: int | None) -> str:
        def work() -> str:
            if percent and not 0 <= percent <= 100:
                raise ReviewerError(f"Random checks are from 0 to 100% of photos, not {percent:g}. One in five is 20.")
            now = workspace.required().settings(audit_share=percent and percent / 100, overlap=experts)
            return f"Saved: {100 * now['audit_share']:g}% random checks, and {now['overlap']} on each photo."

        return outcome(work)

    for refresh in refreshes:
        refresh(read, outputs=[share, overlap], **QUICKLY)
    save.click(write, [share, overlap], message, api_visibility="private")
