"""The part of the Data page that offers to embed the photos, and shows that job."""

from collections.abc import Callable

import gradio as gr

from reviewer.services import embeddings
from reviewer.services.embeddings import Embed
from reviewer.ui.components.html import UNQUEUED, panel, render
from reviewer.ui.components.job_panel import JobPanel
from reviewer.ui.scripts import ON_ACTION
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab, imports: JobPanel) -> JobPanel:
    """Return the job's panel. The sample is offered nothing, since its drawn photos are not worth a download."""
    suggestion = panel("embedding-offer", ON_ACTION)
    job = JobPanel(workspace, tab, (Embed.kind,), "embedded")

    def offer() -> embeddings.Offer | None:
        last = job.latest()  # one that was cut short has its own Resume
        is_under_way = last and (last.state == "running" or last.waits_for_a_lead)
        return None if is_under_way else embeddings.offer(workspace.own)

    def read() -> str:
        return render("embedding_offer", offer=offer())

    def start() -> tuple[object, ...]:
        offered = offer()  # None after a second press, or another tab's
        shown = job.start(lambda: (workspace.own, offered.job)) if offered else job.show()
        return read(), *shown

    suggestion.select(start, None, [suggestion, *job.outputs], **UNQUEUED)
    events: list[Callable[..., object]] = [tab.select, imports.on_end, job.on_end, job.acted.then]
    for event in events:
        event(read, outputs=suggestion, **UNQUEUED)
    return job
